"""The commands in the systemd units, run without systemd."""
import shlex
from pathlib import Path

import pytest

from harness import PEERTOP, ROOT


@pytest.mark.parametrize("unit", ["relay", "wrap", "gateway"])
def test_a_unit_has_started_once_its_session_answers(user, unit):
    text = (ROOT / f"contrib/systemd/peertop-{unit}@.service").read_text()
    line = text.split("\nExecStartPost=-")[1].splitlines()[0]
    program, *args = shlex.split(line.replace("$$", "$").replace("%i", "friday"))
    args[0] = "60"  # The unit's own limit is too short for a busy machine.
    user.env["PATH"] = f"{Path(PEERTOP).parent}:{user.env['PATH']}"
    waiter = user.start(*args, program=program)
    user.relay("--session", "other")
    assert waiter.popen.poll() is None
    user.relay("--session", "friday")
    assert waiter.wait() == 0


def test_a_session_that_is_starting_is_not_suggested_for_itself(user):
    (user.home / ".local/state/peertop/friday").mkdir(parents=True)
    assert 'did you mean "friday"' in user.run("status", "-s", "fridya", status=2).stderr
    assert "did you mean" not in user.run("status", "-s", "friday", status=2).stderr
