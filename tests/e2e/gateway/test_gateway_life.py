"""The gateway's timeouts: any datagram keeps a connection open, and only silence ends it."""
import signal
import time

import pytest

from badlink import BadLink
from enetends import Player, Server, event_with
from harness import wait_for


@pytest.fixture
def server():
    with Server() as running:
        yield running


def texts(user):
    return [event["text"] for event in user.events()]


def test_stalls_and_lost_acknowledgements_outlast_enets_own_timeout(user, stranger, server):
    """ENet gives up after 5 s on loopback. These wait together, to save time."""
    gateway = user.gateway(server.address, "--game", "cube2")
    with Server() as loading_server, Player(gateway.address) as loading, \
            Player(gateway.address) as kicked, Player(gateway.address, at="127.0.0.2") as banned, \
            Player(stranger.gateway(loading_server.address).address) as waiting:
        to_loading, to_waiting = server.connection(0), loading_server.connection(0)
        server.connection(2)
        wait_for(lambda: all(peer["rtt_ms"] is not None for peer in user.json("peers")))
        stalled = [loading.end, kicked.end, banned.end, loading_server]
        for end in stalled:
            end.paused = True
        began = time.monotonic()
        for number in range(20):
            to_loading.send(bytes([number]), 2)
            waiting.send(bytes([number]))
        user.run("kick", 2, "afk")
        user.run("ban", 3, "1h", "afk")
        with Player(stranger.processes[0].address) as newcomer:
            wait_for(lambda: stranger.json("status")["facts"].get("upstream") == "not answering")
            time.sleep(max(0, began + 8 - time.monotonic()))
            for end in stalled:
                end.paused = False
            assert newcomer.reaches(loading_server.connection(1))
        for link in (loading, to_waiting):
            assert [packet.data[0] for packet in link.wait_packets(20)] == list(range(20))
        for link in (kicked, banned):
            assert link.wait_closed() == 3 and b"afk" in link.packets[-1].data
        assert loading.reaches(to_loading) and to_waiting.reaches(waiting)
        wait_for(lambda: "upstream" not in stranger.json("status")["facts"])
        assert len(loading_server.connections) == 2


def test_a_player_whose_acknowledgements_never_come_is_kept_while_it_is_heard(user, server):
    with BadLink(user.gateway(server.address, "--timeout", 2).address) as wire, \
            Player(wire.address) as player:
        upstream = server.connection()
        wire.drop_down = True
        upstream.send(b"late")
        for count in range(1, 17):
            player.send(b"x", mode="unsequenced")
            upstream.wait_packets(count)
            time.sleep(0.1)
        wire.drop_down = False
        assert player.wait_packets(1)[0].data == b"late"


@pytest.mark.parametrize("silent, says, advises", [
    ("player", "timed out: it was silent for 2 s", "player's end"),
    ("server", "timed out: the server stopped answering for 2 s", "server has crashed")])
def test_silence_is_a_timeout_and_blames_the_silent_side(user, server, silent, says, advises):
    path = user.home / "game.ini"
    path.write_text(f"[game]\nname = g\ntimeout = {'2s' if silent == 'player' else '1h'}\n")
    flags = ["--timeout", "2s"] if silent == "server" else []
    with Player(user.gateway(server.address, "--game", path, *flags).address) as player:
        upstream = server.connection()
        (player.end if silent == "player" else server).paused = True
        (upstream if silent == "player" else player).wait_closed()
    details = event_with(user, says)["details"]
    assert details["cause"] == "Timeout" and advises in details["advice"]
    assert details["stayed_ms"] >= 2000
    if silent == "server":
        wait_for(lambda: user.json("status")["facts"].get("upstream") == "not answering")


def test_a_kicked_player_who_never_wakes_keeps_nobody_out(user, server):
    gateway = user.gateway(server.address, "--max-peers", 1, "--timeout", "1h")
    with Player(gateway.address) as gone:
        server.connection()
        gone.end.paused = True
        user.run("kick", 1)
        with Player(gateway.address) as newcomer:
            assert newcomer.reaches(server.connection(1))


def test_a_connection_that_the_server_drops_silently_is_not_reported_as_a_crash(user, server):
    gateway = user.gateway(server.address, "--timeout", 3)
    with Player(gateway.address) as player:
        upstream = server.connection()
        assert player.reaches(upstream)
        with server.lock:
            upstream.peer.reset()
        player.wait_closed()
    event_with(user, "the server runs, but stopped answering this connection")
    assert not any("not answering" in text for text in texts(user))


def test_the_gateways_own_stall_drops_nobody_and_is_named(user, server):
    gateway = user.gateway(server.address, "--timeout", 2)
    with Player(gateway.address) as patient, Player(gateway.address) as impatient:
        upstream = server.connection(0)
        assert impatient.reaches(server.connection(1))
        gateway.send_signal(signal.SIGSTOP)
        patient.end.paused = impatient.end.paused = server.paused = True
        time.sleep(2.5)
        gateway.send_signal(signal.SIGCONT)
        time.sleep(0.2)
        patient.end.paused = server.paused = False
        event_with(user, "the gateway itself stalled for")
        lost = event_with(user, "timed out after the gateway itself stalled for")
        assert lost["peer"] == 2 and "player's end" not in lost["details"]["advice"]
        assert patient.reaches(upstream)


@pytest.mark.parametrize("text", ["0", "forever", "2h", "soon"])
def test_a_bad_timeout_is_refused(user, text):
    assert "1s to 1h" in user.run("gateway", "--timeout", text, status=2).stderr
