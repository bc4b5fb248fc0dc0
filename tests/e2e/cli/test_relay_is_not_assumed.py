"""The console of a gateway or a linked game never mentions the relay."""
import pytest

from enetends import Player, Server, event_with
from harness import free_port, wait_for
from scripted import ScriptedGame

COMMANDS = [
    ["status"], ["peers"], ["records"], ["events"], ["bans"], ["admins"], ["metrics"],
    ["resync"], ["resync", "1"], ["difficulty"], ["difficulty", "hard"], ["friendly-fire", "on"],
    ["set", "speed", "2"], ["run", "dance"], ["kick", "nobody"], ["unban", "9"], ["revoke", "bob"],
    ["simulate", "1", "--loss", "5"], ["ban", "1", "2h"], ["records", "--filter", "hp < 5"],
    ["record"], ["invite"], ["join"], ["discover"]]


def assert_no_relay(user, *args):
    done = user.run(*args, status=None)
    said = done.stdout + done.stderr
    assert said and "relay" not in said.lower().replace(str(user.home).lower(), ""), args


def test_a_gateway(user):
    with Server() as server, Player(user.gateway(server.address).address):
        wait_for(lambda: user.json("peers"))
        for command in COMMANDS:
            assert_no_relay(user, *command)
        assert_no_relay(user, "events")


def test_a_gateway_whose_server_is_down(user):
    with Player(user.gateway(f"127.0.0.1:{free_port()}", "--timeout", "1s").address):
        event_with(user, "server")
        assert_no_relay(user, "events")


def test_a_linked_game(user):
    ScriptedGame(user).peers("Mika")
    user.env["PEERTOP_TIMEOUT"] = "1"  # This game leaves some commands unanswered.
    for command in COMMANDS:
        assert_no_relay(user, *command)


@pytest.mark.parametrize("args", [[], ["peers"], ["metrics"], ["status", "-s", "lost"]])
def test_with_no_session(user, args):
    assert_no_relay(user, *args)


def test_a_search_that_finds_nothing(user):
    assert_no_relay(user, "discover", "--ask", f"127.0.0.1:{free_port()}", "--seconds", "0.1")


def test_the_help_and_the_default_profile(user):
    for name in {command[0] for command in COMMANDS} | {"packets", "gateway", "decode", "replay"}:
        assert_no_relay(user, name, "--help")
    (user.home / "empty.ini").write_text("")
    assert_no_relay(user, "check", "empty.ini")
