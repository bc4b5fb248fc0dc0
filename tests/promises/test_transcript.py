"""Each side of an earlier release's admin link is played to today's other side."""
import contextlib
import json

import pytest

import adminlink as link
from promised import V1, VIEWS, assert_kept, stored
from replay import Replay, message, transcript
from scripted import ScriptedGame


@pytest.mark.parametrize("name", ["owner", "guest", "stranger"])
def test_the_consoles_side_gets_the_same_answers(user, friday, name):
    (_, first), (_, third), *lines = transcript(V1, name)
    replay = Replay(ScriptedGame(user, "friday"),
                    link.key_of(user) if name == "owner" else link.new_key(), (first, third))
    replay.play(lines)


def mirrored(user, view):
    session = link.FakeSession(user)
    console = user.start(view, "--json", "--timeout", 30)
    session.greet()
    (session.receiving, session.sending), _ = session.read_handshake()
    frame = b"".join(bytes.fromhex(text) for who, text in transcript(V1, "owner")
                     if who == "session")
    session.send_raw(session.sending.encrypt_with_ad(b"", frame))
    while console.popen.poll() is None:
        with contextlib.suppress(TimeoutError, link.Closed):
            session.event(0.05)
    assert console.wait() == 0, console.stderr
    return console.json_lines() if view in ("events", "packets") else json.loads(console.stdout)


@pytest.mark.parametrize("view", [*VIEWS, "packets"])
def test_the_sessions_side_gives_the_same_json(user, view):
    assert_kept(mirrored(user, view), stored("expected/transcript.json")[view])


def test_the_transcripts_hold_every_message_of_version_1():
    assert {message(text)[0] for name in ("owner", "guest", "stranger")
            for who, text in transcript(V1, name)
            if who in ("console", "session")} == {*range(1, 18), *range(64, 70)}
