"""Side-by-side timing, and the rows that benchmarks report."""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass

Job = Callable[[], object]


@dataclass(frozen=True)
class Result:
    """One line of the report. `met` is None where there is no target."""

    case: str
    measured: str
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        verdict = {None: "", True: "met", False: "**missed**"}[self.met]
        return f"| {self.case} | {self.measured} | {self.target} | {verdict} |"


def fastest(*jobs: Job, seconds: float = 2, most_rounds: int = 50) -> list[float]:
    """Each job's best time. They take turns, so that a busy moment hurts all alike."""
    best, began = [float("inf")] * len(jobs), time.perf_counter()
    for round_ in range(most_rounds):
        if round_ and time.perf_counter() - began > seconds * (3 if round_ == 1 else 1):
            break
        for number, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            best[number] = min(best[number], time.perf_counter() - start)
    return best


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def race(case: str, ours: Job, peer: Job, peer_name: str, target: float | None = None) -> Result:
    """How many times faster than the peer we are."""
    mine, theirs = fastest(ours, peer)
    measured = f"{duration(mine)}; {peer_name} {duration(theirs)}; {theirs / mine:.1f}×"
    if target is None:
        return Result(case, measured)
    return Result(case, measured, f"{target:g}×", theirs / mine >= target)


def peak_megabytes(job: Job) -> float:
    """The most memory that Python and NumPy held at once for the job."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()
