"""The admin messages that 0.2.0 added are played to today's session and console."""
import re

import adminlink as link
from fake_tunnel import FakeTunnel
from harness import ROOT
from promised import RELEASE_0_2, V1, assert_kept, expected
from replay import Inbox, Replay, essence, message, transcript
from scripted import ScriptedGame

UPLOAD = 91


def start(user, game, name):
    (_, first), (_, third), *lines = transcript(RELEASE_0_2, name)
    return Replay(game, link.key_of(user), (first, third)), lines


def test_an_upload_is_imported(user, friday):
    replay, lines = start(user, ScriptedGame(user, "friday"), "upload")
    replay.play(lines)
    assert_kept(user.json("bans"), expected("bans"))


def sent_until_run(messages):
    """The upload's size and data, however it was cut into pieces, and the command's words."""
    size, data = None, b""
    for kind, fields in messages:
        if kind == link.RUN:
            return size, data, fields[2]
        if kind == UPLOAD:
            size, data = fields.get(0, size), data + fields[1]


def test_a_console_uploads_an_exported_list_as_it_did(user):
    lines = transcript(RELEASE_0_2, "upload")
    session = link.FakeSession(user)
    user.start("import-bans", RELEASE_0_2 / "bans.csv", "--timeout", 30)
    session.greet()
    (session.receiving, session.sending), _ = session.read_handshake()
    session.send(*[message(text) for who, text in lines if who == "session"][:2])
    session.finish_sync()
    assert sent_until_run(iter(session.read, None)) == sent_until_run(
        message(text) for who, text in lines if who == "console")


def test_a_cancel_frees_a_place(user, friday):
    replay, lines = start(user, user.relay("--session", "friday"), "cancel")
    replay.play(lines)


def test_the_tunnels_reports_have_the_same_effects(user, friday):
    game = ScriptedGame(user, "friday")
    replay, lines = start(user, game, "tunnel")
    tunnel = FakeTunnel(user, "friday", game.admin)

    def say(text):
        tunnel.send_raw(tunnel.sending.encrypt_with_ad(b"", bytes.fromhex(text)))

    def lacks(key):
        assert int(key) not in replay.last

    with tunnel.frames.socket:
        replay.play(lines, tunnel=say, lacks=lacks,
                    **{"to-tunnel": Inbox(tunnel.read, essence).take})


def test_the_samples_hold_every_message_in_the_specification():
    frames = [text for release in (V1, RELEASE_0_2) for path in (release / "transcript").iterdir()
              for who, text in transcript(release, path.stem)
              if who in ("console", "session", "tunnel", "to-tunnel")]
    frames += [request["hex"] for request in expected("requests")]
    held = {kind for text in frames for kind, _ in link.decode_all(bytes.fromhex(text))}
    held |= {request["reply"] for request in expected("requests")}
    pages = "".join((ROOT / f"docs/spec/{name}.md").read_text()
                    for name in ("protocol", "history-protocol", "query-protocol"))
    assert held == {int(number) for number in re.findall(r"(?m)^\| (\d+) \| [A-Z_]+ \|", pages)}
