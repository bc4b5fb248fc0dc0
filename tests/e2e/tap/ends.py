"""The programs that the live tests run in their namespaces. Each runs until it is interrupted."""
import contextlib
import heapq
import itertools
import select
import socket
import struct
import sys
import time

from enetends import Player, Server

SO_TIMESTAMPNS = 35


def server(host, port):
    with Server(at=host, port=int(port)):
        print("ready", flush=True)
        sys.stdin.read()


def player(address):
    """Sends each line of its input, which is hexadecimal, on channel 1."""
    with Player(address, at="0.0.0.0") as link:
        print("ready", flush=True)
        for line in sys.stdin:
            if line == "leave\n":
                link.disconnect()
            else:
                link.send(bytes.fromhex(line), channel=1)


def udp_socket(host):
    return socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM)


def proxy(host, port, server_host, server_port, delay=0):
    """Serves one player, delaying each way. It prints the round trips that it really gave."""
    front, back = udp_socket(host), udp_socket(server_host)
    front.bind((host, int(port)))
    back.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
    print("ready", flush=True)
    destinations = {back: (server_host, int(server_port))}
    queue, order, sent = [], itertools.count(), {}
    while True:
        wait = max(queue[0][0] - time.monotonic(), 0) if queue else None
        for ready in select.select([front, back], [], [], wait)[0]:
            data, stamps, _, destinations[ready] = ready.recvmsg(4096, 64)
            if stamps and data[0] & 0x80:
                seconds, nanoseconds = struct.unpack("ll", stamps[0][2])
                sent[data[2:4]] = seconds + nanoseconds / 1e9
            heapq.heappush(queue, (time.monotonic() + float(delay), next(order), data,
                                   back if ready is front else front))
        while queue and queue[0][0] <= time.monotonic():
            _, _, data, through = heapq.heappop(queue)
            now = time.time()
            through.sendto(data, destinations[through])
            first = data[4 if data[0] & 0x80 else 2:]
            if through is back and first[0] == 1 and first[6:8] in sent:
                print((now - sent.pop(first[6:8])) * 1000, flush=True)


def flood(host, port, count):
    out = udp_socket(host)
    for _ in range(int(count)):
        out.sendto(bytes(8000), (host, int(port)))


def echo(host, port):
    """Both ends of a conversation that is not ENet."""
    listener, caller = udp_socket(host), udp_socket(host)
    listener.bind((host, int(port)))
    for number in itertools.count():
        caller.sendto(b"status %d" % number, (host, int(port)))
        listener.sendto(*listener.recvfrom(100))
        time.sleep(0.01)


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        globals()[sys.argv[1]](*sys.argv[2:])
