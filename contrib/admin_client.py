#!/usr/bin/python3
"""Lists a session's peers, or kicks one: an admin client written from docs/spec/protocol.md.

It shares no code with peertop, and needs python3-enet, python3-dissononce and python3-cbor2.
"""
import argparse
import base64
import io
import json
import os
import sys
import time
from pathlib import Path
from typing import Any, Iterator

import cbor2
import enet
from dissononce.cipher.chachapoly import ChaChaPolyCipher
from dissononce.dh.private import PrivateKey
from dissononce.dh.x25519.x25519 import X25519DH
from dissononce.exceptions.decrypt import DecryptFailedException
from dissononce.hash.sha256 import SHA256Hash
from dissononce.processing.handshakepatterns.interactive.XX import XXHandshakePattern
from dissononce.processing.impl.cipherstate import CipherState
from dissononce.processing.impl.handshakestate import HandshakeState
from dissononce.processing.impl.symmetricstate import SymmetricState

VERSION, PROLOGUE = 1, b"peertop admin 1"
WELCOME, DENIED, PEER, GONE, RESET, SYNCED, RESULT, WARNING = 1, 2, 7, 10, 11, 12, 13, 17
HELLO, SUBSCRIBE, ACK, RUN = 64, 65, 66, 67
PEERS_TABLE = 4
CLOSE_DONE, CLOSE_VERSION, CLOSE_DENIED = 0x50540001, 0x50540003, 0x50540005
CLOSE_REASONS = dict(enumerate(
    ("done", "stopping", "wrong version", "protocol error", "denied", "busy", "timed out"),
    CLOSE_DONE))

EXIT_FAILED, EXIT_USAGE, EXIT_UNREACHABLE, EXIT_DENIED = 1, 2, 3, 4
EXIT_BY_OUTCOME = {0: 0, 1: 0, 2: EXIT_FAILED, 3: EXIT_FAILED, 4: EXIT_USAGE, 5: EXIT_DENIED}

Fields = dict[int, Any]


class Failure(Exception):
    """An error message and its exit status."""

    def __init__(self, status: int, text: str) -> None:
        super().__init__(text)
        self.status = status


def safe(value: object) -> str:
    """Makes text from the network safe to print on a terminal."""
    text = "-" if value is None else str(value)
    return "".join(c if c.isprintable() else "?" for c in text)


def decode_key(text: object, origin: str) -> bytes:
    try:
        key = base64.b64decode(f"{text}=", altchars=b"-_", validate=True)
    except ValueError:
        key = b""
    if len(key) != 32:
        raise Failure(EXIT_USAGE, f"{origin}: a key is 43 characters of base64url")
    return key


def read_stored(path: Path, kind: str) -> dict[str, Any]:
    try:
        stored = json.loads(path.read_bytes())
    except OSError as error:
        raise Failure(EXIT_USAGE, f"{path}: {error.strerror}") from None
    except ValueError:
        stored = None
    if not isinstance(stored, dict) or (stored.get("format"), stored.get("version")) != (kind, 1):
        raise Failure(EXIT_USAGE, f'{path}: not a "{kind}" file of version 1')
    return stored


def folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default) / "peertop"


def find_session(session: str, key: str | None) -> tuple[str, bytes]:
    """Returns the session's admin address and its expected public key."""
    if ":" in session:
        if key is None:
            raise Failure(EXIT_USAGE, "an address needs --key, the session's public key")
        return session, decode_key(key, "--key")
    path = folder("XDG_STATE_HOME", ".local/state") / session / "endpoint.json"
    if not path.exists():
        raise Failure(EXIT_UNREACHABLE, f"no session called {session} runs on this machine")
    endpoint = read_stored(path, "peertop endpoint")
    pinned = decode_key(key, "--key") if key else decode_key(endpoint.get("key"), str(path))
    return str(endpoint.get("address")), pinned


def resolve(address: str) -> Any:
    host, _, port = address.rpartition(":")
    if not (host and port.isdecimal() and 0 < int(port) < 65536):
        raise Failure(EXIT_USAGE, f"{address} is not HOST:PORT")
    try:
        return enet.Address(host.encode(), int(port))
    except OSError:
        raise Failure(EXIT_UNREACHABLE, f"cannot resolve {host}") from None


def parse_frame(frame: bytes) -> Iterator[tuple[int, Fields]]:
    stream = io.BytesIO(frame)
    while stream.tell() < len(frame):
        match cbor2.CBORDecoder(stream, str_errors="replace").decode():
            case [int(kind), dict(fields)]:
                yield kind, fields
            case _:
                raise Failure(EXIT_UNREACHABLE, "the session sent something that is no message")


class Link:
    """An admin connection. All waits on it share one deadline."""

    def __init__(self, address: str, seconds: float) -> None:
        self.address = address
        self.deadline = time.monotonic() + seconds
        self.host = enet.Host(None, 1, 1, 0, 0)
        self.peer = self.host.connect(resolve(address), 1)
        self.received = 0
        self.messages = self.read_messages()

    def wait_for(self, kind: int) -> Any:
        while time.monotonic() < self.deadline:
            event = self.host.service(50)
            if event.type == kind:
                return event
            if event.type == enet.EVENT_TYPE_DISCONNECT:
                refused = event.data in (CLOSE_VERSION, CLOSE_DENIED)
                status = EXIT_DENIED if refused else EXIT_UNREACHABLE
                raise Failure(status, f"the link closed: {CLOSE_REASONS.get(event.data, 'lost')}")
        raise Failure(EXIT_UNREACHABLE, f"no answer from {self.address}")

    def send_packet(self, data: bytes) -> None:
        self.peer.send(0, enet.Packet(data, enet.PACKET_FLAG_RELIABLE))

    def read_packet(self) -> bytes:
        return bytes(self.wait_for(enet.EVENT_TYPE_RECEIVE).packet.data)

    def shake_hands(self, secret: bytes, session_key: bytes) -> None:
        curve = X25519DH()
        noise = HandshakeState(SymmetricState(CipherState(ChaChaPolyCipher()), SHA256Hash()), curve)
        noise.initialize(XXHandshakePattern(), True, PROLOGUE,
                         s=curve.generate_keypair(PrivateKey(secret)))
        first, third = bytearray(), bytearray()
        self.wait_for(enet.EVENT_TYPE_CONNECT)
        noise.write_message(cbor2.dumps([HELLO, {0: VERSION}]), first)
        self.send_packet(bytes(first))
        noise.read_message(self.read_packet(), bytearray())
        if noise.rs.data != session_key:
            raise Failure(EXIT_DENIED, f"{self.address} answered with another key than expected")
        hello = cbor2.dumps([HELLO, {0: VERSION, 1: os.urandom(16)}])
        self.outgoing, self.incoming = noise.write_message(hello, third)
        self.send_packet(bytes(third))

    def send(self, kind: int, fields: Fields) -> None:
        self.send_packet(self.outgoing.encrypt_with_ad(b"", cbor2.dumps([kind, fields])))

    def read_messages(self) -> Iterator[tuple[int, Fields]]:
        while True:
            frame = self.incoming.decrypt_with_ad(b"", self.read_packet())
            self.received += len(frame)
            self.send(ACK, {0: self.received})
            yield from parse_frame(frame)

    def welcome(self) -> Fields:
        kind, fields = next(m for m in self.messages if m[0] in (WELCOME, DENIED))
        if kind == DENIED:
            raise Failure(EXIT_DENIED, fields.get(0) or "denied")
        return fields

    def close(self) -> None:
        self.peer.disconnect_now(CLOSE_DONE)


def list_peers(link: Link) -> None:
    link.send(SUBSCRIBE, {0: 1 << PEERS_TABLE, 1: 250})
    peers: dict[int, Fields] = {}
    for kind, fields in link.messages:
        if kind == PEER:
            peers[fields.get(0) or 0] = fields
        elif kind == GONE and fields.get(0) == PEERS_TABLE:
            peers.pop(fields.get(1) or 0, None)
        elif kind == RESET and fields.get(0) == PEERS_TABLE:
            peers.clear()
        elif kind == SYNCED and fields.get(0) == PEERS_TABLE:
            break
    print("ID\tSLOT\tNAME\tRTT_MS")
    for _, peer in sorted(peers.items()):
        rtt = None if peer.get(7) is None else round(peer[7], 1)
        print("\t".join(map(safe, (peer.get(0), peer.get(1), peer.get(2), rtt))))


def run(link: Link, incarnation: int, words: list[str], force: bool) -> None:
    link.send(RUN, {0: 1, 1: incarnation, 2: words, 3: force})
    try:
        for kind, fields in link.messages:
            if kind == WARNING:
                print(safe(fields.get(2)), file=sys.stderr)
            elif kind == RESULT and fields.get(0) == 1:
                break
    except Failure as failure:
        raise Failure(EXIT_UNREACHABLE, f"{failure}; the result is unknown") from None
    status = EXIT_BY_OUTCOME.get(fields.get(1, -1), EXIT_UNREACHABLE)
    if status:
        raise Failure(status, safe(fields.get(2)))
    print(safe(fields.get(2)))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("session", help="the name of one of your sessions here, or HOST:PORT")
    parser.add_argument("--key", help="the session's public key, as in --key=KEY")
    parser.add_argument("--timeout", type=float, default=5, help="seconds for the whole command")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("peers", help="list the peers, with tabs between the columns")
    kick = commands.add_parser("kick", help="disconnect a peer")
    kick.add_argument("peer", help="id:7, name:Mika, or a bare id or name")
    kick.add_argument("reason", nargs="*")
    kick.add_argument("--force", action="store_true", help="needed for the host")
    return parser.parse_args()


def carry_out(arguments: argparse.Namespace) -> None:
    address, session_key = find_session(arguments.session, arguments.key)
    path = folder("XDG_CONFIG_HOME", ".config") / "console.key"
    secret = decode_key(read_stored(path, "peertop key").get("secret"), str(path))
    link = Link(address, arguments.timeout)
    try:
        link.shake_hands(secret, session_key)
        incarnation = link.welcome().get(1, 0)
        if arguments.command == "peers":
            list_peers(link)
        else:
            reason = [" ".join(arguments.reason)] if arguments.reason else []
            run(link, incarnation, ["kick", arguments.peer, *reason], arguments.force)
    except (DecryptFailedException, cbor2.CBORDecodeError, TypeError, ValueError):
        raise Failure(EXIT_UNREACHABLE, "a message does not decrypt or parse") from None
    finally:
        link.close()


def main() -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        carry_out(parse_arguments())
    except Failure as failure:
        print(f"admin_client: {safe(failure)}", file=sys.stderr)
        return failure.status
    return 0


if __name__ == "__main__":
    sys.exit(main())
