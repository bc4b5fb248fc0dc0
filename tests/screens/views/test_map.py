"""The Map view."""
import json
import re

import pytest

from harness import wait_for
from scripted import ScriptedGame

BRAILLE = "[\u2801-\u28ff]"


@pytest.fixture
def world(game):
    """Ana is in the south-west, Jun 40 to the east of her, and Mika 20 to the north of Jun."""
    game.do("move 11 -20 0 -10", "move 12 20 1 -10", "move 13 20 0 10")
    return game


def open_map(dashboard, *args, **options):
    screen = dashboard(*args, **options)
    screen.press("9")
    screen.wait(r"\[9 Map\]")
    return screen


def place_of(screen, name):
    """The column and line of the glyph beside a player's name."""
    pattern = rf"([●@]).\[?{name}|{name}\]?.([●@])"

    def find():
        for y, line in enumerate(screen.lines()):
            if found := re.search(pattern, line):
                return found.start(found.lastindex), y
        return None
    return wait_for(find, lambda: f"{name} in:\n{screen.text()}")


def test_players_are_placed_to_scale_and_the_view_keeps_still(world, dashboard):
    screen = open_map(dashboard, size=(80, 24))
    screen.wait(r"● Player 3.*\n plane x-z  view fitted")
    ana, jun, mika = (place_of(screen, name) for name in ("Ana", "Jun", "Mika"))
    assert ana[1] == jun[1] > mika[1] and jun[0] == mika[0]
    assert abs((jun[0] - ana[0]) - 4 * (jun[1] - mika[1])) <= 4  # a cell is twice as tall as wide
    ticks = next(line for line in screen.lines() if re.search(r" -20 .* 20\b", line))
    assert abs(ticks.index("-20") + 1 - ana[0]) <= 1

    world.do("move 13 0 0 0")
    wait_for(lambda: place_of(screen, "Mika") != mika)
    assert (place_of(screen, "Ana"), place_of(screen, "Jun")) == (ana, jun)

    screen.press("z", "z", "z")
    screen.wait(r"view free.* [12] outside")
    assert place_of(screen, "Ana") == ana
    screen.press("h", "n")
    wait_for(lambda: place_of(screen, "Ana")[0] > ana[0] and place_of(screen, "Ana")[1] < ana[1])
    screen.press("f")
    screen.wait("view following")
    middle = place_of(screen, "Ana")
    world.do("move 11 500 0 500")
    screen.wait("500┤")
    assert place_of(screen, "Ana")[1] == middle[1]
    screen.press("a", ".")
    screen.wait_gone("outside")
    screen.wait("plane y-z  view fitted")


def test_the_selection_is_shared_with_records_and_commands(world, dashboard):
    world.do("kinds 12345")
    screen = open_map(dashboard)
    screen.wait(r"\[Ana\]")
    screen.click("Mika")
    screen.wait(r"\[Mika\](.*\n)+ Player 13  owner Mika")
    screen.press("j")  # the next record has no z, and is passed over
    screen.press("2")
    screen.wait_selected(13)
    screen.press("k", "9")
    screen.wait(r"1 not plottable(.*\n)+.*\[Jun\]")
    screen.press("Enter")
    screen.wait(r"Player 12(.*\n)+.*owner +Jun")
    screen.press("Escape")
    screen.wait(r"\[Jun\]")
    screen.press("K")
    screen.wait(r"(?i)kick Jun")
    screen.press("Escape")
    screen.wait("cancelled")
    world.do("remove 12")
    screen.wait("Record 12 is gone")
    screen.press("K")
    screen.wait("no peer is selected")


def test_a_peer_or_a_filter_narrows_the_map_in_ascii(user, world, dashboard):
    world.do("observer 12 2", "record 14 0 1", "move 14 nan 0 0", "record 15 0 1",
             "move 15 3e12 0 0", "record 16 0 1", "record 17 0 1")
    screen = open_map(dashboard, env={"LANG": "C", "LC_ALL": "C", "NO_COLOR": "1"})
    screen.wait(r"@ Player 7.*\n.* 1 outside  1 not plottable(.*\n)+.*@ Jun")
    assert screen.text().isascii()
    screen.press("v")
    screen.wait(r"Player 6/7.*\n.*as seen by Ana")
    assert "Jun" not in screen.text()
    screen.press("V")
    screen.wait(r"Player 7/7.*\n.*as seen by Jun")
    screen.press("v", "a")
    screen.wait(r"\[Ana\] \+3(.*\n)+.* 2e\+12")
    screen.type("/hp>15\r")
    screen.wait(r"@ Player 2\b")
    screen.press("g", "Enter")
    screen.wait("- Fields")
    screen.command(f"export {user.home}/map.json")
    screen.wait(r"2 rows")
    screen.press("Enter")
    assert json.loads((user.home / "map.json").read_text())[0] == {
        "id": 12, "type": "Player", "owner": 2, "x": 20, "y": 1, "z": -10}
    screen.type("/0\r")
    screen.wait("No records with a position match the filter")


def test_a_crowd_is_drawn_as_dots_and_still_follows_its_filter(game, dashboard):
    game.do("records 3000", *(f"move {n} {n % 30} 0 {n // 30}" for n in range(1, 300)))
    screen = open_map(dashboard)
    screen.wait(rf"{BRAILLE} Player 3000(.*\n)+.*\[Player 1\]")
    screen.type("/hp<4\r")
    screen.wait(r"● Player 3 ")
    screen.press("Escape")
    screen.wait_gone("filter")
    screen.press("2", "G")
    screen.wait_selected(3000)
    screen.press("9")
    screen.wait(r"\[Player 3000\] \+2700")


def test_a_replay_has_the_map_and_a_new_run_starts_it_afresh(user, world, dashboard):
    screen = open_map(dashboard)
    screen.press("j", "v", "z")
    screen.wait("view free  as seen by Jun")
    screen.command(f"save {user.home}/map.ptrec")
    screen.wait("(?i)saved")
    world.process.stop()
    again = ScriptedGame(user, "game", world.admin)
    again.do("peer Noor", "record 12 1 5")
    screen.wait(r"view fitted  trails(.*\n)+.*\[Noor\]")

    replay = open_map(dashboard, "replay", user.home / "map.ptrec", until="replay")
    assert place_of(replay, "Ana")[0] < place_of(replay, "Mika")[0]


def test_trails_and_positions_rewind(user, world, dashboard):
    user.write_profile("[map]\ntrail_seconds = 60\nposition = nowhere\nplayers =\n")
    screen = open_map(dashboard)
    screen.wait(r"no type has nowhere as a vector")
    jun = place_of(screen, "Jun")
    trail = BRAILLE + "{20}"
    uptime = screen.wait(r"up \S+")[0]
    screen.wait_gone(uptime)  # so that the history has a moment with her there
    world.do("move 11 10 0 -10")
    screen.wait(trail)
    screen.press("r")
    screen.wait("trails off")
    assert not re.search(trail, screen.text())
    screen.press("r", "Left", "Left", "Left", "Left", "Left", "Left")
    screen.wait("The history begins")
    screen.wait("position -20.0, 0.0, -10.0")
    assert place_of(screen, "Ana")[0] < 30
    assert not re.search(trail, screen.text())
    screen.press("Space", "Escape")
    screen.wait(trail)
    wait_for(lambda: place_of(screen, "Jun") == jun)
