"""soak.py SECONDS: joins, leaves, kicks, resyncs, restarts and bad links, in a seeded order.

It fails if a program crashes, hangs or leaks, or if one that runs throughout keeps growing.
"""
import collections
import json
import os
import random
import re
import signal
import statistics
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

from harness import SANITIZER_STATUS, User
from measure import memory_mib
from terminal import Terminal

MOST_BOTS = 10
SLACK, SLACK_MIB, SLACK_FILES = 1.05, 1, 8
PROFILE = """
[console]
history_seconds = 20
[alert lagging]
when = rtt > 100
"""
KEYS = "1 2 3 4 5 j k Enter Escape Space T t [ ] m c I > H".split()


class Soak:
    def __init__(self, user):
        self.user, self.rng = user, random.Random(1)
        self.done = collections.Counter()
        self.bots = []
        (user.home / "secret").write_text("soak secret\n")
        user.write_profile(PROFILE)
        self.steady = self.open_relay("steady", "--simulate")
        self.restarted = self.open_relay("restarted", "--logins")
        self.gateway = user.gateway(self.steady.address, "--session", "gateway")
        metrics = user.start("metrics", "--listen", "127.0.0.1:0")
        self.metrics_address = metrics.wait_output(r"127\.0\.0\.1:\d+")[0]
        self.screen = Terminal(user, (120, 40))
        self.screen.start("steady")
        self.screen.wait("live$")
        user.bot(self.steady, "Host", "--slot", 0, "--room-seconds", 7)
        self.watched = {"relay": self.steady.popen.pid, "gateway": self.gateway.popen.pid,
                        "metrics": metrics.popen.pid, "dashboard": self.screen.pid,
                        "recorder": user.start("record", user.home / "soak.rec", "-s",
                                               "restarted").popen.pid}

    def fill_event_buffers(self):
        """Fills the event buffers, which would otherwise look like memory growth."""
        for relay in (self.steady, self.gateway, self.restarted) * 42:
            self.user.run("bot", "--connect", relay.address, "--build", "old", "--count", 50,
                          "--seconds", 5, status=None)
        assert len(self.user.events("-s", "steady")) >= 1024

    def open_relay(self, name, *args):
        relay = self.user.relay("--session", name, "--max-peers", 8, "--tcp-port", 0, "--ws-port",
                                0, "--heartbeat-timeout-ms", 2000, *args)
        relay.streams = re.findall(r"can also dial (\S+)", relay.stderr)
        return relay

    def stop(self, process, how=signal.SIGINT):
        status = process.stop(how)
        assert status in (0, 1, 3) or how == signal.SIGKILL, f"{status}:\n{process.stderr}"

    def join(self):
        for bot in [bot for bot in self.bots if bot.popen.poll() is not None]:
            self.stop(bot)
            self.bots.remove(bot)
        if len(self.bots) >= MOST_BOTS:
            return self.leave()
        relay = self.rng.choice([self.steady, self.steady, self.restarted])
        address = self.rng.choice([relay.address, relay.address, *relay.streams])
        args = ["--name", f"bot{self.rng.randrange(6)}", "--drift-after", 2]
        if relay is self.restarted:
            args += ["--secret-file", self.user.home / "secret",
                     "--pin-file", self.user.home / "pin"]
        elif address == relay.address and self.rng.random() < 0.5:
            address = self.gateway.address
        if "://" not in address:
            args += ["--latency", self.rng.choice([0, 200]), "--loss", self.rng.choice([0, 25])]
        self.bots.append(self.user.start("bot", "--connect", address, *args))
        return True

    def leave(self):
        if self.bots:
            self.stop(self.bots.pop(0), self.rng.choice([signal.SIGINT] * 3 + [signal.SIGKILL]))
        return True

    def command(self, verb, *args):
        """Runs a command on a random player. True if it succeeded."""
        session = self.rng.choice(["steady", "steady", "restarted", "gateway"])
        listed = self.user.run("peers", "--json", "-s", session, status=None).stdout
        ids = [peer["id"] for peer in json.loads(listed or "[]") if peer["name"] != "Host"]
        return bool(ids) and self.user.run(verb, f"id:{self.rng.choice(ids)}", *args, "-s",
                                           session, "--timeout", 2, status=None).returncode == 0

    def kick(self):
        return self.command("kick", "soak")

    def resync(self):
        return self.command("resync")

    def degrade_link(self):
        return self.command("simulate", "--latency", 150, "--jitter", 80, "--loss", 20)

    def restart(self):
        self.stop(self.restarted, self.rng.choice([signal.SIGINT, signal.SIGKILL]))
        self.restarted = self.open_relay("restarted", "--logins")
        return True

    def look(self):
        self.screen.press(*self.rng.choices(KEYS, k=6), "6", "1")
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://{self.metrics_address}/metrics", timeout=30) as answer:
            return b"peertop_up" in answer.read()

    def step(self):
        actions = {self.join: 12, self.leave: 2, self.kick: 4, self.resync: 4, self.degrade_link: 2,
                   self.look: 3, self.restart: 0.5}
        action, = self.rng.choices(list(actions), list(actions.values()))
        self.done[action.__name__] += action()

    def sizes(self):
        return {name: (memory_mib(pid, "VmRSS"), len(os.listdir(f"/proc/{pid}/fd")))
                for name, pid in self.watched.items()}


def check_growth(samples):
    """Compares the last quarter of the samples with the third. The first half is warm-up."""
    quarter = len(samples) // 4
    grown = []
    for name in samples[0]:
        (mib, files), (later_mib, later_files) = (
            [statistics.median(column) for column in zip(*(sample[name] for sample in part))]
            for part in (samples[2 * quarter:3 * quarter], samples[3 * quarter:]))
        print(f"{name}: {mib:.1f} then {later_mib:.1f} MiB, "
              f"{files:.0f} then {later_files:.0f} files")
        if later_mib > mib * SLACK + SLACK_MIB or later_files > files + SLACK_FILES:
            grown.append(name)
    assert not grown, f"still growing: {grown}"


def main(seconds):
    with tempfile.TemporaryDirectory() as home:
        user = User(Path(home))
        # Freed memory that the sanitizer holds back would look like growth.
        user.env.update(ASAN_OPTIONS=f"exitcode={SANITIZER_STATUS}:quarantine_size_mb=2",
                        PEERTOP_DISCOVER="off")
        soak, samples = None, []
        try:
            soak = Soak(user)
            soak.fill_event_buffers()
            end = time.monotonic() + seconds
            while time.monotonic() < end:
                soak.step()
                samples.append(soak.sizes())
                time.sleep(0.1)
        finally:
            try:
                if soak:
                    soak.screen.close()
            finally:
                user.close()
        print(", ".join(f"{count} {name}" for name, count in sorted(soak.done.items())))
        assert len(+soak.done) == 7, "some action never succeeded"
        assert not user.run("status", "--from", "soak.rec").stderr.count("damaged")
        check_growth(samples)
        print("no crash, leak or growth")


if __name__ == "__main__":
    main(float(sys.argv[1]))
