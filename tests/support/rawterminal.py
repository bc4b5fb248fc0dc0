"""A pseudo-terminal that is read only on demand, so that it can stall as ssh does."""
import contextlib
import fcntl
import os
import re
import signal
import struct
import subprocess
import termios

from harness import PEERTOP, wait_for


class RawTerminal:
    def __init__(self, user, args, env):
        self.master, self.slave = os.openpty()
        os.set_blocking(self.master, False)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", 50, 200, 0, 0))
        self.modes = termios.tcgetattr(self.slave)
        self.output = ""
        self.process = subprocess.Popen(
            [PEERTOP, *map(str, args)], env={**user.env, "TERM": "xterm-256color", **env},
            cwd=user.home, stdin=self.slave, stdout=self.slave, stderr=self.slave,
            start_new_session=True, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        self.pid = self.process.pid

    def type(self, text):
        os.write(self.master, text.encode())

    def read(self):
        """Returns all the output since the last forget()."""
        with contextlib.suppress(BlockingIOError):
            while True:
                self.output += os.read(self.master, 65536).decode(errors="replace")
        return self.output

    def forget(self):
        self.read()
        self.output = ""

    def wait(self, pattern):
        wait_for(lambda: re.search(pattern, self.read(), re.DOTALL),
                 lambda: f"{pattern!r} in {self.output[-2000:]!r}")

    def fill(self):
        """Fills the output buffer, as if the other end had stopped reading long ago."""
        other = os.open(os.ttyname(self.slave), os.O_WRONLY | os.O_NONBLOCK | os.O_NOCTTY)

        def is_full():
            try:
                os.write(other, bytes(65536))
            except BlockingIOError:
                return True
        wait_for(is_full)
        os.close(other)

    def stop_output(self):
        termios.tcflow(self.slave, termios.TCOOFF)

    def is_restored(self):
        return termios.tcgetattr(self.slave) == self.modes and os.get_blocking(self.slave)

    def close(self):
        """Ends the dashboard if it is still running, and fails unless it exits cleanly."""
        try:
            if self.process.poll() is None:
                self.process.send_signal(signal.SIGTERM)
                wait_for(lambda: (self.read(), self.process.poll())[1] is not None, "its end")
                assert self.process.returncode in (0, -signal.SIGABRT), self.output[-2000:]
        finally:
            self.process.kill()
            self.process.wait()
            os.close(self.master)
            os.close(self.slave)
