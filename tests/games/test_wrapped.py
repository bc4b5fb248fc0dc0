"""What wrap gives that the gateway cannot, on real servers with a shared and a hidden ENet."""
import collections
import socket

import pytest

import cube2
from enetends import event_with
from harness import wait_for
from servers import Cube2, Love, RedEclipse, facts, peer

ALICE, BOB = "192.0.2.7", "192.0.2.8"
# `left` is what the server prints when it loses bob.
Expected = collections.namedtuple("Expected", "code left")
GAMES = {Cube2: Expected(3, rf"disconnected client \({BOB}\)"),
         RedEclipse: Expected(3, "bob has left the game"),
         Love: Expected(7, "bob left with code 7")}


@pytest.fixture(params=GAMES)
def game(request, user):
    with request.param(user, "wrap") as started:
        yield started


def test_players_have_their_real_addresses_names_and_chat(user, game):
    alice, bob = game.join("alice", ALICE), game.join("bob", BOB)
    for name, client, at in (("alice", alice, ALICE), ("bob", bob, BOB)):
        row = peer(user, name)
        assert row["address"] == f"{at}:{client.link.end.host.address.port}"
        assert row["slot"] == client.number
    bob.say("hi | all")
    alice.wait("hi | all")
    assert event_with(user, "bob: hi | all")["peer"] == peer(user, "bob")["id"]
    assert len(user.json("peers")) == 2


def test_a_kick_reaches_both_sides_and_nobody_else(user, game):
    alice, bob = game.join("alice", ALICE), game.join("bob", BOB)
    peer(user, "bob")
    user.run("kick", "bob")
    assert bob.link.wait_closed() == GAMES[type(game)].code
    game.server.wait_output(GAMES[type(game)].left)
    wait_for(lambda: not user.peer("bob"), "bob to be gone")
    again = game.join("bob", BOB)
    alice.say("welcome back")
    again.wait("welcome back")


def test_a_ban_keeps_one_address_out_until_it_is_lifted(user, game):
    bob = game.join("bob", BOB)
    peer(user, "bob")
    user.run("ban", "bob", "1h")
    assert bob.link.wait_closed() == GAMES[type(game)].code
    refused = game.try_to_connect(BOB)
    assert refused.wait_closed() == GAMES[type(game)].code and not refused.connected
    game.join("alice", ALICE)
    user.run("unban", 1)
    game.join("carol", BOB)
    peer(user, "carol")


def test_say_is_refused_where_enet_is_hidden(user):
    with Love(user, "wrap") as game:
        alice = game.join("alice")
        wait_for(lambda: facts(user).get("map") == "cellar", lambda: facts(user))
        assert "not a shared library" in user.run("run", "say", "hello", status=1).stderr
        alice.say("still here")
        assert [packet.data for packet in alice.link.wait_packets(2)[1:]] == [
            b"said|alice|still here"]


def test_the_gateway_can_say_it(user):
    with Love(user, "gateway") as game:
        alice = game.join("alice")
        user.run("run", "say", "hello")
        alice.wait("said|server|hello")


@pytest.mark.parametrize("game", [Cube2, RedEclipse], indirect=True)
def test_server_browsers_still_get_an_answer(user, game):
    game.join("alice", ALICE)
    with socket.socket(type=socket.SOCK_DGRAM) as browser:
        browser.settimeout(30)
        browser.sendto(cube2.pack(9), ("127.0.0.1", game.port + 1))
        assert browser.recv(2000).startswith(cube2.pack(9, 1))  # the request, then the players
    assert [row["name"] for row in user.json("peers")] == ["alice"]


def test_cube2s_own_kick_removes_only_its_target(user):
    with Cube2(user, "wrap") as game:
        alice, bob, carol = (game.join(name, f"192.0.2.{number}")
                             for number, name in enumerate(("alice", "bob", "carol"), 7))
        alice.send(cube2.SETMASTER, alice.number, 1, "", cube2.KICK, bob.number, "")
        assert bob.link.wait_closed() == 3
        assert "kicked" in event_with(user, "bob was disconnected by the server")["text"]
        carol.say("still here")
        alice.wait("still here")
