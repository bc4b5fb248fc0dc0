"""The dashboard says why a filter, an alert or a column can show nothing."""


def test_a_filter_reads_as_written_and_one_that_cannot_match_says_why(game, dashboard):
    screen = dashboard()
    screen.type("/ping > 150 ms or host=yes")
    screen.wait_rows(1, 2)
    screen.press("C-u")
    screen.type("rrt > 150 or mika")
    screen.wait('no column, field or detail "rrt" so far; did you mean "rtt"')
    screen.wait_rows(3)
    screen.press("C-u")
    screen.type("rtt > 200 and rtt < 100\r")
    screen.wait(r"No peers match the filter.*\n *it can never match: rtt > 200 and(.*\n)+.*\? Help")


def test_an_alert_that_cannot_fire_gets_one_event(user, game, dashboard):
    user.write_profile("[alert slow]\nwhen = rrt > 150\n"
                       "[alert boss]\nrows = records\nwhen = type=Playr\n"
                       "[alert fine]\nwhen = ping > 150 ms and hp > 0\nfor = 3s\n")
    screen = dashboard(size=(140, 30))
    screen.press("3")
    screen.wait("fine: Jun has had")
    screen.wait(r'slow: check its "when": .* "rrt" so far; did you mean "rtt"')
    screen.wait(r'boss: check its "when": type is Player or Kinds, never "Playr"')
    assert screen.text().count("check its") == 2


def test_a_column_that_the_session_lacks_is_named(user, game, dashboard):
    user.write_profile("[peers]\ncolumns = id, name, Player.hpp\n")
    dashboard().wait('no field for the column Player.hpp; did you mean "Player.hp"')


def test_an_alert_that_cannot_be_read_gets_an_event_and_the_others_run(user, game, dashboard):
    user.write_profile("[alert cut]\nwhen = rtt > 150 or\n"
                       "[alert near]\nwhen = address~192.0.2.1 and\n"
                       "[alert long]\nwhen = rtt > 150\nfor = 3M\n"
                       "[alert fine]\nwhen = rtt > 150\n")
    screen = dashboard(size=(140, 30))
    screen.press("3")
    screen.wait("fine: Jun has had")
    screen.wait('cut: check its "when": at character 11: a condition is missing after or')
    screen.wait('near: check its "when": it cannot be read')
    screen.wait('long: its "for" is read as minutes: "3M" is ambiguous')
    assert screen.text().count("check its") == 2 and "long: Jun" not in screen.text()
    screen.press("6")
    screen.wait(r"game .* live")
