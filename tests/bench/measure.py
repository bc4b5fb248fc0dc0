"""Measurement and reporting helpers for the benchmarks."""
import math
import re
import time
from dataclasses import dataclass
from pathlib import Path

from harness import BUILD


@dataclass
class Row:
    """One figure and its baseline. `most` is the target for their ratio, if any."""
    work: str
    figure: float
    against: str
    baseline: float
    unit: str
    most: float = None
    note: str = ""

    def __str__(self):
        ratio = self.figure / self.baseline
        verdict = "" if self.most is None else \
            f", target {self.most:g}x: {'met' if ratio <= self.most else 'MISSED'}"
        return (f"{self.work}\n    {self.figure:.4g} {self.unit} against {self.baseline:.4g} "
                f"({self.against}) = {ratio:.2f}x{verdict}" + (self.note and f"\n    {self.note}"))


def median_round(work, rounds, against, unit, most):
    """Each round is a figure and its baseline. Returns the row of the one with the median ratio."""
    ranked = sorted((figure / baseline, figure, baseline) for figure, baseline in rounds)
    _, figure, baseline = ranked[len(ranked) // 2]
    return Row(work, figure, against, baseline, unit, most,
               note=f"{len(ranked)} rounds, from {ranked[0][0]:.2f}x to {ranked[-1][0]:.2f}x")


def bench_program(name):
    return str(BUILD / "tests" / "bench" / "programs" / name)


def percentile(samples, percent):
    return sorted(samples)[math.ceil(len(samples) * percent / 100) - 1]


def cpu_seconds(pid):
    """Returns the CPU time of all of a process's threads, from the scheduler's statistics."""
    return sum(int((task / "schedstat").read_text().split()[0])
               for task in Path(f"/proc/{pid}/task").iterdir()) / 1e9


def cpu_shares(pids, seconds):
    """Returns each process's percentage of one core, over the same interval."""
    before, began = [cpu_seconds(pid) for pid in pids], time.monotonic()
    time.sleep(seconds)
    took = time.monotonic() - began
    return [(cpu_seconds(pid) - start) / took * 100 for pid, start in zip(pids, before)]


def memory_mib(pid, which="VmHWM"):
    """Returns a memory figure from /proc: by default, the peak resident size."""
    return int(re.search(rf"{which}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024
