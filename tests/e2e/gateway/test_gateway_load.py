"""The gateway with slow readers, large packets and few descriptors."""
import contextlib
import re

import enet
import pytest

from badlink import split
from enetends import Packet, Player, Server, event_with
from harness import PEERTOP, READY, wait_for


@pytest.fixture
def server():
    with Server(peers=256) as running:
        yield running


@pytest.mark.parametrize("reader", ["player", "server"])
def test_what_waits_for_a_slow_reader_arrives_in_order_before_the_disconnect(user, server, reader):
    with Player(user.gateway(server.address).address) as player:
        ends = [server.connection(), player]
        sender, receiver = ends if reader == "player" else reversed(ends)
        sent = [Packet(number % 2, "reliable", b"%d" % number * (9000 if number % 999 == 0 else 1))
                for number in range(6000)]
        receiver.end.paused = True
        with sender.end.lock:
            for packet in sent:
                sender.peer.send(packet.channel, enet.Packet(packet.data, 1))
        sender.disconnect(5)
        sender.wait_closed()
        receiver.end.paused = False
        assert receiver.wait_closed() == 5
    for channel in (0, 1):
        assert [one for one in receiver.packets if one.channel == channel] == sent[channel::2]


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("sender, says", [("player", "it sent a packet"),
                                          ("server", "the server sent it a packet")])
def test_a_packet_over_the_buffer_is_named_with_its_size(user, sender, says, compress):
    with Server(compress=compress) as server, \
            Player(user.gateway(server.address).address, compress=compress) as player:
        upstream = server.connection()
        (player if sender == "player" else upstream).send(bytes(9 << 20))
        player.wait_closed()
        upstream.wait_closed()
    event_with(user, f"{says} of 9.0 MiB (9437184 bytes), over the 8 MiB of --buffer-mb")


def test_a_packet_the_size_of_the_buffer_passes_and_a_larger_unreliable_one_is_named(user, server):
    with Player(user.gateway(server.address, "--buffer-mb", 1).address) as player:
        upstream = server.connection()
        player.send(bytes(1 << 20))
        assert len(upstream.wait_packets(1)[0].data) == 1 << 20
        player.send(bytes((1 << 20) + 1), 1, "fragments")
        event_with(user, "(1048577 bytes), over the 1 MiB of --buffer-mb; it was dropped")
        assert player.reaches(upstream)


def test_players_leave_descriptors_for_bans_invites_and_consoles(user, stranger, server):
    gateway = user.start("-c", 'ulimit -n 100 && exec "$@"', "sh", PEERTOP, "gateway", "--listen",
                         "127.0.0.1:0", "--upstream", server.address, "--admin", "127.0.0.1:0",
                         program="sh")
    address, admin = gateway.wait_output(READY).groups()
    room = int(re.search(r"room for (\d+) players, not the 1024 of --max-peers", gateway.stderr)[1])
    assert 30 <= room <= 50
    with contextlib.ExitStack() as stack:
        first = stack.enter_context(Player(address))
        crowd = enet.Host(enet.Address(b"127.0.0.2", 0), 100, 1, 0, 0)
        host, port = split(address)
        for _ in range(100):
            crowd.connect(enet.Address(host.encode(), port), 1)

        def settled():
            while crowd.service(0).type:
                pass
            return sum("no socket left" in one["text"] for one in user.events()) == 101 - room
        wait_for(settled)
        wait_for(lambda: len(server.connections) == room)
        user.admit(stranger, "noor", "viewer")
        assert len(user.json("peers", "--session", f"tcp://{admin}")) == room
        user.run("ban", 1, "1h")
        first.wait_closed()
        wait_for(lambda: any(line["what"].startswith("ban") for line in user.audit("gateway")))
