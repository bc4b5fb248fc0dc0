"""A reason that the game cannot carry never stops a kick or a ban."""
import contextlib

import pytest

from enetends import Player, Server

PROFILE = """
[game]
name = g
[packet Hello]
from = player
type = u8 is 1
nick = str8
peer name = nick
remember nick = nick
[packet Goodbye]
from = server
{fields}
[command kick]
usage = PEER [REASON...]
send peer = Goodbye
disconnect = 9
"""


@contextlib.contextmanager
def joined(user, game, hello=None):
    with Server() as server:
        gateway = user.gateway(server.address, "--game", game)
        with Player(gateway.address) as player:
            player.gateway = gateway
            upstream = server.connection()
            if hello:
                player.send(hello)
                upstream.wait_packets(1)
            yield player


@pytest.mark.parametrize("reason, shown", [
    ("déjà vu 作弊", ": deja vu ??"), ("“Straße” – ﬁn", ': "Strasse" - fin'), ("作弊", ""),
    ("two\twords", ": two words")])
def test_cube2_gets_the_reason_in_ascii(user, reason, shown):
    with joined(user, "cube2") as player:
        answer = user.run("kick", 1, reason).stdout
        assert player.wait_closed() == 3
    assert [packet.data for packet in player.packets] == [f"#You were kicked{shown}\0".encode()]
    assert (f'only as "{shown[2:]}"' if shown else "cannot carry the reason") in answer


def test_another_command_is_refused_rather_than_reworded(user):
    with joined(user, "cube2") as player:
        assert "does not fit" in user.run("run", "say", "déjà vu", status=1).stderr
        assert player.packets == []


def test_a_ban_removes_the_player_and_tells_it_again_when_it_reconnects(user):
    with joined(user, "cube2") as player:
        user.run("ban", 1, "1h", "déjà vu 作弊")
        with Player(player.gateway.address) as again:
            for link in (player, again):
                assert link.wait_closed() == 3
                assert b"deja vu ??" in link.packets[0].data


@pytest.mark.parametrize("fields, reason, sent", [
    ("reason = str8", "é" * 200, b"\xfe" + "é".encode() * 127),
    ("n = u8\nreason = text size n", "x" * 300, b"\xff" + b"x" * 255),
    ("reason = text size 8", "作弊作弊", "作弊".encode() + b"\0\0"),
    ("reason = u8", "rude", None),
    ('line = cube_str sends "{peer}: {reason}"', "bye", b"Zoe: bye\0"),
    ("nick = cube_str", "bye", None),
    ("channel = 200\nreason = str8", "bye", None)], ids=range(7))
def test_other_fields_cut_the_reason_or_leave_it_out(user, fields, reason, sent):
    path = user.home / "game.ini"
    path.write_text(PROFILE.replace("{fields}", fields))
    with joined(user, path, b"\x01\x04" + "Zoë".encode()) as player:
        user.run("kick", 1, reason)
        assert player.wait_closed() == 9
    assert [packet.data for packet in player.packets] == ([sent] if sent else [])
