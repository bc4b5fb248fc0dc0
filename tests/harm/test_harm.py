"""Compares what the players of one ENet game receive with peertop attached and without.

A way of attaching is a function that takes the server's port and returns the port that players
connect to, and the peertop process if it has one. Add a new one to BESIDE or IN_FRONT. wrap has to
start the game itself, so it has play_wrapped() in place of such a function.
"""
import json
import os
import signal

import pytest

from badlink import split
from harness import BUILD, free_port, wait_for
from wrapped import FOLLOWING

GAME = str(BUILD / "tests/harm/game")
PACKET_SIZE = 64
CONDITIONS = {"calm": [], "spike": ["spike=60"], "loss": ["loss=10"], "stall": ["stall=3500"],
              "long-stall": ["stall=8000"]}


def bare(user, port):
    return port, None


def agent(user, port):
    return port, None


def console(user, port):
    """Attaches a recorder, which subscribes to every table as the dashboard does."""
    path = user.home / "session.ptrec"
    recorder = user.start("record", path)
    wait_for(lambda: path.exists() and path.stat().st_size)
    return port, recorder


def gateway(user, port):
    process = user.gateway(f"127.0.0.1:{port}")
    return split(process.address)[1], process


GAME_OPTIONS = {bare: [], agent: ["agent"], console: ["agent", "paced"], gateway: ["paced"]}
BESIDE = [agent, console]  # the game's datagrams do not pass through peertop
IN_FRONT = [gateway]


def play(user, attach, options, signals=None):
    """Returns each player's counts. `signals` maps a game second to a signal for peertop."""
    game = user.start(*GAME_OPTIONS[attach], *options, program=GAME)
    port, process = attach(user, int(game.wait_output(r"server on port (\d+)\n").group(1)))
    game.tell(str(port))
    for second, number in (signals or {}).items():
        game.wait_output(f"second {second}\n")
        assert process.popen.poll() is None
        process.send_signal(number)
    assert game.popen.wait(120) == 0, game.stderr
    return counts(game)


def play_wrapped(user, options, attach=bare, number=None):
    """Returns each player's counts. The signal `number` goes to peertop half way through play."""
    port = free_port()
    wrap = user.start("wrap", "--admin", "127.0.0.1:0", "--port", port, "--", GAME, f"port={port}",
                      "hold=12", *options)
    pid = wrap.wait_output(FOLLOWING)[1]
    recorder = attach(user, port)[1]
    wrap.tell(str(port))
    wrap.wait_output("second 12\n")
    wait_for(lambda: len(user.json("peers")) == 3, "the players in the roster")
    if number:
        wrap.send_signal(number)
        os.waitid(os.P_PID, wrap.popen.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
    wrap.tell("")
    wrap.wait_output(r"(?m)(^\{.*\n){3}")
    assert not recorder or recorder.popen.poll() is None

    follower = wrap
    if number == signal.SIGSTOP:
        wrap.send_signal(signal.SIGCONT)
    elif number == signal.SIGKILL:
        follower = user.start("wrap", "--pid", pid)
        follower.wait_output(FOLLOWING)
    # A new peertop counts only what came after the old one, which is just under half.
    check_shim_copied(user, counts(wrap), share=0.45 if number == signal.SIGKILL else 1)
    wrap.tell("")
    assert follower.wait() == 0, follower.stderr
    return counts(wrap)


def check_shim_copied(user, players, share):
    """Without this, a shim that was never loaded would pass every comparison."""
    def seen(way):
        return sum(peer["details"].get(f"ch{channel}_{way}_bytes", 0)
                   for peer in user.json("peers") for channel in (0, 1)) // PACKET_SIZE

    for way, key in (("in", "up"), ("out", "down")):
        delivered = total(players, f"reliable_{key}") + total(players, f"unreliable_{key}")
        assert delivered
        wait_for(lambda: seen(way) >= share * delivered,
                 lambda: f"{delivered} packets {key}, of which peertop has {seen(way)}")


def counts(game):
    players = [json.loads(line) for line in game.stdout.splitlines() if line.startswith("{")]
    assert len(players) == 3
    return players


def total(players, key):
    return sum(player[key] for player in players)


def check_no_worse(got, without, lost_anyway=0):
    """Another process runs on its own clock, so unreliable packets may differ by 5%."""
    for player, alone in zip(got, without):
        assert player["kept"] >= alone["kept"]
        assert player["reliable_down"] >= alone["reliable_down"]
        assert player["reliable_up"] >= alone["reliable_up"]
    for key in ("unreliable_down", "unreliable_up"):
        assert total(got, key) >= (0.95 - lost_anyway) * total(without, key)


def test_each_condition_costs_the_bare_game_something(user):
    runs = {name: play(user, bare, options) for name, options in CONDITIONS.items()}
    calm = runs.pop("calm")
    assert total(calm, "kept") == 3 and total(calm, "reliable_down") == 60
    for players in runs.values():
        assert sum(total(players, key) - total(calm, key)
                   for key in ("unreliable_down", "unreliable_up")) < -50
    assert [total(runs[name], "kept") for name in ("stall", "long-stall")] == [3, 2]


@pytest.mark.parametrize("attach", BESIDE)
@pytest.mark.parametrize("condition", CONDITIONS)
def test_beside_the_game_nothing_differs(user, attach, condition):
    """The counts include a hash of ENet's throttle, round trip and timeouts at both ends."""
    assert play(user, attach, CONDITIONS[condition]) == play(user, bare, CONDITIONS[condition])


@pytest.mark.parametrize("seed", range(1, 9))
def test_nothing_differs_with_all_conditions_at_once(user, seed):
    options = [f"seed={seed}", f"loss={4 * seed}", f"spike={50 * seed}", f"stall={900 * seed}",
               f"compress={seed % 2}"]
    assert play(user, agent, options) == play(user, bare, options) == play_wrapped(user, options)


@pytest.mark.parametrize("signals", [{5: signal.SIGSTOP}, {12: signal.SIGKILL}],
                         ids=["stalled", "killed"])
def test_a_console_that_fails_changes_nothing(user, signals):
    options = CONDITIONS["spike"]
    assert play(user, console, options, signals) == play(user, bare, options)


@pytest.mark.parametrize("attach", [bare, console], ids=["alone", "console"])
@pytest.mark.parametrize("condition", CONDITIONS)
def test_under_wrap_nothing_differs(user, attach, condition):
    options = CONDITIONS[condition]
    assert play_wrapped(user, options, attach) == play(user, bare, options)


def test_under_wrap_nothing_differs_in_real_time(user):
    """The other runs are over before most of wrap's timers have fired."""
    options = ["loss=10", "spike=60", "stall=3500"]
    assert play_wrapped(user, ["paced", *options], console) == play(user, bare, options)


@pytest.mark.parametrize("number", [signal.SIGSTOP, signal.SIGKILL], ids=["stalled", "killed"])
def test_a_wrap_that_fails_changes_nothing(user, number):
    options = CONDITIONS["spike"]
    assert play_wrapped(user, options, number=number) == play(user, bare, options)


@pytest.mark.parametrize("attach", IN_FRONT)
@pytest.mark.parametrize("condition", CONDITIONS)
def test_in_front_of_the_game_players_get_no_less(user, attach, condition):
    options = CONDITIONS[condition]
    check_no_worse(play(user, attach, options), play(user, bare, options))


def test_a_stalled_gateway_keeps_every_player_and_reliable_packet(user):
    got = play(user, gateway, [], {16: signal.SIGSTOP, 18: signal.SIGCONT})
    check_no_worse(got, play(user, bare, []), lost_anyway=2 / 20)


def test_a_killed_gateway_takes_its_players_along_and_leaves_the_server_running(user):
    """This drawback of a proxy is documented in docs/guide/gateway.md."""
    got = play(user, gateway, [], {8: signal.SIGKILL})
    assert total(got, "kept") == 0 and total(got, "reliable_down") >= 3 * 5


@pytest.mark.parametrize("latency", [5, 20, 100, 1000])
def test_simulate_adds_what_was_asked_at_a_16_ms_tick(user, latency):
    got, without = play(user, agent, [f"simulate={latency}"]), play(user, bare, [])
    assert abs(total(got, "delay_up") - total(without, "delay_up") - 3 * latency) <= 3 * 2
