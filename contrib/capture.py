#!/usr/bin/env python3
"""Prints the demo's dashboard as text, for the README. It needs tmux."""
import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def tmux(home: str, *args: str) -> str:
    """Runs one command on a tmux server that is private to `home`."""
    env = {"PATH": os.environ["PATH"], "HOME": home, "LANG": "C.UTF-8"}
    return subprocess.run(["tmux", "-u", "-S", f"{home}/tmux", "-f", "/dev/null", *args], env=env,
                          capture_output=True, encoding="utf-8").stdout


def capture(program: Path, width: int, height: int, seconds: float) -> str:
    with tempfile.TemporaryDirectory() as home:
        tmux(home, "new-session", "-d", "-x", str(width), "-y", str(height), str(program), "demo")
        try:
            time.sleep(seconds)
            tmux(home, "send-keys", "G")
            time.sleep(0.5)
            return tmux(home, "capture-pane", "-p")
        finally:
            tmux(home, "send-keys", "q")
            deadline = time.monotonic() + 5
            while tmux(home, "list-panes") and time.monotonic() < deadline:
                time.sleep(0.05)
            tmux(home, "kill-server")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", type=Path, default=Path("build/peertop"))
    parser.add_argument("--width", type=int, default=100)
    parser.add_argument("--height", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=62,
                        help="how long the demo runs first; a minute fills the sparklines")
    args = parser.parse_args()
    screen = capture(args.program.resolve(), args.width, args.height, args.seconds)
    if not screen.strip():
        print(f"{args.program} demo showed nothing; run make first", file=sys.stderr)
        return 1
    print(screen, end="")
    return 0


if __name__ == "__main__":
    sys.exit(main())
