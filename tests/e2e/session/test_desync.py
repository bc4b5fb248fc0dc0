"""A player whose copy drifts is found, reported within bounds, and repaired."""
import json

from harness import wait_for


def wait_event(user, kind, words=""):
    return wait_for(lambda: next((event for event in user.events()
                                  if event["kind"] == kind and words in event["text"]), None),
                    lambda: f"{kind} {words} in {user.events()}")


def reports(folder):
    return sorted(folder.glob("desync-*.json"))


def test_a_drift_is_found_named_reported_and_repaired(user):
    relay = user.relay()
    ana = user.bot(relay, "Ana")
    mika = user.bot(relay, "Mika", "--drift-after", 0.3, "--latency", 80)
    assert "max_hp is 120 here, 127 there" in wait_event(user, "diverged")["text"]
    written = wait_event(user, "report")
    [path] = reports(user.home / ".local" / "state" / "peertop" / "local-test")
    assert str(path) in written["text"] and written["peer"] == mika.id

    report = json.loads(path.read_text())
    assert (report["format"], report["version"]) == ("peertop-desync-report", 1)
    assert (report["partial"], report["why_partial"]) == (False, None)
    assert (report["trigger"]["peer"], report["trigger"]["type"]) == (mika.id, "Player")
    [found] = report["differences"]
    assert (found["field"], found["here"], found["there"]) == ("max_hp", 120, 127)
    assert found["record"] == report["trigger"]["record"] and found["version"] > 0
    assert [(peer["id"], peer["slot"]) for peer in report["roster"]] == [(ana.id, 0), (mika.id, 1)]
    assert "join" in {event["kind"] for event in report["events"]}
    assert "127.0.0.1" not in path.read_text()

    assert user.peer("Mika")["sync"] == "diverged" and "resynced" not in mika.stdout
    assert "converged" in user.run("resync", "Mika").stdout
    assert user.peer("Mika")["sync"] == "ok"


def test_a_second_report_within_a_minute_is_skipped_and_counted(user):
    folder = user.home / "reports"
    relay = user.relay("--desync-dir", folder)
    user.bot(relay, "Ana", "--drift-after", 0)
    wait_event(user, "report", "wrote")
    jun = user.bot(relay, "Jun", "--drift-after", 0)
    assert wait_event(user, "report", "1 skipped")["peer"] == jun.id
    assert user.json("status")["facts"].items() >= {"reports": 1, "reports_skipped": 1}.items()
    assert len(reports(folder)) == 1


def test_a_new_run_keeps_the_old_report_and_a_name_is_no_path(user):
    state = user.home / "state"
    for name in ("../../Ana", "Jun/x"):
        relay = user.relay("--state-dir", state)
        user.bot(relay, name, "--drift-after", 0)
        wait_event(user, "report", "wrote")
        assert relay.stop() == 0
    names = [json.loads(path.read_text())["trigger"]["name"] for path in reports(state)]
    assert names == ["../../Ana", "Jun/x"]
    assert [*user.home.parent.rglob("*Ana*"), *user.home.parent.rglob("*Jun*")] == []


def test_a_report_that_cannot_be_written_is_explained(user):
    blocked = user.home / "a-file"
    blocked.write_text("")
    user.bot(user.relay("--desync-dir", blocked), "Ana", "--drift-after", 0)
    text = wait_event(user, "report", "could not write")["text"]
    assert "a-file" in text and "--desync-dir" in text
    assert "converged" in user.run("resync", "Ana").stdout


def test_auto_resync_repairs_a_drift_after_reporting_it(user):
    relay = user.relay("--auto-resync", "--desync-dir", user.home)
    user.bot(relay, "Ana", "--drift-after", 0).wait_json(event="resynced")
    wait_event(user, "report", "wrote")
    assert json.loads(reports(user.home)[0].read_text())["differences"][0]["field"] == "max_hp"
    assert user.peer("Ana")["sync"] == "ok"


def test_auto_resync_is_off_until_an_admin_turns_it_on(user):
    relay = user.relay()
    assert user.json("status")["settings"]["auto_resync"]["value"] is False
    user.run("set", "auto_resync", "on")
    user.bot(relay, "Ana", "--drift-after", 0).wait_json(event="resynced")


def test_a_peer_too_far_behind_to_compare_is_unknown_and_never_diverged(user):
    relay = user.relay()
    user.bot(relay, "Ana", "--rate", 60)
    user.bot(relay, "Lag", "--rate", 60)
    wait_for(lambda: user.peer("Lag")["sync"] == "ok")
    user.run("simulate", "Lag", "--latency", 2500)
    wait_for(lambda: user.peer("Lag")["sync"] is None)
    user.run("simulate", "Lag")
    wait_for(lambda: user.peer("Lag")["sync"] == "ok")
    assert "diverged" not in [event["kind"] for event in user.events()]
