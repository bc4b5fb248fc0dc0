"""A game that speaks separated text and JSON, in a live gateway between mock ends."""
import json
from types import SimpleNamespace

import pytest

from enetends import Player, Server, event_with
from harness import ROOT, wait_for

PROFILE = ROOT / "tests/fixtures/text-game.ini"


@pytest.fixture
def game(user, request):
    profile = user.home / "text.ini"
    profile.write_text(PROFILE.read_text().replace("0.5", getattr(request, "param", "0.5")))
    with Server() as server:
        gateway = user.gateway(server.address, "--game", profile)
        own = server.connection(0)
        event_with(user, "the gateway reached the server")
        with Player(gateway.address) as mika:
            mika.send(b"hello|Mika K")
            wait_for(lambda: user.peer("Mika K"), "the name")
            yield SimpleNamespace(server=server, gateway=gateway, own=own, mika=mika,
                                  to_mika=server.connection(1))


def result(**fields):
    return json.dumps({"type": "result", **fields}).encode()


def test_text_and_json_fill_one_record(user, game):
    game.to_mika.send(b"at 7,1.5,-2 8,0,0\n")
    game.to_mika.send(b'{"players": {"7": {"stats": {"hp": 40}}}, "type": "state"}', 1)
    wait_for(lambda: [one["fields"] for one in user.json("records")] == [
        {"pos": [1.5, -2], "hp": 40}, {"pos": [0, 0], "hp": None}], lambda: user.json("records"))


def test_a_reason_cannot_add_a_field(user, game):
    done = user.run("kick", "Mika K", "bye|owner|forged")
    assert game.mika.wait_packets(1)[0].data.split(b"|")[2:] == [b"bye"]
    assert 'can carry the reason only as "bye"' in done.stdout


def test_a_failure_packet_ends_the_call_with_the_games_text(user, game):
    call = user.start("run", "map", 'a"b')
    assert json.loads(game.own.wait_packets(1)[0].data) == {"type": "map",
                                                            "args": [{"name": 'a"b'}]}
    game.own.send(result(name="other", error="not this one"), 1)
    game.to_mika.send(result(name='a"b', error="nor this one"), 1)
    game.mika.wait_packets(1)
    game.own.send(result(name='a"b', error="no such file"), 1)
    assert call.wait() == 1 and 'failed: cannot load a"b: no such file' in call.stderr
    call = user.start("run", "map", "docks")
    game.own.wait_packets(2)
    game.own.send(result(name="docks"), 1)
    assert call.wait() == 0 and "the game confirmed map" in call.stdout


def test_with_no_confirm_silence_is_only_sent(user, game):
    assert "title went out in 1 packet" in user.run("run", "title", "Mika K", "é").stdout
    assert game.mika.wait_packets(1)[0].data == b"\1\1\0\xe9\0\0\0\0"


@pytest.mark.parametrize("game", ["50"], indirect=True)
def test_a_failure_with_no_text_names_its_packet(user, game):
    call = user.start("run", "title", "Mika K", "x")
    game.mika.wait_packets(1)
    game.to_mika.send(result(name=""), 1)
    assert call.wait() == 1 and "failed: the game answered with Result" in call.stderr
