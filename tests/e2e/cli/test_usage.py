"""Help, mistakes on the command line, and the demo without a terminal."""
import re
import subprocess
from pathlib import Path

import pytest

from harness import PEERTOP, wait_for


def test_every_command_has_help(user):
    overview = user.run("--help").stdout
    commands = re.findall(r"^  ([a-z][a-z-]+) ", overview, re.M)
    assert {"demo", "peers", "kick", "friendly-fire", "relay", "bot", "check"} <= set(commands)
    for command in commands:
        assert user.run(command, "--help").stdout.startswith(f"Usage: peertop {command}")
    assert re.fullmatch(r"peertop \d+\.\d+\.\d+\n", user.run("--version").stdout)


@pytest.mark.parametrize("args, says", [
    (["peerz"], 'did you mean "peers"'),
    (["kcik", "Mika"], 'did you mean "kick"'),
    (["stauts", "--json"], 'did you mean "status"'),
    (["peers", "--jsno"], 'did you mean "--json"'),
    (["peers", "-s"], "needs a value"),
    (["peers", "extra"], "one argument too many"),
    (["kick"], "usage: peertop kick PEER"),
    (["peers", "--timeout", "soon"], '--timeout must be 0.1 to 3600, not "soon"'),
    (["peers", "-s", "host:99999"], "0 to 65535"),
    (["peers", "-s", "[::1]:7783"], "IPv6"),
    (["peers", "-c", "missing.ini"], "cannot read missing.ini"),
    (["records", "--filter", "type=Enemy hp<low"], "at character 15: < needs a number"),
    (["127.0.0.1:9"], "needs a terminal"),
])
def test_a_mistake_is_named(user, args, says):
    done = user.run(*args, status=2)
    assert says in done.stderr and not done.stdout


def test_output_that_cannot_be_written_is_a_failure(user):
    with open("/dev/full", "w") as full:
        done = subprocess.run([PEERTOP, "--help"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and "cannot write" in done.stderr


def bound_addresses(pid):
    inodes = {re.sub(r"\D", "", str(link.readlink())) for link in Path(f"/proc/{pid}/fd").iterdir()
              if str(link.readlink()).startswith("socket:")}
    rows = [line.split() for line in Path("/proc/net/udp").read_text().splitlines()[1:]]
    return [row[1].split(":")[0] for row in rows if row[9] in inodes]


def test_the_demo_without_a_terminal_prints_a_measured_roster(user):
    demo = user.start("demo")

    def many_sockets():
        try:
            found = bound_addresses(demo.popen.pid)
        except FileNotFoundError:
            return None
        return found if len(found) >= 6 else None
    assert set(wait_for(many_sockets)) == {"0100007F"}
    assert demo.wait() == 0
    title, *rows = demo.stdout.splitlines()
    assert "RTT" in title and len(rows) >= 3
    assert len({re.search(r"([\d.]+) ms", row)[1] for row in rows}) >= 3
    user.run("peers", status=3)
