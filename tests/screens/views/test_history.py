"""Going back in time, comparing, saving and replaying; and trouble at the host."""
import re

from harness import wait_for


def clock(screen):
    return screen.wait(r"(?:PAUSED|REPLAY) at (?:\S+ )?(\d\d:\d\d:\d\d)").group(1)


def let_seconds_pass(screen, count):
    def uptime():
        minutes, seconds = screen.wait(r" up 0:(\d\d):(\d\d)").groups()
        return int(minutes) * 60 + int(seconds)
    began = uptime()
    wait_for(lambda: uptime() >= began + count)


def test_see_an_alert_pause_go_back_compare_save_and_replay(user, game, dashboard):
    user.write_profile("[alert dying]\nrows = records\nwhen = hp<5\n")
    screen = dashboard()
    let_seconds_pass(screen, 2)
    game.do("record 13 3 2")
    screen.wait("dying: Player 13 has had")
    let_seconds_pass(screen, 1)
    for line in ("leave 2", "remove 12", "record 14 1 99", "record 13 3 25"):
        game.do(line)
    screen.wait_rows(1, 3)
    screen.press("2")
    screen.wait(r"^ +13  Mika +all +25")
    screen.press("Space", "m")
    screen.wait("PAUSED at .* The game goes on")
    screen.wait(r"^ \d\d:\d\d:\d\d .*!.*█.* \d\d:\d\d:\d\d$")

    screen.press("3", "/")
    screen.type("dying\r")
    screen.press("Enter", "2")
    screen.wait(r"^.! +13  Mika +all +2 ")
    alerted_at = clock(screen)
    screen.press("T")
    wait_for(lambda: clock(screen) != alerted_at)
    # The alert follows the change by a moment, which can put it in the next second.
    steps = 2 if re.search(r"13  Mika +all +2 ", screen.text()) else 1
    screen.press(*["T"] * (steps - 1))
    screen.wait(r"^. +13  Mika +all +30 ")
    screen.press(*["t"] * steps)
    screen.wait(f"PAUSED at {alerted_at}")
    screen.command("goto start")
    screen.press("1")
    screen.wait_rows(1, 2, 3)

    screen.press("c")
    for line in (r"left +Jun \(id 2\)", r"\+ Player 14 +hp 99", r"- Player 12 +hp 20",
                 r"1 record changed.*\n +~ Player 13 +hp 30 → 25$"):
        screen.wait(line)
    screen.command(f"save {user.home}/night.rec")
    screen.wait("Saved .* with addresses")
    screen.press("H")
    screen.command("save ~/night.rec")
    screen.wait(r"exists;\s+choose\s+another\s+name")
    screen.command("save ~/night.rec --force")
    screen.wait("Saved .* without addresses")
    assert {peer["address"] for peer in user.json("peers", "--from", "night.rec")} == {None}

    game.process.stop()
    replay = dashboard("replay", user.home / "night.rec", until="replay$")
    replay.wait_rows(1, 2, 3)
    replay.press("K")
    replay.wait("this is a replay, so commands are off")
    replay.press("]", "2")
    replay.wait(r"^.! +13  Mika +all +2 ")
    assert clock(replay) == alerted_at
    replay.press("+", "+", "Space")
    replay.wait_rows(11, 13, 14)
    replay.wait("paused at 4x")
    replay.press("[")
    replay.command(f"goto {alerted_at}")
    replay.wait(f"REPLAY at .* {alerted_at}")
    replay.command("save ~/night.rec --force")
    replay.wait(r"being\s+replayed")


def test_a_field_and_a_link_have_a_history(game, dashboard):
    screen = dashboard(size=(100, 50))
    for hp, rtt in ((75, 300), (-5, 20)):
        game.do(f"record 11 1 {hp}")
        game.do(f"rtt 1 {rtt}")
        screen.wait(f"hp {hp} ")
        screen.wait(f"Ana .* {rtt} ms")
    screen.press("Enter")
    screen.wait(r"Round trip ─+\n +last 20 ms +mean \S+ ms +best 2.0 ms +worst 300 ms +p95 \S+ ms")
    screen.wait(r"Loss ─+\n +The history has no figure")
    screen.press("2", "Enter", "Enter")
    screen.wait(r"hp of Player 11: -5 ─+\n +last -5 +mean \S+ +min -5 +max 75")
    screen.wait(r":\d\d +-5\n.*:\d\d +75\n.*:\d\d +10$")
    screen.press("Escape")
    screen.wait("─ Fields")
    screen.press("j", "Enter")
    screen.wait(r"position of Player 11(.*\n)+.*:\d\d +1.5, 0, -2")


def test_a_command_from_the_past_acts_on_the_present_and_says_so(user, game, dashboard):
    screen = dashboard()
    screen.command("goto -1h")
    screen.wait("The history begins at")
    screen.command("goto teatime")
    screen.wait("goto: a time is like 21:04:11")
    screen.press("K")
    screen.wait("this acts on the live session")
    screen.press("Enter", "y")
    screen.wait(r"kick Ana \(id 1\), in the present: done")
    assert not user.peer("Ana") and re.search(r"^> +1 .*Ana", screen.text(), re.M)


def test_the_header_says_when_the_trouble_is_at_the_host(game, dashboard):
    screen = dashboard()
    let_seconds_pass(screen, 2)
    game.do("rtt 2 400")
    screen.wait("400 ms")
    assert "HOST" not in screen.text()
    game.do("rtt 3 250")
    screen.wait("THE TROUBLE IS AT THE HOST: all 2 links got slow together")
    game.do("rtt 3 40")
    screen.wait_gone("HOST")
    game.do("tick 25")
    screen.wait("THE TROUBLE IS AT THE HOST: its tick takes 25 ms and has only 16 ms")
