"""Choosing a table's columns, and saving them to the profile."""
import re


def toggle(screen, key):
    """Goes down the chooser's list to a column, and shows or hides it."""
    screen.press("g")
    position = 1
    while not re.search(rf"> \[.\] {re.escape(key)} ", screen.wait(
            rf"Columns, {position} of (?:.*\n)+.*└")[0]):
        screen.press("j")
        position += 1
    screen.press("Space")


def test_columns_are_chosen_and_saved_and_the_rest_of_the_file_stays(user, game, dashboard):
    before = (b"\xef\xbb\xbf; mine\r\n[Peers]\r\n  columns = id, name, rtt ; few\r\n\r\n"
              b"[keys]\r\nkick = x")
    real, link = user.home / "real.ini", user.write_profile("")
    real.write_bytes(before)
    real.chmod(0o640)
    link.unlink()
    link.symlink_to(real)
    screen = dashboard()
    screen.type("C j j ")
    screen.wait("A table needs at least one column")
    screen.press("Escape")
    screen.wait(r"ID▲ +NAME +RTT$")
    screen.command("columns")
    toggle(screen, "Player.hp")
    screen.type("K" * 40 + "J\r")
    screen.wait(r"ID▲ +HP +NAME +RTT\n> +1 +10  Ana")
    screen.type(">I3C \r1")
    screen.command("save-layout")
    screen.wait(r"Saved \[peers\], \[events\] in")
    saved = real.read_bytes()
    assert saved.startswith(before.replace(
        b"id, name, rtt ; few", b"id, Player.hp, name, rtt ; few\r\nsort = -Player.hp"))
    assert re.fullmatch(rb"\r\n\r\n\[events\]\r\ncolumns = [a-z, ]+\r\nsort = -time\r\n",
                        saved.partition(b"kick = x")[2])
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    again = dashboard()
    for each in (screen, again):
        each.wait(r"ID +HP▼ +NAME +RTT\n. +3 +30  Mika")
        each.press("3")
        each.wait(r"KIND +EVENT")
        assert "TIME" not in each.text()

    real.write_text("[peers]\nsrot = id\n")
    screen.wait("Not reloaded")
    screen.command("save-layout")
    screen.wait("save-layout: profile.ini:2:")
    assert real.read_text() == "[peers]\nsrot = id\n"


def test_a_types_layout_is_saved_to_a_new_profile(user, game, dashboard):
    screen = dashboard()
    screen.type("2/type=Player\r")
    screen.wait("POSITION")
    screen.press("C")
    toggle(screen, "hp")
    screen.press("s")
    screen.wait(r"Saved \[records Player\] in")
    checked = user.run("check", user.home / ".config/peertop/profile.ini").stdout
    columns = re.search(r"\[records Player\]\ncolumns = (.*)", checked)[1].split(", ")
    assert "position.x" in columns and "hp" not in columns
    screen.wait("POSITION")
    assert " HP " not in screen.text()


def test_every_table_can_be_saved_and_loads_as_it_was(user, party, dashboard):
    def titles(screen, key):
        screen.type(key + "C")
        listed = re.findall(r"\[x\] (\S+)", screen.wait(r"Columns, 1 of(.*\n)+.*└─+┘")[0])
        screen.press("Enter")
        screen.wait_gone("Columns, 1 of")
        return listed

    screen, keys = dashboard(size=(120, 40)), "45680"
    before = {key: titles(screen, key) for key in keys}
    for key in keys:
        screen.type(key + "CJ\r")
    screen.command("save-layout")
    screen.wait(r"Saved \[joins\], \[bans\], \[sessions\], \[traffic\], \[overview\] in")
    again = dashboard(size=(120, 40))
    for key, (first, second, *rest) in before.items():
        assert titles(again, key) == [second, first, *rest]
