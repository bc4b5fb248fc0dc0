"""What fits at 80x24, what a wide screen adds, and which hints are shown."""
import re

SMALL, WIDE = (80, 24), (200, 50)


def wait_hints(screen, hints):
    """Views and keys add hints of their own, so this looks for these in order, and no command."""
    screen.wait(".*".join(map(re.escape, hints.split("  "))) + "$")
    screen.wait_gone("Kick|Resync|Difficulty")


def test_every_tab_and_the_main_hints_fit_in_every_view(game, dashboard):
    game.do("packet 1 2 Hello")
    screen = dashboard(size=WIDE)
    tabs = re.findall(r"(\d) (\w+)", screen.wait(r"^\[1 Peers\].*Packets.*")[0])
    screen.resize(*SMALL)
    for key, title in tabs:
        screen.press(key)
        screen.wait(" *".join(rf"\[{key} {title}\]" if other == key else rf"{other} ?{name[:4]}\w*"
                              for other, name in tabs))
        screen.wait(r"^\? Help .*: Command  Space Pause .*q Quit$")


def test_the_filter_and_position_move_to_the_header_if_the_tabs_fill_the_line(game, dashboard):
    game.do("packet 1 2 Hello")
    screen = dashboard(size=WIDE)
    screen.type("/rtt>1\r")
    screen.wait(r"7 Packets.* filter rtt>1  3 of 3$")
    screen.resize(*SMALL)
    screen.wait(r"filter rtt>1  3 of 3\n\[1 Peers\]")
    screen.press("Enter")
    screen.wait(r"lines 1-19 of \d+\n\[1 Peers\]")


def test_hints_depend_on_what_is_shown(user, game, dashboard):
    user.run("ban", "Mika", "1h")
    screen = dashboard(size=SMALL)
    screen.press("6")
    wait_hints(screen, "? Help  / Filter  : Command  Space Pause  Enter Open  q Quit")
    screen.press("5")
    screen.wait("U Unban  D Difficulty")
    assert "Kick" not in screen.text()
    screen.press("1", "m", "c")
    wait_hints(screen,
               "Esc Back  ? Help  : Command  Space Pause  T Earlier  t Later  m Mark  q Quit")
    screen.wait("No record differs.*\n T and t step to another moment")
    screen.press("B")
    screen.wait("Select a row to ban first")


def test_a_viewer_is_offered_no_commands(user, stranger, game, dashboard):
    user.admit(stranger, "guest", "viewer")
    wait_hints(dashboard(who=stranger),
               "? Help  / Filter  : Command  Space Pause  Enter Open  q Quit")


def test_a_lost_session_has_no_commands_and_no_diagnosis(game, dashboard):
    screen = dashboard()
    game.do("tick 25")
    screen.wait("AT THE HOST")
    game.process.stop()
    screen.wait("STALE")
    screen.wait_gone("AT THE HOST|Kick|Difficulty")


def test_each_view_has_a_filter_example_that_parses(game, dashboard):
    screen = dashboard(size=SMALL)
    examples = set()
    for key in "1234567":
        screen.press(key, "/")
        example = screen.wait(rf"\[{key} (?:.*\n)+.*terms such as ([^…\n]+)$").group(1)
        screen.type(example + "\r")
        screen.wait(r"\? Help")
        examples.add(example)
    assert len(examples) == 7


def test_empty_views_name_the_next_key_and_offer_no_kick(user, dashboard):
    user.relay()
    user.write_profile("[keys]\nban = X\n")
    screen = dashboard(size=SMALL)
    screen.wait(r"Events ─+\n +Nothing has happened yet")
    screen.wait("Space Pause  (?!.*Kick).*D Difficulty")
    screen.press("5")
    screen.wait(r"and press X\.")


def test_a_peers_first_chart_is_visible_and_a_wide_screen_has_two_columns(party, dashboard):
    screen = dashboard(size=SMALL)
    screen.wait(r"Ana .* ms")
    screen.press("Enter")
    screen.wait(r"Round trip ─+\n +last (.*\n)+ +└.*\d\d:\d\d")
    screen.resize(*WIDE)
    screen.wait(r"^ ─ Ana \(id \d\), the host ─+ +─ Round trip")
    screen.wait("Records that it owns")
    screen.press("?")
    screen.wait(r"^ ─ Look ─+ +─ Commands")
    screen.press("?")
    screen.wait(r"^ ─ Events ─+ +─ Details")
    screen.wait("RTT, LAST 60 S +IN/S")
    assert re.search("60 S {2,4}IN/S", screen.text())


def test_a_fields_chart_grows_with_the_screen(game, dashboard):
    screen = dashboard(size=WIDE)
    screen.press("2", "Enter", "Enter")
    screen.wait(r"(.*[│┤].*\n){20} +└")


def test_the_comparison_lists_the_lowest_ids_in_order(game, dashboard):
    screen = dashboard(size=SMALL)
    screen.press("m", "c")
    screen.wait("No record differs")
    game.do(*(f"record {record} 1 5" for record in range(1300, 99, -1)))
    screen.wait(r"1201 records added: the first 500.*\n.*Player 100 .*\n.*Player 101 ")
    screen.press("G")
    screen.wait(r"Player 598 .*\n.*Player 599 .*\n(?!.*Player)")


def test_the_comparison_keeps_a_field_with_its_value(game, dashboard):
    screen = dashboard(size=(50, 24))
    screen.press("m", "c")
    screen.wait("No record differs")
    game.do("record 20 1 5")
    screen.wait(r"\+ Player 20 +hp 5\n +position 1.5, 0.0, -2.0$")


def test_a_dialog_has_a_blank_margin(game, dashboard):
    game.do("event " + "x" * 100)
    screen = dashboard(size=SMALL)
    screen.press("K")
    screen.wait(r"│ +Kick Ana")
    assert not re.search(r"\S[│┌└]|[│┐┘]\S", screen.text())
