"""Fixtures that open the dashboard in a terminal, and the sessions that it shows."""
from types import SimpleNamespace

import pytest

from rawterminal import RawTerminal
from scripted import ScriptedGame
from terminal import Terminal


@pytest.fixture
def dashboard(user):
    """Starts peertop in a new terminal, and waits until the screen shows `until`."""
    opened = []

    def start(*args, size=(100, 30), env=None, until="live$", who=user):
        opened.append(Terminal(who, size))
        opened[-1].start(*args, env=env)
        if until:
            opened[-1].wait(until)
            opened[-1].wait_gone("syncing")
        return opened[-1]

    yield start
    for screen in opened:
        screen.close()


@pytest.fixture
def raw_dashboard(user):
    """Starts peertop on a bare pseudo-terminal, and waits until it has written `until`."""
    opened = []

    def start(*args, env=None, until="Mika"):
        opened.append(RawTerminal(user, args, env or {}))
        opened[-1].wait(until)
        return opened[-1]

    yield start
    for terminal in opened:
        terminal.close()


@pytest.fixture
def game(user):
    """A game with fixed rows: Ana (the host), Jun and Mika are peers 1 to 3, and own 11 to 13."""
    scripted = ScriptedGame(user)
    for peer, rtt in zip(scripted.peers("Ana", "Jun", "Mika"), (2, 184, 38)):
        scripted.do(f"rtt {peer} {rtt}")
        scripted.do(f"record {10 + peer} {peer} {peer * 10}")
    scripted.do("host 1")
    return scripted


@pytest.fixture
def party(user):
    """A real relay with two bots: Ana, the host, and Mika."""
    relay = user.relay("--session", "friday")
    return SimpleNamespace(relay=relay, ana=user.bot(relay, "Ana", "--slot", 0),
                           mika=user.bot(relay, "Mika"))
