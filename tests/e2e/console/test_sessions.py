"""Finding a session, being let in, and what happens when it is down."""
import signal
import stat

import pytest

from harness import fixture_program, free_port
from scripted import ScriptedGame


def test_with_no_session_it_says_what_to_do(user):
    assert "peertop demo" in user.run("peers", status=3).stderr


def test_two_sessions_need_a_choice(user):
    ScriptedGame(user, "red")
    blue = ScriptedGame(user, "blue")
    assert "blue, red" in user.run("status", status=2).stderr
    assert user.json("-s", "red", "status")["session"] == "red"
    assert user.json("status", f"--session={blue.admin}")["session"] == "blue"
    assert 'did you mean "blue"' in user.run("status", "-s", "bleu", status=2).stderr


def test_flags_beat_the_environment_which_beats_the_profile(user):
    games = {name: ScriptedGame(user, name) for name in ("red", "green", "blue")}
    user.write_profile(f"[console]\ndefault = mine\n[session mine]\naddress = {games['red'].admin}")
    environment = {"PEERTOP_SESSION": "green"}
    assert "red" in user.run("status").stdout
    assert "green" in user.run("status", env=environment).stdout
    assert "blue" in user.run("status", "-s", "blue", env=environment).stdout


def test_a_second_session_of_the_same_name_is_refused(user):
    ScriptedGame(user)
    second = user.start("game", program=fixture_program("scripted_game"))
    assert second.wait() == 1 and "pt_agent_config.session" in second.stderr
    assert user.json("status")["session"] == "game"


def test_keys_are_private_and_survive_a_restart(user):
    ScriptedGame(user).process.stop()
    keys = {path: path.read_text() for path in user.home.glob("**/*.key")}
    assert sorted(path.name for path in keys) == ["console.key", "session.key"]
    assert {stat.S_IMODE(path.stat().st_mode) for path in keys} == {0o600}
    ScriptedGame(user)
    user.run("status")
    assert keys == {path: path.read_text() for path in keys}


@pytest.mark.parametrize("name", ["session.key", "admins.json"])
def test_a_damaged_file_is_reported_and_left_alone(user, name):
    ScriptedGame(user).process.stop()
    path = user.home / ".local/state/peertop/game" / name
    damaged = path.read_text()[:-12]
    path.write_text(damaged)
    again = user.start("game", program=fixture_program("scripted_game"))
    assert again.wait() == 1 and f"{path} is damaged" in again.stderr
    assert path.read_text() == damaged and damaged[-20:] not in again.stderr


def test_another_user_is_not_let_in(user, stranger):
    game = ScriptedGame(user)
    game.peers("Mika")
    done = stranger.run("peers", "-s", game.admin, status=4)
    assert "invite" in done.stderr and not done.stdout


def test_a_session_that_is_down(user):
    address = f"127.0.0.1:{free_port()}"
    assert f"no answer from {address}" in user.run(
        "peers", "-s", address, "--timeout", 0.5, status=3).stderr
    ScriptedGame(user).process.stop(signal.SIGKILL)
    assert "game is not running" in user.run("kick", "Mika", "-s", "game", status=3).stderr


def test_following_events_carries_on_through_a_restart(user):
    game = ScriptedGame(user)
    game.do("event before")
    follower = user.start("events", "--follow", "--json")
    follower.wait_json(text="before")
    game.process.stop()
    follower.wait_output("has stopped")
    ScriptedGame(user).do("event after")
    follower.wait_json(text="after")
    assert [event["kind"] for event in follower.json_lines()] == ["note", "gap", "note"]
    assert follower.stop() == 0
