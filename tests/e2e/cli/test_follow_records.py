"""`peertop records --follow`."""
import csv
import io
import json
import signal
import subprocess

from harness import PEERTOP, wait_for
from scripted import ScriptedGame


def changes(follower, count):
    """Waits for that many lines, and returns the chief values of each."""
    wait_for(lambda: follower.stdout.count("\n") >= count, lambda: follower.stdout[-2000:])
    return [(line["change"], line["reason"], line["id"], line["fields"].get("hp"))
            for line in follower.json_lines()]


def test_each_change_is_one_line_in_each_form(user):
    game = ScriptedGame(user)
    game.peers("Ana")
    game.do("record 1 1 30", "kinds 2")
    whole, low, table, text = (
        user.start("records", "--follow", *flags) for flags in
        (["--hide-addresses"], ["--json", "--filter", "hp<20"], ["--csv"], ["--text"]))
    game.do("record 9 0 1")
    for follower in whole, low, table, text:
        follower.wait_output(r"\b9\b.*position")
    start = len(whole.json_lines())
    for number, line in enumerate(["record 1 1 10", "record 1 0 25", "remove 9"], 1):
        game.do(line)
        changes(whole, start + number)
        changes(low, 1 + number)
        table.wait_output(['"hp",10,30', '"hp",25,10', '"removed"'][number - 1])
        text.wait_output(["hp 30 -> 10", r"\(owner\) 1 -> -   hp 10 -> 25",
                          "removed  Player 9"][number - 1])

    first, kinds, _, hurt, healed, gone = whole.json_lines()
    assert first == {"time": first["time"], "change": "added", "reason": "start",
                     **user.json("records")[0], "owner": 1,
                     "fields": {"hp": 30, "position": [1.5, 0, -2]}}
    assert (kinds["fields"]["address"], kinds["fields"]["mood"]) == (None, "angry")
    assert (hurt["change"], hurt["fields"], hurt["previous"]) == ("changed", {"hp": 10}, {"hp": 30})
    assert (healed["owner"], healed["previous_owner"]) == (None, 1)
    assert (gone["change"], gone["id"], gone["type"]) == ("removed", 9, "Player")
    assert changes(low, 4)[1:] == [("added", None, 1, 10), ("removed", "filter", 1, None),
                                   ("removed", None, 9, None)]
    rows = list(csv.DictReader(io.StringIO(table.stdout)))
    assert [(row["field"], row["value"], row["previous"]) for row in rows[-4:]] == [
        ("hp", "10", "30"), ("(owner)", "", "1"), ("hp", "25", "10"), ("", "", "")]
    assert "\x1b" not in whole.stdout + table.stdout + text.stdout


def test_a_reconnect_repeats_nothing_and_a_restart_replaces_everything(user):
    game = ScriptedGame(user)
    game.do("records 2")
    follower = user.start("records", "--follow")
    changes(follower, 2)
    game.process.send_signal(signal.SIGSTOP)
    wait_for(lambda: "waiting for it" in follower.stderr)
    game.process.send_signal(signal.SIGCONT)
    game.do("record 2 0 7")
    assert changes(follower, 3)[2:] == [("changed", None, 2, 7)]
    game.process.stop()
    ScriptedGame(user).do("record 1 0 1")
    lines = changes(follower, 6)
    assert lines[3:5] == [("removed", "restart", 1, None), ("removed", "restart", 2, None)]
    assert (lines[5][0], lines[5][2:]) == ("added", (1, 1))


def test_more_changes_than_the_journal_holds_and_a_closed_pipe(user):
    game = ScriptedGame(user)
    game.do("records 40000")
    follower = user.start("records", "--follow", "--filter", "id<3 or id=40000")
    changes(follower, 3)
    with subprocess.Popen([PEERTOP, "records", "-f"], env=user.env, stdout=subprocess.PIPE) as head:
        assert json.loads(head.stdout.readline())["change"] == "added"
        head.stdout.close()
        assert head.wait(30) == -signal.SIGPIPE
    game.do("clear 39999")
    assert sorted(changes(follower, 5)[3:]) == [("removed", None, 1, None),
                                                ("removed", None, 2, None)]


def test_flags_that_do_not_go_together(user):
    assert "choose one of --text" in user.run("records", "-f", "--text", "--csv", status=2).stderr
