"""`peertop tap` on live traffic. All of it stays in network namespaces of the test's own."""
import json
import signal
import statistics
import sys
from pathlib import Path

import pytest

from cube2 import CONNECT, TEXT, pack
from harness import PEERTOP, READY, ROOT, wait_for
from namespaces import Namespace, skip_without_namespaces

PORT = 28785
ENDS = (sys.executable, Path(__file__).with_name("ends.py"))


class Machine(Namespace):
    def end(self, *args):
        started = self.start(*ENDS, *args)
        started.wait_output("ready")
        return started

    def player(self, host, name, port=PORT):
        started = self.end("player", f"{host}:{port}")
        started.tell(pack(CONNECT, name, 1, "", "", "").hex())
        return started

    def tap(self, *flags):
        started = self.start(PEERTOP, "tap", "--port", PORT, "--game", "cube2", *flags)
        started.wait_output(READY)
        return started

    def ask(self, *args):
        done = self.run(PEERTOP, *args, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def wait_peer(self, name):
        return wait_for(lambda: [one for one in self.ask("peers") if one["name"] == name])[0]


@pytest.fixture
def host(user):
    skip_without_namespaces()
    user.env["PYTHONPATH"] = str(ROOT / "tests/support")
    return Machine(user)


@pytest.fixture
def container(user, host):
    """A second namespace, behind a veth pair on a bridge, whose MTU is less than ENet's."""
    inside = Machine(user, host)
    host.ip("link add name br0 type bridge", "addr add 172.17.0.1/24 dev br0",
            f"link add name veth0 mtu 1280 type veth peer name eth0 mtu 1280 netns {inside.pid}",
            "link set veth0 master br0 up", "link set br0 up")
    inside.ip("addr add 172.17.0.2/24 dev eth0", "link set eth0 up")
    inside.end("server", "172.17.0.2", PORT)
    return inside


def test_it_watches_a_running_server_and_refuses_every_command(host):
    host.end("server", "127.0.0.1", PORT)
    early = host.end("player", f"127.0.0.1:{PORT}")
    tap = host.tap()
    assert "watch-only" in tap.stderr
    tap.wait_output("was already connected")
    host.player("127.0.0.1", "Mika").tell(pack(TEXT, "good game").hex())
    tap.wait_output("good game")
    wait_for(lambda: "good game" in host.run(PEERTOP, "events", "--at", "end").stdout)
    status = host.ask("status")
    assert (status["session"], status["facts"]["tap"]) == ("tap", "watch-only")
    for command in (("kick", "Mika"), ("ban", "Mika", "1h"), ("run", "say", "hello")):
        done = host.run(PEERTOP, *command)
        assert done.returncode == 1 and "tap is watch-only" in done.stdout + done.stderr, command
    assert host.ask("bans") == []
    early.tell("leave")
    wait_for(lambda: [peer["name"] for peer in host.ask("peers")] == ["Mika"])
    assert tap.stop() == 0


def test_the_game_profile_reloads(user, host):
    profile = user.home / "mine.ini"
    profile.write_text("[game]\nname = first\n")
    host.tap("--game", profile)
    profile.write_text("[game]\nname = second\n")
    wait_for(lambda: host.ask("status")["facts"]["game"] == "second")


def test_the_round_trip_is_that_of_a_delaying_proxy(host):
    host.end("server", "127.0.0.1", PORT)
    proxy = host.end("proxy", "127.0.0.1", 4000, "127.0.0.1", PORT, 0.05)
    host.tap("--interface", "lo")
    host.player("127.0.0.1", "Mika", 4000)

    def agrees():
        shown, given = host.wait_peer("Mika")["rtt_ms"], proxy.stdout.split("\n")[1:-1]
        return shown and len(given) > 3 and abs(shown - statistics.median(map(float, given))) <= 3
    wait_for(agrees, lambda: f"{host.ask('peers')} to agree with {proxy.stdout}")


@pytest.mark.parametrize("interface", ["any", "veth0"])
def test_a_server_behind_a_bridge_with_ip_fragments(host, container, interface):
    tap = host.tap("--interface", interface)
    player = host.player("172.17.0.2", "Mika")
    player.tell(pack(TEXT, "in two pieces" + "." * 1300).hex())
    tap.wait_output("in two pieces")
    assert [peer["address"].split(":")[0] for peer in host.ask("peers")] == ["172.17.0.1"]
    assert " promiscuity 0 " in host.run("ip", "-d", "link", "show", "br0").stdout


def test_a_published_port_shows_the_player_once_at_its_own_address(host, container):
    """A container engine's proxy forwards IPv6 on the host to the same port inside."""
    host.end("proxy", "::1", PORT, "172.17.0.2", PORT)
    host.end("proxy", "127.0.0.1", 4000, "::1", PORT)
    tap = host.tap()
    host.player("127.0.0.1", "Mika", 4000)
    wait_for(lambda: host.wait_peer("Mika")["rtt_ms"] is not None)
    assert [peer["address"][:6] for peer in host.ask("peers")] == ["[::1]:"]
    assert tap.stderr.count("connected") == 1


def test_what_the_kernel_drops_is_a_gap(host):
    host.end("server", "127.0.0.1", PORT)
    tap = host.tap()
    player = host.player("127.0.0.1", "Mika")
    host.wait_peer("Mika")
    tap.send_signal(signal.SIGSTOP)
    assert host.run(*ENDS, "flood", "127.0.0.2", PORT, 6000).returncode == 0
    tap.send_signal(signal.SIGCONT)
    tap.wait_output(r"the kernel left \d+ packets out")
    player.tell(pack(TEXT, "still here").hex())
    tap.wait_output("Mika.*still here")
    assert host.ask("status")["facts"]["gaps"] >= 1


def test_a_port_that_is_not_enet_says_so(host):
    tap = host.tap()
    host.start(*ENDS, "echo", "127.0.0.1", PORT)
    tap.wait_output("traffic is not ENet")
    assert "not ENet" in host.ask("status")["facts"]["not_followed"]


def test_an_interface_that_goes_away_ends_it(host, container):
    tap = host.tap("--interface", "veth0")
    host.ip("link delete veth0")
    assert tap.wait() == 1 and "the capture on veth0 has failed" in tap.stderr


def test_an_unknown_interface_lists_the_others(host):
    done = host.run(PEERTOP, "tap", "--port", PORT, "--interface", "eth9")
    assert done.returncode == 2 and 'no interface named "eth9"' in done.stderr
    assert "lo" in done.stderr.split("up: ")[1]


def test_without_the_right_to_capture_it_says_how_to_get_it(user, host):
    done = host.run("unshare", "-U", PEERTOP, "tap", "--port", PORT)
    assert done.returncode == 4 and "setcap cap_net_raw" in done.stderr
    assert not (user.home / ".local").exists()
