"""Measures fetching from a day of a session's history, and commands during a fetch."""
import itertools
import json
import os
import random
import re
import subprocess
import time

from adminlink import RECORD, STATUS, key_of
from bench_dashboard import Window, is_synced
from bench_sync import EVERYTHING, ROUND_TRIP_MS, Syncing
from crowd import Crowd
from harness import PEERTOP
from link_process import link_process
from measure import Row, against_limit, bench_program, median_round, percentile

FETCH, PIECE = 80, 32
MOMENTS, ROUNDS, KICKS = 100, 7, 5


def uptime_shown(window):
    found = re.search(r"up (\S+)", window.screen.display[0])
    return found and found[1]


def moments(user, admin, minutes, size, round_trip_ms):
    """Times `:goto` in a dashboard, from Enter until the header shows that moment."""
    chance, took = random.Random(round_trip_ms), []
    with link_process(admin, round_trip_ms) as address, Window(user, [PEERTOP, address]) as window:
        window.wait(is_synced)
        os.write(window.file, b":goto start\r")
        window.wait(lambda text: "paused" in text and "Fetching" not in text)
        for seconds in chance.sample(range(900, minutes * 60), MOMENTS):
            line = time.strftime(":goto %Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - seconds))
            os.write(window.file, line.encode())
            window.wait(lambda text: line in text)
            took.append(window.key_to_paint_ms(b"\r", uptime_shown))
    return against_limit(
        f"A moment on the screen, from {minutes} minutes of 64 peers ({size / 1e6:.0f} MB), "
        f"{round_trip_ms} ms away: 99th percentile", took, 99, 3 * round_trip_ms + 100, "ms",
        f"median {percentile(took, 50):.0f} ms; the limit is three round trips and 100 ms")


def whole_history(user, admin, minutes):
    took = json.loads(subprocess.check_output([bench_program("past"), "fetch", admin],
                                              env=user.env))
    return Row(f"Fetching the graphs of {minutes} minutes", took["figures_ms"] / 1000,
               "their length", minutes * 60, "s",
               note=f"the outline {took['outline_ms']:.0f} ms; "
                    f"all events {took['events_ms'] / 1000:.1f} s; "
                    f"one record {took['record_ms'] / 1000:.1f} s")


class Fetching(Syncing):
    """A console that asks for the start of the history again whenever a piece ends."""
    pieces = 0

    def ask(self):
        self.pieces += 1
        self.send([FETCH, {0: self.pieces, 3: 2**62}])

    def take(self):
        kind, fields = super().take()
        if kind == PIECE and 5 in fields:
            self.ask()
        return kind, fields


def kicks(user, crowd):
    """Takes turns between an idle link, a sync and a fetch, so that all meet the same load."""
    answers = {STATUS: [], RECORD: [], PIECE: []}
    peers = itertools.count(1)
    with link_process(crowd.admin, ROUND_TRIP_MS) as address:
        for _ in range(ROUNDS):
            for awaited, times in answers.items():
                console = Fetching(address, key_of(user))
                console.attach(*(EVERYTHING if awaited == RECORD else ()), refresh_ms=250)
                if awaited == PIECE:
                    console.ask()
                    console.ask()
                while console.take()[0] != awaited:
                    pass
                times.append([console.kick_ms(next(peers)) for _ in range(KICKS)])
                console.peer.disconnect_now()
    idle, sync, fetch = ([percentile(each, 50) for each in times] for times in answers.values())
    return median_round(
        f"A kick during a fetch of history: median of {KICKS}", zip(fetch, sync),
        "during a first sync", "ms", 1,
        f"worst {max(map(max, answers[PIECE])):.0f} ms against "
        f"{max(map(max, answers[RECORD])):.0f}; {percentile(idle, 50):.1f} ms on an idle link; the "
        f"round trip is {ROUND_TRIP_MS} ms")


def run(user, share):
    minutes = round(1430 * share)  # what is generated must not expire meanwhile
    folder = user.home / ".local/state/peertop/crowd/history"
    folder.mkdir(parents=True)
    for private in (folder, folder.parent, folder.parent.parent):
        private.chmod(0o700)
    subprocess.check_call([bench_program("past"), "write", folder, str(minutes)])
    size = sum(path.stat().st_size for path in folder.iterdir())
    small = Crowd(user, 64, 64, history=True)
    for round_trip_ms in (10, ROUND_TRIP_MS):
        yield moments(user, small.admin, minutes, size, round_trip_ms)
    yield whole_history(user, small.admin, minutes)
    small.process.stop()
    yield kicks(user, Crowd(user, round(4095 * share), round(100000 * share), history=True))
