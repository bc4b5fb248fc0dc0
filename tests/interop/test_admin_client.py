"""contrib/admin_client.py, against real sessions."""
import json
import sys

from adminlink import key_text, new_key
from harness import ROOT, free_port
from scripted import ScriptedGame


def client(user, *args, status=0):
    process = user.start(ROOT / "contrib/admin_client.py", "--timeout", 30, *args,
                         program=sys.executable)
    assert process.wait() == status and "Traceback" not in process.stderr, process.stderr
    return process


def roster(user, *args):
    return [line.split("\t")[:3] for line in client(user, *args, "peers").stdout.splitlines()[1:]]


def key_flag(user):
    endpoint = user.home / ".local/state/peertop/local-test/endpoint.json"
    return "--key=" + json.loads(endpoint.read_text())["key"]


def test_it_lists_peers_and_kicks_one(user):
    relay = user.relay()
    user.bot(relay, "Ana")
    mika = user.bot(relay, "Mika")
    assert roster(user, "local-test") == [["1", "0", "Ana"], ["2", "1", "Mika"]]
    assert "Mika was kicked" in client(user, "local-test", "kick", "Mika", "too", "loud").stdout
    assert "too loud" in mika.wait_json(event="closed", reason="Kicked")["text"]
    assert "--force" in client(user, "local-test", "kick", "Ana", status=1).stderr
    assert roster(user, key_flag(user), relay.admin) == [["1", "0", "Ana"]]


def test_keys_and_roles_are_checked(user, stranger):
    relay = user.relay()
    wrong = "--key=" + key_text(new_key().public.data)
    assert "another key" in client(user, wrong, relay.admin, "kick", "1", status=4).stderr
    assert user.audit("local-test") == []
    stranger.relay()  # makes this user's key
    dial = (key_flag(user), relay.admin)
    assert "not among" in client(stranger, *dial, "peers", status=4).stderr
    stranger.run("join", user.run("invite", "vi", "--role", "viewer").stdout.strip(), "--as", "x")
    assert "moderator role" in client(stranger, *dial, "kick", "1", status=4).stderr


def test_a_roster_larger_than_the_window_with_a_name_that_holds_escapes(user):
    game = ScriptedGame(user)
    game.process.tell("\n".join([r"peer \x1b[2J\x09\x0a\xc2\x9b!"] + ["peer " + "n" * 500] * 199))
    game.process.wait_output("ok 200\n")
    assert [name for _, _, name in roster(user, "game")] == ["?[2J???!"] + ["n" * 500] * 199


def test_wrong_usage_and_silence(user):
    user.relay().stop()
    nowhere = f"127.0.0.1:{free_port()}"
    assert "needs --key" in client(user, nowhere, "peers", status=2).stderr
    assert "43 characters" in client(user, "--key=short", nowhere, "peers", status=2).stderr
    assert "no answer" in client(user, "--timeout", 0.2, key_flag(user), nowhere, "peers",
                                 status=3).stderr
    (user.home / ".config/peertop/console.key").write_text("{")
    assert "console.key" in client(user, "local-test", "peers", status=2).stderr
