"""`peertop metrics`, printed and served, for one session and for many."""
import contextlib
import signal
import socket

import pytest

from exporter import Exporter, fetch, samples
from harness import wait_for
from scripted import ScriptedGame


def metrics(user, *args):
    return samples(user.run("metrics", "--timeout", 30, *args).stdout)


def profile_of(sessions):
    return "".join(f"[session {name}]\naddress = {address}\n" for name, address in sessions.items())


@pytest.fixture
def silent_address():
    """Makes loopback ports that are bound but never answer."""
    with contextlib.ExitStack() as held:
        def take():
            port = held.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
            port.bind(("127.0.0.1", 0))
            return f"127.0.0.1:{port.getsockname()[1]}"
        yield take


def test_figures_are_in_base_units_and_unknown_ones_are_left_out(user):
    game = ScriptedGame(user)
    mika, jun = game.peers("Mika", "Jun")
    game.do(f"rtt {mika} 184")
    game.do("records 5")
    found = metrics(user)
    assert (found["up", "game"], found["peers", "game"], found["records", "game"]) == (1, 2, 5)
    assert found["peer_rtt_seconds", "game", str(mika), "Mika"] == 0.184
    assert found["worst_rtt_seconds", "game"] == 0.184
    assert not [key for key in found if "Jun" in key or "diverged" in key[0]]
    brief = metrics(user, "--no-peers")
    assert brief["worst_rtt_seconds", "game"] == 0.184
    assert not [key for key in brief if key[0].startswith("peer_")]


def test_a_relay_with_a_diverged_player(user):
    relay = user.relay("--session", "friday")
    user.bot(relay, "Ana", "--slot", 0)
    mika = user.bot(relay, "Mika", "--drift-after", 0.5)
    exporter = Exporter(user)
    wait_for(lambda: exporter.scrape().get(("peer_diverged", "friday", str(mika.id), "Mika")))
    wait_for(lambda: exporter.scrape().get(("transmit_bytes_per_second", "friday")))
    found = exporter.scrape()
    assert (found["diverged_peers", "friday"], found["max_peers", "friday"]) == (1, 3)
    assert "127.0.0.1" not in user.run("metrics", "-s", relay.admin).stdout


def test_hostile_and_repeated_names(user):
    game = ScriptedGame(user)
    ids = game.peers("Mika", "Mika", r'a"} 1\x0aevil{b="', r"\x1b[2J\xff\x5c")
    for peer in ids:
        game.do(f"rtt {peer} 10")
    text = user.run("metrics").stdout
    names = [key[3] for key in samples(text) if key[0] == "peer_rtt_seconds"]
    assert len(names) == 4 and names.count("Mika") == 2 and r'a"} 1\nevil{b="' in names
    assert "\x1b" not in text


def test_which_sessions_are_covered(user):
    def covered(*args):
        return sorted(key[1] for key in metrics(user, *args) if key[0] == "up")
    assert "Start one, or choose one with -s" in user.run("metrics", status=3).stderr
    red, blue = ScriptedGame(user, "red"), ScriptedGame(user, "blue")
    ScriptedGame(user, "gone").process.stop()
    ScriptedGame(user, "green")
    assert covered() == ["blue", "green", "red"]
    by_name = blue.admin.replace("127.0.0.1", "localhost")
    user.write_profile("[console]\ndefault = a\n" + profile_of({"a": red.admin, "b": by_name}))
    assert covered() == ["a", "b"]
    assert metrics(user, "-s", "b")["up", "b"] == 1
    assert covered("-s", "green") == ["green"]
    assert covered("-s", red.admin) == ["unnamed"]
    assert 'did you mean "green"' in user.run("metrics", "-s", "gren", status=2).stderr


def test_a_session_that_is_down_or_not_trusted_is_data(user, stranger, silent_address):
    theirs = ScriptedGame(stranger)
    user.write_profile(profile_of({"dead": silent_address(), "theirs": theirs.admin}))
    done = user.run("metrics", "--timeout", 2.5)
    assert samples(done.stdout) == {("up", "dead"): 0, ("up", "theirs"): 0}
    assert "no answer from dead" in done.stderr and "invite" in done.stderr


def test_a_hundred_sessions_of_which_most_are_dead(user, silent_address):
    sessions = {f"dead-{number}": silent_address() for number in range(97)}
    for count in (1, 2, 3):
        game = ScriptedGame(user, f"game-{count}")
        game.peers(*["Mika"] * count)
        sessions[f"live-{count}"] = game.admin
    user.write_profile(profile_of(sessions))
    exporter = Exporter(user)
    wait_for(lambda: [exporter.scrape().get(("peers", f"live-{n}")) for n in (1, 2, 3)]
             == [1, 2, 3])
    dead = {key: value for key, value in exporter.scrape().items() if "dead" in key[1]}
    assert dead == {("up", f"dead-{number}"): 0 for number in range(97)}


def test_a_session_that_starts_freezes_and_restarts(user):
    exporter = Exporter(user)
    assert exporter.scrape() == {}
    game = ScriptedGame(user)
    game.do(f"rtt {game.peers('Mika')[0]} 20")
    wait_for(lambda: exporter.scrape().get(("worst_rtt_seconds", "game")) == 0.02)
    game.process.send_signal(signal.SIGSTOP)
    wait_for(lambda: exporter.scrape() == {("up", "game"): 0})
    exporter.process.wait_output("game is down")
    game.process.stop()
    ScriptedGame(user)
    wait_for(lambda: exporter.scrape().get(("peers", "game")) == 0)
    assert not [key for key in exporter.scrape() if "Mika" in key]
    exporter.process.wait_output("game is up")


def test_what_is_served_and_what_is_not(user):
    address = Exporter(user).address
    assert "version=0.0.4" in fetch(address).getheader("Content-Type")
    assert fetch(address, method="HEAD").status == 200
    assert fetch(address, "/").status == 404
    assert fetch(address, method="POST").status == 405
    assert "already in use" in user.run("metrics", "--listen", address, status=1).stderr
    assert "HOST:PORT" in user.run("metrics", "--listen", "9783", status=2).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_slow_clients_hold_up_neither_a_scrape_nor_the_exit(user, number):
    ScriptedGame(user)
    exporter = Exporter(user)
    host, port = exporter.address.split(":")
    with contextlib.ExitStack() as held:
        slow = [held.enter_context(socket.create_connection((host, int(port)), 30))
                for _ in range(80)]
        slow[-1].sendall(b"GET /metr")
        wait_for(lambda: exporter.scrape().get(("up", "game")))
        assert slow[0].recv(1) == b""
        slow[-1].sendall(b"ics HTTP/1.0\r\n\r\n")
        assert b" 200 " in slow[-1].recv(100)
        assert exporter.process.stop(number) == 0
