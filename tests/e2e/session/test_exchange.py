"""The bots' requests, inputs and snapshots, as a console sees them."""
import re

from harness import wait_for


def test_a_peers_detail_has_its_requests_input_lag_and_backlog(user):
    relay = user.relay()
    user.bot(relay, "Ana", "--streams=off")
    user.bot(relay, "Mika", "--latency", 200)

    def details():
        found = user.peer("Mika")["details"]
        return found.get("requests_out") and "input_lag_ms" in found and \
            re.match(r"[1-9]\d* interpolated", found.get("samples", "")) and found
    found = wait_for(details)
    assert found["input_lag_ms"] >= 200 and found["requests_in"] >= 1
    assert "requests_failed" in found and "send_backlog_bytes" in found
    assert not {"input_lag_ms", "requests_in"} & set(user.peer("Ana")["details"])
