"""A terminal, a disk or a name server that stops answering holds nothing else up."""
import signal

import pytest

from harness import wait_for


@pytest.mark.parametrize("stall", ["fill", "stop_output", "ctrl_s"])
def test_a_stalled_terminal_stops_neither_alerts_nor_sigterm(user, game, raw_dashboard, stall):
    told = user.home / "told"
    user.write_profile(f"[alert lagging]\nwhen = rtt > 200\nfor = 1s\n"
                       f"bell = on\nrun = touch {told}\n")
    terminal = raw_dashboard()
    if stall == "ctrl_s":
        terminal.type("\x13")
    else:
        getattr(terminal, stall)()
    terminal.type("\x0c" * 20)
    game.do("rtt 3 250")
    wait_for(told.exists, "the alert's program")
    terminal.process.send_signal(signal.SIGTERM)
    assert terminal.process.wait(10) == 0
    assert terminal.is_restored()
    terminal.wait(r"\x1b\[\?2004l.*\x1b\[\?1049l")


def test_a_terminal_that_reads_again_is_shown_the_present(user, game, raw_dashboard):
    terminal = raw_dashboard()
    terminal.fill()
    terminal.type("\x0c" * 20 + ":set gravity 7\r")
    wait_for(lambda: user.run("set", "gravity").stdout == "7\n", "the command to arrive")
    game.peers("Noor")
    terminal.wait("Noor")


def test_a_crash_does_not_wait_for_a_stalled_terminal(game, raw_dashboard):
    terminal = raw_dashboard()
    terminal.fill()
    terminal.process.send_signal(signal.SIGABRT)
    assert terminal.process.wait(10) == -signal.SIGABRT
    assert terminal.is_restored()
    terminal.wait(r"\x1b\[\?2004l")
