"""What a console sees of a wrapped server, however that server is built and started."""
import re
import signal
import socket
import time

import enet
import pytest

from badlink import BadLink, loopback_socket, split
from enetends import Server, event_with
from harness import wait_for
from wrapped import ECHO_SERVER, Wrapped, message


def names(user):
    return sorted(peer["name"] or "" for peer in user.json("peers"))


def check_roster_chat_and_kick(user, server, link):
    link.send(message(2, "hi all"))
    assert event_with(user, "hi all")["text"] == "Mika: hi all"
    assert "code 42" in user.run("kick", "Mika").stdout
    assert link.wait_closed() == 42
    server.wait_disconnect(42)
    assert "Mika" not in names(user)


@pytest.mark.parametrize("options", ["", "tick=10", "calls=msg", "calls=from", "calls=chk",
                                     "calls=mmsg", "fork=1", "dup=1 info=1"])
def test_however_the_server_uses_its_socket(user, options):
    with Wrapped(user, *options.split()) as server:
        link = server.join("Mika", connect_data=5, at="127.0.0.2")
        peer = user.peer("Mika")
        assert peer["address"] == f"127.0.0.2:{link.end.host.address.port}"
        assert peer["details"]["connect_data"] == 5
        check_roster_chat_and_kick(user, server, link)


def test_it_keeps_a_history(user):
    with Wrapped(user) as server:
        server.join("Mika")
        wait_for(lambda: "Mika" in user.run("peers", "--at", "end", status=None).stdout)
        assert list(user.home.glob(".local/state/peertop/*/history/*.rec"))


@pytest.mark.parametrize("compress, options", [("range", "range=1"), ("crc32", "checksum=crc32"),
                                               (True, "range=1 checksum=crc32")])
def test_compression_and_checksum_are_recognised(user, compress, options):
    with Wrapped(user, *options.split()) as server:
        link = server.join("Mika", compress=compress)
        link.send(message(2, "ha" * 100))
        event_with(user, "ha" * 100)
        check_roster_chat_and_kick(user, server, link)


def test_ipv6(user):
    try:
        socket.socket(socket.AF_INET6, socket.SOCK_DGRAM).bind(("::1", 0))
    except OSError:
        pytest.skip("this machine has no IPv6")
    with Wrapped(user, "calls=from", "ipv6=1") as server:
        with BadLink(f"::1:{split(server.address)[1]}") as wire:
            link = server.join("Mika", wire.address)
            assert user.peer("Mika")["address"].startswith("[::1]:")
            user.run("ban", "Mika", "1h")
            assert link.wait_closed() == 42
            assert server.is_refused(wire.address) == 42


@pytest.mark.parametrize("script", [
    '"$0"; exit $?', 'exec "$0"', '"$0" &',
    'exec /usr/bin/python3 -c "import subprocess, sys; subprocess.run(sys.argv[1])" "$0"'])
def test_through_a_start_script(user, script):
    """The last closes the descriptors that it inherited."""
    with Wrapped(user, command=["sh", "-c", script, ECHO_SERVER]) as server:
        check_roster_chat_and_kick(user, server, server.join("Mika"))


def test_several_hosts_on_threads_share_one_roster(user):
    with Wrapped(user, "hosts=3") as server:
        links = [server.join(name, address)
                 for name, address in zip(["Ana", "Jun", "Mika"], server.addresses)]
        check_roster_chat_and_kick(user, server, links[2])
        assert names(user) == ["Ana", "Jun"]


def test_port_chooses_one_host(user):
    with loopback_socket() as taken:
        port = taken.getsockname()[1]
    script = f'"$0" port={port} >/dev/null & exec "$0"'
    with Wrapped(user, flags=["--port", port], command=["sh", "-c", script, ECHO_SERVER]) as server:
        other = server.connect()
        other.send(message(1, "Jun"))
        other.wait_packets(1)
        server.join("Mika", f"127.0.0.1:{port}")
        assert names(user) == ["Mika"]
        server.signal(signal.SIGTERM)
        server.wrap.send_signal(signal.SIGTERM)


def test_an_info_port_still_answers_and_is_no_player(user):
    with Wrapped(user, "info=1") as server, loopback_socket() as browser:
        browser.settimeout(30)
        browser.connect(("127.0.0.1", int(server.output.wait_output(r"info (\d+)")[1])))
        looks_like_a_ping = bytes.fromhex("8000 0001 85ff0001")
        for _ in range(3):
            browser.send(looks_like_a_ping)
            assert browser.recv(100) == looks_like_a_ping
        server.join("Mika")
        assert names(user) == ["Mika"]


def test_a_connection_that_the_server_makes_is_no_player(user):
    with Server() as master, Wrapped(user, f"master={split(master.address)[1]}") as server:
        link = master.connection()
        assert link.reaches(link) and link.reaches(link)
        server.join("Mika")
        assert names(user) == ["Mika"]


@pytest.mark.parametrize("compress, options", [(False, ""), ("crc32", "checksum=crc32"),
                                               ("range", "range=1")])
def test_the_round_trip_leaves_out_the_servers_tick(user, compress, options):
    """On a loaded machine the other programs add delay, so this looks for one good reading."""
    with Wrapped(user, "tick=80", *options.split()) as server, loopback_socket() as other, \
            BadLink(server.address, delay=0.025) as wire:
        # The shim times the first datagram of a tick in any case, so another one goes ahead.
        wire.passes_up = lambda data: other.sendto(b"?", wire.upstream)
        link = server.join("Mika", wire.address, compress=compress)
        # This puts a packet beside each acknowledgement, which makes it worth compressing.
        link.end.host.intercept = lambda *_: link.peer.send(1, enet.Packet(bytes(40))) and False
        readings = []

        def is_close():
            readings.append(user.peer("Mika")["rtt_ms"])
            return readings[-1] is not None and 50 <= readings[-1] < 58

        wait_for(is_close, lambda: f"50 ms in {readings}")
        peer = wait_for(lambda: (one := user.peer("Mika"))["in_bytes_per_s"] and one)
        assert 0 < peer["in_bytes_per_s"] < 1000


def test_reliable_packets_are_decoded_once_and_in_order_on_a_bad_link(user):
    with Wrapped(user) as server, BadLink(server.address, delay=0.005) as wire:
        link = server.join("Mika", wire.address)
        wire.loss = 0.15
        for number in range(30):
            link.send(message(2, f"line {number}") + bytes(3000 * (number % 5 == 0)))
        event_with(user, "line 29")
        assert [event["text"] for event in user.events() if event["kind"] == "chat"] == [
            f"Mika: line {number}" for number in range(30)]


def test_leaving_and_timing_out(user):
    with Wrapped(user, "timeout=1000") as server:
        server.join("Ana")
        server.join("Jun").disconnect(9)
        assert event_with(user, "Jun left with code 9")["details"]["cause"] == "Left"
        server.join("Mika").end.paused = True
        server.wait_disconnect(0)
        assert event_with(user, "Mika timed out")["details"]["cause"] == "Timeout"
        assert names(user) == ["Ana"]


def test_a_stalled_server_is_not_blamed_on_its_players(user):
    with Wrapped(user) as server:
        link = server.join("Mika")
        server.signal(signal.SIGSTOP)
        link.send(message(2, "anyone?"))
        until = time.monotonic() + 3.2
        while time.monotonic() < until:
            assert not user.peer("Mika")["silent_s"]
        server.signal(signal.SIGCONT)
        assert re.search(r"did not read .* for [3-9]", event_with(user, "did not read")["text"])
        assert user.peer("Mika")["id"] == link.id


def test_a_restarted_server_loses_its_players(user):
    with Wrapped(user, command=["sh", "-c", '"$0"; exec "$0" >/dev/null', ECHO_SERVER]) as server:
        server.join("Mika")
        server.signal(signal.SIGTERM)
        event_with(user, "Mika is gone: the server closed its socket")
        assert names(user) == []
        server.wrap.send_signal(signal.SIGTERM)


def test_packets_can_be_printed_for_decode(user):
    with Wrapped(user) as server:
        server.join("Mika").send(message(2, "hi all") + bytes(3000))
        event_with(user, "hi all")
        printed = user.run("packets", "--hex").stdout
        assert "00" * 3000 in printed.replace(" ", "")
        decoded = user.run("decode", "--game", "./echo.ini", "-", stdin=printed, status=None)
        assert "hi all" in decoded.stdout
