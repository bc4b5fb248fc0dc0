"""What 0.2.0 first wrote, read or sent means the same today."""
import base64
import contextlib
import json
import sqlite3
import time
import zlib

import pytest

import adminlink as link
from promised import RELEASE_0_2, V1, VIEWS, assert_kept, become, expected, place, sections

IDENTITY = "pt14vmjfkr6gwlky57a2wkqcutz3hkvn66r"  # of v1/state/session.key
ENDED = "2026-12-31T06:58:56.500Z"  # in the second run of the history
PIECE, BLOCK_HEADER = 32, 40
PAST = [*((view, "--at", "+3s") for view in (*VIEWS, "traffic") if view != "events"),
        ("series", "Mika", "rtt", "sync", "Player.hp"), ("find", "peers", "sync=diverged")]


@pytest.fixture
def state(user):
    become(user, "ana")
    state = place(V1 / "state", user.home / ".local/state/peertop/friday")
    for source in (RELEASE_0_2 / "history", RELEASE_0_2 / "audit.jsonl",
                   *(RELEASE_0_2 / "reports").iterdir()):
        place(source, state / source.name)
    return state


@pytest.fixture
def relay(user, state):
    if time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime()) < ENDED:
        pytest.skip("by this clock, the stored history is in the future")
    return user.relay("--session", "friday", "--history", "36500d")


@pytest.mark.parametrize("name", ["profile", "relay", "theme"])
def test_an_ini_file_is_understood_as_it_was(user, name):
    place(RELEASE_0_2 / "ini", user.home / "ini")
    today = sections(user.run("check", f"ini/{name}.ini").stdout)
    assert sections((RELEASE_0_2 / f"expected/{name}.txt").read_text()) - today == set()


@pytest.mark.parametrize("game", ["cube2", "redeclipse", "supertuxkart"])
def test_a_game_profile_decodes_as_it_did(user, game):
    done = user.run("decode", "--game", RELEASE_0_2 / f"ini/{game}.ini",
                    RELEASE_0_2 / f"{game}.txt")
    assert done.stdout == (RELEASE_0_2 / f"expected/{game}.txt").read_text()


def past(user, *source):
    return {"events": user.events(*source, "--at", ENDED),
            **{words[0]: user.json(*words, *source) for words in PAST}}


def test_the_history_opens_as_a_folder_of_recordings(user):
    assert_kept(past(user, "--from", RELEASE_0_2 / "history"), expected("history"))


def test_a_session_serves_the_history_that_it_finds(user, relay):
    promised = expected("history")
    promised["status"]["admin"] = "ana"  # who asks
    assert_kept(past(user), promised)


def on_disk(user):
    reports = user.json("reports")
    return {"reports": reports, "report": user.json("reports", reports[0]["id"]),
            "audit": [{**entry, "id": None} for entry in user.json("audit")]}  # an id is a position


def test_the_desync_report_and_the_audit_log_are_read_whole(user, relay):
    assert_kept(on_disk(user), expected("on-disk"))


def answer(console, request):
    """Joins the pieces of the session's reply."""
    console.send_raw(console.sending.encrypt_with_ad(b"", bytes.fromhex(request["hex"])))
    kind, data, size = request["reply"], b"", None
    while size is None or len(data) < size:
        piece = console.expect(kind)
        data += piece[1 if kind == PIECE else 2]
        size = piece.get(2 if kind == PIECE else 1, size)
    return zlib.decompress(data[BLOCK_HEADER:]).hex() if kind == PIECE else json.loads(data)


def test_a_consoles_requests_get_the_same_answers(user, relay):
    console = link.Console(relay.admin, link.key_of(user)).attach()
    for request in expected("requests"):
        assert_kept(answer(console, request), request["answer"])


def test_players_a_lock_and_an_allow_list_are_served_as_they_were(user, friday):
    (friday / "accounts.json").unlink()
    database = place(V1.parent / "database-v1/session.db", friday / "session.db")
    with contextlib.closing(sqlite3.connect(database)) as opened:
        opened.executescript((RELEASE_0_2 / "locked.sql").read_text())
    relay = user.relay("--session", "friday")
    assert_kept({view: user.json(view) for view in ("players", "allowed", "status")},
                expected("database"))
    console = link.Console(relay.admin, link.key_of(user)).attach()
    for request in expected("database-requests"):
        assert_kept(answer(console, request), request["answer"])


def unpacked(invite):
    """The session's key, and all that follows the secret, less the checksum."""
    packed = base64.urlsafe_b64decode(invite.strip().removeprefix("ptinvite1_") + "==")
    return packed[:34], packed[51:-4]


def test_a_key_gives_the_same_identity_and_invite(user, state):
    made = user.run("invite", "kai", "--role", "viewer", "--state-dir", state,
                    "--address", "mqtts://guest:s%40cret@meet.example.org").stdout
    assert unpacked(made) == unpacked((RELEASE_0_2 / "invite.txt").read_text())
    assert unpacked(made)[1].endswith(IDENTITY.encode())


def test_an_invite_by_identity_calls_its_broker(user):
    tunnel = user.home / "tunnel"
    tunnel.write_text('#!/bin/sh\nhead -n 1 >"$0.settings"\n')
    tunnel.chmod(0o700)
    user.run("join", (RELEASE_0_2 / "invite.txt").read_text().strip(), status=None,
             env={"PEERTOP_TUNNEL": str(tunnel)})
    settings = (user.home / "tunnel.settings").read_text()
    assert all(part in settings for part in ("meet.example.org", "guest", "cret", IDENTITY))
