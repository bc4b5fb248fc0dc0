"""Compares a relay full of bots with a bare ENet server at the same datagram rate and size.

Both run inside counted.c, which counts their sendmsg() and recvmsg() calls. The bare server and its
clients are then given the relay's rates and mean sizes, and their actual traffic is reported too.
RELAY_SECONDS in the environment shortens the run.
"""
import os
import re
import struct
import time
from collections import Counter, namedtuple

from harness import READY, wait_for
from measure import Row, bench_program, cpu_seconds, cpu_shares, memory_mib

RATE, SETTLE_SECONDS = 10, 2
SECONDS = int(os.environ.get("RELAY_SECONDS", 60))

Load = namedtuple("Load", "cpu clients_cpu rate_in size_in rate_out size_out")


def start_counted(user, name, *args):
    process = user.start(user.home / name, *args, program=bench_program("counted"))
    process.counts = lambda: struct.unpack("4Q", (user.home / name).read_bytes())
    return process


def watch(server, clients, seconds):
    time.sleep(SETTLE_SECONDS)
    before, began = server.counts(), time.monotonic()
    cpu = cpu_shares([server.popen.pid, clients.popen.pid], seconds)
    took = time.monotonic() - began
    got, got_bytes, sent, sent_bytes = (b - a for a, b in zip(before, server.counts()))
    return Load(*cpu, round(got / took), round(got_bytes / got),
                round(sent / took), round(sent_bytes / sent))


def describe(load):
    return (f"{load.rate_in} datagrams/s in, of {load.size_in} bytes; {load.rate_out} out, of "
            f"{load.size_out}; its clients took {load.clients_cpu:.0f}%")


def closings(bots):
    return Counter(re.findall(r": closed (.*)", bots.stdout))


def bare_load(user, peers, like, seconds):
    server = start_counted(user, "bare", "serve", peers, like.rate_out, like.size_out)
    port = server.wait_output(r"port (\d+)\n")[1]
    clients = start_counted(user, "clients", "load", peers, like.rate_in, like.size_in, port)
    server.wait_output("full")
    return watch(server, clients, seconds)


def run(user, share):
    peers, seconds = round(4095 * share), max(SECONDS * share, 3)
    relay = start_counted(user, "relay", "relay", "--bind", "127.0.0.1", "--port", 0,
                          "--admin", "127.0.0.1:0", "--max-peers", peers)
    address = relay.wait_output(READY)[1]
    began = time.monotonic()
    bots = user.start("bot", "--connect", address, "--count", peers, "--rate", RATE)
    wait_for(lambda: bots.stdout.count(": admitted") == peers,
             lambda: f"every bot to be admitted; closed: {dict(closings(bots))}")
    yield Row(f"Admitting {peers} bots to a relay", time.monotonic() - began, "the limit", 5, "s",
              most=1, note=f"by then the relay had used {cpu_seconds(relay.popen.pid):.2f} s of "
                           f"CPU, and the bots {cpu_seconds(bots.popen.pid):.2f} s")

    load = watch(relay, bots, seconds)
    memory = memory_mib(relay.popen.pid)
    states = [peer["sync"] for peer in user.json("peers")]
    dropped = closings(bots) or Counter(re.findall(r" was dropped (.*)", relay.stderr))
    bots.stop()
    relay.stop()
    yield Row(f"Bots still playing after {seconds:g} s: those admitted", peers, "those left",
              min(peers - sum(dropped.values()), len(states)), "bots", most=1,
              note=f"{states.count('ok')} have copies that the relay has checked and found right"
                   + "".join(f"\n    {count} closed {why}" for why, count in dropped.items()))
    yield Row("Datagrams a second that the bots' moves should make", peers * RATE,
              "those that the relay read", load.rate_in, "a second", most=1)
    yield Row(f"The relay's peak memory with {peers} bots", memory, "the limit", 64, "MiB", most=1)

    bare = bare_load(user, peers, load, min(seconds, 20))
    yield Row(f"The relay's CPU with {peers} bots at {RATE} updates/s", load.cpu,
              "a bare ENet server", bare.cpu, "% of a core", most=1.5,
              note=f"relay: {describe(load)}\n    bare: {describe(bare)}")
