"""A name that would draw as nothing."""
from scripted import ScriptedGame

SHOWN = {"\u00a0": r"\u00a0", "\u3000\u3000": r"\u3000\u3000", "\u034f": r"\u034f",
         "\u2800": r"\u2800", "\u0301": r"\u0301", r"\x20\x20": r'"\x20\x20"',
         "山田\u3000太郎": "山田\u3000太郎"}


def test_tables_show_it_as_escapes_and_json_as_it_is(user):
    ScriptedGame(user).peers(*SHOWN)
    user.write_profile("[peers]\ncolumns = name, id\n")
    rows = user.run("peers").stdout.split("\n")[1:-1]
    assert [row.split(" ")[0] for row in rows] == list(SHOWN.values())
    assert user.json("peers")[0]["name"] == "\u00a0"
