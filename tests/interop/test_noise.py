"""The admin link against python3-dissononce, in both roles."""
import json

import cbor2
import pytest
from dissononce.exceptions.decrypt import DecryptFailedException

import adminlink as link
from badlink import BadLink
from scripted import ScriptedGame


@pytest.fixture
def game(user):
    return ScriptedGame(user)


def test_an_outside_console_lists_peers_and_kicks_one(user, game):
    mika, = game.peers("Mika")
    console = link.Console(game.admin, link.key_of(user)).attach(link.T_PEERS)
    endpoint = json.loads((user.home / ".local/state/peertop/game/endpoint.json").read_text())
    assert link.key_text(console.noise.rs.data) == endpoint["key"]
    assert console.expect(link.PEER)[2] == "Mika"
    assert console.run("kick", "Mika", "bye") == (link.DONE, f"kicked {mika}")
    assert console.expect(link.GONE) == {0: link.T_PEERS, 1: mika}


def test_our_console_reads_an_outside_session(user):
    session = link.FakeSession(user)
    peers = user.start("peers", "--json")
    session.accept()
    session.send([999, {0: "a later release's message"}],
                 [link.PEER, {0: 7, 2: "Mika", 3: 1, 7: 12.5, 22: [1, {2: 3}], 500: "later"}])
    session.finish_sync()
    assert peers.wait() == 0
    mika, = json.loads(peers.stdout)
    assert (mika["id"], mika["name"], mika["rtt_ms"], mika["loss_pct"]) == (7, "Mika", 12.5, None)
    assert session.noise.rs.data == link.key_of(user).public.data


def test_the_console_checks_the_key_before_it_sends_its_own(user):
    session = link.FakeSession(user)
    user.write_profile(f"[session fake]\naddress = {session.address}\n"
                       f"key = {link.key_text(link.new_key().public.data)}\n")
    status = user.start("status", "-s", "fake")
    session.greet()
    with pytest.raises(link.Closed):
        session.event()
    assert status.wait() == 4
    assert "not the one saved for fake" in status.stderr and "invite" in status.stderr


def test_an_unknown_key_gets_no_session_data(game):
    game.peers("Mika")
    console = link.Console(game.admin, link.new_key()).shake_hands()
    console.send([link.SUBSCRIBE, {0: 127}])
    assert console.read()[0] == link.DENIED
    with pytest.raises(link.Closed) as closed:
        console.read()
    assert closed.value.code == link.CLOSE_DENIED


def test_another_prologue_cannot_shake_hands(user, game):
    with pytest.raises(DecryptFailedException):
        link.Console(game.admin, link.key_of(user), b"peertop admin 2").shake_hands()


def test_another_version_is_told_so(user, game):
    console = link.Console(game.admin, link.key_of(user))
    console.write_handshake(cbor2.dumps([link.HELLO, {0: 2}]))
    assert console.close_code() == link.CLOSE_VERSION


@pytest.mark.parametrize("fault", ["altered", "replayed", "reordered", "plaintext"])
def test_a_message_that_is_not_genuine_closes_the_link(user, game, fault):
    game.peers("Mika")
    console = link.Console(game.admin, link.key_of(user)).attach()
    console.acknowledging = False
    harmless = console.seal([link.FOCUS, {}])
    kick = console.run_message("kick", "Mika")
    sealed = console.seal(kick)
    for packet in {"altered": [harmless, sealed[:-1] + bytes([sealed[-1] ^ 1])],
                   "replayed": [harmless, harmless, sealed],
                   "reordered": [sealed, harmless],
                   "plaintext": [cbor2.dumps(kick)]}[fault]:
        console.send_raw(packet)
    assert console.close_code() == link.CLOSE_PROTOCOL
    assert user.peer("Mika")


def test_nothing_readable_crosses_the_network(user, game):
    game.peers("Mika-the-visible")
    with BadLink(game.admin) as wire:
        assert user.peer("Mika-the-visible", "-s", wire.address)
    assert len(wire.carried) > 200 and b"visible" not in wire.carried
