"""The peers that a console has on screen: their rows come first, and their links get most pings."""
import contextlib

import enet
import pytest

import adminlink as link
from badlink import split
from enetends import Server
from harness import wait_for
from scripted import ScriptedGame

PLAYERS = 30


class Listeners:
    """Stock ENet clients that send nothing, so that nearly all they get is pings."""

    def __init__(self, address):
        host, port = split(address)
        self.hosts = [enet.Host(enet.Address(b"127.0.0.1", 0), 1, 2, 0, 0) for _ in range(PLAYERS)]
        self.peers = [each.connect(enet.Address(host.encode(), port), 2) for each in self.hosts]

    def datagrams(self):
        for host in self.hosts:
            while host.service(0).type != enet.EVENT_TYPE_NONE:
                pass
        return {f"127.0.0.1:{host.address.port}": host.totalReceivedPackets for host in self.hosts}

    def most_pinged(self, console):
        """The clients that get over twice as many pings as the median one, which gets six."""
        before = self.datagrams()
        while True:
            assert all(peer.state == enet.PEER_STATE_CONNECTED for peer in self.peers)
            console.host.service(2)
            got = {address: count - before[address] for address, count in self.datagrams().items()}
            middle = sorted(got.values())[PLAYERS // 2]
            if middle >= 6:
                return {address for address, count in got.items() if count > 2 * middle}


@pytest.fixture(params=["game", "gateway", "relay"])
def session(user, request):
    with contextlib.ExitStack() as stack:
        if request.param == "gateway":
            yield user.gateway(stack.enter_context(Server(peers=PLAYERS)).address)
        elif request.param == "relay":  # these players never introduce themselves
            yield user.relay("--max-peers", PLAYERS, "--pending-timeout-ms", 120000)
        else:
            yield ScriptedGame(user)


def test_the_peers_on_screen_get_most_pings(user, session):
    players = Listeners(session.address)
    roster = wait_for(lambda: players.datagrams() and user.json("peers")[PLAYERS - 1:] and
                      user.json("peers"))
    console = link.Console(session.admin, link.key_of(user)).attach(refresh_ms=1000)
    for shown in (roster[3:5], roster[20:21], []):
        console.send([link.FOCUS, {1: [peer["id"] for peer in shown] + [9999]}])
        wait_for(lambda: players.most_pinged(console) == {peer["address"] for peer in shown})


def test_the_peers_on_screen_come_first(user):
    game = ScriptedGame(user)
    game.peers("Ana", "Jun", "Mika", "Ola")
    console = link.Console(game.admin, link.key_of(user))
    console.shake_hands().expect(link.WELCOME)
    console.send([link.SUBSCRIBE, {0: 1 << link.T_PEERS, 1: 50}], [link.FOCUS, {1: [4, 2]}])
    assert [console.expect(link.PEER)[0] for _ in range(4)] == [4, 2, 1, 3]
