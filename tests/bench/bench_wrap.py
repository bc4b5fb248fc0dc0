"""What wrap costs the server, what peertop itself uses, and how true its round trip is."""
import time
from statistics import median

from arena import PACKETS_PER_SECOND, Arena, compare, play_rounds
from avatars import AVATARS, SERVING, play, start_server
from badlink import BadLink
from enetends import Player
from harness import wait_for
from measure import Row, median_round, memory_mib

ROUNDS = 5
LINK_MS, SLOW_TICK_MS, READINGS = 100, 66, 15


def server_cpu(user, peers):
    # Players acknowledge reliable answers, and the shim asks the kernel when each of those came.
    for mode, does, count, most in (("answers", "answering each", 11, 1.05),
                                    ("reliable", "answering each reliably", 5, None)):
        yield compare(play_rounds(user, peers, ("bare", "wrapped"), mode, count), "wrapped",
                      f"An ENet server, {peers} peers at {PACKETS_PER_SECOND} packets/s, {does}, "
                      "under wrap", most, peers * PACKETS_PER_SECOND)


def follower_cpu(user, players):
    gateway = user.gateway(start_server(user, 2 * players, 1000), "--game", "kh2coop")
    wrap = user.start("wrap", "--admin", "127.0.0.1:0", "--game", "kh2coop", "--",
                      AVATARS, "serve", 2 * players, 1000)
    wrap.address = wrap.wait_output(SERVING)[1]
    rounds = [(play(user, wrap, players, "wrap"), play(user, gateway, players, "gateway"))
              for _ in range(ROUNDS)]
    row = median_round(f"peertop wrap, {players} players at 30 packets/s each way, decoded: CPU "
                       "per packet", [(ours.cpu_us, theirs.cpu_us) for ours, theirs in rounds],
                       "the gateway", "µs", most=1)
    row.note += (f"; lost {sum(ours.lost for ours, _ in rounds)} of "
                 f"{sum(ours.sent for ours, _ in rounds)} round trips; "
                 f"{memory_mib(wrap.popen.pid):.1f} MiB with the ring")
    gateway.stop()
    wrap.stop()
    return row


def round_trip(user, peers):
    """One more player joins a busy server through a proxy that delays its datagrams."""
    def reading():
        time.sleep(1)
        return wait_for(lambda: next((peer["rtt_ms"] for peer in user.json("peers")
                                      if peer["details"].get("connect_data")), None))

    arena = Arena(user, peers, "wrapped", "answers", SLOW_TICK_MS, spare_slots=1)
    with BadLink(f"127.0.0.1:{arena.port}", delay=LINK_MS / 2000) as wire, \
            Player(wire.address, connect_data=1):
        readings = [reading() for _ in range(READINGS)]
    arena.stop()
    return Row(f"wrap's round trip, on a server with a {SLOW_TICK_MS} ms tick and {peers} other "
               "players", median(readings), "the link's delay", LINK_MS, "ms",
               most=(LINK_MS + 3) / LINK_MS,
               note=f"{READINGS} readings, from {min(readings)} to {max(readings)} ms")


def run(user, share):
    players = round(512 * share)
    yield from server_cpu(user, players)
    yield follower_cpu(user, players)
    yield round_trip(user, players)
