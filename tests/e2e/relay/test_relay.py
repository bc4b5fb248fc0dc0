"""The relay over real sockets, and what the four commands really do to its players."""
import signal

import pytest

from harness import wait_for


def records(user, kind):
    return [record for record in user.json("records") if record["type"] == kind]


def difficulty(user):
    """The value in force, and the one that is pending."""
    setting = user.json("status")["settings"]["difficulty"]
    return setting["value"], setting["pending"]


def enemy_max_hp(user):
    return {enemy["fields"]["max_hp"] for enemy in records(user, "Enemy")}


def wait_sync(user, name, state):
    wait_for(lambda: user.peer(name)["sync"] == state, f"{name} to be {state}")


def wait_event(user, kind):
    return wait_for(lambda: next((e for e in user.events() if e["kind"] == kind), None), kind)


def test_players_get_slots_and_records_and_lose_them_on_leaving(user):
    relay = user.relay()
    ana = user.bot(relay, "Ana", "--records", 5)
    jun = user.bot(relay, "Jun")
    assert [(p["id"], p["slot"], p["transport"]) for p in user.json("peers")] == [
        (ana.id, 0, "udp"), (jun.id, 1, "udp")]
    wait_for(lambda: [enemy["owner"] for enemy in records(user, "Enemy")] == [ana.id] * 5)
    assert {player["owner"] for player in records(user, "Player")} == {ana.id, jun.id}
    assert jun.stop() == 0
    assert wait_event(user, "leave")["text"] == "Jun left"
    assert [player["owner"] for player in records(user, "Player")] == [ana.id]


def test_a_kicked_bot_gets_the_reason(user):
    relay = user.relay()
    user.bot(relay, "Ana")
    jun = user.bot(relay, "Jun", "--latency", 60, "--loss", 10)
    user.run("kick", "Jun", "idle; come back später")
    assert user.peer("Jun") is None
    assert jun.wait_json(event="closed", reason="Kicked")["text"] == "idle; come back später"
    assert jun.wait() == 0


def test_kicking_the_host_needs_force_and_ends_the_game(user):
    relay = user.relay()
    user.bot(relay, "Ana")
    jun = user.bot(relay, "Jun")
    assert "--force" in user.run("kick", "Ana", status=1).stderr
    user.run("kick", "Ana", "--force")
    jun.wait_json(event="closed", reason="HostLeft")
    assert user.json("records") == []
    assert user.bot(relay, "Mika").wait_json(event="admitted")["slot"] == 0


def test_resync_repairs_a_drift(user):
    relay = user.relay()
    ana = user.bot(relay, "Ana")
    mika = user.bot(relay, "Mika", "--drift-after", 0.2, "--latency", 80, "--loss", 5)
    wait_sync(user, "Mika", "diverged")
    wait_sync(user, "Ana", "ok")
    assert wait_event(user, "diverged")["peer"] == mika.id
    assert "converged" in user.run("resync", "Mika").stdout
    assert user.peer("Mika")["sync"] == "ok"
    mika.wait_json(event="resynced")
    assert "resynced" not in ana.stdout
    assert "all 2 players converged" in user.run("resync").stdout
    ana.wait_json(event="resynced")


def test_resync_fails_when_the_peer_does_not_answer(user):
    relay = user.relay("--heartbeat-timeout-ms", 3000)
    assert "no players" in user.run("resync", status=1).stderr
    user.bot(relay, "Ana")
    user.bot(relay, "Jun").send_signal(signal.SIGSTOP)
    assert "1 of 2 players converged; Jun left" in user.run("resync", status=1).stderr
    assert "Timeout" in wait_event(user, "leave")["text"]


def test_difficulty_is_locked_for_the_room(user):
    relay = user.relay()
    ana = user.bot(relay, "Ana", "--room-seconds", 0)
    assert wait_for(lambda: enemy_max_hp(user)) == {60}
    assert "next room" in user.run("difficulty", "hard").stdout
    assert difficulty(user) == ("normal", "hard")
    known = {enemy["id"] for enemy in records(user, "Enemy")}
    wait_for(lambda: {enemy["id"] for enemy in records(user, "Enemy")} - known, "a new enemy")
    assert enemy_max_hp(user) == {60}
    assert "hard" not in ana.stdout


def test_difficulty_scales_enemies_from_the_next_room(user):
    relay = user.relay()
    user.run("difficulty", "off")
    assert difficulty(user) == ("off", None)
    ana = user.bot(relay, "Ana", "--room-seconds", 1)
    assert wait_for(lambda: enemy_max_hp(user)) == {40}
    user.run("difficulty", "hard")
    ana.wait_json(event="setting", key="difficulty", value="hard")
    assert wait_for(lambda: enemy_max_hp(user)) == {100}
    assert difficulty(user) == ("hard", None)


def test_friendly_fire_is_refused_until_it_is_on(user):
    relay = user.relay()
    user.bot(relay, "Ana", "--records", 0)
    jun = user.bot(relay, "Jun")

    def lowest_hp():
        return min(player["fields"]["hp"] for player in records(user, "Player"))

    def hits(which):
        return sum(peer["details"][f"friendly_hits_{which}"] for peer in user.json("peers"))

    wait_for(lambda: hits("refused") >= 2, "refused hits")
    assert (hits("landed"), lowest_hp()) == (0, 120)
    user.run("friendly-fire", "on")
    jun.wait_json(event="setting", key="friendly_fire", value=True)
    wait_for(lambda: lowest_hp() < 120, "a hit to land")
    assert hits("landed") > 0


def test_a_late_joiner_gets_the_settings_in_force(user):
    relay = user.relay()
    user.bot(relay, "Ana", "--room-seconds", 0)
    wait_event(user, "room")
    user.run("friendly-fire", "on")
    user.run("difficulty", "hard")
    jun = user.bot(relay, "Jun")
    assert jun.wait_json(key="friendly_fire")["value"] is True
    assert jun.wait_json(key="difficulty")["value"] == "normal"


def test_ctrl_c_tells_the_players(user):
    relay = user.relay()
    bots = [user.bot(relay, "Ana"), user.bot(relay, "Jun", "--latency", 100)]
    assert relay.stop() == 0
    for bot in bots:
        bot.wait_json(event="closed", reason="Stopping")
        assert bot.wait() == 0


def test_the_log_goes_to_its_file_with_names_made_safe(user):
    log = user.home / "relay.log"
    relay = user.start("relay", "--bind", "127.0.0.1", "--port", 0, "--admin", "127.0.0.1:0",
                       "--log-file", log, "--log-level", "INFO")
    text = wait_for(lambda: log.exists() and "admins on" in log.read_text() and log.read_text())
    relay.address = text.split("players on ")[1].split(",")[0]
    user.bot(relay, "\x1b[2J\nAna")
    wait_for(lambda: "\\x1b[2J\\nAna joined as the host" in log.read_text(), log.read_text)
    assert relay.stderr == ""


@pytest.mark.parametrize("flag, value, cause", [
    ("--max-peers", "0", "1 to 4095"), ("--port", "70000", "0 to 65535"),
    ("--bind", "nowhere", "IPv4"), ("--admin", "7783", "HOST:PORT"),
    ("--session", "../x", "name"), ("--log-level", "loud", "trace"),
    pytest.param("--build", "x" * 200, "128 bytes", id="long-label")])
def test_a_bad_flag_is_named(user, flag, value, cause):
    said = user.run("relay", "--bind", "127.0.0.1", "--port", 0, "--admin", "127.0.0.1:0",
                    flag, value, status=2).stderr
    assert flag in said and cause in said


def test_a_port_or_a_name_in_use_is_named(user):
    port = user.relay().address.split(":")[1]
    second = ["relay", "--bind", "127.0.0.1", "--admin", "127.0.0.1:0"]
    assert "--session" in user.run(*second, "--port", 0, status=1).stderr
    assert "--port" in user.run(*second, "--port", port, "--session", "two", status=1).stderr
