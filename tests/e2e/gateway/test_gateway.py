"""The gateway with no profile, between a stock ENet server and stock ENet players."""
import contextlib
import random
import re
from pathlib import Path

import pytest

from badlink import BadLink
from enetends import Packet, Player, Server, event_with
from harness import free_port, wait_for


@pytest.fixture
def server():
    with Server() as running:
        yield running


def test_channel_mode_order_and_connect_data_are_kept(user, server):
    chance = random.Random(1)
    sent = [Packet(channel, mode, chance.randbytes(size))
            for channel in (0, 1, 254) for mode in ("reliable", "unreliable", "unsequenced")
            for size in (1, 900)]
    sent += [Packet(2, "reliable", chance.randbytes(100000)), Packet(2, "reliable", b""),
             Packet(3, "fragments", chance.randbytes(4000))]
    with Player(user.gateway(server.address).address, 0xFEDCBA98, 255) as player:
        upstream = server.connection()
        assert (upstream.connect_data, upstream.channels) == (0xFEDCBA98, 255)
        with server.lock:  # or its own ENet drops unreliable packets when the round trip varies
            upstream.peer.packetThrottleDeceleration = 0
        for sender, receiver in ((player, upstream), (upstream, player)):
            for count, packet in enumerate(sent, 1):
                sender.send(packet.data, packet.channel, packet.mode)
                receiver.wait_packets(count)
            assert receiver.packets == sent


@pytest.mark.parametrize("closer", ["player", "server"])
def test_the_last_messages_and_the_disconnect_data_arrive_over_bad_links(user, server, closer):
    with BadLink(server.address, 0.01, 0.1) as back, \
            BadLink(user.gateway(back.address).address, 0.01, 0.1) as front, \
            Player(front.address) as player:
        ends = [player, server.connection()]
        sender, receiver = ends if closer == "player" else reversed(ends)
        for number in range(50):
            sender.send(bytes([number]) * 100)
        sender.disconnect(77)
        assert receiver.wait_closed() == 77
        assert [packet.data[0] for packet in receiver.packets] == list(range(50))
    event_with(user, "with code 77")


def test_early_packets_wait_even_if_the_player_has_left(user, server):
    server.paused = True
    with Player(user.gateway(server.address).address) as player:
        assert wait_for(lambda: user.json("peers"))[0]["state"] == "Connecting"
        for number in range(20):
            player.send(bytes([number]))
        player.disconnect(5)
        player.wait_closed()
    server.paused = False
    assert server.connection().wait_closed() == 5
    assert [packet.data[0] for packet in server.connection().packets] == list(range(20))


def test_the_early_queue_is_bounded(user):
    with Player(user.gateway(f"127.0.0.1:{free_port()}").address) as player:
        for _ in range(20):
            player.send(bytes(60000))
        player.wait_closed()
    event_with(user, "before the server answered")


def test_roster_traffic_and_kick(user, server):
    gateway = user.gateway(server.address)
    with Player(gateway.address) as staying, Player(gateway.address) as leaving:
        server.connection(1).send(bytes(30), 2)
        leaving.send(bytes(100), 1)

        def measured():
            peer = user.json("peers")[1]
            return peer["rtt_ms"] is not None and peer["details"] == {
                "ch1_in_bytes": 100, "ch2_out_bytes": 30}
        wait_for(measured)
        assert "no way to show the reason" in user.run("kick", 2, "bye").stdout
        assert (leaving.wait_closed(), server.connection(1).wait_closed()) == (0, 0)
        assert [peer["id"] for peer in user.json("peers")] == [1]
        staying.send(b"still here")
        server.connection(0).wait_packets(1)
        for command in (["resync"], ["difficulty", "hard"], ["friendly-fire", "on"]):
            assert "--game" in user.run(*command, status=1).stderr
        assert gateway.stop() == 0
        assert (staying.wait_closed(), server.connection(0).wait_closed()) == (0, 0)


def test_the_throttle_drops_nothing_when_the_round_trip_grows(user, server):
    with BadLink(server.address, 0.01) as back, \
            Player(user.gateway(back.address).address) as player:
        upstream = server.connection()
        for number in range(30):
            back.delay = 0.01 if number < 15 else 0.004 * number
            for mode in ["reliable", "unsequenced"] * 10:
                player.send(bytes(50), 1, mode)
            upstream.wait_packets(20 * (number + 1))


def test_compression_and_checksum(user):
    with Server(compress=True) as server:
        gateway = user.gateway(server.address, "--compression", "range", "--checksum", "crc32")
        with Player(gateway.address, compress=True) as player:
            player.send(bytes(1000))
            assert server.connection().wait_packets(1)[0].data == bytes(1000)


def test_a_channel_that_the_server_lacks_is_reported_with_the_fix(user):
    with Server(channels=3) as server:
        with Player(user.gateway(server.address).address, channels=5) as player:
            player.send(b"lost", 4)
            event_with(user, "--channels 3")
        fixed = user.gateway(server.address, "--channels", 3, "--session", "fixed")
        with Player(fixed.address, channels=5) as player:
            assert player.channels == 3


def test_a_stalled_player_is_closed_and_holds_nobody_up(user, server):
    gateway = user.gateway(server.address, "--buffer-mb", 1)
    with Player(gateway.address) as stalled, Player(gateway.address) as healthy:
        to_stalled, to_healthy = server.connection(0), server.connection(1)
        stalled.end.paused = True
        for count in range(1, 31):
            with contextlib.suppress(OSError):
                to_stalled.send(bytes(50000))
            to_healthy.send(b"tick")
            healthy.wait_packets(count)
        to_stalled.wait_closed()
        event_with(user, "stopped reading")
        assert [peer["id"] for peer in user.json("peers")] == [2]


def test_lost_fragments_do_not_end_a_connection(user, server):
    gateway = user.gateway(server.address, "--buffer-mb", 1)
    with BadLink(gateway.address) as wire, Player(wire.address) as player:
        upstream = server.connection()
        wire.loss = 0.1
        for number in range(40):
            for _ in range(4):
                player.send(bytes(20000), 1, "fragments")
            player.send(bytes([number]), 1)
            wait_for(lambda: Packet(1, "reliable", bytes([number])) in upstream.packets)


def test_a_players_socket_is_closed_when_it_leaves(user, server):
    gateway = user.gateway(server.address)

    def sockets():
        """Files are not counted, since other threads open and close them at any time."""
        return sum(path.is_socket() for path in Path(f"/proc/{gateway.popen.pid}/fd").iterdir())
    before = sockets()
    assert before
    for index in range(10):
        with Player(gateway.address) as player:
            server.connection(index)
            player.disconnect()
            player.wait_closed()
    wait_for(lambda: sockets() == before)


@pytest.mark.parametrize("args, says", [
    ([], "needs --listen"),
    (["--upstream", "127.0.0.1:9", "--listen", "127.0.0.1:9"], "own address"),
    (["--upstream", "127.0.0.1:9", "--listen", "127.0.0.1:0", "--game", "genric"],
     r'neither a file nor a shipped game \(.*\); did you mean "generic"'),
])
def test_a_mistake_stops_it_at_the_start(user, args, says):
    assert re.search(says, user.run("gateway", *args, status=2).stderr)
