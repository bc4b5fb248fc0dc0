"""What the gateway says of the server, and how it finds one that is given by name."""
import os
import subprocess

import pytest

from enetends import Player, Server, event_with
from harness import PEERTOP, READY, free_port, wait_for


def upstream_fact(user):
    return user.json("status")["facts"].get("upstream")


def test_a_full_server_is_named_on_that_attempt_and_not_in_the_header(user):
    with Server(peers=1) as full:
        gateway = user.gateway(full.address)
        with Player(gateway.address) as first, Player(gateway.address) as second:
            second.wait_closed()
            details = event_with(user, "probably full")["details"]
            assert (details["stage"], details["cause"]) == ("gateway", "Probably full")
            assert details["stayed_ms"] >= 4000
            assert first.reaches(full.connection())
    assert [event for event in user.events() if event["kind"] == "upstream"] == []


def test_the_header_recovers_with_the_server_whose_game_sees_no_probe(user):
    port = free_port()
    with Player(user.gateway(f"127.0.0.1:{port}").address) as player:
        player.wait_closed()
    assert "--upstream" in event_with(user, "so it is down or full")["details"]["advice"]
    assert upstream_fact(user) == "not answering"
    with Server(peers=1, port=port) as server:
        wait_for(lambda: upstream_fact(user) is None)
        with Player(user.processes[0].address, 7) as player:
            assert player.reaches(server.connection())
        assert [link.connect_data for link in server.connections] == [7]


def gateway_with_hosts(user, hosts, upstream):
    """Starts a gateway for which names are looked up in `hosts`, and nowhere else."""
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("user namespaces are not allowed here")
    nsswitch = user.home / "nsswitch.conf"
    nsswitch.write_text("passwd: files\nhosts: files\n")
    script = ('mount --bind "$1" /etc/hosts && mount --bind "$2" /etc/nsswitch.conf && '
              'if [ -d /run/nscd ]; then mount -t tmpfs none /run/nscd; fi && shift 2 && exec "$@"')
    gateway = user.start("-rm", "sh", "-c", script, "sh", hosts, nsswitch, PEERTOP, "gateway",
                         "--listen", "127.0.0.1:0", "--upstream", upstream, "--admin",
                         "127.0.0.1:0", program="unshare")
    gateway.address = gateway.wait_output(READY).group(1)
    return gateway


def test_a_name_is_retried_from_the_start_followed_and_kept_when_it_fails(user):
    hosts, port = user.home / "hosts", free_port()
    hosts.write_text("")
    gateway = gateway_with_hosts(user, hosts, f"game.test:{port}")
    wait_for(lambda: upstream_fact(user) == "name not found")
    assert 'cannot find an IPv4 address for "game.test"' in gateway.stderr
    with Server(port=port) as old, Server(port=port, at="127.0.0.2") as new, \
            Player(gateway.address) as early:
        early.send(b"first")
        hosts.write_text("127.0.0.1 game.test\n")
        assert old.connection().wait_packets(1)[0].data == b"first"
        assert upstream_fact(user) is None
        hosts.write_text("")
        event_with(user, "its last one stays in use")
        with Player(gateway.address):
            old.connection(1)
        hosts.write_text("127.0.0.2 game.test\n")
        event_with(user, "has a new address")
        with Player(gateway.address) as late:
            assert late.reaches(new.connection()) and early.reaches(old.connection())


def test_a_lookup_that_never_ends_holds_nothing_up(user):
    hosts = user.home / "hosts"
    os.mkfifo(hosts)
    gateway = gateway_with_hosts(user, hosts, "game.test:9")
    with Player(gateway.address) as player:
        assert upstream_fact(user) == "being looked up"
        user.run("kick", 1)
        player.wait_closed()
    assert gateway.stop() == 0
