"""`peertop check`, and profiles as people really save them."""
import pytest

from harness import ROOT
from scripted import ScriptedGame

CLEAN = """[console]
default = friday
refresh_ms = 100
readonly = on

[session friday]
address = 127.0.0.1:7783

[peers]
columns = id, name, Player.hp
sort = -rtt

[command afk]
help = "abc;def # ghi"
run = kick $peer "Idle; come back any time"
key = A

[alert lagging]
when = rtt > 150
for = 5s
"""


def check(user, content, status=0):
    path = user.home / "my профиль.ini"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return user.run("check", path, status=status)


def test_the_documented_defaults_are_the_defaults(user):
    assert user.run("check", ROOT / "ini/default.ini").stdout == check(user, "").stdout


def test_every_key_is_documented(user):
    documented = (ROOT / "ini/default.ini").read_text()
    for line in check(user, CLEAN).stdout.splitlines():
        if " =" in line:
            assert line.split(" =")[0] + " =" in documented


@pytest.mark.parametrize("path", sorted((ROOT / "ini").glob("**/*.ini")),
                         ids=lambda path: path.name)
def test_shipped_files_print_as_files_that_mean_the_same(user, path):
    printed = user.run("check", path).stdout
    assert check(user, printed).stdout == printed


def test_quoted_values_are_kept_whole(user):
    printed = check(user, CLEAN).stdout
    assert 'help = "abc;def # ghi"\n' in printed
    assert 'run = kick $peer "Idle; come back any time"\n' in printed
    assert check(user, printed).stdout == printed


@pytest.mark.parametrize("change", [
    lambda text: "\ufeff" + text,
    lambda text: text.replace("\n", "\r\n"),
    lambda text: text.replace("\n", "\r"),
    lambda text: text.replace("\n", "\n \t"),
    lambda text: text.rstrip(),
    lambda text: text.replace(" = ", "="),
    lambda text: text.replace(" = ", ": "),
    lambda text: text.replace(" = ", "\u00a0=\u00a0"),
    lambda text: text.replace("\n", " ; note\n"),
    lambda text: text.replace("\n", "\t# it's \"a note\n"),
    lambda text: text.replace("100", "100;fast"),
    lambda text: text.replace("refresh_ms", "Refresh-MS").replace("[peers]", "[ PEERS ]"),
    lambda text: text.replace("= on", "= Yes").replace("id, name", "ID,Name"),
    lambda text: text.replace("-rtt", "-RTT").replace("5s", "5S"),
    lambda text: text.replace("= friday", '= "friday"').replace("= 100", "= '100'"),
    lambda text: text.replace("= friday", "= “friday”"),
    lambda text: text.replace("[console]", "[console]\n; " + "x" * 4000 + " timeout=1"),
])
def test_a_file_as_people_save_it_reads_the_same(user, change):
    assert check(user, change(CLEAN)).stdout == check(user, CLEAN).stdout


def test_long_section_names_and_values_stay_apart(user):
    stem = "s" * 60
    printed = check(user, f"[session {stem}1]\naddress = a:1\n[session {stem}2]\naddress = b:2\n"
                          f"[command long]\nrun = say {'y' * 3000}z\n").stdout
    assert f"[session {stem}1]\naddress = a:1" in printed
    assert f"[session {stem}2]\naddress = b:2" in printed
    assert "y" * 3000 + "z\n" in printed


@pytest.mark.parametrize("content, says", [
    ("[console]\nrefresh_ms = fast", ':2: refresh_ms must be 20 to 60000, not "fast"'),
    ("[console]\n\nrefresh = 5",
     ':3: unknown key "refresh" in [console]; did you mean "refresh_ms"'),
    ("[console]\nmouse = on\nMOUSE = off", ":3: MOUSE is already set on line 2"),
    ("[console]\nmouse = maybe", ":2: mouse must be on or off"),
    ("[console]\nmouse", ':2: expected "key = value"'),
    ("[console]\n= 1", ":2: the key is missing"),
    ("[consle]", ':1: unknown section [consle]; did you mean "console"'),
    ("[console\n", ":1: this section header has no closing ]"),
    ("[console]\n[peers]\n[console]", ":3: [console] is already on line 1"),
    ("mouse = on", ":1: mouse comes before any [section]"),
    ("[session]\naddress = a:1", ":1: [session] needs a name"),
    ("[session x]", ":1: [session x] needs its admin address"),
    ("[session x]\naddress = nowhere", ':2: address: "nowhere" is not HOST:PORT'),
    ("[session x]\naddress = a:1\nkey = hunter2", ":3: key: this is not a session's public key"),
    ("[peers]\ncolumns = id, nmae", ':2: columns: unknown column "nmae"; did you mean "name"'),
    ("[peers]\ncolumns =", ":2: columns is empty"),
    ("[peers]\nsort = -ping", ':2: sort: unknown column "ping"'),
    ("[alert x]", ":1: [alert x] needs a line such as"),
    ("[alert x]\nwhen = rtt > high", ":2: at character 7: > needs a number"),
    ("[alert x]\nwhen = rtt > 1\nfor = 5", ':3: for must be like 5s, 2m or 1h, not "5"'),
    ("[command x]\nrun = kick $player", ":2: run: unknown variable $player"),
    ('[command x]\nrun = say "oops', ":2: a quote in the value of run is not closed"),
    ("[console]\n;" + "x" * 4096, ":2: the line is over 4096 bytes"),
    ("[console]".encode("utf-16"), ":1: the file is UTF-16"),
    ("[console]\n; café".encode("cp1252"),
     ":2: byte 0xe9 is not UTF-8; the file may be Windows-1252"),
])
def test_a_mistake_names_its_file_line_and_fix(user, content, says):
    done = check(user, content, status=2)
    assert f"my профиль.ini{says}" in done.stderr and not done.stdout
    assert "hunter2" not in done.stderr


def test_a_folder_is_not_a_profile(user):
    assert "Is a directory" in user.run("check", user.home, status=2).stderr


def test_the_profile_chooses_columns_and_order(user):
    game = ScriptedGame(user)
    game.peers("Ana", "Jun", "Mika")
    for order in ("rtt 1 2", "rtt 3 184", "record 9 3 41"):
        game.do(order)
    user.write_profile("[peers]\ncolumns = name, rtt, Player.hp\nsort = -rtt\n")
    assert user.run("peers").stdout == ("NAME     RTT  HP\n"
                                        "Mika  184 ms  41\n"
                                        "Ana   2.0 ms   -\n"
                                        "Jun        -   -\n")
    user.write_profile("[peers]\ncolumns = name, Player.hpp\n")
    assert 'column Player.hpp; did you mean "Player.hp"' in user.run("peers").stderr
