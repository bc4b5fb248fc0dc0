"""The kh2coop profile, offline and in a live gateway between mock ends."""
import contextlib
import json
import re
from types import SimpleNamespace

import pytest

import kh2coop as kh2
from enetends import Player, Server
from harness import wait_for

CAPTURED = kh2.captured()
SORA_HELLO, RIKU_HELLO, _, ROSTER, INPUT, HEARTBEAT, *WORLD = CAPTURED
FIELD_NAMES = {"pos": "position", "rot": "rotation", "vel": "velocity", "id": "actor"}
LABELS = {"no": 0, "yes": 1, "move": 2, "jump": 3, "none": 0, "airborne": 1}


def decode(user, *lines, status=0):
    """The output for one connection's packets, each given as (sender, bytes)."""
    listing = "".join(f"{sender} 0 {data.hex()}\n" for sender, data in lines)
    return user.run("decode", "--game", "kh2coop", "-", stdin=listing, status=status).stdout


def numbers(shown):
    return [float(LABELS.get(part, part)) for part in shown.strip("()").split(",")]


def test_every_captured_value_is_decoded(user):
    done = user.run("decode", "--game", "kh2coop", kh2.CAPTURE)
    lines = re.findall(r"^\d+: \w+ (\d): (\w+): (.*)", done.stdout, re.MULTILINE)
    assert len(lines) == len(CAPTURED) == 10 and "bytes more" not in done.stdout
    for (channel, kind, fields), packet in zip(lines, CAPTURED):
        assert (kind, int(channel)) == (packet.kind, packet.channel)
        decoded = re.findall(r'(\w+)=("(?:\\.|[^"])*"|\(.*?\)|\S+)', fields)
        names = [name.split(".")[-1] for name, _ in packet.values]
        assert [name for name, _ in decoded] == [FIELD_NAMES.get(name, name) for name in names]
        for (name, shown), (_, expected) in zip(decoded, packet.values):
            if expected.startswith("'"):
                assert json.loads(shown) == expected[1:-1], (kind, name)
            else:
                assert numbers(shown) == pytest.approx(numbers(expected), rel=1e-5), (kind, name)


@pytest.mark.parametrize("kind, sender, data, size", [
    ("AvatarState", "player", kh2.frame(5, kh2.avatar(0, 1)), 96),
    ("AvatarRelay", "server", kh2.frame(14, kh2.pack("Q", 100), kh2.avatar(0, 1)), 104),
    ("ResyncRequest", "player", kh2.resync_request(1, 2), 91),
    ("RoomTransition", "player", kh2.envelope(kh2.room_transition(4, 26)), 80 + 28),
    ("EnemyDeath", "player", kh2.envelope(kh2.enemy_death(1)), 80 + 6),
    ("DesyncNotice", "server", kh2.envelope(kh2.desync_notice(1, 1)), 80 + 6),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_layout_takes_exactly_the_size_that_the_source_gives(user, kind, sender, data, size):
    assert len(data) == 3 + size
    assert f"{kind}:" in decode(user, (sender, data))
    short = kh2.frame(data[0], data[3:-1])
    if data[0] == 34:
        short = kh2.envelope(kh2.frame(data[80], data[83:-1]))
    assert f"broken {kind}" in decode(user, (sender, short), status=1)


def test_ordinary_protocol_34_traffic_is_known(user):
    binding = kh2.frame(33, kh2.text(kh2.SESSION), kh2.pack("2QBQ", 100, 101, 1, 1))
    wrapped = [2, 8, 9, 11, 12, 13, 21, 22, 25, 28, 29, *range(41, 56)]
    either_way = [kh2.frame(kind, bytes(8)) for kind in (30, 31, 32, 35, 36, 37, 38, 39)]
    either_way += [kh2.envelope(kh2.frame(kind, bytes(8))) for kind in wrapped]
    shown = decode(user, ("player", kh2.frame(6, bytes(8))), ("server", kh2.frame(15, bytes(16))),
                   ("server", binding), ("server", kh2.envelope(kh2.enemy_hp((1, 2, 3)))),
                   *((sender, data) for sender in ("player", "server") for data in either_way))
    assert "PlayerFrame: type=EnemyMotion" in shown and "ServerFrame: type=EnemyHp" in shown
    assert "unknown" in decode(user, ("player", kh2.frame(200)), status=1)


def test_frames_in_the_wrong_place_have_no_effect(user):
    joined = [("player", kh2.hello("a", "Sora")), ("server", kh2.session_state(["a"], 1, 0))]
    shown = decode(user, *joined, ("player", kh2.enemy_hp((1, 2, 3))),
                   ("player", kh2.envelope(kh2.hello("a", "Renamed"))), status=1)
    assert "peer slot = 0" in shown
    assert "update Enemy" not in shown and "Renamed" not in shown


@pytest.fixture
def join(user):
    """Connects a player through a gateway and sends its hello. Returns the two ends."""
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(Server(channels=3))
        gateway = user.gateway(server.address, "--game", "kh2coop")

        def connect(hello, channels=3):
            index = len(server.connections)
            player = stack.enter_context(Player(gateway.address, channels=channels))
            player.send(hello)
            upstream = server.connection(index)
            assert upstream.wait_packets(1)[0].data == hello
            return SimpleNamespace(player=player, server=upstream)

        yield connect


def deliver(sender, receiver, data, channel=0):
    """Returns once the packet has passed the gateway, unchanged."""
    count = len(receiver.packets)
    sender.send(data, channel)
    assert receiver.wait_packets(count + 1)[count].data == data


def from_player(link, data, channel=0):
    deliver(link.player, link.server, data, channel)


def from_server(links, data, channel=0):
    for link in links:
        deliver(link.server, link.player, data, channel)


@pytest.fixture
def party2(join):
    links = [join(hello.data, channels=2) for hello in (SORA_HELLO, RIKU_HELLO)]
    from_server(links, ROSTER.data)
    return links


@pytest.fixture
def party34(join):
    links = [join(kh2.hello("sora-pc", "Sora", 2, 1)), join(kh2.hello("riku-pc", "Riku"))]
    from_server(links, kh2.session_state(["sora-pc", "riku-pc"], 2, 1))
    return links


def roster(user):
    return [(peer["name"], peer["slot"], peer["host"]) for peer in user.json("peers")]


def records(user, kind, *fields):
    """The owner's name and some fields of each record of a type."""
    names = {peer["id"]: peer["name"] for peer in user.json("peers")}
    return [(names.get(record["owner"]), *(record["fields"][field] for field in fields))
            for record in user.json("records", "--filter", f"type={kind}")]


def events(user, kind):
    return [event["text"] for event in user.events("--filter", f"kind={kind}")]


def test_protocol_2_fills_the_console(user, party2):
    for packet in (INPUT, HEARTBEAT):
        from_player(party2[1], packet.data, packet.channel)
    for packet in WORLD:
        from_server(party2, packet.data, packet.channel)
    assert roster(user) == [("Sora", 0, True), ("Riku", 1, False)]
    assert user.peer("Riku")["details"]["peer_id"] == "riku-pc"
    assert records(user, "Actor", "hp", "action", "flags") == [
        ("Sora", 100, "move", "none"), ("Riku", 100, "jump", "airborne")]
    assert records(user, "Enemy", "net_id", "hp", "position") == [(None, 1001, 63, [1.5, 0, -2.25])]
    assert events(user, "game") == ['event 2: {"netId":1001}']
    status = user.json("status")
    assert status["facts"] == {"game": "kh2coop", "protocol": 2, "world": 0, "room": 0}
    assert status["settings"]["difficulty"]["value"] is None
    from_server(party2, WORLD[2].data[:-1] + b"\0", 1)
    assert records(user, "Enemy") == []


def test_another_player_with_the_hosts_peer_id_gets_no_slot(user, join):
    stranger = join(kh2.hello("sora-pc", "Roxas"))
    host = join(kh2.hello("sora-pc", "Sora"))
    from_server([host], kh2.session_state(["sora-pc"], 1, 0))
    from_player(stranger, kh2.frame(5, kh2.avatar(0, 1)))
    from_server([stranger], kh2.hello_reject(7, "slot taken"))
    assert roster(user) == [("Roxas", None, False), ("Sora", 0, True)]
    assert records(user, "Avatar") == []
    assert events(user, "refused") == ["Roxas was refused: slot taken"]
    stranger.server.disconnect(7)
    assert stranger.player.wait_closed() == 7
    wait_for(lambda: user.events("--filter", '"slot taken (protocol 34)"'), "the code's name")


def test_protocol_34_settings_are_shown_but_cannot_be_changed(user, party34):
    assert roster(user) == [("Sora", 0, True), ("Riku", 1, False)]
    settings = user.json("status")["settings"]
    assert {name: (each["value"], each["writable"]) for name, each in settings.items()} == {
        "difficulty": ("hard", False), "friendly_fire": (True, False)}
    assert "host's hello" in user.run("difficulty", "off", status=1).stderr
    assert "host's hello" in user.run("friendly-fire", "off", status=1).stderr
    assert "only the host's game" in user.run("resync", "Riku", status=1).stderr


def test_an_avatar_is_keyed_by_the_slot_that_the_server_gave(user, party34):
    sora, riku = party34
    from_player(sora, kh2.frame(5, kh2.avatar(0, 80)), 1)
    from_player(riku, kh2.frame(5, kh2.avatar(0, 41)), 1)
    assert records(user, "Avatar", "slot", "hp", "max_hp", "position", "flags") == [
        ("Sora", 0, 80, 120, [1.5, 0, -2], "airborne+downed"),
        ("Riku", 1, 41, 120, [1.5, 0, -2], "airborne+downed")]
    riku.player.disconnect()
    wait_for(lambda: records(user, "Avatar") == [("Sora",)], "Riku's avatar to go")


def test_enemies_and_the_room_come_from_the_host_alone(user, party34):
    sora, riku = party34
    from_player(sora, kh2.envelope(kh2.enemy_hp((1, 50, 60), (2, 9, 10), (3, 5, 5), (4, 1, 1))))
    from_player(sora, kh2.envelope(kh2.enemy_hp((1, 44, 60))))
    from_player(sora, kh2.envelope(kh2.enemy_death(3)))
    from_player(sora, kh2.envelope(kh2.enemy_death(4, b"\1")))
    for claim in (kh2.enemy_hp((1, 0, 60)), kh2.enemy_death(2), kh2.room_transition(9, 9)):
        from_player(riku, kh2.envelope(claim))
    assert records(user, "Enemy", "net_id", "hp", "max_hp") == [
        ("Sora", 1, 44, 60), ("Sora", 2, 9, 10)]
    from_player(sora, kh2.envelope(kh2.room_transition(4, 26)))
    from_server([riku], kh2.envelope(kh2.enemy_hp((1, 44, 60))))
    from_server(party34, kh2.session_state(["sora-pc", "riku-pc"], 2, 1))
    assert records(user, "Enemy") == []
    assert user.json("status")["facts"] == {
        "game": "kh2coop", "protocol": 34, "world": 4, "room": 26}


def test_desyncs_and_resyncs_are_events(user, party34):
    from_server(party34, kh2.envelope(kh2.desync_notice(1, 10), kind=2))
    from_player(party34[0], kh2.resync_request(5, 6))
    from_server(party34, kh2.resync_result(5, 6, (1, 2, ""), (2, 4, "no answer")))
    assert events(user, "desync") == ["Riku is out of step in slot 1: enemies+enemies missing"]
    assert events(user, "resync") == [
        "Sora asked for resync 5 of slot 1+slot 2", "resync 5 ended: deadline",
        "resync 5 of slot 1: converged", "resync 5 of slot 2: failed, no answer"]


@pytest.mark.parametrize("party", ["party2", "party34"])
def test_kick_gives_the_reason_and_code_2_and_spares_the_host(user, party, request):
    sora, riku = request.getfixturevalue(party)
    assert "--force" in user.run("kick", "Sora", status=1).stderr
    user.run("kick", "Riku", "trop bête")
    assert riku.player.wait_closed() == 2
    assert riku.player.packets[-1] == (0, "reliable", kh2.hello_reject(2, "trop bête"))
    riku.server.wait_closed()
    assert sora.player.disconnect_data is None
    user.run("kick", "Sora", "--force")
    assert sora.player.wait_closed() == 2
