"""The relay's file, its flags, mods, schemas and synthetic world."""
import re

import pytest

from harness import ROOT, wait_for
from terminal import Terminal

LOOPBACK = ["--bind", "127.0.0.1", "--port", 0, "--admin", "127.0.0.1:0"]
MODS = "[mod ana:swords]\n[mod jun:caves]\nkind = map\n[mod jun:coop]\nkind = gamemode\n"
DUEL = "[mod jun:duel]\nkind = gamemode\n"
SCHEMA = """[schema]
player = Hero
[type Chest]
gold = uint
[type Hero]
title = text
position = vec3
[setting lives]
kind = int
initial = 3
"""


def write(user, text, name="relay.ini"):
    path = user.home / name
    path.write_text(text)
    return path


def understood(user, path):
    text = user.run("check", path).stdout
    return {key: value.strip() for key, value in re.findall(r"^(\w+) =(.*)$", text, re.MULTILINE)}


def test_the_shipped_file_holds_the_defaults_and_every_flag(user):
    shipped = ROOT / "ini" / "relay.ini"
    defaults = understood(user, write(user, "[relay]\n"))
    assert understood(user, shipped) == defaults
    assert defaults.items() >= {
        "bind": "0.0.0.0", "port": "7782", "admin": "127.0.0.1:7783", "session": "local-test",
        "build": "dev", "content": "none", "mod": "none", "max_peers": "3", "simulate": "off",
        "heartbeat_timeout_ms": "5000", "pending_timeout_ms": "2000", "auto_resync": "off"}.items()
    flags = set(re.findall(r"^ +(?:-\w, )?--([\w-]+)", user.run("relay", "--help").stdout, re.M))
    keys = set(re.findall(r"^(?:; )?(\w+) =", shipped.read_text(), re.MULTILINE))
    assert {flag.replace("-", "_") for flag in flags - {"config", "help"}} == keys - {"kind"}
    manual = (ROOT / "docs/reference/relay.md").read_text()
    assert [flag for flag in flags - {"help"} if f"--{flag}" not in manual] == []


@pytest.mark.parametrize("flag", ["--config", "-c"])
def test_flags_override_the_file(user, flag):
    path = write(user, "[relay]\nsession = friday\nmax_peers = 9\n")
    user.relay("--max-peers", 5, flag, path)
    status = user.json("status")
    assert (status["session"], status["max_peers"]) == ("friday", 5)


@pytest.mark.parametrize("text, said", [
    ("[relay]\nmax_pears = 4\n", ["relay.ini:2", "max_peers"]),
    ("[relay]\nmods = ana:swords, shields\n", ["relay.ini:2", "shields"]),
    ("[relay]\nmap = a:b:c\n", ["relay.ini:2", "a:b:c"]),
    ("[relay]\n[mod swords]\n", ["relay.ini:2", "swords"]),
    ("[mod a:b]\nkind = skin\n", ["relay.ini:2", "mod, map or gamemode"]),
    (MODS + DUEL, ["--gamemode", "jun:coop, jun:duel"]),
    ("[relay]\ngamemode = jun:caves\n" + MODS, ["jun:caves", "kind = gamemode"]),
    pytest.param("".join(f"[mod a:m{n}]\n" for n in range(65)), ["at most 64"], id="many")])
def test_a_bad_file_stops_the_relay_and_fails_the_check(user, text, said):
    path = write(user, text)
    for command in (["relay", *LOOPBACK, "-c"], ["check"]):
        stderr = user.run(*command, path, status=2).stderr
        assert all(part in stderr for part in said), stderr


@pytest.mark.parametrize("flag, value", [
    ("--mods", "a:b,c"), ("--mods", ":b"), ("--gamemode", "coop"), ("--config", "absent.ini"),
    ("--schema", "absent.ini"), ("--host-token-file", "absent.txt")])
def test_a_malformed_id_or_a_missing_file_stops_the_relay(user, flag, value):
    assert value.split(",")[-1] in user.run("relay", *LOOPBACK, flag, value, status=2).stderr


@pytest.mark.parametrize("listed, needed, level, gamemode", [
    ("", "ana:swords, jun:caves, jun:coop", "jun:caves", "jun:coop"),
    ("mods =\n", "", "", ""),
    ("mods = jun:coop,x:y\n", "jun:coop, x:y", "", "jun:coop")])
def test_the_list_decides_which_declared_mods_count(user, listed, needed, level, gamemode):
    found = understood(user, write(user, f"[relay]\n{listed}{MODS}"))
    assert (found["mods"], found["map"], found["gamemode"]) == (needed, level, gamemode)


def test_the_map_and_gamemode_reach_consoles_and_joiners(user):
    relay = user.relay("-c", write(user, MODS + DUEL), "--gamemode", "jun:duel")
    ana = user.bot(relay, "Ana", "--mods", "ana:swords,jun:caves,jun:coop,jun:duel,more:extra")
    ana.wait_json(event="admitted", map="jun:caves", gamemode="jun:duel")
    status = user.run("status").stdout
    assert "jun:caves" in status and "jun:duel" in status


def test_an_empty_flag_needs_no_mods(user):
    relay = user.relay("-c", write(user, MODS + DUEL), "--mods", "")
    assert user.bot(relay, "Ana").wait_json(event="admitted")["gamemode"] is None


@pytest.mark.parametrize("text, line", [
    (SCHEMA, "[type Hero]"), ("[start]\nmode = host\n", "mode = host"), (MODS, "kind = map"),
    ((ROOT / "ini" / "schema.ini").read_text(), "[setting difficulty]")],
    ids=["schema", "start", "relay", "built-in"])
def test_check_prints_a_form_that_means_the_same(user, text, line):
    canonical = user.run("check", write(user, text)).stdout
    assert line in canonical
    assert user.run("check", write(user, canonical)).stdout == canonical


def test_another_schema_is_served_and_played(user):
    schema = write(user, SCHEMA, "schema.ini")
    relay = user.relay("-c", write(user, "[relay]\nschema = schema.ini\n"))
    ana = user.bot(relay, "Ana", "--schema", schema, "--drift-after", 0)
    ana.wait_json(event="setting", key="lives", value=3)
    wait_for(lambda: any(r["fields"]["position"][2] for r in user.json("records")), "a move")
    assert [(r["type"], r["owner"]) for r in user.json("records")] == [("Hero", ana.id)]
    relay.wait_output("diverged.*title")
    assert "Enemy" in user.run("relay", *LOOPBACK, "--schema", schema, "--simulate",
                               status=2).stderr


def test_the_relay_simulates_a_world_only_when_asked_and_says_so(user):
    user.relay("--session", "plain")
    relay = user.relay("--session", "made-up", "--simulate")
    first = wait_for(lambda: user.json("records", "-s", "made-up"), "the synthetic world")
    wait_for(lambda: user.json("records", "-s", "made-up") != first, "it to move")
    assert {(record["type"], record["owner"]) for record in first} == {("Enemy", None)}
    assert user.json("peers", "-s", "made-up") == []
    assert "synthetic world" in user.run("status", "-s", "made-up").stdout
    user.bot(relay, "Jun", "--slot", 1)
    wait_for(lambda: user.peer("Jun", "-s", "made-up")["sync"] == "ok", "Jun's copy to match")
    assert user.json("records", "-s", "plain") == []
    assert "synthetic" not in user.run("status", "-s", "plain").stdout


def test_a_narrow_dashboard_still_labels_the_synthetic_world(user):
    user.relay("--simulate", "--map", "jun:caves", "--gamemode", "jun:coop")
    screen = Terminal(user, (80, 24))
    try:
        screen.start()
        screen.wait("SIMULATED: synthetic world")
    finally:
        screen.close()


@pytest.mark.parametrize("level, shown", [
    ("Info", {"info"}), ("DEBUG", {"info", "debug"}), ("tRaCe", {"info", "debug", "trace"})])
def test_each_log_level_adds_lines(user, level, shown):
    relay = user.relay("--log-level", level)
    user.bot(relay, "Ana")
    wait_for(lambda: len(user.json("records")) > 1, "the host's enemies")
    assert {line.split()[1] for line in relay.stderr.split("\n")[:-1]} == shown
