"""Severity and folded repeats in Events, Joins and the pane of Peers."""
import re


def test_a_flood_is_folded_and_every_event_can_still_be_seen(user, game, dashboard):
    user.run("ban", "Mika", "forever", "Cheating")
    game.peers(*["Mika"] * 5)
    screen = dashboard(size=(80, 24), env={"LANG": "C", "NO_COLOR": 1})
    screen.wait(r"\d ! x5 in \d+s: Mika was refused")
    screen.press("4")
    screen.wait(r"^> +[\d:]+ x5 in \d+s +! +Mika .*AdmissionRejected")
    screen.wait(r"\+ +Ana .*still here")
    screen.press("3")
    screen.wait(r"! warning +refused +x5 in \d+s: Mika was refused")
    screen.wait(r"\+ good +join +Ana joined")
    screen.type("/severity>=warning refused\r")
    screen.wait(r"\b5 of \d+")
    screen.press(".")
    screen.wait(r"(.*refused +Mika was refused.*\n){5}")
    screen.press(".")
    screen.wait("x5 in")
    screen.press("Enter", "End")
    screen.wait(r"Repeats, newest first: x5")
    assert re.findall(r"\d\d +peer (\d+) +address", screen.text()) == ["8", "7", "6", "5", "4"]
    assert [event["severity"] for event in user.events("--filter", "refused")] == ["warning"] * 5


def test_refusals_of_many_names_take_one_row_whose_detail_lists_them(user, game, dashboard):
    user.run("ban", "Mika", "forever")
    game.peers(*(f"Bot{number}" for number in range(9)))
    screen = dashboard(size=(80, 40))
    screen.wait(r"×9 in \d+s, several names: Bot8 was refused")
    screen.press("4")
    screen.wait(r"^> +[\d:]+ ×9 in \d+s +! +\(several\) .*AdmissionRejected")
    screen.press("Enter", "End")
    screen.wait(r"Bot1(.*\n)+.*Bot0")


def test_a_real_sessions_events_have_their_severity(user, party):
    user.run("resync", "Mika")
    user.run("kick", "Mika")
    found = {(event["kind"], event["severity"]) for event in user.events()}
    assert found >= {("join", "good"), ("resync", "good"), ("command", "info"),
                     ("leave", "warning")}
