"""The cube2 profile, with the gateway in front of Debian's cube2-server."""
import contextlib
import os
import re
import shutil
import socket

import pytest

import cube2
from enetends import Player
from harness import free_port, wait_for

KICKED, BAD_MESSAGE, FULL = 3, 4, 7
TEAMPLAY, INSTAGIB, RIFLE = 2, 3, 4


def free_port_pair():
    """The server also binds the port above its own, for server browsers."""
    while True:
        port = free_port()
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            try:
                probe.bind(("127.0.0.1", port + 1))
                return port
            except (OSError, OverflowError):
                continue


@pytest.fixture
def join(user):
    """Starts a server for three and its gateway. Gives a function that joins them by a name."""
    program = shutil.which("cube2-server", path=os.environ["PATH"] + ":/usr/games")
    assert program, "cube2-server is missing; make test-interop installs it"
    port = free_port_pair()
    # Both -m and updatemaster 0 keep it from registering with the public master server.
    (user.home / "server-init.cfg").write_text(
        'updatemaster 0\nserverdesc "Test arena"\nmaxclients 3\n')
    server = user.start(f"-q{user.home}", "-m", "-i127.0.0.1", f"-j{port}", program=program)
    server.wait_output("dedicated server started")
    gateway = user.gateway(f"127.0.0.1:{port}", "--game", "cube2")
    with contextlib.ExitStack() as players:
        yield lambda name: cube2.Client(players.enter_context(Player(gateway.address)), name)
    assert "master server" not in server.stdout


def peer(user, name):
    return wait_for(lambda: user.peer(name), lambda: f"{name} in {user.json('peers')}")


def events_with(user, text):
    return wait_for(lambda: [event for event in user.events() if text in event["text"]],
                    lambda: f"{text!r} in {user.events()}")


def facts(user):
    return user.json("status")["facts"]


def instagib_lives(client):
    """The life numbers that the client was given along with 1 health."""
    spawn = re.escape(cube2.pack(cube2.SPAWNSTATE, client.number)) + b"(.)\x01"
    return re.findall(spawn, b"".join(client.packets), re.DOTALL)


def test_players_have_names_slots_and_teams(user, join):
    clients = {name: join(name) for name in ("alice", "bob")}
    for name, client in clients.items():
        assert peer(user, name)["slot"] == client.number
        assert peer(user, name)["details"]["team"] == "good"
    assert facts(user)["description"] == "Test arena"


def test_a_name_is_shown_as_the_server_trims_it(user, join):
    alice = join("alice")
    other = join("a very long name indeed")
    assert peer(user, "averylongnamein")["slot"] == other.number
    assert peer(user, "alice")["slot"] == alice.number


def test_a_rename_and_chat_are_found_behind_other_messages(user, join):
    alice, bob = join("alice"), join("bob")
    before = peer(user, "bob")["id"]
    bob.send(cube2.PING, 254, cube2.CLIENTPING, 17, cube2.SWITCHNAME, "carol", cube2.TEXT, "hi all")
    bob.wait(cube2.PONG, 254)
    alice.wait(cube2.SWITCHNAME, "carol", cube2.TEXT, "hi all")
    assert peer(user, "carol")["id"] == before
    assert str(peer(user, "carol")["details"]["game_ping"]) == "17"
    assert peer(user, "alice")["slot"] == alice.number
    assert [(event["kind"], event["peer"], event["text"])
            for event in events_with(user, "hi all")] == [("chat", before, "carol: hi all")]


def test_the_map_and_mode_are_facts(user, join):
    join("alice").send(cube2.MAPVOTE, "turbine", TEAMPLAY)
    wait_for(lambda: facts(user).get("map") == "turbine", lambda: facts(user))
    assert facts(user)["mode"] == "teamplay"


def test_every_message_of_a_fight_has_a_layout(user, join):
    alice = join("alice")
    alice.send(cube2.MAPVOTE, "turbine", INSTAGIB)
    alice.wait(cube2.MAPCHANGE, "turbine", INSTAGIB)
    bob = join("bob")
    lives = {client: wait_for(lambda: instagib_lives(client))[-1][0] for client in (alice, bob)}
    for client, life in lives.items():
        client.send(cube2.SPAWN, life, RIFLE, cube2.GUNSELECT, RIFLE, cube2.SOUND, 1, cube2.TAUNT,
                    cube2.TEXT, "ready")
    alice.wait(cube2.TEXT, "ready")
    alice.send(cube2.SHOOT, 1000, RIFLE, 0, 0, 0, 160, 0, 0, 1, bob.number, lives[bob], 160, 1,
               100, 0, 0, cube2.TEXT, "got you")
    bob.wait(cube2.DIED, bob.number, alice.number)
    events_with(user, "alice: got you")
    heard = "".join(f"server 1 {packet.hex()}\n" for packet in alice.packets + bob.packets)
    shown = user.run("decode", "--game", "cube2", "-", stdin=heard).stdout
    assert all(f"{name}:" in shown for name in ("Spawned", "ShotEffect", "Damage", "Died"))


def test_say_reaches_everyone(user, join):
    clients = [join("alice"), join("bob")]
    assert "sent" in user.run("run", "say", "back in five").stdout
    for client in clients:
        client.wait(cube2.SERVMSG, "back in five")


def test_kick_gives_the_reason_and_bans_nobody(user, join):
    alice, bob = join("alice"), join("bob")
    peer(user, "bob")
    user.run("kick", "bob", "camping")
    assert bob.link.wait_closed() == KICKED
    assert bob.packets[-1] == cube2.pack(cube2.SERVMSG, "You were kicked: camping")
    carol = join("carol")
    peer(user, "carol")
    user.run("kick", "carol")
    assert carol.link.wait_closed() == KICKED
    assert carol.packets[-1] == cube2.pack(cube2.SERVMSG, "You were kicked")
    alice.send(cube2.PING, 99)
    alice.wait(cube2.PONG, 99)


def test_the_servers_disconnect_codes_arrive_and_are_named(user, join):
    clients = [join(name) for name in ("alice", "bob", "carol", "dave")]
    assert clients[3].link.wait_closed() == FULL
    events_with(user, "server full")
    clients[0].send(cube2.SERVMSG, "only a server may send this")
    assert clients[0].link.wait_closed() == BAD_MESSAGE
    events_with(user, "bad message")


def test_what_the_game_lacks_is_refused_with_the_reason(user, join):
    join("alice")
    assert "no message that asks" in user.run("resync", status=1).stderr
    assert "no difficulty" in user.run("difficulty", "hard", status=1).stderr
    assert "no switch" in user.run("friendly-fire", "off", status=1).stderr
