"""A duration with a capital M is refused everywhere, and the error offers minutes and months."""
import pytest

from harness import wait_for
from scripted import ScriptedGame

OFFER = "3m for minutes, or 3mo for months"


@pytest.mark.parametrize("text", ["[alert slow]\nwhen = rtt > 1\nfor = 3M\n",
                                  "[game]\nname = g\ntimeout = 3M\n"])
def test_in_a_file(user, text):
    (user.home / "file.ini").write_text(text)
    refusal = user.run("check", "file.ini", status=2).stderr
    assert "file.ini:3" in refusal and OFFER in refusal


def test_in_a_time(user):
    ScriptedGame(user)
    path = user.home / "night.rec"
    recorder = user.start("record", path)
    wait_for(lambda: user.run("peers", "--from", path, status=None).returncode == 0)
    recorder.stop()
    assert OFFER in user.run("peers", "--from", path, "--at=-3M", status=2).stderr
