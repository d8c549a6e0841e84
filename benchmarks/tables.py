"""Reading a CSV file: from its bytes to the array that is fitted."""

import io
import subprocess
import sys
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.timing import Result, duration, fastest
from emview.tables import read_table

COLUMNS = 8
# Arrow allocates outside tracemalloc's sight, so a fresh process watches its resident memory.
PEAK_MEMORY = """
import re, sys
from pathlib import Path
from benchmarks.tables import ours
def resident(field):
    return int(re.search(field + r":\\s*(\\d+)", Path("/proc/self/status").read_text())[1]) * 1024
raw = sys.stdin.buffer.read()
Path("/proc/self/clear_refs").write_text("5")
before = resident("VmRSS")
ours(raw)
print(resident("VmHWM") - before)
"""


def ours(raw: bytes) -> None:
    table = read_table(raw, "benchmark.csv")
    table.numbers(table.columns("feature"))


def pandas(raw: bytes) -> None:
    pd.read_csv(io.BytesIO(raw), low_memory=False)


def peak_bytes(raw: bytes) -> int:
    """Beyond the file's own bytes. Needs Linux."""
    command = [sys.executable, "-c", PEAK_MEMORY]
    return int(subprocess.run(command, input=raw, capture_output=True, check=True).stdout)


def files(rows: int) -> Iterator[tuple[str, bytes]]:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, COLUMNS))).add_prefix("x")
    clean = frame.to_csv(index=False).encode()
    yield "17 digits", clean
    yield "a stray word in the last row", clean + b"0.5," * (COLUMNS - 1) + b"oops\n"
    yield "whole numbers", (frame * 1000).astype(int).to_csv(index=False).encode()
    mixed = frame.round(4).mask(rng.random(frame.shape) < 0.05)
    mixed["x0"] = rng.choice(["华东地区", "华南地区", "东北地区"], rows)
    yield "blanks and Chinese text", mixed.to_csv(index=False).encode()


def run(rows: int = 1_000_000) -> Iterator[Result]:
    for name, raw in files(rows):
        case = f"{rows:,} × {COLUMNS}, {name}"
        mine, theirs = fastest(partial(ours, raw), partial(pandas, raw))
        measured = f"{duration(mine)}; pandas.read_csv {duration(theirs)}"
        yield Result(case, measured, "3× pandas", mine < 3 * theirs)
        if sys.platform == "linux":
            arrays = peak_bytes(raw) / (rows * COLUMNS * 8)
            yield Result(f"{case}: peak memory", f"{arrays:.1f}× the array", "4×", arrays < 4)
