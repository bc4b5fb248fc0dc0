"""`peertop reports` lists and prints the desync reports on a session's disk."""
import contextlib
import csv
import json
import os
import re

from adminlink import T_RECORDS, Closed, Console, FakeSession, key_of
from badlink import BadLink
from desync_reports import difference, write_report
from harness import free_port, wait_for
from scripted import ScriptedGame

GET_REPORT, REPORT = 88, 40


def test_a_report_is_read_at_once_and_after_a_restart(user):
    relay = user.relay()
    assert user.json("reports") == [] and "no desync reports" in user.run("reports").stderr
    mika = user.bot(relay, "Mika", "--drift-after", 0)
    [row] = wait_for(lambda: user.json("reports"))
    assert (row["peer"], row["name"], row["differences"]) == (mika.id, "Mika", 1)
    assert {"report": row["id"]} in [event["details"] for event in user.events()]
    assert relay.stop() == 0
    user.relay()
    [path] = user.home.rglob("desync-*.json")
    assert user.json("reports", row["id"]) == {**json.loads(path.read_text()), "id": row["id"]}
    assert re.search(r"max_hp +120 +\| +127$", user.run("reports", row["id"][-8:]).stdout, re.M)
    assert not any("report" in str(line) for line in user.audit("local-test"))


def test_the_list_and_a_report_in_each_form(user):
    folder = user.home / "reports"
    older = write_report(folder, 1, "=Ana\x1b[2J")
    newer = write_report(folder, 2, partial=True, why_partial="the player left",
                         differences=[difference(31, "x", 0.3, 0.1 + 0.2)],
                         one_sided=[{"record": 5, "type": "Chest", "only": "here"}])
    foreign = write_report(folder, 3, session="another")
    user.relay("--desync-dir", folder)
    assert [row["id"] for row in user.json("reports")] == [newer, older]
    assert "no desync report" in user.run("reports", foreign, status=1).stderr
    for terms in ("name=Mika", "partial=true", "time>2026-03-01T21:02:00Z"):
        assert [row["id"] for row in user.json("reports", "--filter", terms)] == [newer]
    assert "name" in user.run("reports", "--filter", "nmae=Mika", status=2).stderr
    assert "\x1b" not in user.run("reports").stdout + user.run("reports", older).stdout
    rows = list(csv.DictReader(user.run("reports", "--csv").stdout.splitlines()))
    assert (rows[1]["id"], rows[1]["peer"], rows[1]["name"][:5]) == (older, "7", "'=Ana")
    text = user.run("reports", newer).stdout
    assert "PARTIAL: more may differ, because the player left." in text
    assert re.search(r"0\.3 +\| +0\.30000000000000004\nChest 5 +has this record +< ", text)
    assert user.run("reports", older, "--csv").stdout.splitlines()[1] == '31,"Enemy",9,"hp",20,17,'


def test_a_bad_file_is_explained_and_an_id_names_no_other_file(user):
    folder = user.home / "reports"
    good = write_report(folder, 1)
    outside = user.home / f"desync-{write_report(user.home, 2)}.json"
    (folder / "desync-cut.json").write_text('{"format":\n')
    (folder / "desync-later.json").write_text('{"format": "peertop-desync-report", "version": 2}')
    (folder / "desync-huge.json").write_text(" " * (9 << 20))
    (folder / "desync-link.json").symlink_to(outside)
    os.mkfifo(folder / "desync-pipe.json")
    user.relay("--desync-dir", folder)
    errors = {row["id"]: row["error"] for row in user.json("reports")}
    assert errors.pop(good) is None
    for name, cause in (("cut", "damaged at line 2"), ("later", "later peertop"), ("huge", "8 MiB"),
                        ("link", "regular file"), ("pipe", "regular file")):
        said = user.run("reports", name, status=1).stderr
        assert cause in said and cause in errors[name] and "/" not in said
    (folder / f"desync-{good}.json").unlink()
    for name in (good, f"../{outside.name}", str(outside)[-127:]):
        assert "there is no desync report" in user.run("reports", name, status=1).stderr


def test_a_viewer_gets_no_address_and_no_path(user):
    folder = user.home / "reports"
    text = "Mika diverged on Enemy 31: address is example.org here, example.net there"
    report = write_report(folder, 1, trigger={"peer": 7, "text": text},
                          differences=[difference(31, "address", "example.org", "example.net")],
                          events=[{"kind": "diverged", "text": text},
                                  {"kind": "leave", "text": "kicked: you are 192.0.2.9"}])
    relay = user.relay("--desync-dir", folder)
    assert "example.net" in user.run("reports", report).stdout
    for args in ([], [report]):
        assert "example" not in user.run("reports", *args, "--json", "--hide-addresses").stdout
    relay.stop()
    user.set_role("local-test", "viewer")
    user.relay("--desync-dir", folder)
    seen = user.run("reports", "--json").stdout + user.run("reports", report, "--json").stdout
    assert "kicked" in seen and not re.search(r"example|192\.0|/", seen)


def test_a_large_report_leaves_room_for_live_data_and_a_long_list_is_cut(user):
    folder = user.home / "reports"
    roster = [{"id": peer, "name": "x" * 200} for peer in range(4095)]
    large = write_report(folder, 1, roster=roster)
    for number in range(1000):
        (folder / f"desync-2027-{number}.json").write_text("")
    relay = user.relay("--desync-dir", folder)
    listed = user.run("reports", "--json")
    assert len(json.loads(listed.stdout)) == 1000 and "1 older" in listed.stderr
    assert user.json("reports", large)["roster"] == roster
    console = Console(relay.admin, key_of(user)).attach()
    console.acknowledging = False
    console.send([GET_REPORT, {0: 1, 1: large}])
    assert console.expect(REPORT)[1] > 800000
    console.run("set", "auto_resync", "on")
    assert console.received < 100000


def test_a_report_gets_a_share_of_a_link_that_live_data_fills(user):
    folder = user.home / "reports"
    large = write_report(folder, 1, roster=[{"id": peer, "name": "x" * 200} for peer in range(300)])
    game = ScriptedGame(user, "local-test")
    game.do(f"reports {folder}", "churn 5000")
    with BadLink(game.admin, delay=0.01) as link:
        console = Console(link.address, key_of(user)).attach(T_RECORDS)
        console.send([GET_REPORT, {0: 1, 1: large}])
        first = console.expect(REPORT)
        began, size = console.received, len(first[2])
        while size < first[1]:
            size += len(console.expect(REPORT)[2])
            assert console.received - began < 6 * first[1]


def test_sessions_without_reports_answer_at_once(user):
    gateway = user.gateway(f"127.0.0.1:{free_port()}")
    assert "keeps no desync reports" in user.run("reports").stderr
    assert "keeps no desync reports" in user.run("reports", "1", status=1).stderr
    gateway.stop()
    older = FakeSession(user)
    query = user.start("reports")
    with contextlib.suppress(Closed):  # its WELCOME is all that the command needs
        older.accept()
    assert query.wait() == 1 and "older peertop" in query.stderr
