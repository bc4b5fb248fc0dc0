"""Compression and checksums: the gateway serves what it can, and names what it cannot."""
import socket
import struct
import zlib

import pytest

from badlink import loopback_socket, split
from enetends import Player, Server, event_with

CONNECT = struct.pack(">BBHHBB10I", 0x82, 255, 1, 0, 255, 255, 1400, 65536, 3, 0, 0, 5000, 2, 2,
                      0x12345678, 0)
CLIENT_HELLO = bytes.fromhex("16fefd 0000 000000000000 0040 01") + bytes(63)
PAYLOAD = b"abc" * 300


def exchange(player, upstream):
    for sender, receiver in ((player, upstream), (upstream, player)):
        sender.send(PAYLOAD)
        assert receiver.wait_packets(1)[0].data == PAYLOAD


@pytest.mark.parametrize("player_has, server_has", [
    ("range", "range"), ("crc32", "crc32"), (True, True), ("range", False), (False, "range"),
    (True, "crc32")])
def test_it_needs_no_flag(user, player_has, server_has):
    with Server(compress=server_has) as server:
        gateway = user.gateway(server.address, "--game", "godot3")
        with Player(gateway.address, compress=player_has) as player:
            exchange(player, server.connection())
            for end, has in ((player.end, player_has), (server, server_has)):
                assert (end.host.totalReceivedData < len(PAYLOAD)) == (has in (True, "range"))


def test_players_with_and_without_the_range_coder_play_together(user):
    with Server(compress="range") as server:
        gateway = user.gateway(server.address)
        with Player(gateway.address, compress="range") as first, \
                Player(gateway.address) as second, \
                Player(gateway.address, compress="range") as third:
            for index, player in enumerate((first, second, third)):
                exchange(player, server.connection(index))


def test_a_checksum_that_is_not_the_servers_is_named_and_keeps_nobody_out(user):
    with Server(compress="crc32") as server, loopback_socket() as stray:
        gateway = user.gateway(server.address)
        with Player(gateway.address) as wrong:
            wrong.wait_closed()
        refused = event_with(user, "it sends no checksum, and the session uses CRC-32")
        assert (refused["kind"], refused["details"]["cause"]) == ("refused", "ChecksumMismatch")
        assert "upstream" not in user.json("status")["facts"]
        with Player(gateway.address), Player(gateway.address, compress="crc32") as right:
            upstream = server.connection()
            stray.sendto(b"\x8f\xff\0\0" + CONNECT, split(gateway.address))
            event_with(user, "a player was refused: it sends no checksum")
            exchange(right, upstream)


def test_a_connect_that_cannot_be_served_is_named_once_and_noise_is_not(user):
    attempts = {"its compression is not": b"\xcf\xff\0\0" + zlib.compress(CONNECT),
                "its checksum is not": b"\x8f\xff\0\0abcd" + CONNECT, "DTLS": CLIENT_HELLO}
    with Server() as server:
        gateway = user.gateway(server.address)
        for says, datagram in attempts.items():
            with loopback_socket() as client:
                for sent in (b"\xff\xff\xff\xffgetinfo", b"\x8f\xff", datagram, datagram):
                    client.sendto(sent, split(gateway.address))
                details = event_with(user, says)["details"]
                assert details["address"] == "%s:%d" % client.getsockname() and details["advice"]
    assert [event["kind"] for event in user.events()].count("refused") == len(attempts)


def test_a_server_with_another_compressor_is_named(user):
    with loopback_socket() as server:
        server.settimeout(30)
        with Player(user.gateway("%s:%d" % server.getsockname()).address) as player:
            connect, gateway = server.recvfrom(4096)
            verify = b"\x83" + connect[5:48]
            for _ in range(2):
                server.sendto(b"\xc0\x00\0\0" + zlib.compress(verify), gateway)
            player.wait_closed()
    event_with(user, "the server's compression is not ENet's range coder")


def test_a_player_whose_compressor_shows_only_later_is_named(user):
    with Server() as server, socket.socket(type=socket.SOCK_DGRAM) as client:
        client.settimeout(30)
        client.connect(split(user.gateway(server.address).address))
        client.send(b"\x8f\xff\0\0" + CONNECT)
        verify = client.recv(4096)
        header = struct.unpack(">H", verify[8:10])[0] | verify[11] << 12
        client.send(struct.pack(">HBBHH", header, 1, 255, 1, 1) + verify[2:4])
        upstream = server.connection()
        message = struct.pack(">BBHH", 0x86, 0, 1, len(PAYLOAD)) + PAYLOAD
        for _ in range(2):
            client.send(struct.pack(">HH", header | 0xc000, 0) + zlib.compress(message))
        upstream.wait_closed()
    assert event_with(user, "its compression is not")["peer"] == 1 and upstream.packets == []
