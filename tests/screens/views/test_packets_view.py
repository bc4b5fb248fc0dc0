"""The Packets view."""
from scripted import ScriptedGame


def test_the_tab_appears_with_the_first_packet(game, dashboard):
    screen = dashboard(size=(120, 30))
    assert "Packets" not in screen.text()
    screen.press("6", "Tab")
    screen.wait(r"\[8 Traffic\]")
    game.do("packet 3 6 Hello nick=Mika")
    screen.wait(r"6 Sessions +7 Packets")
    screen.press("BTab")
    screen.wait(r"TIME▼ +PEER +FROM +CH +SIZE +KIND +HEX +FIELDS")
    screen.wait(r"^> \d\d:\d\d:\d\d +3  player +1 +6  Hello +404142434445 +nick=Mika")
    screen.press("K")
    screen.wait(r"Kick Mika \(id 3\)")


def test_the_detail_has_a_dump_and_every_field(game, dashboard):
    game.do("packet 2 301 Health " + "hp=41 " * 20 + "last=yes")
    screen = dashboard(size=(80, 24))
    screen.press("7")
    screen.wait(r"Health +40414243.* hp=41")
    screen.press("Enter")
    screen.wait(r"peer +Jun \(id 2\)\n +from +server\n +channel +1, reliable")
    screen.wait(r"size +301 B, of which the first 256 were kept")
    screen.wait(r"hp=41\s+last=yes")
    screen.wait(r"0000  40 41 42 43 44 45 46 47 48 49 4a 4b 4c 4d 4e 4f  @ABCDEFGHIJKLMNO$")
    screen.press("End")
    screen.wait(r"00f0  30 31 .* 3f  0123456789:;<=>\?$")


def test_packets_can_be_paused_and_filtered(game, dashboard):
    game.do("packet 1 2 Hello")
    game.do("packet 1 3 Health")
    screen = dashboard()
    screen.press("7")
    screen.wait("Health")
    screen.press("Space")
    screen.wait("PAUSED")
    game.do("packet 1 4 Later")
    screen.type("/from=player\r")
    screen.wait(r"1 of 2(.*\n)+.*Hello +4041")
    screen.press("Space")
    screen.wait(r"2 of 3(.*\n)+.*Later")


def test_an_empty_view_says_why(user, dashboard):
    first = ScriptedGame(user)
    screen = dashboard()
    screen.press("7")
    screen.wait(r"\[7 Packets\](.*\n)+ +The session has shown no packets")
    first.process.stop()
    user.set_role("game", "moderator")
    ScriptedGame(user).do("packet 1 2 Hello")
    screen = dashboard()
    screen.press("7")
    screen.wait("You are a moderator here: only owners are sent packets")
