"""Alerts from the profile."""
import json

from harness import wait_for

REPORTER = """#!/usr/bin/python3
import json, os, sys
own = {key: value for key, value in os.environ.items() if key.startswith("PEERTOP_")}
with open(sys.argv[1], "a") as log:
    print(json.dumps({"args": sys.argv[2:], **own}), file=log)
"""


def test_a_condition_that_holds_marks_rings_and_runs_once(user, game, dashboard):
    program, log = user.home / "tell me", user.home / "told"
    program.write_text(REPORTER)
    program.chmod(0o700)
    log.write_text("")
    name = "$(touch pwned); `x` $HOME"
    game.peers(name)
    user.write_profile("[alert lagging]\nwhen = rtt > 200\nfor = 1s\nbell = on\n"
                       f'run = "{program}" {log} $PEERTOP_NAME\n'
                       "[alert patient]\nwhen = rtt > 100\nfor = 1h\n")
    screen = dashboard()
    screen.wait_rows(1, 2, 3, 4)
    game.do("rtt 4 250")
    screen.wait(r"^ ! +4  ")
    screen.wait(r"lagging: .*HOME has had rtt > 200 for 1s")
    told = json.loads(wait_for(lambda: log.read_text().endswith("\n") and log.read_text()))
    assert told["args"] == ["$PEERTOP_NAME"]
    keys = ("ALERT", "SESSION", "ID", "NAME", "RTT", "LOSS")
    assert [told[f"PEERTOP_{key}"] for key in keys] == ["lagging", "game", "4", name, "250", ""]
    assert screen.state("window_bell_flag") == "1" and "patient" not in screen.text()
    game.do("rtt 4 20")
    screen.wait_gone(r"^ ! ")
    assert len(log.read_text().splitlines()) == 1


def test_records_can_be_watched_and_a_failing_program_is_reported(user, game, dashboard):
    user.write_profile("[alert dying]\nrows = records\nwhen = type=Player hp<15\nrun = false\n"
                       "[alert lost]\nwhen = name=Jun\nrun = /no/such/program\n")
    screen = dashboard()
    screen.wait("dying: Player 11 has had")
    screen.wait("dying: its program failed: exit status 1")
    screen.wait("lost: its program could not start: No such file")
    screen.press("2")
    screen.wait(r"^>! +11  Ana")
    screen.wait(r"^ +12  Jun")
