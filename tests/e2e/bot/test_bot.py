"""What `peertop bot` does, prints and exits with."""
import json
import signal
import socket

from harness import wait_for


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_it_reports_admission_and_settings_then_leaves_on_time(user):
    relay = user.relay()
    done = user.run("bot", "--connect", relay.address, "--name", "Ana", "--seconds", 2, "--json")
    assert lines(done) == [
        {"bot": "Ana", "event": "admitted", "id": 1, "slot": 0, "map": None, "gamemode": None},
        {"bot": "Ana", "event": "setting", "key": "difficulty", "value": "normal"},
        {"bot": "Ana", "event": "setting", "key": "friendly_fire", "value": False}]
    relay.wait_output("Ana left")


def test_readable_lines_show_a_kicks_reason_safely(user):
    relay = user.relay()
    bot = user.start("bot", "--connect", relay.address, "--name", "Jun", "--slot", 2)
    bot.wait_output("Jun: admitted as peer 1 in slot 2\nJun: difficulty is normal\n")
    user.run("kick", "Jun", "too loud\x1b[2J")
    assert bot.wait() == 0
    assert bot.stdout.endswith("Jun: closed (Kicked): too loud\\x1b[2J\n")


def test_bots_move_and_fight(user):
    user.bot(user.relay(), "Ana", "--records", 2)
    places = set()

    def lively():
        world = user.json("records")
        places.update(tuple(r["fields"]["position"]) for r in world if r["type"] == "Player")
        return len(places) > 2 and any(
            r["type"] == "Enemy" and r["fields"]["hp"] < r["fields"]["max_hp"] for r in world)
    wait_for(lively)


def test_many_bots_have_numbered_names_and_their_own_sockets(user):
    relay = user.relay("--max-peers", 40)
    bots = user.start("bot", "--connect", relay.address, "--name", "b", "--count", 40, "--rate", 5)
    wait_for(lambda: [peer["sync"] for peer in user.json("peers")] == ["ok"] * 40, "all in sync")
    peers = user.json("peers")
    assert {peer["name"] for peer in peers} == {f"b-{n}" for n in range(1, 41)}
    assert len({peer["address"] for peer in peers}) == 40
    assert bots.stop() == 0
    wait_for(lambda: user.json("peers") == [])


def test_a_large_world_can_be_joined_and_resynced(user):
    relay = user.relay()
    user.bot(relay, "Ana", "--records", 10000, "--room-seconds", 0)
    wait_for(lambda: len(user.json("records")) >= 10000, "the enemies")
    user.bot(relay, "Jun")
    assert "converged" in user.run("resync", "Jun").stdout


def test_a_refused_bot_says_why_and_exits_1(user):
    relay = user.relay("--max-peers", 1, "--build", "1.4.2")
    join = ["bot", "--connect", relay.address, "--json"]
    [closed] = lines(user.run(*join, "--build", "1.4.1", status=1))
    assert closed["reason"] == "VersionMismatch"
    assert closed["text"] == 'build "1.4.1", this session runs "1.4.2"'
    user.bot(relay, "Ana", "--build", "1.4.2")
    [closed] = lines(user.run(*join, "--build", "1.4.2", status=1))
    assert closed["reason"] == "Full"
    refusals = [event["text"] for event in user.events() if event["kind"] == "refused"]
    assert len(refusals) == 2 and "127.0.0.1" not in "".join(refusals)


def test_added_latency_shows_in_the_round_trip(user):
    user.bot(user.relay(), "Far", "--latency", 150)
    wait_for(lambda: 145 <= (user.peer("Far")["rtt_ms"] or 0) <= 200,
             lambda: f"150 ms in {user.peer('Far')}")


def test_an_unreachable_relay_exits_3(user):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        done = user.run("bot", "--connect", address, "--json", status=3)
        assert lines(done)[0]["reason"] == "Timeout"
        assert address in done.stderr
        user.run("bot", "--connect", address, "--seconds", 0.2, status=3)


def test_a_relay_that_falls_silent_exits_3(user):
    relay = user.relay("--heartbeat-timeout-ms", 1000)
    bot = user.bot(relay, "Ana")
    relay.send_signal(signal.SIGSTOP)
    bot.wait_json(event="closed", reason="Timeout")
    assert bot.wait() == 3


def test_a_file_that_holds_no_resume_tokens_is_left_alone(user):
    notes = user.home / "notes.txt"
    notes.write_text("mine")
    done = user.run("bot", "--connect", user.relay().address, "--resume-file", notes, status=2)
    assert "notes.txt" in done.stderr and notes.read_text() == "mine"


def test_bad_flags_exit_2(user):
    assert "swords" in user.run("bot", "--mods", "swords", status=2).stderr
    assert "--connect" in user.run("bot", status=2).stderr
    assert "--loss must be 0 to 100" in user.run("bot", "--loss", 101, status=2).stderr
