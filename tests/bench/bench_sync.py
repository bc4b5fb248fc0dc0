"""Measures a large session's initial sync, commands during it, and stalled consoles."""
import signal
import time

from adminlink import DONE, PEER, RECORD, RESULT, SYNCED, T_PEERS, T_RECORDS, Console, key_of
from crowd import Crowd
from link_process import link_process
from measure import Row, against_limit, median_round, memory_mib, percentile

ROUND_TRIP_MS, KICKS, SYNCS = 100, 21, 10
EVERYTHING = range(10)


def first_sync(user, crowd, records):
    crowd.updates_ms()
    began = time.monotonic()
    for _ in range(SYNCS):
        assert user.run("records", "-s", "crowd").stdout.count("\n") == records + 1
    took = (time.monotonic() - began) / SYNCS
    updates = crowd.updates_ms()
    return against_limit(
        f"The agent's update during a first sync of {records} records: 99th percentile",
        updates, 99, 1, "ms",
        f"median {percentile(updates, 50):.2f} ms; each sync and its listing took {took:.1f} s")


class Syncing(Console):
    """A console that tracks which tables have arrived."""
    has_roster, has_records, early_records = False, False, 0
    service_ms = 1

    def take(self):
        kind, fields = self.read()
        self.has_roster |= kind == SYNCED and fields[0] == T_PEERS
        self.has_records |= kind == SYNCED and fields[0] == T_RECORDS
        self.early_records += kind == RECORD and not self.has_roster
        return kind, fields

    def kick_ms(self, number):
        began = time.monotonic()
        self.send(self.run_message("kick", f"id:{number}"))
        while (message := self.take())[0] != RESULT:
            pass
        assert message[1][1] == DONE, message
        return (time.monotonic() - began) * 1000


def kicks_during_sync(user, crowd, records):
    answers, early = [], 0
    with link_process(crowd.admin, ROUND_TRIP_MS, loss=0.02) as address:
        while len(answers) < KICKS:
            console = Syncing(address, key_of(user))
            console.attach(*EVERYTHING, refresh_ms=250)
            while console.take()[0] != RECORD:
                pass
            while len(answers) < KICKS and not console.has_records:
                answers.append(console.kick_ms(len(answers) + 1))
            early += console.early_records
    return median_round(f"A kick during a first sync of {records} records, 2% lost each way",
                        [(took, ROUND_TRIP_MS) for took in answers], "the round trip", "ms", 3,
                        f"worst {max(answers):.0f} ms; {early} records came before the roster")


def one_shot_kicks(user, peers, records):
    large, small = [], []
    for i in range(KICKS):
        tiny = Crowd(user, 3, 3, "tiny")
        for times, session, peer in ((large, "crowd", peers - i), (small, "tiny", 2)):
            began = time.monotonic()
            user.run("kick", "-s", session, f"player-{peer}")
            times.append((time.monotonic() - began) * 1000)
        tiny.process.stop()
    return median_round(f"peertop kick on {peers} peers and {records} records", zip(large, small),
                        "3 peers", "ms", 2)


def stalled_console(user, crowd, records, seconds):
    """One console is stopped. Another stays connected, but acknowledges nothing."""
    frozen = user.start("record", user.home / "stalled.rec", "-s", "crowd")
    frozen.wait_output("recording")
    frozen.send_signal(signal.SIGSTOP)
    deaf = Console(crowd.admin, key_of(user))
    deaf.acknowledging = False
    deaf.attach(*EVERYTHING, refresh_ms=250)
    deaf.expect(PEER)
    before, began = memory_mib(crowd.pid, "VmRSS"), time.monotonic()
    while time.monotonic() - began < seconds:
        deaf.host.service(100)
    return Row(f"The agent's memory, {records} records, after two consoles stop reading for "
               f"{seconds} s", memory_mib(crowd.pid, "VmRSS"), "before", before, "MiB", most=1.02)


def run(user, share):
    peers, records = round(4095 * share), round(100000 * share)
    crowd = Crowd(user, peers, records)
    yield first_sync(user, crowd, records)
    yield kicks_during_sync(user, crowd, records)
    yield one_shot_kicks(user, peers, records)
    yield stalled_console(user, crowd, records, round(60 * share))
