"""Either end of a player's connection, over TCP so that no latest state is lost."""
import struct

import cbor2

import playlink
from fake_tunnel import Frames
from promised import RELEASE_0_2, assert_kept
from replay import Inbox, loosened, message, transcript

FREEZE = 17
LOOSE = {playlink.WELCOME: [3], playlink.CLOSE: [1], FREEZE: [3]}  # chance, wording and a clock
HANDSHAKE = dict(transcript(RELEASE_0_2, "handshake"))


def essence(kind, fields):
    ended = kind == FREEZE and 0 not in fields
    return [kind, loosened(fields, LOOSE.get(kind, [])), ended]


class Accepted(Frames):
    def __init__(self, listener):
        self.socket = listener.accept()[0]
        self.socket.settimeout(30)
        assert self.take(4) == b"PTS1"
        self.socket.sendall(b"PTS1")


class End(playlink.PlayLink):
    def __init__(self, frames):
        super().__init__(
            lambda packet: frames.socket.sendall(struct.pack(">H", len(packet)) + packet),
            lambda: frames.next().data)
        self.heard = Inbox(self.receive, essence)

    def say(self, text):
        self.send_packet(bytes.fromhex(text))


class PlayerEnd(End):
    def hello(self, text):
        self.heard.unmatched.append((playlink.WELCOME, self.join(message(text)[1])))


class SessionEnd(End):
    def hello(self, text):
        """Answers a join as the stored handshake does, and waits for that hello."""
        noise, second, payload = playlink.new_handshake(False), bytearray(), bytearray()
        noise.read_message(self.noise_like("HELLO"), bytearray())
        noise.write_message(b"", second)
        self.send_like("KEY", second)
        _, self.sealing = noise.read_message(self.noise_like("JOIN"), payload)
        assert_kept(cbor2.loads(payload), message(text))

    def welcome(self, text):
        self.send_like("SEALED", self.sealing.encrypt_with_ad(b"", bytes.fromhex(text)))

    def noise_like(self, name):
        kind, stored = message(HANDSHAKE[name])
        found = self.expect(kind)
        assert_kept(loosened(found, [playlink.NOISE]), loosened(stored, [playlink.NOISE]))
        return found[playlink.NOISE]

    def send_like(self, name, noise):
        kind, stored = message(HANDSHAKE[name])
        self.send([kind, {**stored, playlink.NOISE: bytes(noise)}])
