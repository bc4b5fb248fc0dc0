"""Each shared library exports all that is listed for it, and nothing else."""
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, PEERTOP


@pytest.mark.parametrize("library", ["libpeertop", "libpeertop-session"])
def test_exported_symbols(library):
    version = subprocess.check_output([PEERTOP, "--version"], text=True).split()[1]
    table = subprocess.check_output(
        ["nm", "--dynamic", "--defined-only", BUILD / f"{library}.so.{version}"], text=True)
    exported = {line.split()[-1] for line in table.splitlines()}
    listed = set((Path(__file__).parent / f"symbols/{library}.txt").read_text().split())
    assert not listed - exported, "programs that use these would no longer start"
    assert not exported - listed, f"hide these, or promise them in symbols/{library}.txt"
