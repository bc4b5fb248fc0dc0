"""Each side of a game that 0.2.0 played is played to today's other side."""
import contextlib
import re
import socket
import time

from dissononce.dh.x25519.private import PrivateKey
from dissononce.dh.x25519.x25519 import X25519DH
from dissononce.extras.dh.dangerous.dh_nogen import NoGenDH

import adminlink as link
import playlink
from fake_tunnel import Frames
from harness import ROOT
from player_ends import HANDSHAKE, Accepted, PlayerEnd, SessionEnd
from promised import RELEASE_0_2, V1, expected, stored
from replay import Replay, message, transcript

LINES = transcript(RELEASE_0_2, "players")
PLAYED = [(step, *text.split()) for step, text in LINES
          if step in ("hello", "welcome", "from", "to")]
SCHEMA = ("--schema", V1 / "ini/schema.ini")


def test_playlink_joins_as_the_stored_player_did(monkeypatch):
    """The next two tests rely on this: a live handshake cannot be replayed byte for byte."""
    monkeypatch.setattr(playlink, "X25519DH", lambda: NoGenDH(X25519DH(), PrivateKey(b"\1" * 32)))
    sent, answers = [], (bytes.fromhex(HANDSHAKE[name]) for name in ("KEY", "SEALED"))
    player = playlink.PlayLink(sent.append, answers.__next__)
    assert player.join(message(HANDSHAKE["hello"])[1]) == message(HANDSHAKE["welcome"])[1]
    assert [packet.hex() for packet in sent] == [HANDSHAKE["HELLO"], HANDSHAKE["JOIN"]]
    assert player.key == stored("pin.json")["key"]


class Game(Replay):
    """A console's replay, with the players' steps."""

    def __init__(self, relay, key, hellos, sockets):
        super().__init__(relay, key, hellos)
        self.players, self.sockets = {}, sockets

    def say(self, text):
        self.asked = time.monotonic()
        super().say(text)

    def hello(self, text):
        name, hello = text.split()
        frames = Frames(self.game.streams["tcp"])
        self.sockets.enter_context(frames.socket)
        self.players[name] = PlayerEnd(frames)
        self.players[name].hello(hello)
        assert self.players[name].key == stored("pin.json")["key"]

    def sent_by(self, text):
        name, packet = text.split()
        self.players[name].say(packet)
        self.answered = time.monotonic()

    def sent_to(self, text):
        name, wanted = text.split()
        self.players[name].heard.take(wanted)

    def mentions(self, text):
        assert any(text in value for value in self.last.values() if isinstance(value, str))

    def counts(self, text):
        """A freeze counts only the players that answer within a second."""
        if self.answered - self.asked < 0.5:
            self.mentions(text)


def test_the_players_side_gets_the_same_answers(user, friday):
    relay = user.relay("--session", "friday", "--tcp-port", 0, *SCHEMA, "--map", "jun:caves",
                       "--gamemode", "jun:coop", "--heartbeat-timeout-ms", 60000,
                       "--pending-timeout-ms", 60000)
    (_, first), (_, third), *lines = LINES
    with contextlib.ExitStack() as sockets:
        game = Game(relay, link.key_of(user), (first, third), sockets)
        game.play(lines, hello=game.hello, welcome=game.sent_to, to=game.sent_to,
                  mentions=game.mentions, counts=game.counts, **{"from": game.sent_by})


def test_the_sessions_side_gets_the_same_answers(user):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(30)
        bot = user.start("bot", "--connect", "tcp://%s:%d" % listener.getsockname(), *SCHEMA,
                         "--name", "Mika", "--chat", "Hello", "--streams=off", "--json")
        frames = Accepted(listener)
    with frames.socket:
        session = SessionEnd(frames)
        steps = {"hello": session.hello, "welcome": session.welcome, "to": session.say,
                 "from": session.heard.take}
        for step, name, text in PLAYED:
            if name == "Mika":
                steps[step](text)
        bot.wait_json(event="closed")
    for promised in expected("bot"):
        bot.wait_json(**promised)


def test_the_samples_hold_every_message_in_the_specification():
    held = {message(text)[0] for text in (*HANDSHAKE.values(), *(text for *_, text in PLAYED))}
    page = (ROOT / "docs/spec/player-protocol.md").read_text()
    specified = {int(number) for number in re.findall(r"(?m)^\| (\d+), [A-Z_]+ \|", page)}
    assert specified and specified <= held
