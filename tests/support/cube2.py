"""Just enough of a Cube 2 client to join, talk and shoot."""
import struct

from harness import wait_for

CONNECT, SERVINFO, WELCOME, TEXT, SOUND, SHOOT, DIED = 0, 1, 2, 5, 6, 8, 11
SPAWNSTATE, SPAWN, GUNSELECT, TAUNT, MAPCHANGE, MAPVOTE = 17, 18, 20, 21, 22, 23
PING, PONG, CLIENTPING, SERVMSG, SWITCHNAME = 30, 31, 32, 35, 104
SUICIDE, KICK, SPECTATOR, SETMASTER, SAYTEAM = 10, 59, 62, 63, 87
PAUSEGAME, ADDBOT, MAPCRC = 94, 96, 102
BASES, REPAMMO, TAKEFLAG, TRYDROPFLAG, INITFLAGS = 65, 68, 79, 83, 86
INITTOKENS, TAKETOKEN = 107, 108


def pack(*fields):
    """Encodes integers and ASCII strings as Cube 2 does."""
    def one(field):
        if isinstance(field, str):
            return field.encode("ascii") + b"\0"
        if -126 <= field <= 127:
            return struct.pack("<b", field)
        if -0x8000 <= field < 0x8000:
            return struct.pack("<Bh", 0x80, field)
        return struct.pack("<Bi", 0x81, field)
    return b"".join(map(one, fields))


class Client:
    """Joins over an enetends connection. `number` is the client number that it is given."""

    def __init__(self, link, name):
        self.link = link
        kind, self.number = link.wait_packets(1)[0].data[:2]
        assert kind == SERVINFO
        self.introduce(name)
        wait_for(lambda: link.disconnect_data is not None
                 or any(packet[0] == WELCOME for packet in self.packets), "the server's answer")

    def introduce(self, name):
        self.send(CONNECT, name, 1, "", "", "")

    @property
    def packets(self):
        return [packet.data for packet in self.link.packets if packet.channel == 1]

    def send(self, *fields):
        self.link.send(pack(*fields), channel=1)

    def say(self, text):
        self.send(TEXT, text)

    def wait(self, *fields):
        """Waits for a packet that holds these fields, one after another."""
        wait_for(lambda: any(pack(*fields) in packet for packet in self.packets),
                 lambda: f"{fields} in {self.packets}")
