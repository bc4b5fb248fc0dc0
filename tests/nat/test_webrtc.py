"""aiortc as a player, through contrib/webrtc_player.py."""
import importlib
import itertools
import os
import re
import signal
from contextlib import ExitStack, closing

import pytest

import playlink as play
from enetends import Player as DirectPlayer, Server
from harness import ROOT, wait_for
from signalling_client import Call, CallFailed

CLIENT = ["/usr/bin/python3", "-B", ROOT / "contrib/webrtc_player.py"]
pytestmark = pytest.mark.filterwarnings("ignore:'audioop' is deprecated")
PATIENT = ["--pending-timeout-ms", 60000, "--heartbeat-timeout-ms", 60000]
RELIABLE, LATEST = 0, 1
MP = 2


def address_of(user, broker, host):
    host.wait_output("registered at the broker")
    return f"{broker.url}/{wait_for(lambda: user.json('status')['identity'])}"


@pytest.fixture
def webrtc():
    """Imported late, or every worker of pytest would spend half a second on aiortc."""
    return importlib.import_module("webrtc_player")


@pytest.fixture
def connect(webrtc):
    with ExitStack() as stack:
        yield lambda address: stack.enter_context(closing(webrtc.Channels(Call(address))))


def local_schema(relay):
    with DirectPlayer(relay.address, channels=2) as probe, pytest.raises(play.Closed) as refusal:
        link = play.PlayLink(probe.send, lambda: probe.wait_packets(1).pop(0).data)
        link.join(play.hello("Probe", 0))
    return int(re.search(r"hash is (\d+)", refusal.value.text)[1])


def leaving_causes(user):
    return [event["details"]["cause"] for event in user.events("--filter", "kind=leave")]


@pytest.mark.parametrize("nat, transport, path", [
    ("ordinary", "udp", "direct"), ("no-udp", "tcp", "relayed")])
def test_a_peer_behind_a_nat_joins_writes_and_is_kicked(user, internet, nat, transport, path):
    host, guest = internet.home(), internet.home(nat)
    # Without TURN for the direct case, since aiortc keeps the first path that answers.
    flags = internet.flags if path == "relayed" else [
        "--rendezvous", internet.broker.url, "--stun", internet.turn.url.split("@")[1]]
    relay = host.relay(*flags, *PATIENT)
    client = guest.namespace.start(
        *CLIENT, address_of(host, internet.broker, relay), "--turn-transport", transport,
        "--name", "Ana", "--write", f"{MP}=55", "--schema", local_schema(user.relay()))
    assert client.wait_json(event="admitted")["slot"] != 0
    wait_for(lambda: [record["fields"]["mp"] for record in host.json("records")] == [55])
    peer = host.peer("Ana")
    assert (peer["transport"], peer["path"], peer["host"]) == ("webrtc", path, False)
    assert peer["address"].startswith(f"{guest.public_address}:" if path == "direct" else "caller-")
    host.run("kick", "name:Ana", "not today")
    assert client.wait_json(event="closed", reason="Kicked")["text"] == "not today"


def test_a_peer_shares_the_roster_and_state_but_never_hosts(user, broker, webrtc, connect):
    relay = user.relay("--rendezvous", broker.url, *PATIENT)
    address, schema = address_of(user, broker, relay), local_schema(relay)
    with pytest.raises(play.Closed, match="slot 0 is the host's"):
        webrtc.Player(connect(address), play.hello("Ana", schema, slot=0))
    channels = connect(address)
    player = webrtc.Player(channels, play.hello("Ana", schema))
    user.bot(relay, "Jun")
    assert [peer["transport"] for peer in user.json("peers")] == ["webrtc", "udp"]
    changes = player.changes()
    first = next(record for record in changes if record[webrtc.ID] != player.own)
    values = list(first[webrtc.VALUES])
    assert any(first[webrtc.VALUES] != values for _ in itertools.islice(changes, 100))
    channels.close()
    assert wait_for(lambda: leaving_causes(user)) == ["Left"]


def test_the_figures_are_those_of_the_path(user, broker, connect):
    channels = connect(address_of(user, broker, user.relay("--rendezvous", broker.url, *PATIENT)))
    sctp, probes = channels.peer.sctp, []
    send = sctp._send_chunk

    async def echo_late_or_never(chunk):
        probes.append(chunk)
        if len(probes) % 2:
            channels.loop.call_later(0.2, lambda: channels.loop.create_task(send(chunk)))
    sctp._send_chunk = echo_late_or_never
    wait_for(lambda: any((peer["rtt_ms"] or 0) >= 150 and (peer["loss_pct"] or 0) >= 25
                         for peer in user.json("peers")), lambda: user.json("peers"))
    sctp._send_chunk = send


def test_a_stalled_peer_times_out_and_is_told_when_it_continues(user, broker):
    relay = user.relay("--rendezvous", broker.url, "--heartbeat-timeout-ms", 3000)
    client = user.start(*CLIENT[1:], address_of(user, broker, relay), "--schema",
                        local_schema(relay), program=CLIENT[0])
    client.wait_json(event="admitted")
    user.bot(relay, "Jun")
    client.send_signal(signal.SIGSTOP)
    assert wait_for(lambda: leaving_causes(user)) == ["Timeout"]
    client.send_signal(signal.SIGCONT)
    assert "silent for" in client.wait_json(event="closed", reason="Timeout")["text"]
    assert [peer["name"] for peer in user.json("peers")] == ["Jun"]


def test_a_gateway_refuses_webrtc(user, broker, connect):
    with Server() as game:
        gateway = user.gateway(game.address, "--rendezvous", broker.url)
        with pytest.raises(CallFailed, match="refused: .*no WebRTC"):
            connect(address_of(user, broker, gateway))


@pytest.fixture
def game(user, broker):
    """A bare ENet server in the place of a session's players' port. Call it at `by_identity`."""
    with Server() as server:
        user.relay()
        tunnel = user.start("tunnel", "--serve", "-s", "local-test", "--rendezvous", broker.url,
                            "--players", server.address, "--webrtc")
        server.by_identity = address_of(user, broker, tunnel)
        yield server


def test_the_largest_messages_pass_and_other_ones_are_refused(game, connect):
    channels, session = connect(game.by_identity), game.connection()
    for channel, mode, size in (RELIABLE, "reliable", 65535), (LATEST, "unsequenced", 1200):
        message = os.urandom(size)
        channels.send(b"", channel)
        channels.send(message, channel)
        assert session.wait_packets(1).pop() == (channel, mode, message)
        session.send(message, channel, mode)
        assert channels.receive() == message
    channels.loop.call_soon_threadsafe(channels.channels[LATEST].close)
    assert play.REASONS[session.wait_closed()] == "Stopping"

    for number, (message, channel, rule) in enumerate([
            (bytes(65536), RELIABLE, "65,535"), (bytes(1201), LATEST, "1,200"),
            ("text", RELIABLE, "only binary")], 1):
        channels = connect(game.by_identity)
        channels.send(message, channel)
        with pytest.raises(play.Closed, match=f"TransportError: .*{rule}"):
            play.PlayLink(channels.send, channels.receive).expect(play.WELCOME)
        with pytest.raises(ConnectionResetError):
            channels.receive()
        assert play.REASONS[game.connection(number).wait_closed()] == "TransportError"
        assert not game.connection(number).packets


def test_a_peer_that_closes_only_dtls_has_left(game, connect):
    """SCTP's abort is sent once, so it can be lost."""
    channels, session = connect(game.by_identity), game.connection()
    wait_for(lambda: session.connected)
    channels.run(channels.peer.sctp.transport.stop())
    assert play.REASONS[session.wait_closed()] == "Stopping"


def test_a_slow_peer_gets_every_reliable_message_but_no_backlog_of_state(game, connect):
    channels, session = connect(game.by_identity), game.connection()
    wait_for(lambda: session.connected)
    sctp, echoes = channels.peer.sctp, []
    send = sctp._send_chunk

    async def only_echo_probes(chunk):
        if type(chunk).__name__ == "HeartbeatAckChunk":
            echoes.append(chunk)
            await send(chunk)

    def wait_for_probes(count):
        echoes.clear()
        wait_for(lambda: len(echoes) >= count)
    sctp._send_chunk = only_echo_probes
    for _ in range(60):
        session.send(bytes(1000), LATEST, "unsequenced")
    wait_for_probes(3)
    reliable = [os.urandom(60000) for _ in range(20)]
    for message in reliable:
        session.send(message)
    wait_for_probes(6)
    assert session.peer.reliableDataInTransit, "the tunnel has taken more than it can pass on"
    session.disconnect(play.REASONS.index("Kicked"))
    sctp._send_chunk = send
    received = []
    with pytest.raises(ConnectionResetError):
        while True:
            received.append(channels.receive())
    assert [message for message in received if len(message) > 1000] == reliable
    assert len(received) - len(reliable) < 15
