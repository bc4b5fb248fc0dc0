"""Drives arena.c and its players, and compares a kind of server with the bare one.

The servers of a round run side by side, each with its own players. Every round starts them afresh
and in another order, and the round with the median ratio is the one shown.
"""
import re
import time

from harness import wait_for
from measure import bench_program, cpu_shares, median_round
from wrapped import FOLLOWING

PACKETS_PER_SECOND, SECONDS = 30, 2


class Arena:
    """`kind` is "bare", "alone" (with the agent), "watched" (and a console) or "wrapped"."""

    def __init__(self, user, peers, kind, mode, tick_ms=16, spare_slots=0):
        self.user, self.peers, self.kind = user, peers, kind
        program = bench_program("arena")
        linked = "agent" if kind in ("alone", "watched") else "bare"
        options = peers + spare_slots, linked, mode, kind, tick_ms
        if kind == "wrapped":
            self.server = user.start("wrap", "--admin", "127.0.0.1:0", "--", program, *options)
            self.pid = int(self.server.wait_output(FOLLOWING)[1])
        else:
            self.server = user.start(*options, program=program)
            self.pid = self.server.popen.pid
        self.port = self.server.wait_output(r"port (\d+)\n")[1]
        self.others = [user.start(self.port, peers, program=bench_program("arena_players"))]
        self.server.wait_output(rf"\n{peers} present")
        if kind == "watched":
            recording = user.home / f"{len(user.processes)}.rec"
            self.others.append(user.start("record", recording, "-s", kind))
            self.others[-1].wait_output("recording")

    def packets(self):
        """Returns the server's packet count, and when it was asked for."""
        seen = self.server.stdout.count("packets")
        self.server.tell("")
        asked = time.monotonic()
        counts = wait_for(lambda: re.findall(r"(\d+) packets", self.server.stdout)[seen:])
        return int(counts[0]), asked

    def stop(self):
        if self.kind == "wrapped":
            assert len(self.user.json("peers", "-s", "wrap")) >= self.peers
        for process in (*reversed(self.others), self.server):
            assert process.popen.poll() is None, process.stderr
            process.stop()


def one_round(user, peers, kinds, mode):
    """Returns each kind of server's percentage of a core and packets a second."""
    arenas = [Arena(user, peers, kind, mode) for kind in kinds]
    before = [arena.packets() for arena in arenas]
    shares = cpu_shares([arena.pid for arena in arenas], SECONDS)
    after = [arena.packets() for arena in arenas]
    for arena in arenas:
        arena.stop()
    rates = [(new - old) / (ended - began) for (old, began), (new, ended) in zip(before, after)]
    return dict(zip(kinds, shares)), dict(zip(kinds, rates))


def play_rounds(user, peers, kinds, mode, count):
    turns = (number % len(kinds) for number in range(count))
    return [one_round(user, peers, kinds[turn:] + kinds[:turn], mode) for turn in turns]


def compare(rounds, kind, work, most, offered):
    row = median_round(work, [(shares[kind], shares["bare"]) for shares, _ in rounds], "bare",
                       "% of a core", most)
    least = min(rates[which] for _, rates in rounds for which in (kind, "bare"))
    row.note += f"; each server took at least {least:.0f} of {offered} packets/s"
    return row
