"""A gateway reloads its game profile's file while a player stays connected."""
import contextlib
import os
from types import SimpleNamespace

import pytest

import adminlink as wire
from enetends import Player, Server, event_with
from harness import wait_for

PROFILE = """[game]
name = first
[enum Mode]
1 = easy
2 = hard
[record Unit]
hp = int
[record Item]
cost = int
[packet World]
from = server
type = u8 is 2
hp = u8
cost = u8
mode = u8
update Unit = 1
update Item = 1
setting mode = mode
fact map = "docks"
[setting mode]
values = Mode
read_only = the server decides
[packet Poke]
from = server
type = u8 is 3
token = u8
[command poke]
usage = PEER
wait = 50
send peer = Poke
confirm = Hello
[packet Hello]
from = player
type = u8 is 1
secret = u8
nick = text
peer name = nick
peer slot = 4
peer team = "red"
remember token = secret
"""


@pytest.fixture
def game(user, request):
    path = user.home / "g.ini"
    path.write_text(PROFILE)
    with Server() as server:
        gateway = user.gateway(server.address, "--game", path, *getattr(request, "param", ()))
        with Player(gateway.address) as mika:
            mika.send(b"\1\x2aMika")
            to_mika = server.connection(0)
            to_mika.send(bytes([2, 10, 20, 2]))
            mika.wait_packets(1).clear()
            wait_for(lambda: user.peer("Mika"), "the name")
            yield SimpleNamespace(path=path, server=server, gateway=gateway, mika=mika,
                                  to_mika=to_mika)


def profile_events(user):
    return [one["text"] for one in user.events() if one["kind"] == "profile"]


def save(user, game, text):
    """Replaces the file by a rename, and returns the event that this causes."""
    count = len(profile_events(user))
    game.path.with_suffix(".new").write_text(text)
    os.rename(game.path.with_suffix(".new"), game.path)
    return wait_for(lambda: profile_events(user)[count:], "a profile event")[0]


def records(user):
    return {one["type"]: one["fields"] for one in user.json("records")}


def poke(user, game, command="poke"):
    """Starts the command, and checks that its packet has the remembered token."""
    game.mika.packets.clear()
    call = user.start("run", command, "Mika")
    assert game.mika.wait_packets(1)[0].data == b"\3\x2a"
    return call


def test_what_was_learned_survives_a_changed_profile(user, game):
    waiting = poke(user, game)
    changed = (PROFILE.replace("name = first", "name = second\nhost_slot = 4")
               .replace("1 = easy\n2 = hard", "2 = brutal\n1 = easy")
               .replace("hp = int", "hp = int\nmode = int").replace("command poke", "command prod")
               .replace("hp = u8", "hp = u8\nremember earlier = hp"))
    assert save(user, game, changed) == (f"reloaded {game.path}; the Unit records were cleared, "
                                         "as their type changed")
    assert waiting.wait() == 3 and "reloaded before the game answered" in waiting.stderr
    mika, status = user.peer("Mika"), user.json("status")
    assert (mika["slot"], mika["host"], mika["details"]["team"]) == (4, True, "red")
    assert (status["facts"]["game"], status["facts"]["map"]) == ("second", "docks")
    assert status["settings"]["mode"]["value"] == "brutal"
    assert records(user) == {"Item": {"cost": 20}}
    assert 'no command "poke"' in user.run("run", "poke", "Mika", status=1).stderr
    poke(user, game, "prod")
    game.to_mika.send(bytes([2, 11, 21, 1]))
    wait_for(lambda: records(user) == {"Unit": {"hp": 11, "mode": 1}, "Item": {"cost": 21}})


def test_a_connected_console_is_sent_the_new_declarations(user, game):
    tables = {wire.T_TYPES: [], wire.T_COMMANDS: [], wire.T_SETTINGS: [], wire.T_RECORDS: []}
    console = wire.Console(game.gateway.admin, wire.key_of(user)).attach(*tables)

    rows = {wire.TYPE: wire.T_TYPES, wire.COMMAND: wire.T_COMMANDS,
            wire.SETTING: wire.T_SETTINGS, wire.RECORD: wire.T_RECORDS}

    def read_tables():
        unsynced = set(tables)

        def read_one():
            kind, fields = console.read()
            if kind == wire.RESET:
                tables[fields[0]].clear()
            elif kind == wire.SYNCED:
                unsynced.discard(fields[0])
            elif kind in rows:
                tables[rows[kind]].append(fields)
            return not unsynced

        wait_for(read_one, lambda: f"the tables {unsynced}")

    read_tables()
    assert len(tables[wire.T_RECORDS]) == 2
    game.path.write_text(PROFILE.replace("Unit", "Hero").replace("command poke", "command prod")
                         .replace("setting mode", "setting level"))
    read_tables()
    assert sorted(one[1][0] for one in tables[wire.T_TYPES]) == ["Hero", "Item"]
    assert {one[0] for one in tables[wire.T_COMMANDS]} & {"poke", "prod", "ban"} == {"prod", "ban"}
    assert {one[0][0] for one in tables[wire.T_SETTINGS]} & {"mode", "level"} == {"level"}
    assert [one[4] for one in tables[wire.T_RECORDS]] == [[20]]


def test_an_error_keeps_the_old_profile(user, game):
    waiting = poke(user, game)
    assert save(user, game, PROFILE.replace("hp = u8", "hp = u9")).startswith(
        f"not reloaded: {game.path}:13: hp needs a type")
    game.gateway.wait_output(r"stays in use: \S+g.ini:13: hp needs a type")
    assert save(user, game, PROFILE + "[command ban]\nunavailable = no\n") == (
        f"not reloaded: {game.path}:41: there is already a command named ban")
    game.path.unlink()
    event_with(user, "not reloaded: cannot read")
    assert user.json("status")["settings"]["mode"]["value"] == "hard" and len(records(user)) == 2
    game.mika.send(b"\1\x2aMika")
    assert waiting.wait() == 0
    assert save(user, game, PROFILE) == f"reloaded {game.path}"


def test_a_slow_save_in_two_writes_loses_no_remembered_value(user, game):
    half = PROFILE.index("remember token")
    with open(game.path, "w") as file:
        file.write(PROFILE[:half])
        file.flush()
        event_with(user, "reloaded")
        file.write(PROFILE[half:])
    wait_for(lambda: len(profile_events(user)) == 2, "the second reload")
    poke(user, game)


@pytest.mark.parametrize("game, note", [
    ((), "; the change to channels needs a restart"), (("--channels", 9), "")], indirect=["game"])
def test_a_key_that_needs_a_restart_is_named_unless_a_flag_overrides_it(user, game, note):
    changed = PROFILE.replace("name = first", "name = first\nchannels = 2")
    assert save(user, game, changed) == f"reloaded {game.path}{note}"


def test_a_new_gateway_packet_is_guarded_at_once(user, game):
    save(user, game, PROFILE.replace("name = first", "name = first\nown_link = on")
         + "[packet Stop]\nfrom = gateway\ntype = u16 is 0x0909\n")
    own = game.server.connection(1)
    game.mika.send(b"\x09\x09")
    game.mika.send(b"after")
    assert [one.data for one in game.to_mika.wait_packets(2)][1:] == [b"after"]
    assert "own connection was closed" in save(user, game, PROFILE)
    own.wait_closed()


def test_a_file_with_a_built_in_name_is_not_watched(user):
    (user.home / "generic").write_text(PROFILE)
    watched = user.home / "g.ini"
    watched.write_text(PROFILE)
    with Server() as server, contextlib.chdir(user.home):
        user.gateway(server.address, "--game", "generic", "--session", "plain")
        other = user.gateway(server.address, "--game", watched, "--session", "other")
        watched.write_text("[game]\nname = edited\n")
        other.wait_output("profile: reloaded")
        assert not [one for one in user.events("-s", "plain") if one["kind"] == "profile"]
