"""Drives avatars.c."""
from collections import namedtuple

from harness import wait_for
from measure import bench_program, cpu_seconds

AVATARS = bench_program("avatars")
PACKETS_EACH = 90
SERVING = r"serving on (\S+)\n"
Round = namedtuple("Round", "cpu_us sent lost")


def start_server(user, slots, pause_us):
    return user.start("serve", slots, pause_us, program=AVATARS).wait_output(SERVING)[1]


def check_decoded(user, players, session):
    """Each avatar's hp counts its player's packets."""
    peers, avatars = user.json("peers", "-s", session), user.json("records", "-s", session)
    assert [peer["name"] for peer in peers] == ["Sora"] * players
    assert not any({"unknown_packets", "broken_packets", "gaps"} & set(peer["details"])
                   for peer in peers)
    assert [avatar["fields"]["hp"] for avatar in avatars] == [PACKETS_EACH] * min(players, 256)


def play(user, process, players, session=None):
    """Measures `process` while players use its `address`. If it decodes, `session` is its name."""
    load = user.start("play", process.address, players, PACKETS_EACH, program=AVATARS)
    load.wait_json(event="seated")
    before = cpu_seconds(process.popen.pid)
    load.tell("go")
    done = load.wait_json(event="done")
    cpu_us = (cpu_seconds(process.popen.pid) - before) * 1e6 / (done["sent"] + done["answered"])
    lost = done["sent"] - done["answered"]
    if session and not lost:
        check_decoded(user, players, session)
    load.stop()
    if session:
        wait_for(lambda: not user.json("peers", "-s", session), "the players to leave")
    return Round(cpu_us, done["sent"], lost)
