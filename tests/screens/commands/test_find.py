""":find and `peertop find`: on a session's history, the dashboard's own, and a recording."""
import csv
import json

from harness import wait_for


def play(game, screen):
    """Record 12 falls to 0 hp and is removed, and then Mika lags and leaves."""
    for step in ([], ["record 12 2 0"], ["record 13 3 0", "remove 12"], ["rtt 3 400"]):
        visitor = game.do(*step, "peer Visitor")
        screen.wait("players 4")  # each count comes with a new moment, so a step has its own
        game.do(f"leave {visitor}")
        screen.wait("players 3")
    game.do("event =Mika cheats", "leave 3")
    screen.wait("Mika left")


def test_the_dashboard_goes_to_each_match(user, game, dashboard):
    screen = dashboard()
    play(game, screen)
    screen.press("2", "/")
    screen.type("id=11")
    screen.press("Enter", "1")

    screen.command("find hp=0")
    screen.wait(r"Match 1 of \d\+? for records where hp=0, at \S+: Player 12: hp 0")
    screen.wait(r"PAUSED[\s\S]*\[2 Records\]")
    screen.wait(r"^> +12 .* 0 ")
    screen.wait("Match 1 of 2 ")
    screen.press("N")
    screen.wait(r"^> +13 .* 0 ")
    screen.press("N")
    screen.wait("There is no later match")
    screen.press("L")
    screen.wait(r"Searched from \S+ to [\s\S]*^  .*Player 12: hp 0\n> .*Player 13: hp 0")
    screen.press("k", "Enter")
    screen.wait(r"^> +12 .* 0 ")

    screen.command("find rtt > 300 ms")
    screen.wait(r"\[1 Peers\][\s\S]*^> +3 .*Mika .*400 ms")
    screen.command("find removed owner=Jun")
    screen.wait("Player 12 was removed")
    screen.wait_selected(12)
    screen.command("find player mika")
    screen.wait(r"\[3 Events\][\s\S]*^> .*Mika joined")
    screen.wait("Match 1 of 3 ")
    screen.press("N")
    screen.wait("^> .*Mika cheats")
    screen.press("N")
    screen.wait("^> .*Mika left")

    screen.command("find rrt>300")
    screen.wait(r"No match for peers where rrt>300. Searched from \S+ to ")
    screen.wait(r'did\s+you\s+mean\s+"rtt"')
    screen.command("find rtt > 5 kB")
    screen.wait("find: at character .*rtt takes")


def test_a_recording_is_searched_from_the_command_line_and_in_a_replay(user, game, dashboard):
    live = dashboard()
    play(game, live)
    live.command("save ~/night.rec")
    live.wait("Saved")

    def find(*args, **options):
        return user.run("find", *args, "--from", "night.rec", **options)

    found = json.loads(find("type=Player", "hp=0", "--json").stdout)
    assert [(row["kind"], row["id"], row["peer"]) for row in found] == [("Player", 12, 2),
                                                                        ("Player", 13, 3)]
    then = user.json("records", "--from", "night.rec", "--at", found[0]["time"])
    assert [row["fields"]["hp"] for row in then if row["id"] == 12] == [0]
    rows = list(csv.DictReader(find("cheats", "--csv").stdout.splitlines()))
    assert [row["text"] for row in rows] == ["'=Mika cheats"]
    limited = find("joined", "--limit", 2)
    assert len(limited.stdout.splitlines()) == 2 and "there are more" in limited.stderr
    assert "no match for events with Zed, from " in find("Zed").stderr
    assert "can never match" in find("rtt>2 rtt<1", status=2).stderr
    assert "outside the history" in find("Mika", "--until", "-1h", status=2).stderr

    replay = dashboard("replay", user.home / "night.rec", until="replay$", size=(80, 24))
    replay.press("s")
    replay.type("rtt>300")
    replay.press("Enter")
    replay.wait(r"^> +3 .*Mika .*400 ms")


def test_the_session_is_searched_for_what_happened_before_the_console_opened(user, party,
                                                                             dashboard):
    def find(*args):
        return user.json("find", *args)

    mine = wait_for(lambda: find("type=Player", "owner=Mika"), "Mika's record")[0]["id"]
    user.run("kick", "Mika", "griefing")
    wait_for(lambda: user.events("--filter", "kind=leave"), "the leave")
    kinds = [row["kind"] for row in find("player", "Mika")]
    assert kinds.count("join") == kinds.count("leave") == 1
    wait_for(lambda: find("removed", "type=Player"), "its removal")

    screen = dashboard()
    screen.command("find removed type=Player owner=Mika")
    screen.wait(rf"Match 1 of 1 for .*Player\s+{mine}\s+was\s+removed")
    screen.wait(rf"^> +{mine} .*Mika")
    screen.command("find kind=join")
    screen.wait("Match 1 of 2 ")
    screen.press("N")
    screen.wait("^> .*Mika joined")


def test_a_session_without_a_history_says_so(user, game, dashboard):
    assert "keeps no history" in user.run("find", "Mika", status=1).stderr
    screen = dashboard()
    screen.command("find Zed")
    screen.wait(r"No match .* as this dashboard saw it:\s+the\s+session\s+keeps\s+no\s+history")
