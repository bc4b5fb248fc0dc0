"""Runs the benchmarks that are named, or all: each at a tenth of its size, then in full.

SHARES="1" in the environment picks other sizes.

A benchmark is a file bench_NAME.py whose run(user, share) yields rows.
"""
import importlib
import os
import sys
import tempfile
from pathlib import Path

from harness import User


def main(names):
    known = sorted(path.stem[len("bench_"):] for path in Path(__file__).parent.glob("bench_*.py"))
    if set(names) - set(known):
        sys.exit(f"the benchmarks are: {' '.join(known)}")
    for name in names or known:
        for share in map(float, os.environ.get("SHARES", "0.1 1").split()):
            with tempfile.TemporaryDirectory() as home:
                user = User(Path(home))
                try:
                    for row in importlib.import_module(f"bench_{name}").run(user, share):
                        print(row, flush=True)
                finally:
                    user.close()


if __name__ == "__main__":
    main(sys.argv[1:])
