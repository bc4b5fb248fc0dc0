"""The metrics and the example rules, before Debian's promtool and Prometheus."""
import json
import re
import socket
import subprocess
from urllib.parse import quote

import pytest

from exporter import Exporter, fetch, samples
from harness import ROOT, wait_for
from scripted import ScriptedGame

PROGRAMS = ROOT / "build/prometheus/usr/bin"
RULES = ROOT / "contrib/prometheus-rules.yml"


def promtool(*args, stdin=""):
    assert (PROGRAMS / "promtool").exists(), "promtool is missing; make test-interop unpacks it"
    done = subprocess.run([PROGRAMS / "promtool", *args], input=stdin, encoding="utf-8",
                          capture_output=True, timeout=60)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def exporter(user):
    """Serves a relay with two bots, a game with awkward names, and a session that has stopped."""
    relay = user.relay("--session", "friday")
    user.bot(relay, "Ana", "--slot", 0)
    user.bot(relay, "Jun")
    game = ScriptedGame(user, "odd")
    for peer in game.peers("Mika", "Mika", r'"}\x0a\xff\x5c'):
        game.do(f"rtt {peer} 184")
    stopped = ScriptedGame(user, "stopped")
    served = Exporter(user)
    stopped.process.stop()
    manual = (ROOT / "docs/reference/metrics.md").read_text()
    documented = {name.replace("BY", by) for by in ("type", "field", "kind")
                  for name in re.findall(r"^\| `peertop_(\w+)`", manual, re.M)}
    wait_for(lambda: {key[0] for key in served.scrape()} == documented,
             lambda: documented ^ {key[0] for key in served.scrape()})
    return served


def test_promtool_accepts_the_metrics_and_the_rules(user, exporter):
    text = fetch(exporter.address).text
    promtool("check", "metrics", stdin=text)
    promtool("check", "metrics", stdin=user.run("metrics").stdout)
    promtool("check", "rules", RULES)
    used = set(re.findall(r"peertop_(\w+)", RULES.read_text()))
    assert used <= {key[0] for key in samples(text)}


def test_prometheus_scrapes_it_and_notices_the_stopped_session(user, exporter):
    config = user.home / "prometheus.yml"
    config.write_text(json.dumps({
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": [str(RULES)],
        "scrape_configs": [{"job_name": "peertop",
                            "static_configs": [{"targets": [exporter.address]}]}]}))
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    user.start(f"--config.file={config}", f"--storage.tsdb.path={user.home / 'data'}",
               f"--web.listen-address={address}",
               program=PROGRAMS / "prometheus").wait_output("ready to receive web requests")

    def query(expression):
        answer = json.loads(fetch(address, f"/api/v1/query?query={quote(expression)}").text)
        return sorted((row["metric"]["session"], float(row["value"][1]))
                      for row in answer["data"]["result"])

    wait_for(lambda: query("peertop_up") == [("friday", 1), ("odd", 1), ("stopped", 0)])
    assert query("peertop_peers") == [("friday", 2), ("odd", 3)]
    assert query('peertop_peer_rtt_seconds{session="odd"}') == [("odd", 0.184)] * 3
    wait_for(lambda: query('ALERTS{alertname="PeertopSessionDown"}') == [("stopped", 1)])
