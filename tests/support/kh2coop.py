"""kh2coop's packets: protocol 2 as captured, and protocol 34 as its source lays it out."""
import collections
import re
import struct

from harness import ROOT

CAPTURE = ROOT / "tests" / "fixtures" / "kh2coop-v2.txt"
SESSION = "0123456789abcdef" * 2

Captured = collections.namedtuple("Captured", "kind channel data values")


def captured():
    """The capture's packets. Their `values` are pairs, in the packet's order."""
    blocks = re.findall(r"packet: (\w+)\n.*\nchannel: (\d).*\nhex: (\w+)\nvalues: (.*)",
                        CAPTURE.read_text())
    return [Captured(kind, int(channel), bytes.fromhex(data),
                     re.findall(r"([\w.]+)=('[^']*'|\S+)", values))
            for kind, channel, data, values in blocks]


def pack(layout, *values):
    return struct.pack("<" + layout, *values)


def text(string):
    return pack("H", len(string.encode())) + string.encode()


def frame(kind, *parts):
    payload = b"".join(parts)
    return pack("BH", kind, len(payload)) + payload


def hello(peer_id, name, difficulty=1, friendly_fire=0):
    return frame(4, pack("H", 34), *map(text, ("dev", "none", "none", peer_id, name)),
                 pack("4B", 0, 255, difficulty, friendly_fire))


def hello_reject(code, reason):
    return frame(16, pack("B", code), text(reason))


def session_state(peer_ids, difficulty, friendly_fire):
    members = [pack("IB", slot, slot) + text(peer_id) + text("sora") + pack("Q", 100 + slot)
               for slot, peer_id in enumerate(peer_ids)]
    return frame(10, *map(text, (SESSION, "dev", "none")),
                 pack("5I2BH", 0, 0, 0, 0, 0, 0, 0, len(members)), *members,
                 pack("2B", difficulty, friendly_fire))


def avatar(slot, hp):
    """The payload that AvatarState and AvatarRelay share."""
    return pack("IQ3B2H3ff3fI2fB4iI2Q", 9, 1000, slot, 2, 1, 4, 26, 1.5, 0, -2, 0.25, 0, 1, 0, 3,
                0.5, 1, 3, hp, 120, 30, 100, 0, 0, 0)


def envelope(inner, kind=0):
    return frame(34, text(SESSION), pack("5QBH", 100, 1, 1, 0, 0, kind, len(inner)), inner)


def place(world, room):
    return pack("I6H", 7, world, room, 0, 0, 0, 0)


def room_transition(world, room):
    return frame(20, place(world, room), pack("BIBBIB", 1, 99, 2, 1, 0, 2))


def enemy_hp(*enemies):
    return frame(23, pack("IQH", 7, 1, len(enemies)), *(pack("Hii", *each) for each in enemies))


def enemy_death(net_id, tail=b""):
    return frame(24, pack("IH", 7, net_id), tail)


def desync_notice(slot, bits):
    return frame(27, pack("BIB", slot, 7, bits))


def resync_key(request):
    return text(SESSION) + pack("2Q", 100, request)


def resync_request(request, mask):
    return frame(26, resync_key(request), place(4, 26), pack("B3Q", mask, 100, 101, 0))


def resync_result(request, reason, *targets):
    return frame(40, resync_key(request), pack("2B", reason, len(targets)),
                 *(pack("B2QBQ32x", slot, 100 + slot, 1, status, 5) + text(error)
                   for slot, status, error in targets))
