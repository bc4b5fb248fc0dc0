"""`peertop simulate`, on the gateway and on the relay."""
import pytest

from enetends import Player, Server
from harness import wait_for
from scripted import ScriptedGame


def check_one_link_gets_worse_until_undone(user, victim, bystander):
    def peer(number):
        return next(one for one in user.json("peers") if one["id"] == number)

    def reads(number, key, least, most):
        wait_for(lambda: peer(number)[key] is not None and least <= peer(number)[key] <= most,
                 lambda: f"{key} from {least} to {most} in {peer(number)}", timeout=45)

    done = user.run("simulate", victim, "--latency", 150, "--jitter=40", "--loss", 20)
    assert "150 ms of latency, 40 ms of jitter, 20% loss" in done.stdout
    reads(victim, "rtt_ms", 150, 230)
    reads(victim, "jitter_ms", 5, 40)
    reads(victim, "loss_pct", 12, 28)
    reads(bystander, "rtt_ms", 0, 50)
    assert peer(victim)["simulated"] and peer(bystander)["simulated"] is None
    assert user.run("peers").stdout.count("[SIM]") == 1
    user.run("simulate", victim)
    assert peer(victim)["simulated"] is None
    reads(victim, "rtt_ms", 0, 50)


def test_on_the_gateway(user):
    with Server() as server:
        gateway = user.gateway(server.address)
        with Player(gateway.address) as first, Player(gateway.address):
            check_one_link_gets_worse_until_undone(user, 1, 2)
            first.send(b"still here")
            server.connection(0).wait_packets(1)


def test_on_the_relay(user):
    relay = user.relay()
    host, guest = user.bot(relay, "Ana"), user.bot(relay, "Mika")
    check_one_link_gets_worse_until_undone(user, guest.id, host.id)
    wait_for(lambda: user.peer("Mika")["sync"] == "ok")
    assert "diverged" not in [event["kind"] for event in user.events()]


@pytest.mark.parametrize("args, status, says", [
    (["--loss", "101"], 2, '--loss must be 0 to 100, not "101"'),
    (["--latency", "slow"], 2, "--latency must be 0 to 10000"),
    (["--lose", "1"], 2, 'did you mean "--loss"'),
    (["--loss", "1"], 1, "nothing can be simulated on that peer's link"),
])
def test_what_cannot_be_simulated_is_refused(user, args, status, says):
    ScriptedGame(user).peers("Mika")
    assert says in user.run("simulate", "Mika", *args, status=status).stderr
    assert user.peer("Mika")["simulated"] is None
