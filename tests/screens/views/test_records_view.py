"""The Records view's tables, and the watch panel."""
import re

import adminlink as link
from harness import wait_for
from scripted import ScriptedGame

REVERSE = "\x1b[7m"


def line_of(screen, record, styled=False):
    plain = screen.lines()
    number = next(i for i, line in enumerate(plain) if re.match(rf"[> ] +{record}  ", line))
    return (screen.text(styled=True).splitlines() if styled else plain)[number]


def test_each_type_has_a_table_with_a_sort_of_its_own(game, dashboard):
    game.do("kinds 20", "move 11 -3.25 0 100", "move 12 40 0 1", "observer 13 2")
    screen = dashboard()
    screen.press("2")
    screen.wait(r"^ \[all 4\]│ Player 3 │ Kinds 1$")
    screen.wait(r"^> +11  Player .* hp  10  position  -3.2,   0.0, 100.0\n.* 40.0,   0.0,   1.0$")
    screen.press(".")
    screen.wait(r"\[Player 3\].*\n +ID▲ OWNER +OBSERVERS +HP  POSITION.X +Y +Z\n"
                r"> +11  Ana +all +10 +-3.2 +0.0 +100.0\n.*\n +13  Mika +Jun ")
    screen.click("Z")
    screen.wait_rows(13, 12, 11)
    screen.press("<", "<", "I")
    screen.wait("POSITION.X▼")
    screen.wait_rows(12, 13, 11)

    points = [match.start() for match in re.finditer(r"\.", line_of(screen, 11))]
    game.do("move 11 -1234.5 10 0", "record 13 3 1000")
    screen.wait(r"1000 .*\n.*-1234.5")
    for record in (11, 12, 13):
        assert [match.start() for match in re.finditer(r"\.", line_of(screen, record))] == points

    screen.click("Kinds")
    screen.wait(r"\[Kinds 1\].*\n +ID▲")
    game.do("remove 20")
    screen.wait(r"\[Kinds 0\](.*\n)+ +The session has no Kinds now")
    screen.press(",")
    screen.wait("POSITION.X▼")


def test_a_filter_that_leaves_one_type_shows_its_table(game, dashboard):
    game.do("kinds 20", "move 12 40 0 1")
    screen = dashboard()
    screen.type("2/position.x>5 or id=21\r")
    screen.wait(r"all 1/4 │\[Player 1/3\]│ Kinds 0/1")
    screen.wait_rows(12)
    game.do("kinds 21")
    screen.wait(r"\[all 2/5\]")
    screen.wait_rows(12, 21)
    screen.press(".", "/", "C-u")
    screen.type("mood=angry\r")
    screen.wait(r"\[Kinds 2/2\]")
    screen.press("Escape")
    screen.wait(r"\[Player 3\]")


def test_a_wide_table_scrolls_sideways_and_cuts_nothing_silently(game, dashboard):
    game.do("kinds 20")
    screen = dashboard(size=(80, 24), env={"LC_ALL": "C"})
    screen.press("2")
    screen.wait(r"^ +20  Kinds .* low -9223372036854775808  ~$")
    screen.press(",")
    screen.wait(r"LOW +8>\n> +20 .* -9223372036854775808$")
    screen.press(*"l" * 12)
    screen.wait(r"^ +ID\^< .*PLANE.X +Y +NEVER_SET +ADDRESS\n> +20 .* 192.0.2.9:1$")
    screen.press(*"h" * 7)
    screen.wait(r"^ +ID\^< +HIGH .*\d>\n> +20  18446744073709551615 ")
    screen.resize(20, 24)
    screen.wait(r"^> +20  1844\d+~$")


def test_a_change_flashes_without_colour(game, dashboard):
    screen = dashboard(env={"NO_COLOR": "1"})
    screen.press("2")
    screen.wait_rows(11, 12, 13)
    screen.wait("POSITION.X")
    values = iter(range(21, 1000))

    def flashes():
        game.do(f"record 13 3 {(value := next(values))}")
        screen.wait(rf"^ +13 .* {value} ")
        return re.search(rf"{re.escape(REVERSE)} *{value}\x1b", line_of(screen, 13, styled=True))

    wait_for(flashes)
    wait_for(lambda: "\x1b[" not in line_of(screen, 13, styled=True), "the flash to end")


def test_the_profile_sets_a_types_columns_and_keeps_its_own(user, game, dashboard):
    game.do("kinds 20", "move 12 40 0 1", "move 13 -7 0 1")
    user.write_profile("[records]\ncolumns = id, type, *.position.x\nsort = -position.x\n"
                       "[records kinds]\ncolumns = id, mood, plane, hpp\nsort = -plane.y\n")
    assert user.run("records", "--filter", "Player.position.z>0").stdout == (
        "ID  TYPE    POSITION.X\n12  Player        40.0\n13  Player        -7.0\n")
    screen = dashboard()
    screen.wait("this session has no field for the column kinds.hpp")
    screen.type("2/type=Player\r")
    screen.wait(r"\[all 3/4\].*\n +ID  TYPE +POSITION.X")
    screen.wait_rows(12, 11, 13)
    screen.press("/", "C-u")
    screen.type("type=Kinds\r")
    screen.wait(r"^ +ID  MOOD +PLANE.X +Y▼ +HPP\n> +20  angry +0.1 +-2.0 +-$")


def test_mistakes_in_a_types_section_are_named(user):
    for text, why in (("[records A]\ncolumns = id, Enemy.hp\n", ':2: "Enemy.hp" is not a column'),
                      ("[records A]\ncolumns =\n", ":2: columns is empty"),
                      ("[records A]\nsort = -position.q\n", ':2: "position.q" is not a column'),
                      ("[records A]\n[records a]\n", "already on line 1"),
                      ("[records Big Boss]\n", ":1: a record type's name is one word")):
        (user.home / "bad.ini").write_text(text)
        result = user.run("check", user.home / "bad.ini", status=2)
        assert why in result.stderr + result.stdout


def test_the_map_selects_a_record_of_another_type(game, dashboard):
    game.do("kinds 20")
    screen = dashboard()
    screen.press("2", ",")
    screen.wait(r"\[Kinds 1\]")
    screen.press("9", "g")
    screen.wait("Player 11")
    screen.press("2")
    screen.wait(r"\[Player 3\]")
    screen.wait_selected(11)


def test_small_numbers_keep_their_digits_and_their_points_line_up(user, game, dashboard):
    values = {20: "0.03", 21: "-0.001", 22: "12.5", 23: "0.25", 24: "-0"}
    for record, value in values.items():
        game.do(f"kinds {record}", f"real {record} {value}")
    game.do("move 11 0.001 -0.03 7")
    assert "0.001, -0.03, 7.0" in user.run("records", "-s", "game").stdout
    screen = dashboard(size=(160, 24))
    screen.type("2,")
    screen.wait(r" 0\.03  .*\n.* -0\.001 .*\n.* 12\.5  .*\n.* 0\.25  .*\n.* 0\.0  ")
    assert len({line_of(screen, record).index(".") for record in values}) == 1
    screen.press(",")
    screen.wait(r"^> +11 .* 0\.001 +-0\.03 +7\.0$")


def test_long_ids_leave_room_for_the_fields(game, dashboard):
    game.do("kinds 20", f"record {2 ** 64 - 2} 1 77")
    screen = dashboard(size=(80, 24))
    screen.press("2")
    screen.wait(rf"{2 ** 64 - 2}  Player +hp +77")


def test_peers_and_the_map_ask_which_field_to_watch(game, dashboard):
    screen = dashboard(size=(80, 24))
    screen.wait("w Watch")
    screen.press("w")
    screen.wait(r"Watch a field of Player 11 .*\n.*> \[ \] hp +10 ")
    screen.press("Enter")
    screen.wait(r"^ Player 11 hp +10 ")
    screen.press("9", "G", "w", "j", "Enter")
    screen.wait(r"^ Player 13 position +1.5, 0.0, -2.0")
    screen.press("w")
    screen.wait(r"\[x\] position")
    game.do("remove 13")
    screen.wait("The record has gone")
    screen.press("Enter")
    screen.wait(r"^ Player 13 position +gone(.*\n)+.*Help")


def test_the_watch_panel_follows_fields_through_time(user, game, dashboard):
    screen = dashboard()
    screen.press("3", "w")
    screen.wait("To watch a field, move to it with h and l")
    screen.press("2", "w", "j", "l", "w", "Enter", "j", "w", "1")
    screen.wait(r"\[1 Peers\](.*\n)+ ─ Watch.*\n Player 11 hp +10 .*\n"
                r" Player 12 position.x +1.5 .*\n Player 12 position +1.5, 0.0, -2.0 .* x .* z$")
    screen.wait(r"hp +10 +[▁▂]{3}")
    game.do("record 11 1 90", "remove 12")
    screen.wait(r"^ Player 11 hp +90 +[▁▂]+█+  10 to 90\n Player 12 position.x +gone ")
    screen.press("Space")
    game.do("record 11 1 50")
    screen.command(f"save {user.home}/night.rec")
    screen.wait(r"^ Player 11 hp +90 (.*\n)+.*Saved")

    def is_before_the_change():
        shown = screen.wait(r"PAUSED at \S+").group()
        screen.press("T")
        screen.wait_gone(shown)
        return re.search(r"hp +10 +[▁▂]+\n Player 12 position.x +1.5 ", screen.text())

    wait_for(is_before_the_change)
    screen.press("Space")
    screen.wait(r"^ Player 11 hp +50 ")
    game.process.stop()
    ScriptedGame(user, "game", game.admin).do("record 11 0 77")
    screen.wait(r"^ Player 11 hp +gone ")
    screen.press("W")
    screen.wait_gone("─ Watch")

    replay = dashboard("replay", user.home / "night.rec", until="replay$")
    replay.press(*["Right"] * 12, "2", "w")
    replay.wait(r"^ Player 11 hp +[59]0 .*█.* 10 to 90$")


def test_the_watch_panel_has_a_limit_and_hides_addresses(game, dashboard):
    game.do("kinds 5")
    screen = dashboard(size=(80, 24))
    screen.press("2", "Enter", "G", "w", "H")
    screen.wait(r"^ Kinds 5 address +hidden$")
    screen.press("w")
    screen.wait_gone("─ Watch")
    screen.press("2", ".", *"wlwlwlwjwhwhwhwjwlwlwlw", ".", "w")
    screen.wait("The watch panel holds 12 fields")
    assert len(re.findall(r"Player 1[123] (hp|position\.[xyz]) ", screen.text())) == 12


def test_the_strip_scrolls_through_many_types_at_any_size(user, dashboard):
    session = link.FakeSession(user)
    screen = dashboard(size=(80, 24), until=None)
    session.accept()
    later_kind = 99
    for number in range(0, 256, 15):
        fields = [[f"f{i}", 2 if i else later_kind, ""] for i in range(number % 65)]
        session.send([link.TYPE, {0: number, 1: [f"Type{number}", fields]}],
                     [link.RECORD, {0: number + 1, 1: number, 4: list(range(len(fields)))}])
    session.finish_sync()
    screen.wait("fake +Serving")
    screen.press("2")
    screen.wait(r"^ \[all 18\]│ Type0 1 │.* ›$")
    screen.press(".", "w", ",", ",")
    screen.wait(r"^‹ .*│\[Type255 1\]$")
    screen.wait(r"F0 .* \d\d›\n> +256  - +all +0 +1 ")
    screen.press("l", "w", "l", "w")
    for size in ((30, 12), (8, 8), (1, 1), (250, 70)):
        screen.resize(*size)
        screen.press("l", "w")
    screen.wait(r"Type255 256 f\d +\d")
