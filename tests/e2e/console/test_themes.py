"""Theme files: how they are checked, and that the shipped ones are legible."""
import itertools
import math
import re

import pytest

from harness import ROOT

DARK, LIGHT = [(0, 0, 0), (30, 30, 30)], [(255, 255, 255)]
# Linear RGB as seen with normal vision, protanopia and deuteranopia.
VISIONS = [[(1, 0, 0), (0, 1, 0), (0, 0, 1)],
           [(.152, 1.053, -.205), (.115, .786, .099), (-.004, -.048, 1.052)],
           [(.367, .861, -.228), (.280, .673, .047), (-.012, .043, .969)]]
TO_XYZ = [(.4339, .3762, .1899), (.2126, .7152, .0722), (.0177, .1095, .8728)]  # white is 1, 1, 1


def colors(user, path):
    printed = user.run("check", path).stdout.partition("[colors]")[2]
    return dict(re.findall(r"^(\w+) = (.*)", printed, re.M))


def shipped(user, name):
    """Each role's colour and background, as RGB. The terminal's own are left out."""
    def rgb(number):
        if number >= 232:
            return [8 + 10 * (number - 232)] * 3
        return [[0, 95, 135, 175, 215, 255][(number - 16) // step % 6] for step in (36, 6, 1)]
    return {role: [rgb(int(number)) for number in re.findall(r"\d+", style)]
            for role, style in colors(user, ROOT / f"ini/themes/{name}.ini").items()}


def times(matrix, vector):
    return [max(0, min(1, sum(a * b for a, b in zip(row, vector)))) for row in matrix]


def xyz(color, vision=VISIONS[0]):
    linear = [((part / 255 + .055) / 1.055) ** 2.4 if part > 10 else part / 3295 for part in color]
    return times(TO_XYZ, times(vision, linear))


def contrast(one, other):
    darker, lighter = sorted(xyz(color)[1] + .05 for color in (one, other))
    return lighter / darker


def lab(color, vision):
    x, y, z = (part ** (1 / 3) if part > .008856 else 7.787 * part + 16 / 116
               for part in xyz(color, vision))
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)


@pytest.mark.parametrize("name, backgrounds, least", [
    ("default", DARK + LIGHT, 3), ("dark", DARK, 4.5), ("light", LIGHT, 4.5),
    ("colorblind", DARK, 4.5), ("colorblind-light", LIGHT, 4.5)])
def test_every_role_has_contrast(user, name, backgrounds, least):
    ratios = {role: min(contrast(style[0], behind) for behind in style[1:] or backgrounds)
              for role, style in shipped(user, name).items() if style}
    print(f"{name}: lowest contrast {min(ratios.values()):.1f}")
    assert len(ratios) > 15 and min(ratios.values()) >= least, ratios


@pytest.mark.parametrize("name", ["colorblind", "colorblind-light"])
@pytest.mark.parametrize("roles", [["good", "warning", "bad", "changed"],
                                   [f"series{number}" for number in range(1, 7)]])
def test_colours_stay_apart_without_red_or_green(user, name, roles):
    theme = shipped(user, name)
    least = min(math.dist(lab(theme[one][0], vision), lab(theme[other][0], vision))
                for one, other in itertools.combinations(roles, 2) for vision in VISIONS)
    print(f"{name}, {roles[0]}...: least difference {least:.0f}")
    assert least >= 25


def test_every_shipped_theme_sets_every_role(user):
    roles = set(colors(user, user.write_profile("")))
    for path in (ROOT / "ini/themes").iterdir():
        assert set(re.findall(r"^(\w+) =", path.read_text(), re.M)) == roles, path


def test_colours_start_from_the_theme_or_else_from_classic(user):
    for text, tab in [("", "bold 231 on 25"), ("[colors]\n", "bold 231 on 25"),
                      ("[colors]\nbad = red\n", "black on green"),
                      ("[console]\ntheme = DARK\n[colors]\nbad = red\n", "bold 234 on 111"),
                      ("[theme]\nbase = light\n", "bold 231 on 26"),
                      ("[console]\ntheme = not/opened.ini\n[colors]\nbad = red\n", None)]:
        assert colors(user, user.write_profile(text)).get("tab") == tab, text


@pytest.mark.parametrize("text, message", [
    ("[console]\ntheme = drak\n", ':2: no theme is named "drak"; did you mean "dark"?'),
    ("[theme]\nbase = solarized\n", ":2: .*there is classic, .* or light"),
    ("[theme]\n[keys]\n", r":2: unknown section \[keys\]"),
    ("[theme]\n[colours]\nbad = rde\n", ':3: "rde" is not a colour'),
    ("[events]\ncolumns = time, knd\n", ':2: .*did you mean "kind"'),
    ("[bans]\ncolumns =\n", ":2: columns is empty"),
    ("[joins]\nsort = -stge\n", ':2: .*did you mean "stage"')])
def test_check_names_mistakes_in_themes_and_layouts(user, text, message):
    assert re.search(message, user.run("check", user.write_profile(text), status=2).stderr)
