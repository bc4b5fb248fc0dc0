"""Reads a transcript, and plays its console's side to today's session."""
import itertools
import json
import time

import cbor2

import adminlink as link
from promised import narrowed

ENTRY, WARNING, TRAFFIC, PIECE, ANSWER = 16, 17, 18, 32, 41
# Clocks, chance and wording. Of these, only the type is promised. An event's number is checked by
# itself, since the agent's own events, which 0.1.0 did not raise, take numbers too.
AGENT_EVENTS = ("join", "name", "leave")
LOOSE = {link.WELCOME: [1], link.DENIED: [0], link.STATUS: [0, 1, 6], link.COMMAND: [2],
         link.PEER: [13, 17], link.EVENT: [0, 1, 4], link.PACKET: [1], link.RESULT: [2],
         link.PROGRESS: [2], WARNING: [2], TRAFFIC: [0, 3], PIECE: [4], ANSWER: [1]}
# Measurements, which may be integers or floats.
FIGURES = {TRAFFIC: [4, 5, 6], PIECE: [3]}


def transcript(release, name):
    text = (release / f"transcript/{name}.txt").read_text()
    return [line.split(" ", 1) for line in text.splitlines() if not line.startswith("#")]


def message(text):
    return cbor2.loads(bytes.fromhex(text))


def loosened(fields, loose):
    return {key: type(value) if key in loose else value for key, value in fields.items()}


def essence(kind, fields):
    kept = loosened(fields, LOOSE.get(kind, []))
    kept.update({key: fields[key] >= 0 for key in FIGURES.get(kind, []) if key in fields})
    if kind == link.STATUS:
        kept.pop(12, None)  # memory, which not every system measures
    if kind == link.PEER and 19 in fields:
        kept[19] = fields[19][:8]  # a later release may add items
    if kind == ENTRY:
        kept[2] = loosened(fields[2], ["created_ms"])
    if kind == ANSWER and 2 in fields:
        kept[2] = json.loads(fields[2])
    return [kind, kept]


class Inbox:
    """What today's program has sent, in which a stored message may come at any place."""

    def __init__(self, read, essence):
        self.read, self.essence, self.unmatched = read, essence, []

    def take(self, text):
        wanted, deadline = self.essence(*message(text)), time.monotonic() + 30
        # Each is looked at once: thousands may come first, and the link dies if it goes unserviced.
        for position in itertools.count():
            if position == len(self.unmatched):
                assert time.monotonic() < deadline, f"no {wanted} in {self.unmatched[-20:]}"
                self.unmatched.append(self.read())
            if narrowed(self.essence(*self.unmatched[position]), wanted) == wanted:
                return self.unmatched.pop(position)


class Replay:
    """Says what the console said, and waits for all that the session said before each step."""

    def __init__(self, game, key, hellos):
        self.game, self.incarnations = game, {}
        self.console = console = link.Console(game.admin, key)
        self.inbox = Inbox(console.read, essence)
        console.acknowledging = False  # until the transcript's own ACK, which must not go back
        console.write_handshake(bytes.fromhex(hellos[0]))
        console.read_handshake()
        console.sending, console.receiving = console.write_handshake(bytes.fromhex(hellos[1]))

    def play(self, lines, **other_steps):
        steps = {"session": self.session, "console": self.say, "game": self.order,
                 "closed": self.closed, **other_steps}
        for who, text in lines:
            steps[who](text)

    def session(self, text):
        kind, fields = message(text)
        self.last = found = self.inbox.take(text)[1]
        if kind == link.WELCOME:
            self.incarnations[fields[1]] = found[1]
        if kind == link.EVENT and 0 in fields:
            added = sum(other == link.EVENT and event[2] in AGENT_EVENTS and event[0] < found[0]
                        for other, event in self.inbox.unmatched)
            assert found[0] - added == fields[0]

    def say(self, text):
        """Sends a frame of one or more messages."""
        messages = link.decode_all(bytes.fromhex(text))
        for kind, fields in messages:
            if kind in (link.RUN, link.RECALL):
                fields[1] = self.incarnations.get(fields[1], fields[1])
            self.console.acknowledging |= kind == link.ACK
        self.console.send(*messages)

    def order(self, text):
        for order in text.split("; "):
            self.game.do(order)

    def closed(self, text):
        assert self.console.close_code() == int(text, 0)
