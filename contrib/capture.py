#!/usr/bin/env python3
"""Draws views of the demo's dashboard as coloured SVGs, for the README. It needs tmux."""
import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from screen_svg import DARK, Row, draw, parse

USER = "admin"
# Each picture's name, and the keys that lead to it from the one before.
PICTURES = {"peers": ["G"], "map": ["9"], "traffic": ["8"]}


def tmux(home: str, *args: str) -> str:
    """Runs one command on a tmux server that is private to `home`."""
    # The demo shows its desync report's path. A relative TMPDIR keeps local names out of it.
    env = {"PATH": os.environ["PATH"], "HOME": home, "LANG": "C.UTF-8", "TMPDIR": "."}
    return subprocess.run(["tmux", "-u", "-S", f"{home}/tmux", "-f", "/dev/null", *args], env=env,
                          cwd=home, capture_output=True, encoding="utf-8").stdout


def capture(program: Path, width: int, height: int, seconds: float) -> dict[str, str]:
    """Each picture's screen with its escape sequences, once the demo has run for that long."""
    screens = {}
    with tempfile.TemporaryDirectory() as home:
        tmux(home, "new-session", "-d", "-x", str(width), "-y", str(height), str(program), "demo",
             "--theme", "dark")
        try:
            time.sleep(seconds)
            for name, keys in PICTURES.items():
                tmux(home, "send-keys", *keys)
                time.sleep(0.5)
                screens[name] = tmux(home, "capture-pane", "-p", "-e", "-N")
            return screens
        finally:
            tmux(home, "send-keys", "q")
            deadline = time.monotonic() + 5
            while tmux(home, "list-panes") and time.monotonic() < deadline:
                time.sleep(0.05)
            tmux(home, "kill-server")


def rename_user(header: Row) -> None:
    """Puts USER in place of the login name of whoever runs this."""
    found = re.search(r" +\S+(?= \(owner\))", "".join(character for character, _ in header))
    if not found:
        raise ValueError("the demo showed no dashboard; run make first")
    style = header[found.end() - 1][1]
    header[found.start():found.end()] = [(each, style) for each in USER.rjust(len(found[0]))]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the built peertop")
    parser.add_argument("folder", type=Path, help="where to write the SVG files")
    parser.add_argument("--width", type=int, default=116)
    parser.add_argument("--height", type=int, default=30)
    parser.add_argument("--seconds", type=float, default=59,
                        help="how long the demo runs first; a minute fills the sparklines")
    args = parser.parse_args()
    try:
        screens = capture(args.program.resolve(), args.width, args.height, args.seconds)
        for name, screen in screens.items():
            rows = list(parse(screen))
            rename_user(rows[0] if rows else [])
            svg = "\n".join(draw(rows, DARK)) + "\n"
            (args.folder / f"{name}.svg").write_text(svg, encoding="utf-8")
    except (OSError, ValueError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
