"""`peertop packets --hex` on a live gateway, and `peertop decode` on what it prints."""
import contextlib
import re
from types import SimpleNamespace

import pytest

from adminlink import PACKET, T_PACKETS, Console, FakeSession, key_of
from enetends import Player, Server
from harness import wait_for

PROFILE = """[game]
name = g
[packet Hello]
from = player
type = u8 is 1
nick = text
peer name = nick
remember who = nick
[packet Blob]
from = player
type = u8 is 2
n = u16
_ = bytes size n
last = u8
fact sender = "{who} {connect_data}"
"""


@pytest.fixture
def game(user):
    (user.home / "g.ini").write_text(PROFILE)
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(Server())
        gateway = user.gateway(server.address, "--game", user.home / "g.ini")
        links = []
        for index, name in enumerate([b"Ana", b"Mika"]):
            player = stack.enter_context(Player(gateway.address, 70 + index))
            links.append(SimpleNamespace(player=player, far=server.connection(index)))
            send(links[-1], b"\1" + name)
        yield SimpleNamespace(gateway=gateway, ana=links[0], mika=links[1])


def send(link, *packets):
    count = len(link.far.packets) + len(packets)
    for packet in packets:
        link.player.send(packet)
    link.far.wait_packets(count)


def blob(size, last=9):
    return b"\2" + (size - 4).to_bytes(2, "little") + bytes(size - 4) + bytes([last])


def whole_packets(text):
    return [bytes.fromhex(one) for one in re.findall(r"^player 0 (\w*)  #", text, re.MULTILINE)]


def decode(user, text):
    return user.run("decode", "--game", "./g.ini", "-", stdin=text)


def test_packets_are_whole_up_to_the_limit_and_marked_beyond_it(user, game):
    sent = [blob(size) for size in (256, 257, 32768)]
    send(game.ana, *sent, blob(32769))
    send(game.mika, blob(5))
    text = user.run("packets", "--hex").stdout
    assert text.startswith("# A sample") and whole_packets(text)[2:] == [*sent, blob(5)]
    assert f"\ncut: 32769 player 0 {blob(32769)[:32768].hex()}  #" in text
    done = decode(user, text)
    assert re.findall("sender = (.*)", done.stdout) == ["Ana 70"] * 3 + ["Mika 71"]
    assert "6 known, 0 unknown, 0 broken" in done.stderr and "1 cut short" in done.stderr


def test_a_console_that_does_not_ask_gets_only_the_first_bytes(user, game):
    send(game.ana, blob(1000))
    console = Console(game.gateway.admin, key_of(user)).attach(T_PACKETS)
    shown = [console.expect(PACKET) for _ in range(3)][-1]
    assert (shown[9], len(shown[10]), max(shown)) == (1000, 256, 10)


def test_the_oldest_are_cut_to_bound_the_memory(user, game):
    sent = [blob(32000 + extra) for extra in range(70)]
    send(game.ana, *sent)
    text = user.run("packets", "--hex", "--peer", "Ana").stdout
    assert whole_packets(text)[1:] == sent[-65:]
    assert re.findall(r"^cut: (\d+) player 0 \w{512} ", text, re.MULTILINE) == [
        str(32000 + extra) for extra in range(5)]


def test_what_the_sample_leaves_out_is_counted(user, game):
    send(game.ana, *[blob(5)] * 100, blob(6))
    text = user.run("packets", "--hex").stdout
    left_out = sum(map(int, re.findall(r"^left_out: (\d+)", text, re.MULTILINE)))
    assert left_out > 0 and left_out + whole_packets(text).count(blob(5)) == 100
    assert "the file is a sample" in decode(user, text).stderr


def test_following_gets_every_packet_of_one_peer(user, game):
    follower = user.start("packets", "--hex", "--follow", "--peer", "mika")
    follower.wait_output("player 0 01")
    sent = [blob(5, last) for last in range(100)]
    send(game.ana, *sent, blob(6))
    send(game.mika, *sent)
    wait_for(lambda: whole_packets(follower.stdout) == [b"\1Mika", *sent], lambda: follower.stdout)
    assert follower.stop() == 0 and "sample" not in decode(user, follower.stdout).stderr
    assert "left_out" in user.run("packets", "--hex", "--peer", 1).stdout


def test_a_player_who_joins_meanwhile_has_its_connect_data(user, game):
    follower = user.start("packets", "--hex", "--follow")
    follower.wait_output("player 0 01")
    with Player(game.gateway.address, 99) as late:
        late.send(b"\1Zed")
        follower.wait_output("connection: 3\nconnect_data: 99\nplayer 0 015a6564 ")


def test_mistakes(user, game):
    assert 'no one peer is named "Zed"' in user.run("packets", "--peer", "Zed", status=1).stderr
    assert "choose one of" in user.run("packets", "--hex", "--json", status=2).stderr


def test_an_older_sessions_packets_are_cut_and_uncounted(user):
    session = FakeSession(user)
    follower = user.start("packets", "--hex", "--follow")
    session.accept()
    session.send([PACKET, {0: 1, 2: "Big", 9: 300, 10: bytes(256)}], [12, {0: 0}], [12, {0: 4}],
                 [12, {0: T_PACKETS}])
    follower.wait_output(r"does not count the packets.*\ncut: 300 server 0 0{512} ")
    session.send([PACKET, {0: 2, 2: "Over", 9: 300, 10: bytes(256), 11: bytes(45)}])
    follower.wait_output("a packet that is malformed")
