"""The demo's flags."""
import pytest


@pytest.mark.parametrize("transport, bots", [("udp", 2), ("tcp", 9), ("ws", 1)])
def test_the_demo_runs_that_many_bots_on_that_transport(user, transport, bots):
    _, *rows = user.run("demo", "--bots", bots, "--transport", transport).stdout.splitlines()
    assert len(rows) == bots
    assert all(" Connected " in row and f" {transport} " in row for row in rows)


def test_the_demo_refuses_what_it_cannot_run(user):
    assert "--bots must be 1 to 1000" in user.run("demo", "--bots", "1001", status=2).stderr
    assert "udp, tcp or ws" in user.run("demo", "--transport", "quic", status=2).stderr
