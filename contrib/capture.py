#!/usr/bin/env python3
"""Draws the demo's dashboard as a coloured SVG, for the README. It needs tmux."""
import argparse
import html
import itertools
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Iterator, NamedTuple

USER = "admin"
CELL_WIDTH, CELL_HEIGHT, BASELINE, MARGIN = 9, 20, 15, 12
FONT = 'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="15"'
BACKGROUND, FOREGROUND, FAINT = "#14171c", "#d8dce2", "#858c98"
PALETTE = ["#14171c", "#f2706f", "#7cc47f", "#e8c262", "#6ea8f0", "#d08be0", "#5cc2d0", "#d8dce2"]
CUBE_LEVELS = [0, 95, 135, 175, 215, 255]
BARS = "▁▂▃▄▅▆▇█"


class Style(NamedTuple):
    color: str = FOREGROUND
    background: str = BACKGROUND
    bold: bool = False
    dim: bool = False


Row = list[tuple[str, Style]]


def tmux(home: str, *args: str) -> str:
    """Runs one command on a tmux server that is private to `home`."""
    # The demo shows its desync report's path. A relative TMPDIR keeps local names out of it.
    env = {"PATH": os.environ["PATH"], "HOME": home, "LANG": "C.UTF-8", "TMPDIR": "."}
    return subprocess.run(["tmux", "-u", "-S", f"{home}/tmux", "-f", "/dev/null", *args], env=env,
                          cwd=home, capture_output=True, encoding="utf-8").stdout


def capture(program: Path, width: int, height: int, seconds: float) -> str:
    """The screen with its escape sequences, once the demo has run for that long."""
    with tempfile.TemporaryDirectory() as home:
        tmux(home, "new-session", "-d", "-x", str(width), "-y", str(height), str(program), "demo")
        try:
            time.sleep(seconds)
            tmux(home, "send-keys", "G")
            time.sleep(0.5)
            return tmux(home, "capture-pane", "-p", "-e", "-N")
        finally:
            tmux(home, "send-keys", "q")
            deadline = time.monotonic() + 5
            while tmux(home, "list-panes") and time.monotonic() < deadline:
                time.sleep(0.05)
            tmux(home, "kill-server")


def cube_color(number: int) -> str:
    """Converts a terminal colour from 16 to 231, the cube with six levels of each primary."""
    if not 16 <= number <= 231:
        raise ValueError(f"the screen uses the colour {number}, which this cannot draw")
    return "#" + "".join(f"{CUBE_LEVELS[(number - 16) // step % 6]:02x}" for step in (36, 6, 1))


def restyle(style: Style, word: str) -> Style:
    """Applies one SGR code. It handles only those that the default colours use."""
    if word.startswith("38;5;"):
        return style._replace(color=cube_color(int(word[5:])))
    code = int(word)
    if code == 0:
        return Style()
    if code in (1, 2, 22):
        return style._replace(bold=code == 1 or (style.bold and code == 2),
                              dim=code == 2 or (style.dim and code == 1))
    if 30 <= code <= 37 or code == 39:
        return style._replace(color=FOREGROUND if code == 39 else PALETTE[code - 30])
    if 40 <= code <= 47 or code == 49:
        return style._replace(background=BACKGROUND if code == 49 else PALETTE[code - 40])
    raise ValueError(f"the screen uses the SGR code {code}, which this cannot draw")


def parse(screen: str) -> Iterator[Row]:
    style = Style()
    for line in screen.splitlines():
        row: Row = []
        for codes, character in re.findall(r"\x1b\[([\d;]*)m|(.)", line):
            if character:
                row.append((character, style))
            else:
                for word in re.findall(r"38;5;\d+|\d+", codes or "0"):
                    style = restyle(style, word)
        yield row


def rename_user(header: Row) -> None:
    """Puts USER in place of the login name of whoever runs this."""
    found = re.search(r" +\S+(?= \(owner\))", "".join(character for character, _ in header))
    if not found:
        raise ValueError("the demo showed no dashboard; run make first")
    style = header[found.end() - 1][1]
    header[found.start():found.end()] = [(each, style) for each in USER.rjust(len(found[0]))]


def box(x: float, y: float, width: float, height: float, color: str) -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" fill="{color}"/>'


def draw_run(text: str, style: Style, left: int, top: int) -> Iterator[str]:
    """Draws bars and lines as shapes and positions each letter, so that any font lines up."""
    color = FAINT if style.dim and style.color == FOREGROUND else style.color
    if style.background != BACKGROUND:
        yield box(left, top, len(text) * CELL_WIDTH, CELL_HEIGHT, style.background)
    for piece in re.finditer(f"([{BARS}])|(─+)|([^ ─{BARS}]+)", text):
        x = left + piece.start() * CELL_WIDTH
        if piece[1]:
            height = 2 * (BARS.index(piece[1]) + 1)
            yield box(x, top + CELL_HEIGHT - 2 - height, CELL_WIDTH - 1, height, color)
        elif piece[2]:
            yield box(x, top + CELL_HEIGHT // 2, len(piece[2]) * CELL_WIDTH, 1, color)
        else:
            places = " ".join(str(x + i * CELL_WIDTH) for i in range(len(piece[3])))
            weight = ' font-weight="bold"' if style.bold else ""
            yield (f'<text x="{places}" y="{top + BASELINE}" fill="{color}"{weight}>'
                   f'{html.escape(piece[3])}</text>')


def draw(rows: list[Row], columns: int) -> Iterator[str]:
    width, height = columns * CELL_WIDTH + 2 * MARGIN, len(rows) * CELL_HEIGHT + 2 * MARGIN
    yield (f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
           f'viewBox="0 0 {width} {height}" {FONT}>')
    yield f'<rect width="{width}" height="{height}" rx="8" fill="{BACKGROUND}"/>'
    for line, row in enumerate(rows):
        left = MARGIN
        for style, cells in itertools.groupby(row, lambda cell: cell[1]):
            text = "".join(character for character, _ in cells)
            yield from draw_run(text, style, left, MARGIN + line * CELL_HEIGHT)
            left += len(text) * CELL_WIDTH
    yield "</svg>"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the built peertop")
    parser.add_argument("picture", type=Path, help="the SVG file to write")
    parser.add_argument("--width", type=int, default=104)
    parser.add_argument("--height", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=62,
                        help="how long the demo runs first; a minute fills the sparklines")
    args = parser.parse_args()
    try:
        screen = capture(args.program.resolve(), args.width, args.height, args.seconds)
        rows = list(parse(screen))
        rename_user(rows[0] if rows else [])
        args.picture.write_text("\n".join(draw(rows, args.width)) + "\n", encoding="utf-8")
    except (OSError, ValueError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
