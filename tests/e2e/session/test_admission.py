"""Every way of joining and leaving a relay, as the player sees it and as the console does."""
import json
import signal

import pytest

from enetends import Player
from harness import wait_for


def end_event(user, stage, cause, peer=None):
    """The event that ends an attempt. It must give the stage reached, and advice for a fault."""
    def find():
        return next((event for event in user.events()
                     if event["details"].get("cause") == cause
                     and peer in (None, event["peer"])), None)
    event = wait_for(find, lambda: f"{cause} in {user.events()}")
    assert event["details"]["stage"] == stage, event
    assert event["details"].get("advice") or cause == "Replaced", event
    return event


def refusal(user, relay, *args):
    done = user.run("bot", "--connect", relay.address, "--name", "Theo", "--json", *args, status=1)
    return json.loads(done.stdout)


@pytest.mark.parametrize("served, claimed, reason, words", [
    (["--build", "1.4.2"], ["--build", "1.4.1"], "VersionMismatch", ["1.4.1", "1.4.2"]),
    (["--content", "dlc"], [], "VersionMismatch", ["content", "dlc", "none"]),
    ([], ["--mod", "hard"], "VersionMismatch", ["mod", "hard", "none"]),
    (["--mods", "a:one,b:two,c:three"], ["--mods", "b:two"], "AdmissionRejected",
     ["a:one", "c:three"]),
    ([], ["--schema", "other.ini"], "DefinitionsMismatch", ["record types"]),
    ([], ["--slot", 7], "AdmissionRejected", ["slot 7"])],
    ids=["build", "content", "mod", "mods", "schema", "slot"])
def test_both_sides_learn_why_a_player_is_refused(user, served, claimed, reason, words):
    (user.home / "other.ini").write_text("[schema]\nplayer = Player\n[type Player]\nhp = int\n")
    closed = refusal(user, user.relay(*served), *claimed)
    event = end_event(user, "hello", reason)
    assert (closed["event"], closed["reason"], event["kind"]) == ("closed", reason, "refused")
    assert all(word in closed["text"] and word in event["text"] for word in words)
    assert "Theo" in event["text"] and "b:two" not in closed["text"]
    assert user.json("peers") == []


def test_a_taken_slot_and_a_full_session_are_refused(user):
    relay = user.relay("--max-peers", 2)
    user.bot(relay, "Jun", "--slot", 1)
    assert "slot 1" in refusal(user, relay, "--slot", 1)["text"]
    assert user.bot(relay, "Ana").wait_json(event="admitted")["slot"] == 0
    assert refusal(user, relay)["reason"] == "Full"
    assert end_event(user, "hello", "Full")["kind"] == "refused"


def test_a_connection_that_says_nothing_times_out(user):
    relay = user.relay()
    with Player(relay.address) as link:
        assert link.wait_closed() == 5  # Timeout
    assert 2000 <= end_event(user, "connected", "Timeout")["details"]["stayed_ms"] < 5000
    assert user.json("peers") == []


def test_a_player_who_falls_silent_times_out(user):
    relay = user.relay("--heartbeat-timeout-ms", 1500)
    user.bot(relay, "Ana")
    jun = user.bot(relay, "Jun")
    jun.send_signal(signal.SIGSTOP)
    assert end_event(user, "admitted", "Timeout", jun.id)["kind"] == "leave"
    jun.send_signal(signal.SIGCONT)
    assert jun.wait_json(event="closed", reason="Timeout")["text"]
    assert jun.wait() == 3 and "was lost" in jun.stderr


def test_a_long_heartbeat_timeout_outlasts_enets_own(user):
    relay = user.relay("--heartbeat-timeout-ms", 12000)
    ana = user.bot(relay, "Ana")
    wait_for(lambda: user.peer("Ana")["loss_pct"] is not None)
    ana.send_signal(signal.SIGSTOP)
    details = end_event(user, "admitted", "Timeout", ana.id)["details"]
    assert details["stayed_ms"] >= 12000
    stayed = f"[got to: admitted; stayed {details['stayed_ms'] / 1000:.1f} s] {details['advice']}"
    assert stayed in user.run("events").stdout


@pytest.mark.parametrize("slot", [0, 1])
def test_a_returning_player_replaces_its_old_connection(user, slot):
    relay = user.relay("--max-peers", 2, "--log-level", "trace")
    tokens = user.home / "tokens.json"
    other = user.bot(relay, "Ana", "--slot", 1 - slot)
    old = user.bot(relay, "Jun", "--resume-file", tokens)
    token = json.loads(tokens.read_text())["tokens"]["Jun"]

    def record_of(bot):
        return [r["id"] for r in user.json("records")
                if (r["type"], r["owner"]) == ("Player", bot.id)]

    record = wait_for(lambda: record_of(old))
    new = user.bot(relay, "Jun", "--resume-file", tokens)
    assert new.wait_json(event="admitted")["slot"] == slot
    assert old.wait_json(event="closed", reason="Replaced")["text"]
    assert old.wait() == 0
    end_event(user, "admitted", "Replaced", old.id)
    assert wait_for(lambda: record_of(new)) == record
    assert {peer["id"] for peer in user.json("peers")} == {other.id, new.id}
    assert tokens.stat().st_mode & 0o777 == 0o600
    assert token not in relay.stderr + old.stdout + new.stdout + str(user.events())


def test_a_token_from_an_ended_connection_is_an_ordinary_join(user):
    relay = user.relay()
    tokens = user.home / "tokens.json"
    user.bot(relay, "Jun", "--resume-file", tokens, "--slot", 2).stop()
    relay.wait_output("Jun left")
    user.bot(relay, "Jun", "--resume-file", tokens)
    assert user.peer("Jun")["slot"] == 0


def test_after_the_host_leaves_a_new_one_starts_afresh(user):
    relay = user.relay()
    ana = user.bot(relay, "Ana")
    jun = user.bot(relay, "Jun")
    assert ana.stop() == 0
    assert jun.wait_json(event="closed", reason="HostLeft")["text"]
    end_event(user, "admitted", "HostLeft", jun.id)
    mika = user.bot(relay, "Mika", "--records", 2)
    assert mika.wait_json(event="admitted")["slot"] == 0
    wait_for(lambda: [record["owner"] for record in user.json("records")] == [mika.id] * 3)


def test_a_late_joiner_gets_the_present_room(user):
    relay = user.relay("--heartbeat-timeout-ms", 60000, "--log-level", "trace")
    ana = user.bot(relay, "Ana", "--room-seconds", 1)
    wait_for(lambda: sum(event["kind"] == "room" for event in user.events()) >= 3, "room 3")

    def freeze_in_a_room():
        ana.send_signal(signal.SIGSTOP)
        enemies = {record["id"] for record in user.json("records") if record["type"] == "Enemy"}
        if not enemies:
            ana.send_signal(signal.SIGCONT)
        return enemies

    present = wait_for(freeze_in_a_room, "a room with enemies")
    jun = user.bot(relay, "Jun")
    relay.wait_output(rf"peer {jun.id} does action 0 on record ({'|'.join(map(str, present))})\n")
    wait_for(lambda: user.peer("Jun")["sync"] == "ok", "Jun's copy to match")


def test_the_host_token_is_never_shown(user):
    secret = user.home / "token"
    secret.write_text("correct-horse\n")
    relay = user.relay("--host-token-file", secret, "--log-level", "trace")
    ana = user.bot(relay, "Ana", "--host-token-file", secret, "--slot", 0)
    shown = [relay.stderr, ana.stdout, user.events(), user.json("status"), user.json("peers")]
    secret.write_text("correct-horse\nbattery\n")
    shown.append(user.run("bot", "--connect", relay.address, "--host-token-file", secret,
                          status=2).stderr)
    assert "one line" in shown[-1] and "correct-horse" not in str(shown)
