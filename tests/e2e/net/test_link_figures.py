"""The agent's link figures for a plain ENet game, against a link with known latency and loss."""
import contextlib
import statistics
import threading
import time

import enet

from badlink import BadLink, split
from harness import wait_for
from scripted import ScriptedGame


@contextlib.contextmanager
def players(address, count, payload=0, compress=False):
    """Stock ENet clients, each sending `payload` unreliable bytes 50 times a second."""
    host, port = split(address)
    clients = [enet.Host(enet.Address(b"127.0.0.1", 0), 1, 2, 0, 0) for _ in range(count)]
    for client in clients if compress else []:
        client.compress_with_range_coder()
        client.checksum = enet.ENET_CRC32
    peers = [client.connect(enet.Address(host.encode(), port), 2) for client in clients]
    stop = threading.Event()

    def run():
        due = time.monotonic()
        while not stop.wait(0.002):
            sending = payload and time.monotonic() >= due
            due += 0.02 if sending else 0
            for client, peer in zip(clients, peers):
                if sending and peer.state == enet.PEER_STATE_CONNECTED:
                    peer.send(1, enet.Packet(bytes(payload), enet.PACKET_FLAG_UNSEQUENCED))
                while client.service(0).type != enet.EVENT_TYPE_NONE:
                    pass

    thread = threading.Thread(target=run)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def wait_for_figures(user, count, hold, timeout=30):
    seen = []

    def all_hold():
        seen[:] = user.json("peers")
        time.sleep(0.2)
        figures = [peer[key] for peer in seen for key in ("rtt_ms", "loss_pct", "out_bytes_per_s")]
        return len(seen) == count and None not in figures and hold(seen)
    wait_for(all_hold, lambda: f"other figures than {seen}", timeout)
    return seen


def test_a_slow_lossy_link_is_measured_accurately(user):
    game = ScriptedGame(user)
    with BadLink(game.address, delay=0.1, loss=0.1) as wire, players(wire.address, 3):
        # Nearly a full window of samples, so that the figures cannot pass on a lucky few.
        wait_for_figures(user, 3, lambda _: user.json("status")["uptime_s"] >= 19, timeout=60)
        peers = wait_for_figures(user, 3, lambda seen: all(
            200 <= peer["rtt_ms"] <= 220 + 12 and abs(peer["loss_pct"] - 19) <= 8 for peer in seen))
    assert abs(statistics.mean(peer["loss_pct"] for peer in peers) - 19) <= 5


def test_figures_start_unknown_and_a_clean_link_has_no_loss(user):
    game = ScriptedGame(user)
    game.peers("not measured")
    unmeasured, = user.json("peers")
    assert [unmeasured[key] for key in ("rtt_ms", "jitter_ms", "loss_pct", "in_bytes_per_s",
                                        "out_bytes_per_s")] == [None] * 5
    game.do("leave 1")
    with players(game.address, 1):
        first = wait_for(lambda: user.json("peers"))[0]
        assert first["rtt_ms"] is None or first["rtt_ms"] < 400
        wait_for_figures(user, 1, lambda seen: seen[0]["loss_pct"] == 0 and seen[0]["rtt_ms"] < 50)


def test_traffic_is_counted_both_ways(user):
    game = ScriptedGame(user)
    with players(game.address, 1, payload=1000):
        wait_for_figures(user, 1, lambda seen: all(
            47500 < seen[0][key] < 54000 for key in ("in_bytes_per_s", "out_bytes_per_s")))


def test_a_compressed_and_checksummed_link_is_measured_too(user):
    game = ScriptedGame(user, "game", "127.0.0.1:0", "compress")
    with BadLink(game.address, delay=0.04) as wire, players(wire.address, 1, 500, compress=True):
        wait_for_figures(user, 1, lambda seen: 80 <= seen[0]["rtt_ms"] <= 100)


def test_a_peer_that_goes_silent_has_no_round_trip(user):
    game = ScriptedGame(user)
    with BadLink(game.address, delay=0.1) as wire, players(wire.address, 1):
        wait_for_figures(user, 1, lambda seen: True)
        wire.drop_up = True
        silent, = wait_for(lambda: [peer for peer in user.json("peers") if peer["rtt_ms"] is None])
    assert not silent["loss_pct"]
