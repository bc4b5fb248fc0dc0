"""Advertising and searching: on loopback, and between network namespaces of the test's own."""
import csv
import io
import json
import socket
import threading
from contextlib import contextmanager

import cbor2
import pytest

from harness import PEERTOP, READY, free_port
from namespaces import Namespace, skip_without_namespaces

QUESTION, ANSWER = 0x7071, 0x7061


def advertised(user, name, port, *args):
    return user.relay("--session", name, "--advertise", "--discovery-port", port, *args)


def everyone(port):
    return f"127.255.255.255:{port}"


def question(nonce, size=1024, version=1):
    bare = len(cbor2.dumps([QUESTION, {0: version, 1: nonce, 2: bytes(256)}])) - 256
    return cbor2.dumps([QUESTION, {0: version, 1: nonce, 2: bytes(size - bare)}])


def loopback_socket(host="127.0.0.1"):
    made = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    made.bind((host, 0))
    made.settimeout(30)
    return made


@contextmanager
def fake_session(answers):
    """Gives the address of a fake session whose first reply is answers(nonce)."""
    with loopback_socket() as own:
        def serve():
            data, asker = own.recvfrom(2000)
            assert len(data) == 1024
            for fields in answers(cbor2.loads(data)[1][1]):
                own.sendto(cbor2.dumps([ANSWER, fields]), asker)
        thread = threading.Thread(target=serve)
        thread.start()
        yield f"127.0.0.1:{own.getsockname()[1]}"
        thread.join()


def answer(nonce, number, name):
    return {0: 1, 1: nonce, 3: number, 4: name, 5: 1, 6: 4, 13: 7782}


def test_every_session_that_shares_the_port_is_listed(user):
    port = free_port()
    caves = advertised(user, "caves", port, "--build", "1.4", "--max-peers", 8)
    user.bot(caves, "Ana", "--build", "1.4")
    arena = advertised(user, "arena", port, "--logins", "--map", "jun:pit")
    user.relay("--session", "quiet", "--discovery-port", port)
    first, second = user.json("discover", "--ask", everyone(port))
    assert (first["name"], first["udp"], first["login"], first["map"]) == (
        "arena", arena.address, True, "jun:pit")
    assert second == {
        "name": "caves", "players": 1, "max_players": 8, "login": False, "udp": caves.address,
        "tcp": None, "ws": None, "build": "1.4", "content": "none", "mod": "none", "map": None,
        "gamemode": None, "host": "127.0.0.1",
        "id": user.json("status", "-s", "caves")["facts"]["lan_id"]}
    text = user.run("discover", env={"PEERTOP_DISCOVER": everyone(port)}).stdout.splitlines()
    assert text[0].split()[:5] == ["NAME", "PLAYERS", "LOGIN", "UDP", "MAP"]
    assert text[2].split()[:5] == ["caves", "1/8", "no", caves.address, "-"]


def test_finding_nothing_says_why_and_the_profile_says_where(user):
    where = everyone(free_port())
    user.write_profile(f"[console]\ndiscover = {where}\n")
    del user.env["PEERTOP_DISCOVER"]
    done = user.run("discover", "--json", "--seconds", 0.1)
    assert json.loads(done.stdout) == []
    assert where in done.stderr and "--advertise" in done.stderr


@pytest.mark.parametrize("args, complaint", [
    ([], "searching is off"),
    (["--ask", "localhost"], "not an IPv4 address"),
    (["--ask", "127.0.0.1:0"], "1 to 65535"),
    (["--ask", "127.0.0.1", "--json", "--csv"], "choose one")])
def test_bad_choices_are_explained(user, args, complaint):
    assert complaint in user.run("discover", *args, status=2).stderr


def test_a_port_that_another_program_holds_is_named(user):
    with loopback_socket() as holder:
        done = user.run("relay", "--bind", "127.0.0.1", "--port", 0, "--admin", "127.0.0.1:0",
                        "--advertise", "--discovery-port", holder.getsockname()[1], status=None)
    assert done.returncode != 0 and "--discovery-port" in done.stderr


def test_only_a_whole_question_is_answered_and_never_at_greater_length(user):
    port = free_port()
    long_id = "a" * 63 + ":" + "b" * 63
    labels = [word for label in ("--build", "--content", "--mod") for word in (label, "x" * 128)]
    relay = advertised(user, "n" * 63, port, *labels, "--map", long_id, "--gamemode", long_id)
    with loopback_socket() as asker:
        for data in (question(b"tooshort", 1023), question(b"version0", version=0), bytes(1024),
                     question(b"too long", 4000), question(b"trailing") + b"\0", b"",
                     question(b"newer v2", version=2)):
            asker.sendto(data, ("127.0.0.1", port))
        data = asker.recv(2000)
    kind, fields = cbor2.loads(data)
    assert len(data) <= 1024 and kind == ANSWER
    assert fields == {0: 1, 1: b"newer v2", 3: fields[3], 4: "n" * 63, 5: 0, 6: 3, 7: False,
                      8: "x" * 128, 9: "x" * 128, 10: "x" * 128, 11: long_id, 12: long_id,
                      13: int(relay.address.split(":")[1]), 16: bytes([127, 0, 0, 1])}


def test_one_busy_asker_is_rate_limited_and_another_still_answered(user):
    port = free_port()
    advertised(user, "caves", port)
    answered = 0
    with loopback_socket() as busy, loopback_socket("127.0.0.2") as other:
        for _ in range(60):
            busy.sendto(question(b"repeated"), ("127.0.0.1", port))
        other.sendto(question(b"justonce"), ("127.0.0.1", port))
        assert cbor2.loads(other.recv(2000))[1][1] == b"justonce"
        busy.setblocking(False)
        with pytest.raises(BlockingIOError):
            while busy.recv(2000):
                answered += 1
    assert 20 <= answered < 60


def test_bad_answers_are_dropped_and_strange_text_is_made_safe(user):
    def answers(nonce):
        return [answer(b"not ours", 1, "unasked"), {**answer(nonce, 2, "newer"), 0: 2},
                {**answer(nonce, 3, "port"), 13: 70000}, answer(nonce, 4, 17),
                *[answer(nonce, 5, "=A1\x1b[2J\n")] * 2]
    shown = {}
    for form in ("", "--csv", "--json"):
        with fake_session(answers) as address:
            shown[form] = user.run("discover", "--ask", address, *form.split()).stdout
        assert "\x1b" not in shown[form]
    assert [line.split()[0] for line in shown[""].splitlines()] == ["NAME", r"=A1\x1b[2J\n"]
    assert [(row["name"], row["udp"]) for row in csv.DictReader(io.StringIO(shown["--csv"]))] == [
        (r"'=A1\x1b[2J\n", "127.0.0.1:7782")]
    assert [row["name"] for row in json.loads(shown["--json"])] == ["=A1\x1b[2J\n"]


def test_a_search_that_nobody_answers_says_what_to_check(user):
    with fake_session(lambda nonce: []) as address:
        done = user.run("discover", "--ask", address, "--seconds", 0.1)
    assert "only if its firewall lets the search in" in done.stderr


def test_one_machine_cannot_fill_the_list(user):
    with fake_session(lambda nonce: [answer(nonce, n, f"s{n}") for n in range(80)]) as address:
        done = user.run("discover", "--ask", address, "--json")
    assert len(json.loads(done.stdout)) == 64 and "more sessions answered" in done.stderr


class Machine(Namespace):
    def relay(self, *args):
        relay = self.start(PEERTOP, "relay", "--admin", "127.0.0.1:0", "--advertise", *args)
        relay.wait_output(READY)

    def discover(self, *args):
        done = self.run(PEERTOP, "discover", "--json", *args)
        assert done.returncode == 0, done.stderr
        return {found["name"]: found["udp"] for found in json.loads(done.stdout)}


def test_a_broadcast_crosses_a_network_but_only_a_private_one(user):
    skip_without_namespaces()
    del user.env["PEERTOP_DISCOVER"]  # the default is under test; all runs inside the namespaces
    host = Machine(user)
    guest = Machine(user, host)
    offline = guest.run(PEERTOP, "discover")
    assert offline.returncode == 3 and "cannot send to 255.255.255.255:7784" in offline.stderr

    host.ip(f"link add lan type veth peer name lan netns {guest.pid}")
    for number, machine in enumerate((host, guest), 1):
        machine.ip(f"addr add 192.168.7.{number}/24 dev lan",
                   f"addr add 203.0.113.{number}/24 dev lan", "link set lan up")
    guest.ip("route add default dev lan")
    host.relay("--session", "open")
    host.relay("--session", "bound", "--bind", "203.0.113.1", "--port", 7000)
    host.relay("--session", "private", "--bind", "127.0.0.1", "--port", 7001)
    assert guest.discover("--seconds", "2.5") == {"open": "192.168.7.1:7782",
                                                  "bound": "203.0.113.1:7000"}
    assert guest.discover("--ask", "203.0.113.255") == {}
    assert host.discover("--ask", "127.255.255.255")["private"] == "127.0.0.1:7001"
