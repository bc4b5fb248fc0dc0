"""Measures fetching from a day of a session's history, and commands during a fetch."""
import json
import subprocess

from adminlink import RECORD, key_of
from badlink import BadLink
from bench_sync import EVERYTHING, KICKS, ROUND_TRIP_MS, Syncing
from crowd import Crowd
from measure import Row, bench_program, percentile

FETCH, PIECE = 80, 32


def moments(user, admin, minutes, size, round_trip_ms):
    with BadLink(admin, delay=round_trip_ms / 2000) as link:
        took = json.loads(subprocess.check_output([bench_program("past"), "fetch", link.address],
                                                  env=user.env))
    return Row(f"Slowest of 100 moments in {minutes} minutes of 64 peers ({size / 1e6:.0f} MB), "
               f"{round_trip_ms} ms away", max(took["moment_ms"]), "three round trips and 100 ms",
               3 * round_trip_ms + 100, "ms", most=1,
               note=f"median {percentile(took['moment_ms'], 50):.0f} ms; the outline "
                    f"{took['outline_ms']:.0f} ms; all events {took['events_ms'] / 1000:.1f} s; "
                    f"one record {took['record_ms'] / 1000:.1f} s; "
                    f"the graphs {took['figures_ms'] / 1000:.1f} s")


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
    """Takes turns between the two, so that both meet the same load."""
    answers = {RECORD: [], PIECE: []}
    peer = 0
    with BadLink(crowd.admin, delay=ROUND_TRIP_MS / 2000) as link:
        while len(answers[PIECE]) < KICKS:
            for awaited in answers:
                console = Fetching(link.address, key_of(user))
                console.attach(*(EVERYTHING if awaited == RECORD else ()), refresh_ms=250)
                if awaited == PIECE:
                    console.ask()
                    console.ask()
                while console.take()[0] != awaited:
                    pass
                for peer in range(peer + 1, peer + 4):
                    answers[awaited].append(console.kick_ms(peer))
                console.peer.disconnect_now()
    return Row("A kick during a fetch of history: median", percentile(answers[PIECE], 50),
               "during a first sync", percentile(answers[RECORD], 50), "ms", most=1,
               note=f"worst {max(answers[PIECE]):.0f} ms against {max(answers[RECORD]):.0f}; "
                    f"the round trip is {ROUND_TRIP_MS} ms")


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
    small.process.stop()
    yield kicks(user, Crowd(user, round(4095 * share), round(100000 * share), history=True))
