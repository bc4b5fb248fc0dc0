"""`peertop traffic` and its metrics, from real sessions and their recordings."""
import csv

import pytest

from enetends import Player, Server
from exporter import samples
from harness import ROOT, wait_for
from wrapped import Wrapped, message

REST = "headers and the rest"


def traffic(user, by, *args):
    return {row["name"]: row for row in user.json("traffic", "--by", by, *args)}


def test_a_relays_rows_add_up_live_and_recorded(user):
    relay = user.relay("--session", "friday")
    user.bot(relay, "Ana", "--slot", 0)
    mika = user.bot(relay, "Mika")
    wait_for(lambda: traffic(user, "field").get("Player.position", {}).get("out_bytes_per_s"))
    wait_for(lambda: traffic(user, "peer")["Mika"]["updates_per_s"])
    found = samples(user.run("metrics", "--timeout", 30).stdout)
    for by in ("type", "field", "kind"):
        rows = {key[2]: value for key, value in found.items()
                if key[0] == f"traffic_{by}_transmit_bytes_per_second"}
        assert len(rows) > 1 and REST in rows
        assert sum(rows.values()) == pytest.approx(found["transmit_bytes_per_second", "friday"])

    recorder = user.start("record", user.home / "night.rec")
    recorder.wait_output("recording friday to")
    recorded = ("--from", "night.rec")
    wait_for(lambda: "Player" in user.run("traffic", *recorded, status=None).stdout)
    recorder.stop()
    status = user.json("status", *recorded)
    for by, expected in (("type", "Player"), ("field", "Player.position"), ("peer", "Mika"),
                         ("kind", "update")):
        rows = traffic(user, by, *recorded)
        assert rows[expected]["updates_per_s"] > 0 and list(rows)[-1] == REST
        for key in ("in_bytes_per_s", "out_bytes_per_s"):
            assert sum(row[key] for row in rows.values()) == pytest.approx(status[key],
                                                                           abs=len(rows))
    only, = csv.DictReader(user.run("traffic", "--by", "peer", "--csv", "--filter", "Mika",
                                    *recorded).stdout.splitlines())
    assert (only["name"], only["peer"]) == ("Mika", str(mika.id))
    assert user.run("traffic", *recorded).stdout.split()[:3] == ["NAME", "OUT/S", "IN/S"]
    assert "type, field, peer or kind" in user.run("traffic", "--by", "size", status=2).stderr


def test_a_recording_from_an_older_release_has_only_peers(user):
    old = ("--from", ROOT / "tests/promises/v1/session.rec")
    done = user.run("traffic", *old)
    assert len(done.stdout.splitlines()) == 2 and REST in done.stdout
    assert "older peertop" in done.stderr and "arriving" not in done.stderr
    assert len(traffic(user, "peer", *old)) == len(user.json("peers", *old)) + 1


def test_wrap_counts_what_the_profile_decodes(user):
    with Wrapped(user) as server:
        link = server.join("Mika")

        def chat_is_counted():
            link.send(message(2, "hello"))
            return traffic(user, "kind").get("Chat", {}).get("in_bytes_per_s")
        wait_for(chat_is_counted)


def test_the_gateway_counts_channels_without_a_profile(user):
    with Server() as server, Player(user.gateway(server.address).address):
        def channel_is_counted():
            server.connection(0).send(bytes(100), channel=2)
            return traffic(user, "kind").get("channel 2", {}).get("out_bytes_per_s")
        wait_for(channel_is_counted)
        assert "no traffic by record type" in user.run("traffic").stderr
