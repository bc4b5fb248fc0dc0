"""The packets that a session shows, through `peertop packets` and on the admin link."""
import json
import re

import pytest

from adminlink import PACKET, SYNCED, T_PACKETS, Console, FakeSession, key_of
from scripted import ScriptedGame


def packets(user, *args):
    return [json.loads(line) for line in user.run("packets", "--json", *args).stdout.splitlines()]


def test_a_packet_as_json_and_as_text(user):
    game = ScriptedGame(user)
    game.do(r"packet 7 4 Hello nick=\x1b[2J")
    game.do("packet 0 17 Long")
    first, second = packets(user)
    assert first.pop("time").endswith("Z")
    assert first == {"peer": 7, "from": "player", "channel": 1, "delivery": "reliable", "size": 4,
                     "kind": "Hello", "hex": "40414243", "fields": "nick=\x1b[2J"}
    assert (second["peer"], second["from"], second["fields"]) == (None, "server", "")
    text = user.run("packets").stdout
    assert re.search(r"peer 7 +player  ch 1 +4 B  Hello +40414243 +nick=\\x1b\[2J\n", text)
    assert "404142434445464748494a4b4c4d4e4f..." in text
    assert not user.events("--filter", "Hello")


@pytest.mark.parametrize("size", [0, 256, 257, 4000])
def test_the_first_256_bytes_are_kept(user, size):
    ScriptedGame(user).do(f"packet 1 {size} Some")
    [shown] = packets(user)
    assert shown["size"] == size
    assert bytes.fromhex(shown["hex"]) == bytes((0x40 + i) % 256 for i in range(min(size, 256)))


def test_the_last_512_are_kept_and_push_out_no_event(user):
    game = ScriptedGame(user)
    game.do("event before")
    game.do("packets 2000")
    assert [shown["size"] for shown in packets(user)] == list(range(1489, 2001))
    assert user.events()[-1]["text"] == "before"


def test_filters(user):
    game = ScriptedGame(user)
    game.do("packet 1 2 Hello nick=Mika")
    game.do("packet 2 5 Health hp=41")
    for terms, kind in [("from=player", "Hello"), ("size>2", "Health"), ("peer=2", "Health"),
                        ("mika", "Hello"), ("hex~4344", "Health"), ("fields~hp=41", "Health"),
                        ("kind!=health channel=1 delivery=reliable", "Hello")]:
        assert [shown["kind"] for shown in packets(user, "--filter", terms)] == [kind], terms
    assert "there are time, peer, from" in user.run("packets", "--filter", "hp<9", status=2).stderr


def test_following_reports_what_was_missed(user):
    game = ScriptedGame(user)
    follower = user.start("packets", "--follow", "--json")
    game.do("packet 1 2 First")
    follower.wait_json(kind="First")
    game.do("packets 600")
    follower.wait_json(size=600)
    assert follower.wait_json(kind="gap", hex=None)["fields"] == "88 packets were missed here"


@pytest.mark.parametrize("role", ["viewer", "moderator"])
def test_only_owners_are_sent_packets(user, role):
    ScriptedGame(user).process.stop()
    user.set_role("game", role)
    game = ScriptedGame(user)
    game.do("packet 1 8 Login password=hunter2")
    refused = user.run("packets", status=4)
    assert "only owners" in refused.stderr and not refused.stdout
    console = Console(game.admin, key_of(user)).attach(T_PACKETS)
    for kind, _ in iter(console.read, [SYNCED, {0: T_PACKETS}]):
        assert kind != PACKET


def test_a_packet_whose_bytes_contradict_its_size_is_refused(user):
    session = FakeSession(user)
    reader = user.start("packets", "--timeout", 1)
    session.accept()
    session.send([PACKET, {0: 1, 2: "Short", 9: 200, 10: b"ab"}])
    reader.wait_output("a packet that is malformed")
    assert reader.wait() != 0 and not reader.stdout
