"""Any traffic keeps a peer alive, silence is shown, and half-open connections keep nobody out."""
import contextlib
import signal
import socket
import struct
import time

import pytest

from badlink import BadLink, loopback_socket, split
from enetends import Player, Server
from harness import PEERTOP, READY, wait_for
from scripted import ScriptedGame

TRANSPORTS = ["udp", "tcp", "ws"]
STREAMS = ("--tcp-port", 0, "--ws-port", 0)
TCP_GREETING = b"PTS1"


@contextlib.contextmanager
def stopped(process):
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


def enet_connect(connect_id):
    return struct.pack("!HHBBHHBB10I", 0x8FFF, 0, 0x82, 0xFF, 1, 0, 0xFF, 0xFF,
                       1400, 65536, 2, 0, 0, 5000, 2, 2, connect_id, 0)


def call_and_vanish(address, count):
    """Each sends one ENet connect, from a port of its own that is then closed."""
    for number in range(count):
        with loopback_socket() as caller:
            caller.sendto(enet_connect(number + 1), split(address))


def events_of(user, kind):
    return [event for event in user.events() if event["kind"] == kind]


def test_a_player_that_is_heard_stays_though_it_acknowledges_nothing(user):
    """Its acknowledgements are lost for longer than ENet would wait."""
    relay = user.relay("--heartbeat-timeout-ms", 1000, "--pending-timeout-ms", 1000)
    with BadLink(relay.address) as wire:
        bot = user.bot(wire, "Mika", "--streams=off")
        wire.passes_up = lambda data: data[2 + 2 * (data[0] >> 7)] & 15 != 1
        since = time.monotonic()
        wait_for(lambda: not user.peer("Mika") or time.monotonic() - since > 13)
        assert user.peer("Mika")["id"] == bot.id


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_silence_is_shown_with_its_age_and_is_no_loss(user, transport):
    relay = user.relay(*STREAMS, "--heartbeat-timeout-ms", 60000)
    bot = user.bot(relay, "Mika", transport=transport)
    wait_for(lambda: transport != "udp" or user.peer("Mika")["loss_pct"] == 0)
    assert user.peer("Mika")["silent_s"] is None
    with stopped(bot):
        wait_for(lambda: (user.peer("Mika")["silent_s"] or 0) >= 3)
        assert not user.peer("Mika")["loss_pct"]
        assert " silent " in user.run("peers").stdout
        assert [peer["name"] for peer in user.json("peers", "--filter", "silent > 2")] == ["Mika"]
    wait_for(lambda: user.peer("Mika")["silent_s"] is None)
    assert not user.peer("Mika")["loss_pct"]


def test_a_linked_game_shows_silence_too(user):
    game = ScriptedGame(user)
    player = Player(game.address)
    with player:
        wait_for(lambda: [peer for peer in user.json("peers") if peer["loss_pct"] == 0])
        player.paused = True
        silent, = wait_for(lambda: [peer for peer in user.json("peers") if peer["silent_s"]])
        assert silent["loss_pct"] == 0 and silent["state"] == "Connected"


def test_the_time_that_a_player_was_stopped_is_no_round_trip(user):
    with Server() as server, Player(user.gateway(server.address).address) as player:
        server.connection()
        player.end.paused = True
        wait_for(lambda: (user.json("peers")[0]["silent_s"] or 0) >= 5)
        player.end.paused = False
        peer, = wait_for(lambda: [one for one in user.json("peers") if one["rtt_ms"] is not None])
        assert peer["rtt_ms"] < 1000


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_a_player_kicked_while_stopped_reads_why(user, transport):
    relay = user.relay(*STREAMS)
    user.bot(relay, "Ana")
    bot = user.bot(relay, "Mika", transport=transport)
    with stopped(bot):
        user.run("kick", "Mika", "take a break")
        time.sleep(6)  # longer than either end's timeout
    closed = bot.wait_json(event="closed")
    assert (closed["reason"], closed["text"]) == ("Kicked", "take a break")


@pytest.mark.parametrize("transport", ["udp", "tcp"])
def test_the_sessions_own_stall_is_named_as_the_cause(user, transport):
    relay = user.relay(*STREAMS, "--heartbeat-timeout-ms", 1500)
    bot = user.bot(relay, "Mika", transport=transport)
    with stopped(relay):
        assert bot.wait_json(event="closed")["reason"] == "Timeout"
    left, = wait_for(lambda: events_of(user, "leave"))
    assert "the session itself stalled for" in left["text"]
    assert "network" not in left["details"]["advice"]
    assert len(events_of(user, "stall")) == 1


def test_a_player_who_falls_silent_is_not_blamed_on_an_earlier_stall(user):
    relay = user.relay("--heartbeat-timeout-ms", 4000)
    bot = user.bot(relay, "Mika")
    with stopped(relay):
        time.sleep(2.2)
    wait_for(lambda: events_of(user, "stall"))
    time.sleep(1)
    with stopped(bot):
        left, = wait_for(lambda: events_of(user, "leave"))
    assert "silent for 4000 ms" in left["text"]


def test_half_open_connections_are_evicted_and_logged(user):
    relay = user.relay("--pending-timeout-ms", 60000)
    call_and_vanish(relay.address, 100)
    user.bot(relay, "Mika")
    event, = wait_for(lambda: events_of(user, "half-open"))
    assert event["details"]["address"].startswith("127.0.0.1:") and "127." not in event["text"]


def test_a_new_client_at_the_port_of_a_half_open_connection_is_answered(user):
    relay = user.relay("--pending-timeout-ms", 60000)
    new_id = b"ANEW"

    def is_answered():
        caller.sendto(enet_connect(int.from_bytes(new_id, "big")), split(relay.address))
        with contextlib.suppress(BlockingIOError):
            while new_id not in caller.recv(4096):
                pass
            return True

    with loopback_socket() as caller:
        for number in range(100):
            caller.sendto(enet_connect(number + 1), split(relay.address))
        caller.setblocking(False)
        assert wait_for(is_answered)


def test_half_open_connections_expire_in_the_pending_timeout(user):
    relay = user.relay("--pending-timeout-ms", 300)
    call_and_vanish(relay.address, 3)
    relay.wait_output("gave up [1-3] half-open connection")


def test_a_client_that_keeps_resending_outlasts_the_pending_timeout(user):
    relay = user.relay("--pending-timeout-ms", 600)
    with BadLink(relay.address, delay=0.5) as wire:
        user.bot(wire, "Mika")
    assert not events_of(user, "half-open")


def test_a_game_that_stalls_just_after_dialling_the_gateway_gets_in(user):
    with Server() as server:
        player = Player(user.gateway(server.address).address)
        player.host.flush()
        time.sleep(6)  # longer than the pending timeout
        with player as link:
            assert link.reaches(server.connection())


def test_half_open_connections_keep_no_console_out(user):
    relay = user.relay()
    call_and_vanish(relay.admin, 200)
    assert user.json("peers") == []
    relay.wait_output("the admin port gave up [0-9]+ half-open")


@pytest.mark.parametrize("count", [100, 800])
def test_idle_tcp_connections_are_evicted(user, count):
    relay = user.relay(*STREAMS, "--pending-timeout-ms", 60000)
    with contextlib.ExitStack() as idle:
        for _ in range(count):
            idle.enter_context(socket.create_connection(split(relay.streams["tcp"]))).sendall(
                TCP_GREETING)
        user.bot(relay, "Mika", transport="tcp")


def test_tcp_players_leave_descriptors_for_bans(user):
    relay = user.start("-c", 'ulimit -n 100; exec "$@"', "sh", PEERTOP, "relay", "--bind",
                       "127.0.0.1", "--port", 0, "--tcp-port", 0, "--admin", "127.0.0.1:0",
                       "--max-peers", 200, "--pending-timeout-ms", 60000, program="/bin/sh")
    relay.address = relay.wait_output(READY).group(1)
    assert "raise it to 392" in relay.stderr + relay.stdout
    user.bot(relay, "Ana")
    user.bot(relay, "Mika")
    tcp = split(relay.wait_output(r"tcp://(\S+)").group(1))
    with contextlib.ExitStack() as idle:
        for _ in range(120):
            idle.enter_context(socket.create_connection(tcp)).sendall(TCP_GREETING)
        wait_for(lambda: len(user.json("peers")) > 20)
        user.run("ban", "Mika", "1h", "--force")
    assert len(user.json("bans")) == 1


def test_half_open_connections_keep_nobody_from_the_gateway(user):
    with Server() as server:
        gateway = user.gateway(server.address, "--max-peers", 8)
        call_and_vanish(gateway.address, 200)
        with Player(gateway.address) as link:
            link.send(b"in")
            server.connection(0).wait_packets(1)
        gateway.wait_output("gave up [0-9]+ half-open")


@pytest.mark.parametrize("dialled", ["127.0.0.1", "127.0.0.2"])
def test_players_and_consoles_get_in_at_every_address(user, dialled):
    relay = user.start("relay", "--bind", "0.0.0.0", "--port", 0, "--admin", "0.0.0.0:0")
    players, admins = (split(found)[1] for found in relay.wait_output(READY).groups())
    for name, host in (("Ana", "127.0.0.3"), ("Mika", dialled)):
        relay.address = f"{host}:{players}"
        user.bot(relay, name)
    peers = wait_for(lambda: [peer for peer in user.json("peers", "-s", f"{dialled}:{admins}")
                              if peer["rtt_ms"] is not None][1:])
    assert [peer["name"] for peer in peers] == ["Mika"]
    with socket.socket(type=socket.SOCK_DGRAM) as other, pytest.raises(OSError):
        other.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        other.bind((dialled, players))


def test_addresses_that_are_no_longer_dialled_are_evicted(user):
    relay = user.start("relay", "--bind", "0.0.0.0", "--port", 0, "--admin", "127.0.0.1:0",
                       "--pending-timeout-ms", 1000)
    port = split(relay.wait_output(READY).group(1))[1]
    for number in range(40):
        call_and_vanish(f"127.0.1.{number + 1}:{port}", 1)
    relay.address = f"127.0.0.2:{port}"
    user.bot(relay, "Mika")


def test_the_gateway_answers_at_every_address(user):
    with Server() as server:
        gateway = user.start("gateway", "--listen", "0.0.0.0:0", "--upstream", server.address,
                             "--admin", "127.0.0.1:0")
        port = split(gateway.wait_output(READY).group(1))[1]
        with Player(f"127.0.0.2:{port}") as first, Player(f"127.0.0.1:{port}") as second:
            for number, link in enumerate((first, second)):
                link.send(b"%d" % number)
                assert server.connection(number).wait_packets(1)[0].data == b"%d" % number
                server.connection(number).send(b"back")
                link.wait_packets(1)
            wait_for(lambda: [peer["rtt_ms"] is None for peer in user.json("peers")] == [False] * 2)
