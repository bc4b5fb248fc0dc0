"""Starts real game servers, under `peertop wrap` or behind `peertop gateway`."""
import contextlib
import os
import shutil
import socket

import cube2
import redeclipse
from enetends import Player
from harness import ROOT, free_port, wait_for


def installed(name):
    program = shutil.which(name, path=os.environ["PATH"] + ":/usr/games")
    assert program, f"{name} is missing; make test-interop installs it"
    return program


def free_port_pair():
    """Cube 2 and Red Eclipse also bind the port above their own, for server browsers."""
    while True:
        port = free_port()
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            try:
                probe.bind(("127.0.0.1", port + 1))
                return port
            except (OSError, OverflowError):
                continue


def peer(user, name):
    return wait_for(lambda: user.peer(name), lambda: f"{name} in {user.json('peers')}")


def facts(user):
    return user.json("status")["facts"]


def decode_heard(user, profile, *clients):
    """Decodes all that these clients were sent on channel 1, and fails if any of it is unknown."""
    heard = "".join(f"server 1 {packet.hex()}\n" for one in clients for packet in one.packets)
    return user.run("decode", "--game", profile, "-", stdin=heard).stdout


class Game(contextlib.ExitStack):
    """A server on `port`, whose output is in `server`. Players connect to `address`."""

    def __init__(self, user, way, profile, port, argv, ready):
        super().__init__()
        self.user, self.port = user, port
        self.address = f"127.0.0.1:{port}"
        if way == "wrap":
            self.server = user.start("wrap", "--game", profile, "--admin", "127.0.0.1:0", "--",
                                     *argv)
            self.server.wait_output("admins on")
            self.server.wait_output(ready)
            return
        self.server = user.start(*argv[1:], program=argv[0])
        self.server.wait_output(ready)
        self.address = user.gateway(self.address, "--game", profile).address

    def connect(self, at):
        return self.enter_context(Player(self.address, at=at))

    def try_to_connect(self, at, connect_data=0):
        """Starts to connect, and gives the link without waiting for an answer."""
        player = Player(self.address, connect_data, at=at)
        player.thread.start()
        self.push(player)
        return player.link


class Cube2(Game):
    def __init__(self, user, way):
        port = free_port_pair()
        # Both -m and updatemaster 0 keep it from registering with the public master server.
        (user.home / "server-init.cfg").write_text(
            'updatemaster 0\nserverdesc "Test arena"\nmaxclients 3\nrestrictpausegame 0\n')
        argv = [installed("cube2-server"), f"-q{user.home}", "-m", "-i127.0.0.1", f"-j{port}"]
        super().__init__(user, way, "cube2", port, argv, "dedicated server started")

    def join(self, name, at="127.0.0.1"):
        return cube2.Client(self.connect(at), name)


class RedEclipse(Game):
    """Started through a script, as Debian's is. It has no maps, and knows no master server."""

    def __init__(self, user, way):
        program = ROOT / "build/redeclipse/usr/bin/redeclipse-server"
        assert program.exists(), "redeclipse-server is missing; make test-interop unpacks it"
        for name, text in {"config/version.cfg": "\n", "data/maps/readme.txt": "",
                           "servinit.cfg": "sv_mapslock 0\nsv_floodlock 0\n"}.items():
            (user.home / name).parent.mkdir(parents=True, exist_ok=True)
            (user.home / name).write_text(text)
        port = free_port_pair()
        argv = ["sh", "-c", 'cd && exec "$@"', "start", program, f"-h{user.home}", "-ss1",
                "-si127.0.0.1", f"-sp{port}"]
        super().__init__(user, way, "redeclipse", port, argv, "dedicated server started")

    def join(self, name, at="127.0.0.1"):
        return redeclipse.Client(self.connect(at), name)


class Love(Game):
    def __init__(self, user, way):
        folder, port = ROOT / "tests/games/love", free_port()
        super().__init__(user, way, folder / "peertop.ini", port, [installed("love"), folder, port],
                         "serving")

    def join(self, name, at="127.0.0.1"):
        return LoveClient(self.connect(at), name)


class LoveClient:
    def __init__(self, link, name):
        self.link = link
        link.send(f"join|{name}".encode())
        self.number = int(link.wait_packets(1)[0].data.split(b"|")[1])

    def say(self, text):
        self.link.send(f"chat|{text}".encode())

    def wait(self, text):
        wait_for(lambda: any(text.encode() in packet.data for packet in self.link.packets), text)
