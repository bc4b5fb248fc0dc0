"""The Sessions view."""
import select
import socket

from harness import free_port, wait_for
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


def test_sessions_on_the_lan_are_listed_once_and_go_when_they_stop(user, stranger, dashboard):
    port = free_port()
    advert = ("--advertise", "--discovery-port", port)
    user.relay("--session", "friday", *advert)
    namesake = stranger.relay("--session", "friday", "--max-peers", 9, *advert)
    stranger.bot(namesake, "Ana")
    screen = dashboard("friday", size=(140, 30),
                       env={"PEERTOP_DISCOVER": f"127.255.255.255:{port}"})
    screen.press("6")
    screen.wait(rf"friday +{namesake.address} +on the LAN +1/9 ")
    assert screen.text().count("on the LAN") == 1
    screen.press("j", "Enter")
    screen.wait("ask its owner for a \"peertop invite\"")
    namesake.stop()
    screen.wait_gone("on the LAN")
    screen.wait(r"^> +friday .*Serving")


def was_queried(listener):
    return bool(select.select([listener], [], [], 0)[0])


def test_only_the_sessions_view_searches(user, game, dashboard):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        user.env["PEERTOP_DISCOVER"] = f"127.0.0.1:{listener.getsockname()[1]}"
        user.run("metrics")
        demo = dashboard("demo")
        demo.press("6")
        demo.wait("WORST RTT")
        screen = dashboard("game")
        assert not was_queried(listener)
        screen.press("6")
        wait_for(lambda: was_queried(listener), "a discovery query")
