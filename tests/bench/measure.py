"""What the benchmarks share."""
import math
from dataclasses import dataclass

from harness import BUILD


@dataclass
class Row:
    """One figure beside its baseline. `most` is the target for their ratio, if there is one."""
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


def bench_program(name):
    return str(BUILD / "tests" / "bench" / name)


def percentile(samples, percent):
    return sorted(samples)[math.ceil(len(samples) * percent / 100) - 1]
