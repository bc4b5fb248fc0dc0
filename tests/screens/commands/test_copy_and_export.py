"""Copying with y and Y, and :export."""
import csv
import json
import resource

from harness import wait_for

LONG = "word " * 60 + "end"


def copied(screen, key):
    """Presses a key, and returns what reaches tmux's clipboard."""
    screen.tmux("set-option", "-s", "set-clipboard", "on")
    screen.tmux("delete-buffer", check=False)
    screen.press(key)
    return wait_for(lambda: screen.tmux("show-buffer", check=False), screen.text)


def exported(screen, path, flags=""):
    screen.command(f"export {path} {flags}")
    screen.wait(rf"Exported \d+ rows? to .*{path.name}")
    with open(path, newline="", encoding="utf-8") as file:
        return json.load(file) if path.suffix.lower() == ".json" else list(csv.DictReader(file))


def test_copying_a_row_a_cell_and_a_detail(game, dashboard):
    game.do(rf"event a\x1b[2J\x09b\x0a山 {LONG}")
    screen = dashboard("--hide-addresses", size=(80, 24))
    screen.wait("184 ms")
    screen.press("j")
    screen.wait_selected(2)
    row = copied(screen, "y").split("\t")
    assert row[:5] == ["2", "2", "Jun", "Connected", "184 ms"]
    screen.wait("Asked the terminal to copy the row")
    screen.press("l")
    assert copied(screen, "y") in row
    screen.wait("Asked the terminal to copy the cell")
    assert copied(screen, "Y").split("\t")[:5] == row[:5]
    screen.press("Enter")
    detail = copied(screen, "y")
    assert "hidden" in detail and "192.0.2" not in detail

    screen.press("3")
    screen.wait("SEVERITY")
    screen.type("/kind=note\r")
    screen.wait(r"^> .* note ")
    text = rf"a\x1b[2J\tb\n山 {LONG}"
    assert copied(screen, "y").split("\t")[2:] == ["note", text]
    screen.press("Enter")
    assert text in copied(screen, "y")
    screen.press("?")
    assert ":export FILE" in copied(screen, "y")


def test_a_long_text_is_copied_in_part_and_says_so(game, dashboard):
    screen = dashboard(size=(80, 24))
    game.do(*["event " + "x" * 400] * 200)
    screen.press("3")
    screen.wait("×200 in")
    screen.press("Enter")
    text = copied(screen, "y")
    screen.wait(r"copy only the first \d+ kB of \d+ kB")
    assert 60000 < len(text.encode()) <= 65536 and text.endswith(" " + "x" * 400)


def test_export_writes_the_shown_rows_in_full(user, game, dashboard):
    game.peers("=1+1")
    game.do("kinds 20", f"event {LONG}", f"event {LONG}")
    screen = dashboard(size=(160, 24))
    screen.wait("184 ms")
    screen.type("/id>1\rI")
    screen.wait_rows(4, 3, 2)
    screen.press("Space")
    screen.wait("paused")
    game.do("rtt 2 999")
    wait_for(lambda: user.peer("Jun")["rtt_ms"] == 999)
    rows = exported(screen, user.home / "peers.CSV")
    assert [(row["name"], row["rtt_ms"]) for row in rows] == [
        ("'=1+1", ""), ("Mika", "38.0"), ("Jun", "184.0")]
    assert "history" not in rows[0]

    screen.press("2", "H")
    screen.wait("Addresses are hidden")
    records = exported(screen, user.home / "records.json")
    assert [(row["id"], row["fields"]) for row in records] == [
        (row["id"], row["fields"]) for row in user.json("records", "--hide-addresses")]
    rows = exported(screen, user.home / "records.csv")
    assert (rows[0]["owner"], rows[0]["Player.hp"], rows[3]["Kinds.mood"]) == ("Ana", "10", "angry")
    screen.type("/type=Player hp>10\r")
    screen.wait(r"\bHP\b")
    rows = exported(screen, user.home / "players.json")
    assert [(row["id"], row["hp"], row["position.z"]) for row in rows] == [(12, 20, -2),
                                                                           (13, 30, -2)]

    screen.press("3")
    screen.wait("×2 in")
    events = exported(screen, user.home / "events.json")
    keys = "time", "severity", "kind", "text"
    assert events == [{key: event[key] for key in keys} for event in reversed(user.events())]


def test_export_refuses_and_loses_nothing(user, game, dashboard):
    taken = user.home / "taken.json"
    taken.write_text("mine")
    (user.home / "full.csv").symlink_to("/dev/full")
    screen = dashboard(size=(160, 24))
    for line, answer in [("~/peers.txt", "must end in .csv or .json"),
                         ("~/taken.json", "exists; choose another name, or add --force"),
                         ("~/none/peers.csv", "cannot write .*No such file"),
                         ("~/full.csv --force", "No space left on device; it is incomplete")]:
        screen.command(f"export {line}")
        screen.wait(f"export: .*{answer}")
    assert taken.read_text() == "mine" and not (user.home / "peers.txt").exists()
    assert len(exported(screen, taken, "--force")) == 3


def test_a_forced_write_that_fails_leaves_the_old_file(user, game, dashboard):
    folder = user.home / "out"
    folder.mkdir()
    (folder / "old").write_text("mine")
    (folder / "link.csv").symlink_to("old")
    user.write_profile("[peers]\ncolumns = name, link\n")
    screen = dashboard(size=(200, 24))
    limits = resource.prlimit(screen.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(screen.pid, resource.RLIMIT_FSIZE, (16, limits[1]))
    for command in ("export", "save"):
        screen.command(f"{command} ~/out/link.csv --force")
        screen.wait(f"{command}: cannot write .*link.csv: File too large")
        assert (folder / "old").read_text() == "mine"
    resource.prlimit(screen.pid, resource.RLIMIT_FSIZE, limits)
    assert exported(screen, folder / "link.csv", "--force")[1] == {"name": "Jun", "link": "slow"}
    assert {path.name: path.is_symlink() for path in folder.iterdir()} == {"old": False,
                                                                           "link.csv": True}
