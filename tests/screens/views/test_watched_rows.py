"""The dashboard tells the session which rows are visible."""
import adminlink as link


def test_the_dashboard_names_the_peers_that_it_shows(user, dashboard):
    session = link.FakeSession(user)
    screen = dashboard(until=None)

    def next_shown(other_than):
        while (shown := session.expect(link.FOCUS)[1]) == other_than:
            pass
        return shown

    session.accept()
    session.send(*([link.PEER, {0: peer, 1: peer, 2: f"p{peer}", 3: 1}] for peer in range(1, 101)))
    session.finish_sync()
    table = next_shown([])
    assert len(table) < 30
    screen.wait_rows(*table)
    screen.press("Enter")
    assert next_shown(table) == table[:1]
