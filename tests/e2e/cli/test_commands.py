"""The one-shot commands, their output and their exit statuses."""
import csv
import io
import json
import re
import signal

import pytest

from badlink import BadLink
from harness import wait_for
from scripted import ScriptedGame

HOSTILE = r"a\x1b[2Jb\x0ac\xe2\x80\xaed\xffe\xc2\x9b"


@pytest.fixture
def game(user):
    return ScriptedGame(user)


def names(user):
    return [peer["name"] for peer in user.json("peers")]


def test_status(user, game):
    game.peers("Mika")
    status = user.json("status")
    assert (status["session"], status["state"], status["peers"], status["max_peers"]) == (
        "game", "Serving", 1, None)
    assert {key: (one["value"], one["pending"], one["writable"])
            for key, one in status["settings"].items()} == {
        "difficulty": ("normal", None, True), "friendly_fire": (False, None, False),
        "gravity": (None, None, True)}
    assert re.search(r"^friendly_fire +off \(read-only: the host chose it\)$",
                     user.run("status").stdout, re.M)


def test_every_kind_of_field_is_exact_in_json(user, game):
    game.peers("Mika", "Jun")
    game.do("kinds 9007199254740993")
    game.do("record 5 2 41")
    assert user.json("records") == [
        {"id": 5, "type": "Player", "owner": 2, "observers": [1, 2],
         "fields": {"hp": 41, "position": [1.5, 0, -2]}},
        {"id": 9007199254740993, "type": "Kinds", "owner": None, "observers": [1],
         "fields": {"flag": True, "low": -2**63, "high": str(2**64 - 1), "real": 0.1,
                    "text": "a\x1b[2Jb", "mood": "angry", "plane": [0.1, -2], "never_set": None,
                    "address": "192.0.2.9:1"}}]
    assert user.run("records", "--filter", "owner=jun hp<42").stdout == (
        "ID  TYPE    OWNER  OBSERVERS  FIELDS\n"
        " 5  Player  Jun    all        hp 41   position 1.5, 0.0, -2.0\n")


def test_events_have_the_contracts_shape_and_show_commands(user, game):
    game.peers("Mika")
    user.run("kick", "Mika", "too", "loud")
    event, = (event for event in user.events() if event["kind"] not in ("join", "leave"))
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", event["time"])
    assert (event["kind"], event["peer"]) == ("command", 1)
    assert "ran kick Mika (id:1) too loud: done" in event["text"]
    assert "kicked 1 [too loud]" in game.process.stdout


def test_a_peer_is_named_whole_and_never_guessed(user, game):
    game.peers("♥Otter☯Pup ♥", "Otter", "Otter")
    refused = user.run("kick", "Otter", status=1).stderr
    assert "id:2" in refused and "id:3" in refused
    assert 'did you mean "Otter"' in user.run("kick", "Otte", status=1).stderr
    user.run("kick", "♥Otter☯Pup ♥")
    assert names(user) == ["Otter", "Otter"]
    assert "peer 1 has left" in user.run("kick", "id:1", status=1).stderr


def test_a_name_that_looks_like_an_id(user, game):
    game.peers(" Wren ", "Jun", "2")
    assert '" Wren "' in user.run("peers").stdout
    user.run("kick", "2", status=1)
    user.run("kick", "name:2")
    assert names(user) == [" Wren ", "Jun"]
    user.run("kick", "id:2")
    user.run("kick", " Wren ")
    assert names(user) == []


def test_the_host_needs_force(user, game):
    game.peers("Ana")
    game.do("host 1")
    assert "--force" in user.run("kick", "Ana", status=1).stderr
    user.run("kick", "Ana", "--force")
    assert names(user) == []


def test_hostile_text_stays_text(user, game):
    game.peers(HOSTILE)
    game.do(f"event {HOSTILE}")
    shown = r"a\x1b[2Jb\nc\u202ed" + "\ufffd" + r"e\u009b"
    assert shown in user.run("peers").stdout and shown in user.run("events").stdout
    listing = user.run("peers", "--json").stdout
    assert listing.isascii() and json.loads(listing)[0]["name"] == "a\x1b[2Jb\nc\u202ed\ufffde\x9b"
    assert r'"\x1b[31m"' in user.run("kick", "\x1b[31m", status=1).stderr


def table(user, *args):
    return list(csv.DictReader(io.StringIO(user.run(*args, "--csv").stdout)))


def test_csv_keeps_text_as_text_and_numbers_as_numbers(user, game):
    game.peers("=1+1", "+x", "-x", "@x", " =x", 'a,"b"', r"\x09=x\x0a", "山川")
    game.do("record 5 2 -41")
    assert [peer["name"] for peer in table(user, "peers")] == [
        "'=1+1", "'+x", "'-x", "'@x", "' =x", 'a,"b"', r"\t=x\n", "山川"]
    record, = table(user, "records")
    assert (record["Player.hp"], record["Player.position"], record["Kinds.text"]) == (
        "-41", "[1.5, 0.0, -2.0]", "")
    user.run("peers", "--csv", "--json", status=2)


@pytest.mark.parametrize("command", ["peers", "events", "packets", "bans", "admins"])
def test_csv_has_the_keys_of_the_json(user, game, command):
    game.peers("Mika", "Jun")
    game.do("packet 1 6 Hello nick=Mika")
    user.run("ban", "Jun", "1h")
    printed = user.run(command, "--json").stdout
    first = json.JSONDecoder().raw_decode(printed.lstrip("["))[0]
    assert set(table(user, command)[0]) == set(first)


def test_wide_names_line_up(user, game):
    game.peers("山川", "abcd", "👩\u200d🚀")
    user.write_profile("[peers]\ncolumns = name, id\n")
    assert user.run("peers").stdout == "NAME  ID\n山川   1\nabcd   2\n👩🚀   3\n"
    assert r"\u5c71\u5ddd" in user.run("peers", env={"LANG": "C"}).stdout


def test_addresses_can_be_hidden(user, game):
    game.peers("Mika")
    game.do("kinds 1")
    user.write_profile("[peers]\ncolumns = name, address\n")
    for command in (["peers"], ["peers", "--json"], ["records"], ["records", "--json"]):
        assert "192.0.2" in user.run(*command).stdout
        assert "192.0.2" not in user.run(*command, "--hide-addresses").stdout


def test_settings(user, game):
    assert user.run("difficulty", "HARD").stdout == "difficulty is HARD\n"
    assert user.run("difficulty").stdout == "hard\n"
    assert user.run("friendly-fire").stdout == "off\n"
    user.run("set", "gravity", "-9.5")
    assert user.json("status")["settings"]["gravity"]["value"] == -9.5
    assert "must be off, normal or hard" in user.run("difficulty", "brutal", status=2).stderr
    assert "the host chose it" in user.run("friendly-fire", "on", status=1).stderr
    assert 'did you mean "gravity"' in user.run("set", "gravty", "1", status=1).stderr


def test_a_games_own_commands(user, game):
    assert user.run("run", "echo", "a b").stdout == "[a b] []\n"
    assert "usage: echo FIRST [SECOND]" in user.run("run", "echo", 1, 2, 3, status=2).stderr
    assert user.run("run", "say", "hi", "all").stdout == "sent, not confirmed: hi all\n"
    assert "this game has no sky" in user.run("run", "fly", status=1).stderr
    assert "over 512 bytes" in user.run("run", "say", "x" * 513, status=2).stderr


def test_a_macros_argument_stays_one_argument(user, game):
    game.peers('Mika" ; kick Jun', "Jun")
    user.write_profile('[command afk]\nrun = kick $peer "Idle; come back # soon"\n'
                       '[command pair]\nrun = echo "<$1> $$" $args\n')
    user.run("run", "afk", 'Mika" ; kick Jun')
    assert names(user) == ["Jun"]
    assert "kicked 1 [Idle; come back # soon]" in game.process.stdout
    assert user.run("run", "pair", "a $1", "c", "d").stdout == "[<a $1> $] [c d]\n"
    assert "starting with a PEER" in user.run("run", "afk", status=2).stderr


def test_readonly_sends_nothing(user, game):
    game.peers("Mika")
    user.run("--readonly", "kick", "Mika", status=4)
    assert user.run("difficulty", "--readonly").stdout == "normal\n"
    assert names(user) == ["Mika"] and [event["kind"] for event in user.events()] == ["join"]


def test_a_large_listing_and_then_a_kick(user, game):
    game.peers("Mika")
    game.do("records 10000")
    assert [record["fields"]["hp"] for record in user.json("records")] == list(range(1, 10001))
    user.run("kick", "Mika")


def test_a_command_can_be_answered_later(user, game):
    waiting = user.start("resync")
    game.process.wait_output("resync is open")
    assert waiting.popen.poll() is None
    game.do("answer")
    assert (waiting.wait(), waiting.stdout) == (0, "converged\n")


def test_no_answer_in_time_is_unknown(user, game):
    done = user.run("resync", "--timeout", 3, status=3)
    assert "result unknown" in done.stderr and "halfway" in done.stderr and not done.stdout


def test_a_session_that_dies_before_answering_leaves_the_result_unknown(user, game):
    waiting = user.start("resync")
    game.process.wait_output("resync is open")
    game.process.stop(signal.SIGKILL)
    assert waiting.wait() == 3 and "result unknown" in waiting.stderr


def test_an_answer_lost_with_the_link_is_found_on_reconnecting(user, game):
    with BadLink(game.admin) as wire:
        waiting = user.start("resync", "-s", wire.address, "--timeout", 60)
        game.process.wait_output("resync is open")
        wire.drop_down = True
        game.do("answer")
        wait_for(lambda: len(wire.backs) > 1, "the console to dial again")
        wire.drop_down = False
        assert (waiting.wait(), waiting.stdout) == (0, "converged\n")
    assert game.process.stdout.count("resync is open") == 1
