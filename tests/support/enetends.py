"""A stock ENet server and player on loopback, each serviced by a thread of its own."""
import collections
import threading
import time

import enet

from badlink import split
from harness import wait_for

MODES = {"reliable": enet.PACKET_FLAG_RELIABLE, "unreliable": 0,
         "unsequenced": enet.PACKET_FLAG_UNSEQUENCED, "fragments": 8}
Packet = collections.namedtuple("Packet", "channel mode data")


def event_with(user, text):
    return wait_for(lambda: next((one for one in user.events() if text in one["text"]), None),
                    lambda: f"{text!r} in {[one['text'] for one in user.events()]}")


class Connection:
    """One end's view of a connection: what arrived, and the disconnect data once it has ended."""

    def __init__(self, end, peer, connect_data=0):
        self.end, self.peer, self.connect_data = end, peer, connect_data
        self.connected = False
        self.packets = []
        self.disconnect_data = None

    def send(self, data, channel=0, mode="reliable"):
        with self.end.lock:
            self.peer.send(channel, enet.Packet(bytes(data), MODES[mode]))
            self.end.host.flush()

    def disconnect(self, data=0):
        with self.end.lock:
            self.peer.disconnect_later(data)

    def wait_packets(self, count):
        wait_for(lambda: len(self.packets) >= count, lambda: f"{count} of {self.packets[:20]}")
        return self.packets

    def reaches(self, other):
        """Checks that a packet still gets through to the connection's other end."""
        count = len(other.packets)
        self.send(b"still here")
        return other.wait_packets(count + 1)[-1].data == b"still here"

    def wait_closed(self):
        wait_for(lambda: self.disconnect_data is not None, "a disconnect")
        return self.disconnect_data


class End:
    """An ENet host and its thread, for use in a `with`. While `paused` is true it reads nothing.
    `compress` is "range", "crc32", or True for both."""

    def __init__(self, port, peers, channels, compress, at="127.0.0.1"):
        self.host = enet.Host(enet.Address(at.encode(), port), peers, channels, 0, 0)
        if compress in (True, "range"):
            self.host.compress_with_range_coder()
        if compress in (True, "crc32"):
            self.host.checksum = enet.ENET_CRC32
        self.lock = threading.RLock()
        self.connections, self.by_slot = [], {}
        self.paused, self.running = False, True
        self.thread = threading.Thread(target=self.run, daemon=True)

    def __enter__(self):
        self.thread.start()
        return self

    def __exit__(self, *error):
        self.running = False
        self.thread.join()

    def take(self, event):
        slot = event.peer.incomingPeerID
        if event.type == enet.EVENT_TYPE_CONNECT:
            if slot not in self.by_slot:
                self.by_slot[slot] = Connection(self, event.peer, event.data)
                self.connections.append(self.by_slot[slot])
            self.by_slot[slot].channels = event.peer.channelCount
            self.by_slot[slot].connected = True
            if isinstance(self, Player):  # this turns the far end's throttle off too
                event.peer.packetThrottleDeceleration = 0
        elif event.type == enet.EVENT_TYPE_RECEIVE:
            packet = event.packet
            mode = next(name for name, flags in MODES.items() if flags == packet.flags & 11)
            self.by_slot[slot].packets.append(Packet(event.channelID, mode, bytes(packet.data)))
        else:
            self.by_slot.pop(slot).disconnect_data = event.data

    def run(self):
        while self.running:
            with self.lock:
                while not self.paused and (event := self.host.service(0)).type:
                    self.take(event)
            time.sleep(0.001)


class Server(End):
    def __init__(self, peers=16, channels=255, compress=False, port=0, at="127.0.0.1"):
        super().__init__(port, peers, channels, compress, at)
        self.address = f"{at}:{self.host.address.port}"

    def connection(self, index=0):
        """Waits for the connection that arrives as number `index`."""
        return wait_for(lambda: self.connections[index:], f"connection {index}")[0]


class Player(End):
    """`with Player(address) as link:` yields its Connection, once connected."""

    def __init__(self, address, connect_data=0, channels=3, compress=False, at="127.0.0.1"):
        super().__init__(0, 1, channels, compress, at)
        host, port = split(address)
        peer = self.host.connect(enet.Address(host.encode(), port), channels, connect_data)
        self.link = self.by_slot[0] = Connection(self, peer)

    def __enter__(self):
        super().__enter__()
        wait_for(lambda: self.link.connected, "the player to connect")
        return self.link
