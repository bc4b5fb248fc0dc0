"""Network namespaces of a test's own, which need no privilege."""
import shutil
import subprocess

import pytest

IP = shutil.which("ip") or shutil.which("ip", path="/usr/sbin:/sbin")


def skip_without_namespaces():
    if not (IP and shutil.which("unshare") and shutil.which("nsenter")) or subprocess.run(
            ["unshare", "-Urn", IP, "link", "add", "type", "veth"], capture_output=True).returncode:
        pytest.skip("this machine does not let a user make network namespaces")


class Namespace:
    """It lasts as long as the process that holds it. A veth pair can join it to its `neighbour`."""

    def __init__(self, user, neighbour=None):
        self.user = user
        unshare = [*neighbour.enter, "unshare", "-n"] if neighbour else ["unshare", "-Urn"]
        holder = user.start(*unshare[1:], "sh", "-c", "echo made; exec cat", program=unshare[0])
        holder.wait_output("made")
        self.pid = holder.popen.pid
        self.enter = ["nsenter", "-t", str(self.pid), "-U", "-n", "--preserve-credentials"]
        self.ip("link set lo up")

    def run(self, *argv):
        return subprocess.run([*self.enter, *map(str, argv)], env=self.user.env, text=True,
                              timeout=60, capture_output=True)

    def start(self, *argv):
        return self.user.start(*self.enter[1:], *argv, program=self.enter[0])

    def ip(self, *commands):
        for command in commands:
            done = self.run(IP, *command.split())
            assert done.returncode == 0, done.stderr
