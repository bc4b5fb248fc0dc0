"""Compares the dashboard with htop, each on a 200x50 terminal that only reads."""
import fcntl
import os
import pty
import random
import select
import struct
import subprocess
import termios
import time

import pyte

from crowd import Crowd
from harness import PEERTOP
from measure import Row, cpu_seconds, memory_mib, percentile

COLUMNS, LINES, KEYS, SORTS = 200, 50, 500, 20
HTOP = ["htop", "--delay=3"]  # it counts in tenths of a second
VIEWS = {"Peers": b"1", "Records": b"2", "Traffic": b"8", "Map": b"9", "Overview": b"0"}
UP, DOWN = b"\x1bOA", b"\x1bOB"


class Window:
    def __init__(self, user, argv):
        self.file, far = pty.openpty()
        fcntl.ioctl(far, termios.TIOCSWINSZ, struct.pack("4H", LINES, COLUMNS, 0, 0))
        self.process = subprocess.Popen(argv, env={**user.env, "TERM": "screen-256color"},
                                        stdin=far, stdout=far, stderr=far, start_new_session=True)
        os.close(far)
        self.screen = pyte.Screen(COLUMNS, LINES)
        self.stream = pyte.ByteStream(self.screen)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.terminate()
        while self.process.poll() is None:
            try:
                self.read(0.05)
            except OSError:
                self.process.wait()
        os.close(self.file)

    def read(self, seconds):
        """Returns the program's output during that time, as (when, bytes) pairs."""
        end, chunks = time.perf_counter() + seconds, []
        while select.select([self.file], [], [], max(end - time.perf_counter(), 0))[0]:
            chunks.append((time.perf_counter(), os.read(self.file, 1 << 16)))
        return chunks

    def wait(self, condition):
        for _ in range(1200):
            self.stream.feed(b"".join(data for _, data in self.read(0.1)))
            if condition("\n".join(self.screen.display)):
                return
        raise TimeoutError("\n".join(self.screen.display))

    def selected_line(self):
        """Both programs show the selection as the last line with a background."""
        cells = self.screen.buffer
        return max((y for y in range(LINES - 1) if cells[y][0].bg != "default"), default=None)

    def key_to_paint_ms(self, key, answered):
        """Returns the time from pressing the key to the output that shows its effect."""
        before = answered()
        self.pressed = time.perf_counter()
        os.write(self.file, key)
        took = None
        for _ in range(200):
            for self.painted, data in self.read(random.uniform(0.02, 0.04)):
                self.stream.feed(data)
                if took is None and answered() != before:
                    took = (self.painted - self.pressed) * 1000
            if took is not None:
                return took
        raise TimeoutError("\n".join(self.screen.display))

    def time_inverting(self):
        """Returns the times until the new sort marker shows, and until the rows are sorted."""
        took = self.key_to_paint_ms(b"I", lambda: "▼" in "".join(self.screen.display[:5]))
        while "sorting" in "".join(self.screen.display[:5]):
            for self.painted, data in self.read(0.02):
                self.stream.feed(data)
        return took, (self.painted - self.pressed) * 1000

    def time_arrows(self):
        return [self.key_to_paint_ms(UP if i % 2 else DOWN, self.selected_line)
                for i in range(KEYS)]


def is_synced(text):
    return "live" in text and "syncing" not in text


def cpu_shares(windows, seconds):
    """Returns each program's CPU over that time, in percent of a core."""
    before = [cpu_seconds(window.process.pid) for window in windows]
    began = time.monotonic()
    while time.monotonic() - began < seconds:
        for window in windows:
            window.read(0.01)
    return [(cpu_seconds(window.process.pid) - start) / (time.monotonic() - began) * 100
            for window, start in zip(windows, before)]


def idle(user, peers):
    crowd = Crowd(user, peers, peers, "small")
    user.write_profile("[console]\nrefresh_ms = 300\n")
    shares = {}
    with Window(user, [PEERTOP, "small"]) as ours, Window(user, HTOP) as htop:
        ours.wait(is_synced)
        for view, key in VIEWS.items():
            os.write(ours.file, key)
            shares[view] = cpu_shares([ours, htop], 10)
        tasks = sum(len(os.listdir(f"/proc/{pid}/task")) for pid in os.listdir("/proc")
                    if pid.isdigit() and os.path.exists(f"/proc/{pid}/task"))
    crowd.process.stop()
    each = ", ".join(f"{view} {share[0] / share[1]:.2f}x" for view, share in shares.items())
    worst = max(shares.values(), key=lambda share: share[0] / share[1])
    return Row(f"Dashboard, {peers} peers, a refresh each 0.3 s: CPU of the costliest view",
               worst[0], "htop", worst[1], "% of a core", most=1,
               note=f"{each}; htop had {tasks} threads to read")


def open_records(window):
    window.wait(is_synced)
    os.write(window.file, b"2/hp>9\r")
    window.wait(lambda text: "filter hp>9" in text and "sorting" not in text)


def large(user, peers, records):
    Crowd(user, peers, records)
    profile = "[records]\ncolumns = id, type, owner, *.max_hp, fields\nsort = -*.max_hp\n"
    work = f"Dashboard, {peers} peers and {records} records, sorted and filtered"
    user.write_profile(profile)
    with Window(user, HTOP) as htop:
        htop.wait(lambda text: "Command" in text)
        theirs = htop.time_arrows()
    with Window(user, [PEERTOP, "crowd"]) as ours:
        open_records(ours)
        keys = ours.time_arrows()
        sorts, sorted_ms = zip(*(ours.time_inverting() for _ in range(SORTS)))
        keys += sorts
        with_history = memory_mib(ours.process.pid)
    yield Row(f"{work}: key to paint, median", percentile(keys, 50), "htop",
              percentile(theirs, 50), "ms", most=2,
              note=f"a new order is acknowledged in {percentile(sorts, 50):.1f} ms, and whole in "
                   f"{percentile(sorted_ms, 50):.0f} ms")
    yield Row(f"{work}: key to paint, 99th percentile", percentile(keys, 99), "the limit", 16,
              "ms", most=1, note=f"htop's is {percentile(theirs, 99):.1f} ms")
    user.write_profile(profile + "[console]\nhistory_mib = 1\n")
    with Window(user, [PEERTOP, "crowd"]) as ours:
        open_records(ours)
        ours.read(5)
        yield Row(f"{work}: peak memory with 1 MiB of history", memory_mib(ours.process.pid),
                  "the limit", 64, "MiB", most=1,
                  note=f"{with_history:.0f} MiB with the default 64 MiB of history")


def run(user, share):
    yield idle(user, round(64 * share))
    yield from large(user, round(4095 * share), round(100000 * share))
