"""No failure of a server's log or terminal affects a player."""
import fcntl
import os
import re
import select
import signal
import subprocess
import termios

import pytest

from harness import PEERTOP, free_port, wait_for


class Server:
    """A relay, or a gateway in front of one, whose stderr is a descriptor of the test's."""

    def __init__(self, user, kind, stderr, *args, **options):
        port = free_port()
        self.user, self.address = user, f"127.0.0.1:{port}"
        where = (["--bind", "127.0.0.1", "--port", str(port), "--max-peers", "30"]
                 if kind == "relay" else
                 ["--listen", self.address, "--upstream", user.relay().address])
        self.popen = subprocess.Popen(
            [PEERTOP, kind, *where, "--admin", "127.0.0.1:0", "--session", "logged",
             *map(str, args)], env=user.env, stdin=subprocess.DEVNULL, stderr=stderr, **options)

    def check_serving(self, name="Ana"):
        wait_for(lambda: self.user.run("status", "-s", "logged", status=None).returncode == 0)
        self.user.bot(self, name)

    def stop(self):
        self.popen.terminate()
        return self.popen.wait(30)


@pytest.fixture
def serve(user):
    started = []

    def start(*args, **options):
        started.append(Server(user, *args, **options))
        return started[-1]

    yield start
    for server in started:
        server.popen.kill()
        server.popen.wait()


def full_pipe():
    reader, writer = os.pipe()
    os.write(writer, b"\n" * fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096))
    return reader, writer


def read_until(reader, pattern):
    got = bytearray()

    def found():
        while select.select([reader], [], [], 0.01)[0] and (more := os.read(reader, 1 << 16)):
            got.extend(more)
            if re.search(pattern, got[-len(more) - 200:]):
                return True
        return False

    wait_for(found, lambda: f"{pattern} after {got[-500:]}")
    return got.decode()


both = pytest.mark.parametrize("kind", ["relay", "gateway"])


@both
def test_a_pipe_that_is_not_read_holds_up_neither_players_nor_stopping(serve, kind):
    reader, writer = full_pipe()
    server = serve(kind, writer)
    server.check_serving()
    assert server.stop() == 0


@both
def test_a_closed_pipe_does_not_kill(serve, kind):
    reader, writer = os.pipe()
    os.close(reader)
    server = serve(kind, writer)
    server.check_serving()
    assert server.stop() == 0


def test_a_closed_stderr_does_not_send_the_log_into_a_stored_file(serve, user):
    server = serve("relay", None, preexec_fn=lambda: os.close(2))
    server.check_serving()
    assert server.stop() == 0
    assert (user.home / ".local/state/peertop/logged/lock").read_text() == ""


@both
def test_a_terminal_may_be_stopped_started_and_lost(serve, kind):
    keyboard, terminal = os.openpty()
    termios.tcflow(terminal, termios.TCOOFF)
    server = serve(kind, terminal, start_new_session=True,
                   preexec_fn=lambda: fcntl.ioctl(2, termios.TIOCSCTTY, 0))
    server.check_serving()
    termios.tcflow(terminal, termios.TCOON)
    read_until(keyboard, b"players on")
    os.close(terminal)
    os.close(keyboard)
    server.check_serving("Mika")
    assert server.stop() == 0


def test_a_fifo_gets_the_log_when_a_reader_comes_or_comes_back(serve, user):
    fifo, errors = user.home / "fifo", user.home / "errors"
    os.mkfifo(fifo)
    with errors.open("w") as stderr:
        server = serve("relay", stderr, "--log-file", fifo)
    server.check_serving()
    wait_for(lambda: "nothing reads that FIFO" in errors.read_text())
    reader = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
    read_until(reader, b"Ana")
    os.close(reader)
    server.check_serving("Mika")
    read_until(os.open(fifo, os.O_RDONLY | os.O_NONBLOCK), b"Mika")


@both
def test_sighup_reopens_the_log_file(serve, user, kind):
    log, old = user.home / "log", user.home / "log.1"
    server = serve(kind, None, "--log-file", log)
    wait_for(lambda: log.exists() and "players on" in log.read_text())
    log.rename(old)
    server.popen.send_signal(signal.SIGHUP)
    wait_for(log.exists)
    before = old.read_text()
    server.check_serving()
    assert server.stop() == 0
    assert log.read_text() and old.read_text() == before


def test_a_log_that_cannot_be_reopened_stays_in_the_old_file(serve, user):
    folder, moved = user.home / "logs", user.home / "moved"
    folder.mkdir()
    server = serve("relay", None, "--log-file", folder / "log")
    server.check_serving()
    folder.rename(moved)
    server.popen.send_signal(signal.SIGHUP)
    wait_for(lambda: re.search(r"cannot reopen .*No such file", (moved / "log").read_text()))
    server.check_serving("Mika")
    wait_for(lambda: "Mika" in (moved / "log").read_text())


def test_the_recorder_and_the_metrics_server_outlive_a_hangup(user):
    relay = user.relay()
    recorder = user.start("record", user.home / "night.rec")
    metrics = user.start("metrics", "--listen", "127.0.0.1:0")
    recorder.wait_output("recording")
    metrics.wait_output("metrics on")
    for process in recorder, metrics:
        process.send_signal(signal.SIGHUP)
    user.run("status")
    relay.stop()
    recorder.wait_output("waiting for it")
    assert metrics.popen.poll() is None
    assert recorder.stop() == 0 and metrics.stop() == 0


@pytest.mark.parametrize("closed", [False, True])
def test_a_bot_plays_on_when_its_output_is_stalled_or_closed(user, closed):
    relay = user.relay()
    reader, writer = full_pipe()
    if closed:
        os.close(reader)
    with subprocess.Popen([PEERTOP, "bot", "--connect", relay.address, "--name", "Ana"],
                          env=user.env, stdout=writer, stderr=subprocess.PIPE, text=True) as bot:
        try:
            wait_for(lambda: any(event["kind"] == "room" for event in user.events()))
            wait_for(lambda: user.peer("Ana")["sync"] == "ok")
            user.run("resync", "Ana")
            bot.terminate()
            assert bot.wait(30) == 1 and "lines were lost" in bot.stderr.read()
        finally:
            bot.kill()


def test_a_recorder_records_and_stops_with_a_stalled_stderr(user):
    user.relay()
    path = user.home / "night.rec"
    reader, writer = full_pipe()
    done = subprocess.run([PEERTOP, "record", path, "--seconds", "1"], env=user.env, stderr=writer,
                          timeout=30)
    assert done.returncode == 0 and path.stat().st_size > 100
