"""What the agent costs a plain ENet server: alone, and with a console attached.

The three servers run side by side, each with its own players. Every round starts them afresh and
in another order, and the round with the median ratio is the one shown.
"""
import re
import time

from harness import wait_for
from measure import Row, bench_program, cpu_shares

PACKETS_PER_SECOND, SECONDS = 30, 2
KINDS = ("bare", "alone", "watched")


class Arena:
    def __init__(self, user, peers, kind, mode):
        self.server = user.start(peers, "bare" if kind == "bare" else "agent", mode, kind,
                                 program=bench_program("arena"))
        port = self.server.wait_output(r"port (\d+)\n")[1]
        self.others = [user.start(port, peers, program=bench_program("arena_players"))]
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
        for process in (*reversed(self.others), self.server):
            assert process.popen.poll() is None, process.stderr
            process.stop()


def one_round(user, peers, mode, number):
    """Returns each kind of server's percentage of a core and packets a second."""
    kinds = KINDS[number % 3:] + KINDS[:number % 3]
    arenas = [Arena(user, peers, kind, mode) for kind in kinds]
    before = [arena.packets() for arena in arenas]
    shares = cpu_shares([arena.server.popen.pid for arena in arenas], SECONDS)
    after = [arena.packets() for arena in arenas]
    for arena in arenas:
        arena.stop()
    rates = [(new - old) / (ended - began) for (old, began), (new, ended) in zip(before, after)]
    return dict(zip(kinds, shares)), dict(zip(kinds, rates))


def compare(rounds, kind, work, most, offered):
    ranked = sorted((shares[kind] / shares["bare"], shares[kind], shares["bare"])
                    for shares, _ in rounds)
    _, figure, baseline = ranked[len(ranked) // 2]
    least = min(rates[which] for _, rates in rounds for which in (kind, "bare"))
    return Row(work, figure, "no agent", baseline, "% of a core", most,
               note=f"{len(ranked)} rounds, from {ranked[0][0]:.2f}x to {ranked[-1][0]:.2f}x; "
                    f"each server took at least {least:.0f} of {offered} packets/s")


def run(user, share):
    peers = round(512 * share)
    user.write_profile("[console]\nrefresh_ms = 250\n")
    # A server that sends nothing does a fraction of the work, so the agent's part looks larger.
    for mode, does, count, targets in (("answers", "answering each", 11, (1.05, 1.15)),
                                       ("silent", "answering none", 3, (None, None))):
        rounds = [one_round(user, peers, mode, number) for number in range(count)]
        work = f"An ENet server, {peers} peers at {PACKETS_PER_SECOND} packets/s, {does}, with"
        offered = peers * PACKETS_PER_SECOND
        yield compare(rounds, "alone", f"{work} the agent", targets[0], offered)
        yield compare(rounds, "watched", f"{work} a console at 4 refreshes/s", targets[1], offered)
