"""Joins, leaves and ban refusals, for a game that raises no events and for those that do."""
from enetends import Player, Server
from harness import wait_for
from scripted import ScriptedGame


def join_events(user):
    return [(event["kind"], event["peer"]) for event in user.events()
            if event["kind"] in ("join", "leave", "refused", "name")]


def test_the_joins_view_shows_a_game_that_only_reports_its_peers(user, dashboard):
    game = ScriptedGame(user)
    game.peers("Ana", "Jun", "Mika", "Theo")
    game.do("leave 2")
    user.run("kick", "Theo")
    user.run("ban", "Mika", "forever", "Cheating")
    game.peers("Mika again")
    screen = dashboard(size=(130, 30))
    screen.press("4")
    screen.wait(r"Ana .*192\.0\.2\.1:5000 .*connected .*still here")
    screen.wait(r"Jun .* s +Left")
    screen.wait(r"Theo .* s +Kicked")
    screen.wait(r"^> .*Mika again .*AdmissionRejected")
    screen.wait("Mika again was refused: Banned: Cheating")
    assert [kind for kind, peer in join_events(user) if peer == 5] == ["refused"]


def test_a_nameless_enet_player_joins_and_leaves(user):
    game = ScriptedGame(user)
    with Player(game.address, channels=2) as player:
        wait_for(lambda: join_events(user) == [("join", 1)])
        player.disconnect()
        wait_for(lambda: join_events(user) == [("join", 1), ("leave", 1)])


def test_the_relay_raises_each_once(user):
    relay = user.relay()
    user.bot(relay, "Ana")
    user.bot(relay, "Jun").stop()
    wait_for(lambda: not user.peer("Jun"))
    user.bot(relay, "Mika")
    user.run("ban", "Mika", "1h")
    user.start("bot", "--connect", relay.address, "--name", "Mika").wait()
    assert join_events(user) == [("join", 1), ("join", 2), ("leave", 2), ("join", 3), ("leave", 3),
                                 ("refused", 4)]
    assert "pt_agent_" not in relay.stderr


def test_the_gateway_raises_each_once(user):
    with Server() as server:
        gateway = user.gateway(server.address)
        with Player(gateway.address) as player:
            wait_for(lambda: join_events(user))
            user.run("ban", 1, "1h")
            player.wait_closed()
        with Player(gateway.address) as again:
            again.wait_closed()
        assert join_events(user) == [("join", 1), ("leave", 1), ("refused", 2)]
        assert "pt_agent_" not in gateway.stderr
