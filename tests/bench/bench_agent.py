"""What the agent costs a plain ENet server: alone, and with a console attached."""
from arena import PACKETS_PER_SECOND, compare, play_rounds


def run(user, share):
    peers = round(512 * share)
    user.write_profile("[console]\nrefresh_ms = 250\n")
    # A server that sends nothing does a fraction of the work, so the agent's part looks larger.
    for mode, does, count, targets in (("answers", "answering each", 11, (1.05, 1.15)),
                                       ("silent", "answering none", 3, (None, None))):
        rounds = play_rounds(user, peers, ("bare", "alone", "watched"), mode, count)
        work = f"An ENet server, {peers} peers at {PACKETS_PER_SECOND} packets/s, {does}, with"
        offered = peers * PACKETS_PER_SECOND
        yield compare(rounds, "alone", f"{work} the agent", targets[0], offered)
        yield compare(rounds, "watched", f"{work} a console at 4 refreshes/s", targets[1], offered)
