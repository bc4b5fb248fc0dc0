"""The cause in a leave event, when a linked game only removes the peer."""
import time

from badlink import BadLink
from enetends import Player
from harness import wait_for
from scripted import ScriptedGame


def causes(user, count):
    def read():
        leaves = {event["peer"]: event["details"]["cause"]
                  for event in user.events() if event["kind"] == "leave"}
        return len(leaves) == count and [leaves[peer] for peer in sorted(leaves)]
    return wait_for(read)


def test_a_kick_is_the_cause_though_the_peer_is_removed_after_the_result(user):
    game = ScriptedGame(user)
    with Player(game.address) as player:
        wait_for(lambda: user.json("peers"))
        player.end.paused = True
        user.run("kick", 1, "politely")
        player.end.paused = False
        assert causes(user, 1) == ["Kicked"]


def test_a_player_that_enet_gives_up_timed_out(user):
    """The second player keeps sending, but receives nothing."""
    game = ScriptedGame(user)
    with BadLink(game.address) as wire, Player(game.address) as stopped, \
            Player(wire.address) as deaf, Player(game.address) as polite:
        wait_for(lambda: [peer["loss_pct"] for peer in user.json("peers")] == [0] * 3)
        stopped.end.paused = wire.drop_down = True
        polite.disconnect()
        while len(user.json("peers")) > 0 and deaf.disconnect_data is None:
            deaf.send(b"here", mode="unsequenced")
            time.sleep(0.2)
        assert causes(user, 3) == ["Timeout", "Timeout", "Left"]
