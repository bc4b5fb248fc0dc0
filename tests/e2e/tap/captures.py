"""Writes capture files of a scripted ENet session. It shares no code with peertop or libpcap."""
import collections
import ipaddress
import itertools
import struct

from cube2 import CONNECT, TEXT, pack

PORT = 28785
START = 1772399040  # 2026-03-01 21:04:00 UTC
Datagram = collections.namedtuple("Datagram", "time source destination data")


class Connection:
    """A Cube 2 player's connection. `delays` are from the capture to the player and the server."""

    def __init__(self, player="10.0.0.7", server="10.0.0.1", port=50000, slot=0, delays=(0.05, 0)):
        self.ends = [(player, port), (server, PORT)]
        self.slots, self.delays = [0, slot], delays
        self.sequences = collections.Counter()
        self.datagrams = []

    def emit(self, time, sender, data):
        self.datagrams.append(Datagram(time, self.ends[sender], self.ends[1 - sender], data))

    def reliable(self, time, sender, kind, channel, body=b"", slot=None, answered=True):
        self.sequences[sender, channel] += 1
        sequence, clock = self.sequences[sender, channel], round(time * 1000) % 65536
        header = 0x8000 | (self.slots[1 - sender] if slot is None else slot)
        self.emit(time, sender,
                  struct.pack(">HHBBH", header, clock, 0x80 | kind, channel, sequence) + body)
        if answered:
            self.emit(time + 2 * self.delays[1 - sender], 1 - sender,
                      struct.pack(">HBBHHH", self.slots[sender], 1, channel, 0, sequence, clock))

    def handshake(self, slot):
        return struct.pack(">HBB9I", slot, 0, 0, 1400, 32768, 3, 0, 0, 5000, 2, 2, self.ends[0][1])

    def connect(self, time):
        self.sequences[0, 255] = 0
        self.reliable(time, 0, 2, 255, self.handshake(0) + bytes(4), slot=0xFFF, answered=False)

    def send(self, time, *fields):
        packet = pack(*fields)
        self.reliable(time, 0, 6, 1, struct.pack(">H", len(packet)) + packet)

    def play(self, name="Mika", start=0, seconds=8, chat="hello", leaves=True):
        self.connect(start)
        self.reliable(start + 2 * self.delays[1] + 0.001, 1, 3, 255, self.handshake(self.slots[1]))
        self.send(start + 0.3, CONNECT, name, 1, "", "", "")
        self.send(start + 2.3, TEXT, chat)
        for half in range(1, 2 * seconds):
            for sender in (0, 1):
                self.reliable(start + half / 2, sender, 5, 255)
        if leaves:
            self.reliable(start + seconds, 0, 4, 255, bytes(4))
        return in_order(self.datagrams)


def in_order(*lists):
    return sorted(itertools.chain(*lists), key=lambda datagram: datagram.time)


def ip_packets(datagram, number=1, mtu=65000):
    """The datagram as IP packets, of which each has up to `mtu` bytes of it."""
    source, destination = (ipaddress.ip_address(end[0]) for end in datagram[1:3])
    udp = struct.pack(">4H", datagram.source[1], datagram.destination[1], 8 + len(datagram.data), 0)
    udp += datagram.data
    for offset in range(0, len(udp), mtu):
        piece, more = udp[offset:offset + mtu], offset + mtu < len(udp)
        if source.version == 4:
            header = struct.pack(">BBHHHBBH", 0x45, 0, 20 + len(piece), number % 65536,
                                 more << 13 | offset // 8, 64, 17, 0)
        elif len(udp) > mtu:
            piece = struct.pack(">BBHI", 17, 0, offset | more, number) + piece
            header = struct.pack(">IHBB", 6 << 28, len(piece), 44, 64)
        else:
            header = struct.pack(">IHBB", 6 << 28, len(piece), 17, 64)
        yield header + source.packed + destination.packed + piece


def ether_type(packet):
    return b"\x08\x00" if packet[0] >> 4 == 4 else b"\x86\xdd"


LINKS = {
    "ethernet": (1, lambda ip: (bytes(12) + ether_type(ip) + ip).ljust(60, b"\0")),
    "vlan": (1, lambda ip: bytes(12) + b"\x88\xa8\0\5\x81\0\0\6" + ether_type(ip) + ip),
    "cooked": (113, lambda ip: bytes(14) + ether_type(ip) + ip),
    "cooked2": (276, lambda ip: ether_type(ip) + bytes(18) + ip),
    "raw": (101, lambda ip: ip),
    "loopback": (0, lambda ip: struct.pack("<I", 2 if ip[0] >> 4 == 4 else 24) + ip),
    "wifi": (105, lambda ip: bytes(32) + ip)}


def frames(datagrams, link, mtu, pieces, start):
    for number, datagram in enumerate(datagrams):
        for packet in pieces(list(ip_packets(datagram, number, mtu))):
            yield start * 10**6 + round(datagram.time * 1e6), LINKS[link][1](packet)


def pcap(datagrams, link="ethernet", snap=65535, mtu=65000, pieces=list, start=START):
    """`pieces` may reorder, repeat or omit the IP packets of one datagram."""
    return struct.pack("<IHH4I", 0xA1B2C3D4, 2, 4, 0, 0, snap, LINKS[link][0]) + b"".join(
        struct.pack("<4I", *divmod(time_us, 10**6), len(frame[:snap]), len(frame)) + frame[:snap]
        for time_us, frame in frames(datagrams, link, mtu, pieces, start))


def pcapng(datagrams, link="ethernet", start=START):
    def block(kind, body):
        body += bytes(-len(body) % 4)
        return struct.pack(">II", kind, len(body) + 12) + body + struct.pack(">I", len(body) + 12)
    return b"".join([
        block(0x0A0D0D0A, struct.pack(">IHHq", 0x1A2B3C4D, 1, 0, -1)),
        block(1, struct.pack(">HHI", LINKS[link][0], 0, 65535)),
        *(block(6, struct.pack(">IQII", 0, time_us, len(frame), len(frame)) + frame)
          for time_us, frame in frames(datagrams, link, 65000, list, start))])
