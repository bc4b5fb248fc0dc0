"""How a game profile decodes live traffic, and runs its commands."""
import contextlib
import types

import pytest

from enetends import Packet, Player, Server
from harness import ROOT, wait_for


@pytest.fixture
def live(user):
    """Ana (the host, protocol 1) and Mika (protocol 2), and the server's end of each."""
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(Server())
        gateway = user.gateway(server.address, "--game", ROOT / "tests/fixtures/tiny-game.ini")
        ends = types.SimpleNamespace(gateway=gateway, own=server.connection(0))
        for slot, name in enumerate(["Ana", "Mika"]):
            player = stack.enter_context(Player(gateway.address, 100 + slot))
            player.send(bytes([1, slot + 1, len(name)]) + name.encode())
            upstream = server.connection(slot + 1)
            upstream.send(bytes([2, slot]))
            player.wait_packets(1).clear()
            upstream.wait_packets(1).clear()
            setattr(ends, name.lower(), player)
            setattr(ends, f"to_{name.lower()}", upstream)
        yield ends


def pass_down(live, data):
    count = len(live.ana.packets)
    live.to_ana.send(data)
    assert live.ana.wait_packets(count + 1)[-1].data == data


def units(user):
    return [(record["owner"], record["fields"]) for record in user.json("records")]


def test_names_slots_and_the_host(user, live):
    assert [(peer["name"], peer["slot"], peer["host"], peer["details"]["protocol"])
            for peer in user.json("peers")] == [("Ana", 0, True, 1), ("Mika", 1, False, 2)]
    assert "--force" in user.run("kick", "Ana", status=1).stderr
    assert live.own.connect_data == 999 and live.own.packets[0].data == b"\x50"


def test_records_are_created_updated_deleted_and_cleared(user, live):
    pass_down(live, bytes.fromhex("03 03  07 01 0064 01  08 09 ffff 02  09 00 0001 01  ee"))
    assert units(user) == [(2, {"hp": 100, "mood": "angry"}), (None, {"hp": -1, "mood": "2"}),
                           (1, {"hp": 1, "mood": "angry"})]
    pass_down(live, bytes.fromhex("03 01  08 09 0005 01  ee"))
    pass_down(live, bytes.fromhex("04 09"))
    live.mika.disconnect()
    live.to_mika.wait_closed()
    assert units(user) == [(None, {"hp": 5, "mood": "angry"})]
    pass_down(live, b"\x05caves\0\x1e")
    status = user.json("status")
    assert units(user) == []
    assert (status["facts"]["map"], status["settings"]["difficulty"]["value"]) == ("caves", "hard")


def test_a_packet_that_does_not_decode_is_forwarded_and_counted_and_has_no_effect(user, live):
    pass_down(live, bytes.fromhex("03 02  07 01 0064 01  08"))
    pass_down(live, b"\x05no terminator")
    pass_down(live, b"\x7f")
    assert units(user) == []
    wait_for(lambda: user.json("status")["facts"].get("undecoded") == 3)
    details = user.peer("Ana")["details"]
    assert (details["unknown_packets"], details["broken_packets"]) == (2, 1)


def test_a_broadcast_is_one_event_and_a_flood_is_counted(user, live):
    for upstream, player in ((live.to_ana, live.ana), (live.to_mika, live.mika)):
        upstream.send(b"\x06\x05hello", 1)
        player.wait_packets(1)
    for _ in range(300):
        live.mika.send(b"\x07\x02hi")
    live.to_mika.wait_packets(300)
    texts = [event["text"] for event in user.events()]
    assert texts.count("hello") == 1 and 50 <= texts.count("Mika: hi") < 300
    wait_for(lambda: user.peer("Mika")["details"].get("events_dropped") ==
             300 - texts.count("Mika: hi"))


def test_kick_sends_the_games_packet_where_the_remembered_protocol_has_one(user, live):
    user.run("kick", "Mika", "too", "loud")
    user.run("kick", "Ana", "bye", "--force")
    assert (live.mika.wait_closed(), live.ana.wait_closed()) == (2, 2)
    assert live.mika.packets == [Packet(0, "reliable", b"\x08\x02\x08too loud")]
    assert live.ana.packets == []


def test_a_value_can_be_remembered_for_another_peer(user, live):
    live.to_mika.send(bytes([11, 0, 7]))
    live.mika.wait_packets(1)
    user.run("kick", "Ana", "--force")
    assert live.ana.wait_packets(1)[0].data == b"\x08\x07\x00"


def test_a_command_with_no_confirmation_is_only_sent(user, live):
    assert user.run("run", "say", "y" * 200).stdout.startswith("sent, not confirmed")
    line = f"{user.json('status')['admin']} says {'y' * 200}".encode()
    for player in (live.ana, live.mika):
        assert player.wait_packets(1) == [
            Packet(1, "reliable", bytes([6, len(line) & 127 | 128, 1]) + line)]
    user.run("run", "heal", "Mika", 25)
    assert live.own.wait_packets(2)[1].data == b"\x52\x65\0\0\0\x19"
    assert "amount must be a whole number" in user.run("run", "heal", 2, "lots", status=1).stderr


def test_a_setting_is_done_only_when_the_server_confirms_that_value(user, live):
    waiting = user.start("difficulty", "hard")
    assert live.own.wait_packets(2)[1].data == b"\x51\x1e"
    live.own.send(b"\x05caves\0\x14")
    live.mika.send(b"\x05a player's word\0\x1e")
    assert waiting.wait() == 3 and "no Room came to confirm it" in waiting.stderr
    waiting = user.start("difficulty", "hard")
    live.own.wait_packets(3)
    live.own.send(b"\x05caves\0\x1e")
    assert (waiting.wait(), waiting.stdout) == (0, "difficulty is now hard\n")
    assert "only the host's game" in user.run("friendly-fire", "on", status=1).stderr


def test_a_command_for_everyone_waits_for_everyone(user, live):
    waiting = user.start("resync")
    live.ana.wait_packets(1)
    live.ana.send(b"\x0a")
    live.to_ana.wait_packets(1)
    assert not [event for event in user.events() if event["kind"] == "command"]
    live.mika.send(b"\x0a")
    assert waiting.wait() == 0


def test_a_player_cannot_imitate_the_gateway(user, live):
    for imitation, channel in ((b"\x51\x0a", 0), (b"\x51", 2), (b"\x51\x0a junk", 0)):
        live.mika.send(imitation, channel)
    live.mika.send(b"honest")
    wait_for(lambda: user.peer("Mika")["details"].get("imitated_commands") == 3)
    assert [packet.data for packet in live.to_mika.wait_packets(1)] == [b"honest"]
    assert any("Mika sent SetLevel" in event["text"] for event in user.events())
    with Player(live.gateway.address, 999) as impostor:
        impostor.wait_closed()
    assert len(live.own.end.connections) == 3


def test_a_refusal_is_named_and_the_own_link_comes_back(user, live):
    live.to_mika.disconnect(4)
    assert live.mika.wait_closed() == 4
    assert any("Mika was disconnected by the server with code 4 (full)" == event["text"]
               for event in user.events())
    live.own.disconnect()
    assert live.own.end.connection(3).wait_packets(1)[0].data == b"\x50"
