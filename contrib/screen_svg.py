#!/usr/bin/env python3
"""Draws the output of `tmux capture-pane -p -e -N`, read from standard input, as a coloured SVG."""
import argparse
import html
import itertools
import re
import sys
import unicodedata
from typing import Iterator, NamedTuple, Optional

CELL_WIDTH, CELL_HEIGHT, BASELINE, MARGIN = 9, 20, 15, 12
FONT = 'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="15"'
CUBE_LEVELS = [0, 95, 135, 175, 215, 255]
RISING_BLOCKS, WIDENING_BLOCKS = "▁▂▃▄▅▆▇█", "▏▎▍▌▋▊▉"
# The arms of each line-drawing character: left, right, up and down.
LINES = {"─": "lr", "│": "ud", "┌": "rd", "┐": "ld", "└": "ru", "┘": "lu", "├": "rud", "┤": "lud",
         "┬": "lrd", "┴": "lru", "┼": "lrud", "╭": "rd", "╮": "ld", "╰": "ru", "╯": "lu"}
# The column and row of each bit of a braille character.
BRAILLE_DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]
SETS_ATTRIBUTE = {1: "bold", 2: "dim", 3: "italic", 4: "underline", 7: "reverse"}
CLEARS_ATTRIBUTES = {22: {"bold", "dim"}, 23: {"italic"}, 24: {"underline"}, 27: {"reverse"}}


class Scheme(NamedTuple):
    """A terminal's default colours, and its 16 named ones."""
    background: str
    foreground: str
    named: list[str]


DARK = Scheme("#14171c", "#d8dce2", """#14171c #f2706f #7cc47f #e8c262 #6ea8f0 #d08be0 #5cc2d0
    #d8dce2 #6b7280 #ff8f8e #9be09e #ffdb85 #92c1ff #e6a8f5 #82dde9 #ffffff""".split())
LIGHT = Scheme("#fdfdfc", "#24292f", """#000000 #c4261d #1f8a2e #b8a000 #1f56c4 #a22bb0 #109aa8
    #d0d0d0 #6e7781 #e5483f #2fb344 #d4bc1a #3b78e7 #c24fd0 #26b8c7 #ffffff""".split())


class Style(NamedTuple):
    color: Optional[int] = None
    background: Optional[int] = None
    attributes: frozenset[str] = frozenset()


Row = list[tuple[str, Style]]


def restyle(style: Style, word: str) -> Style:
    """Applies one SGR code."""
    code = int(word.split(";")[0])
    if code == 0:
        return Style()
    if code in SETS_ATTRIBUTE:
        return style._replace(attributes=style.attributes | {SETS_ATTRIBUTE[code]})
    if code in CLEARS_ATTRIBUTES:
        return style._replace(attributes=style.attributes - CLEARS_ATTRIBUTES[code])
    tens, last = divmod(code, 10)
    if tens not in (3, 4, 9, 10):
        raise ValueError(f"the screen uses the SGR code {code}, which this cannot draw")
    number = None if last == 9 else int(word[5:]) if last == 8 else last + 8 * (tens >= 9)
    return style._replace(color=number) if tens in (3, 9) else style._replace(background=number)


def parse(screen: str) -> Iterator[Row]:
    """Yields each line's cells. A wide character is followed by a space, for its second column."""
    style = Style()
    for line in screen.splitlines():
        row: Row = []
        for codes, character in re.findall(r"\x1b\[([\d;]*)m|(.)", line):
            if not character:
                for word in re.findall(r"[34]8;5;\d+|\d+", codes or "0"):
                    style = restyle(style, word)
            elif not unicodedata.combining(character):
                row.append((character, style))
                row += [(" ", style)] * (unicodedata.east_asian_width(character) in "WF")
        yield row


def rgb(number: Optional[int], default: str, scheme: Scheme) -> str:
    """Converts one of xterm's 256 colours: the named ones, a cube of primaries, and greys."""
    if number is None:
        return default
    if number < 16:
        return scheme.named[number]
    if number >= 232:
        return "#" + f"{8 + 10 * (number - 232):02x}" * 3
    return "#" + "".join(f"{CUBE_LEVELS[(number - 16) // step % 6]:02x}" for step in (36, 6, 1))


def box(x: float, y: float, width: float, height: float) -> str:
    return f"M{x:g} {y:g}h{width:g}v{height:g}h{-width:g}z"


def outline(character: str, x: int, y: int) -> Optional[str]:
    """The path of a block, line or braille character, which fonts do not all draw alike."""
    middle_x, middle_y = x + CELL_WIDTH // 2, y + CELL_HEIGHT // 2
    if character in RISING_BLOCKS:
        height = 2 * (RISING_BLOCKS.index(character) + 1)
        return box(x, y + CELL_HEIGHT - 2 - height, CELL_WIDTH, height)
    if character in WIDENING_BLOCKS:
        return box(x, y + 2, CELL_WIDTH * (WIDENING_BLOCKS.index(character) + 1) / 8, 16)
    if character in LINES:
        arms = {"l": box(x, middle_y, CELL_WIDTH // 2 + 1, 1),
                "r": box(middle_x, middle_y, CELL_WIDTH - CELL_WIDTH // 2, 1),
                "u": box(middle_x, y, 1, CELL_HEIGHT // 2 + 1),
                "d": box(middle_x, middle_y, 1, CELL_HEIGHT // 2)}
        return "".join(arms[arm] for arm in LINES[character])
    if "\u2800" <= character <= "\u28ff":
        return "".join(box(x + 1 + 4.5 * column, y + 1 + 5 * row, 2.5, 2.5)
                       for bit, (column, row) in enumerate(BRAILLE_DOTS)
                       if ord(character) >> bit & 1)
    return None


def draw_run(text: str, style: Style, left: int, top: int, scheme: Scheme) -> Iterator[str]:
    """Positions each letter, so that any font lines up."""
    color = rgb(style.color, scheme.foreground, scheme)
    background = rgb(style.background, scheme.background, scheme)
    if "reverse" in style.attributes:
        color, background = background, color
    if background != scheme.background:
        behind = box(left, top, len(text) * CELL_WIDTH, CELL_HEIGHT)
        yield f'<path d="{behind}" fill="{background}"/>'
    paint = f'fill="{color}"' + ' opacity=".6"' * ("dim" in style.attributes)
    cells = [(each, left + column * CELL_WIDTH) for column, each in enumerate(text) if each != " "]
    shapes = "".join(outline(each, x, top) or "" for each, x in cells)
    if "underline" in style.attributes:
        shapes += box(left, top + BASELINE + 2, len(text) * CELL_WIDTH, 1)
    if shapes:
        yield f'<path d="{shapes}" {paint}/>'
    paint += ' font-weight="bold"' * ("bold" in style.attributes)
    paint += ' font-style="italic"' * ("italic" in style.attributes)
    letters = "".join(f'<tspan x="{x}">{html.escape(each)}</tspan>'
                      for each, x in cells if outline(each, x, top) is None)
    if letters:
        yield f'<text y="{top + BASELINE}" {paint}>{letters}</text>'


def draw(rows: list[Row], scheme: Scheme) -> Iterator[str]:
    width = max(map(len, rows), default=0) * CELL_WIDTH + 2 * MARGIN
    height = len(rows) * CELL_HEIGHT + 2 * MARGIN
    yield (f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
           f'viewBox="0 0 {width} {height}" {FONT}>')
    yield f'<rect width="{width}" height="{height}" rx="8" fill="{scheme.background}"/>'
    for line, row in enumerate(rows):
        left = MARGIN
        for style, cells in itertools.groupby(row, lambda cell: cell[1]):
            text = "".join(character for character, _ in cells)
            yield from draw_run(text, style, left, MARGIN + line * CELL_HEIGHT, scheme)
            left += len(text) * CELL_WIDTH
    yield "</svg>"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--light", action="store_true", help="as on a light terminal")
    args = parser.parse_args()
    try:
        print("\n".join(draw(list(parse(sys.stdin.read())), LIGHT if args.light else DARK)))
    except ValueError as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
