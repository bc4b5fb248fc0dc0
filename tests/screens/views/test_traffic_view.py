"""The Traffic view."""
import json

from harness import ROOT


def test_types_open_and_groupings_switch(user, party, dashboard):
    screen = dashboard(size=(80, 24), env={"LANG": "C"})
    screen.press("8")
    screen.wait(r"\[8 Traffic\].*\n by \[type\] field  peer  kind")
    screen.wait(r"^> - \w+ .*%  ?#(.*\n)+ +position( +[\d.]+ k?B){2} +[\d.]+% ")
    screen.wait(r"total out +[\d.]+ k?B/s +in +[\d.]+ k?B/s")  # unknown until a link is measured
    screen.press("Space")
    screen.wait("PAUSED")
    screen.command(f"export {user.home}/traffic.json")
    screen.wait("Exported")
    screen.press("Enter")
    screen.wait_gone("position")
    screen.wait(r"^> \+ \w+ (.*\n)+ +headers and the rest")
    rows = json.loads((user.home / "traffic.json").read_text())
    assert round(sum(row["share_pct"] for row in rows if not row["part_of"])) == 100
    assert any(row["name"] == f"{row['part_of']}.position" for row in rows)

    screen.press("End", "Enter")
    screen.wait("Group by kind")
    screen.press("Escape")
    screen.wait_gone("Group by kind")
    screen.press("Space")
    screen.click("field")
    screen.wait(r"\[field\](.*\n)+. Player\.position ")
    screen.press(",", ",")
    screen.wait(r"\[kind\](.*\n)+. update ")
    screen.press(",")
    screen.type("/Mika\r")
    screen.wait(r"^> Mika ")
    screen.press("K")
    screen.wait(r"Kick Mika")


def test_an_older_recording_says_what_it_lacks(dashboard):
    screen = dashboard("replay", ROOT / "tests/promises/v1/session.rec", until="Peers")
    screen.press("8")
    screen.wait(r"headers and the rest(.*\n)+.*older peertop")
    screen.press(".", ".")
    screen.wait_gone("older peertop")
