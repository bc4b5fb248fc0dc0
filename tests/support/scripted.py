"""Drives tests/fixtures/scripted_game.c."""
import re

from harness import fixture_program, wait_for


class ScriptedGame:
    def __init__(self, user, session="game", *args):
        self.process = user.start(session, *args, program=fixture_program("scripted_game"))
        self.address, self.admin = self.process.wait_output(
            r"players on (\S+), admins on (\S+)").groups()
        self.orders = 0

    def do(self, *lines):
        """Gives the orders, waits until they are carried out, and returns the last one's number."""
        for line in lines:
            self.process.tell(line)
        self.orders += len(lines)
        answers = wait_for(
            lambda: re.findall(r"^ok (\d+)\n", self.process.stdout, re.M)[self.orders - 1:], line)
        return int(answers[0])

    def peers(self, *names):
        return [self.do(f"peer {name}") for name in names]
