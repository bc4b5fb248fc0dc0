"""A terminal, a disk or an alert's program that stops answering blocks nothing else."""
import contextlib
import fcntl
import os
import signal
from pathlib import Path

import pytest

from harness import wait_for
from scripted import ScriptedGame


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


@pytest.fixture
def full_pipe(user):
    """A file, ~/slow.rec, whose writes block until the returned descriptor is read."""
    os.mkfifo(user.home / "slow.rec")
    pipe = os.open(user.home / "slow.rec", os.O_RDWR | os.O_NONBLOCK)
    os.write(pipe, bytes(fcntl.fcntl(pipe, fcntl.F_GETPIPE_SZ)))
    yield pipe
    os.close(pipe)


def test_keys_work_during_a_save_and_quitting_waits_for_it(user, game, dashboard, full_pipe):
    screen = dashboard()
    screen.command("save ~/slow.rec --force")
    screen.wait(r"Saving ~/slow.rec\.\.\.")
    screen.press("j")
    screen.wait_selected(2)
    screen.command("save ~/other.rec")
    screen.wait("Saved .* in ~/other.rec")
    screen.press("q")
    screen.wait("Leaving once ~/slow.rec is saved")
    os.read(full_pipe, 1 << 20)
    assert screen.status() == 0
    (user.home / "copy.rec").write_bytes(os.read(full_pipe, 1 << 20))
    assert user.run("peers", "--from", "copy.rec").stderr == ""


def test_sigterm_ends_a_stalled_save_and_says_so(game, dashboard, full_pipe):
    screen = dashboard()
    screen.command("save ~/slow.rec --force")
    screen.wait("Saving")
    os.kill(screen.pid, signal.SIGTERM)
    assert screen.status() == 1
    assert "~/slow.rec was still being written" in screen.stderr


def test_keys_work_while_a_sessions_folder_does_not_answer(user, game, dashboard):
    screen = dashboard()
    os.mkfifo(user.home / "stuck")
    game.process.stop()
    screen.wait("stale")
    (user.home / "stuck").rename(user.home / ".local/state/peertop/game/endpoint.json")
    screen.wait("no answer from the disk")
    screen.press("6")
    screen.wait("WORST RTT")
    screen.press("?")
    screen.wait("Show or close this help")


def children_of(pid):
    found = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if path.read_text().rsplit(") ", 1)[1].split()[1] == str(pid):
                found.append(path.parent.name)
    return found


def test_a_program_that_outlives_its_session_leaves_no_zombie(user, game, dashboard):
    ScriptedGame(user, "other").peers("Theo")
    os.mkfifo(user.home / "gate")
    gate = os.open(user.home / "gate", os.O_RDWR)
    user.write_profile(f"[alert slow]\nwhen = name=Jun\nrun = head -c1 {user.home}/gate\n")
    screen = dashboard("game")
    wait_for(lambda: children_of(screen.pid), "the alert's program")
    screen.press("6")
    screen.wait("other .*Serving")
    screen.press("j", "Enter")
    screen.wait("Theo")
    os.write(gate, b"go")
    wait_for(lambda: not children_of(screen.pid), "the program to be reaped")
    os.close(gate)
