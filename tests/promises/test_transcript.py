"""Each side of an earlier release's admin link is played to today's other side."""
import contextlib
import itertools
import json
import time

import cbor2
import pytest

import adminlink as link
from promised import V1, VIEWS, assert_kept, become, narrowed, place, stored
from scripted import ScriptedGame

ENTRY, WARNING = 16, 17
# Clocks, chance and wording. Of these, only the type is promised. An event's number is checked by
# itself, since the agent's own events, which 0.1.0 did not raise, take numbers too.
AGENT_EVENTS = ("join", "name", "leave")
LOOSE = {link.WELCOME: [1], link.DENIED: [0], link.STATUS: [0, 1, 6], link.COMMAND: [2],
         link.PEER: [13], link.EVENT: [0, 1, 4], link.PACKET: [1], link.RESULT: [2],
         link.PROGRESS: [2], WARNING: [2]}


def transcript(name):
    return [line.split(" ", 1) for line in (V1 / f"transcript/{name}.txt").read_text().splitlines()]


def message(text):
    return cbor2.loads(bytes.fromhex(text))


def essence(kind, fields):
    kept = {key: type(value) if key in LOOSE.get(kind, []) else value
            for key, value in fields.items()}
    if kind == ENTRY:
        kept[2] = {name: type(value) if name == "created_ms" else value
                   for name, value in fields[2].items()}
    return [kind, kept]


class Replay:
    """Says what the console said, and waits for all that the session said before each step."""

    def __init__(self, game, key, hellos):
        self.game, self.unmatched, self.incarnations = game, [], {}
        self.console = console = link.Console(game.admin, key)
        console.acknowledging = False  # until the transcript's own ACK, which must not go back
        console.write_handshake(bytes.fromhex(hellos[0]))
        console.read_handshake()
        console.sending, console.receiving = console.write_handshake(bytes.fromhex(hellos[1]))

    def session(self, text):
        kind, fields = message(text)
        wanted, deadline = essence(kind, fields), time.monotonic() + 30
        # Each is looked at once: thousands may come first, and the link dies if it goes unserviced.
        for position in itertools.count():
            if position == len(self.unmatched):
                assert time.monotonic() < deadline, f"no {wanted} in {self.unmatched[-20:]}"
                self.unmatched.append(self.console.read())
            if narrowed(essence(*self.unmatched[position]), wanted) == wanted:
                break
        found = self.unmatched.pop(position)
        if kind == link.WELCOME:
            self.incarnations[fields[1]] = found[1][1]
        if kind == link.EVENT:
            added = sum(other == link.EVENT and event[2] in AGENT_EVENTS and event[0] < found[1][0]
                        for other, event in self.unmatched)
            assert found[1][0] - added == fields[0]

    def say(self, text):
        kind, fields = message(text)
        if kind in (link.RUN, link.RECALL):
            fields[1] = self.incarnations.get(fields[1], fields[1])
        self.console.send([kind, fields])
        self.console.acknowledging |= kind == link.ACK

    def order(self, text):
        for order in text.split("; "):
            self.game.do(order)

    def closed(self, text):
        assert self.console.close_code() == int(text, 0)


@pytest.mark.parametrize("name", ["owner", "guest", "stranger"])
def test_the_consoles_side_gets_the_same_answers(user, name):
    become(user, "ana")
    (place(V1 / "state", user.home / ".local/state/peertop/friday") / "bans.json").unlink()
    (_, first), (_, third), *lines = transcript(name)
    replay = Replay(ScriptedGame(user, "friday"),
                    link.key_of(user) if name == "owner" else link.new_key(), (first, third))
    steps = {"session": replay.session, "console": replay.say, "game": replay.order,
             "closed": replay.closed}
    for who, text in lines:
        steps[who](text)


def mirrored(user, view):
    session = link.FakeSession(user)
    console = user.start(view, "--json", "--timeout", 30)
    session.greet()
    (session.receiving, session.sending), _ = session.read_handshake()
    frame = b"".join(bytes.fromhex(text) for who, text in transcript("owner") if who == "session")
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
            for who, text in transcript(name)
            if who in ("console", "session")} == {*range(1, 18), *range(64, 70)}
