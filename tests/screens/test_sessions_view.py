"""The Sessions view."""
from harness import free_port
from scripted import ScriptedGame


def test_a_hundred_sessions_are_shown_live_and_enter_opens_one(user, game, dashboard):
    other = ScriptedGame(user, "other")
    other.do(f"rtt {other.peers('Theo')[0]} 900")
    dead = free_port()
    user.write_profile("[alert lagging]\nwhen = rtt > 500\n" + "".join(
        f"[session x{number:02}]\naddress = 127.0.0.1:{dead}\n" for number in range(98)))
    screen = dashboard("game")
    screen.press("6")
    screen.wait(r"^> +game .*Serving +3 +184 ms")
    screen.wait(r"^ !\s*other .*Serving +1 +900 ms")
    screen.wait("row 1 of 100")
    screen.wait(r"x00 .*down")
    other.peers("Noor")
    screen.wait(r"other .*Serving +2 ")
    screen.press("j", "Enter")
    screen.wait(r"^ other  Serving.*live$")
    screen.wait("Noor")
    game.process.stop()
    screen.press("6")
    screen.wait(r"game .*down +- +- ")
