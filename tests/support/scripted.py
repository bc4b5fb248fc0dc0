"""Drives tests/fixtures/scripted_game.c."""
import re

from harness import fixture_program, wait_for


class ScriptedGame:
    def __init__(self, user, session="game", *args):
        self.process = user.start(session, *args, program=fixture_program("scripted_game"))
        self.address, self.admin = self.process.wait_output(
            r"players on (\S+), admins on (\S+)").groups()
        self.sent = 0

    def do(self, *lines):
        """Sends the commands, waits until they have run, and returns the last one's result."""
        for line in lines:
            self.process.tell(line)
        self.sent += len(lines)
        answers = wait_for(
            lambda: re.findall(r"^ok (\d+)\n", self.process.stdout, re.M)[self.sent - 1:], line)
        return int(answers[0])

    def peers(self, *names):
        return [self.do(f"peer {name}") for name in names]
