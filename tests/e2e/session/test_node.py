"""A game that links only the libraries, in each mode, as its console sees it."""
import pytest

from harness import fixture_program, wait_for


def start(user, name, mode, address="127.0.0.1:0", *trouble):
    host, port = address.split(":")
    config, schema = user.home / f"{name}.ini", user.home / f"{name}-schema.ini"
    config.write_text(f"[start]\nmode = {mode}\naddress = {host}\nport = {port}\n")
    schema.write_text("[schema]\nplayer = Hero\n[type Hero]\nhp = int\n")
    return user.start(config, schema, name, *trouble, program=fixture_program("modes_game"))


def serve(user, mode):
    game = start(user, "Ana", mode)
    game.address = game.wait_output(r"players on \[(.*)\]").group(1)
    return game


def join(user, game, name, *trouble):
    client = start(user, name, "client", game.address, *trouble)
    client.wait_output("Connecting\nConnected\n")
    return client


def event_of(user, kind, name):
    return wait_for(lambda: next((event for event in user.events() if event["kind"] == kind
                                  and event["text"].startswith(name)), None), f"a {kind} event")


@pytest.mark.parametrize("mode, state, players", [
    ("host", "Hosting", 1), ("server", "Serving", 0), ("standalone", "Standalone", 1)])
def test_the_console_shows_the_mode(user, mode, state, players):
    game = serve(user, mode)
    status = user.json("status")
    assert (status["state"], status["peers"]) == (state, players)
    assert status["settings"]["auto_resync"]["value"] is False
    assert "test:castle" in user.run("status").stdout
    assert bool(game.address) == (mode != "standalone")
    assert game.stop() == 0
    assert "stopping Stopping\nstopped\n" in game.stdout


def test_a_client_stops_with_its_host(user):
    host = serve(user, "host")
    client = join(user, host, "Jun")
    assert {peer["name"]: peer["slot"] for peer in user.json("peers")} == {"Ana": 0, "Jun": 1}
    host.stop()
    assert client.wait() == 0
    assert "closed Stopping: the session is stopping\nstopping Stopping\nstopped" in client.stdout


def test_every_attempt_is_reported_in_full(user):
    host = serve(user, "host")
    start(user, "Theo", "client", host.address, "old").wait_output("closed VersionMismatch")
    join(user, host, "Jun").stop()
    refused = event_of(user, "refused", "Theo")["details"]
    assert (refused["name"], refused["stage"], refused["cause"]) == (
        "Theo", "hello", "VersionMismatch")
    assert refused["address"].startswith("127.0.0.1:") and "version" in refused["advice"]
    assert set(event_of(user, "join", "Jun")["details"]) == {"name", "address", "stage"}
    left = event_of(user, "leave", "Jun")["details"]
    assert (left["stage"], left["cause"]) == ("admitted", "Left")
    assert left["stayed_ms"] > 0 and "advice" not in left


def test_a_drift_is_named_until_it_is_repaired(user):
    join(user, serve(user, "host"), "Mika", "drift")
    event = event_of(user, "diverged", "Mika")
    assert event["text"] == "Mika diverged on Hero 2: hp is 0 here, 17 there"
    assert event["details"] == {"hp": "0 here, 17 there"}
    assert user.peer("Mika")["details"]["differs"] == "Hero 2: hp is 0 here, 17 there"
    user.run("set", "auto_resync", "on")
    wait_for(lambda: user.peer("Mika")["sync"] == "ok", "the automatic resync")
    assert "differs" not in user.peer("Mika").get("details", {})


def test_a_link_can_be_made_bad_but_not_the_local_players(user):
    join(user, serve(user, "host"), "Jun")
    user.run("simulate", "Jun", "--latency", 150)
    wait_for(lambda: (user.peer("Jun")["rtt_ms"] or 0) > 100, "the added latency")
    user.run("simulate", "Ana", "--latency", 150, status=1)


def test_dialling_the_admin_port_says_so(user):
    admin = serve(user, "server").wait_output(r"admins on \[(.*)\]").group(1)
    start(user, "Jun", "client", admin).wait_output("is that its admin port")
