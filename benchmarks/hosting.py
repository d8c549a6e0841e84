"""A very large upload, from the browser to the picture."""

import io
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import psutil

from benchmarks.browsing import driver, seconds_to_picture
from benchmarks.timing import Result, duration, fastest
from emcore import synthesis


def csv_file(n: int, d: int, seed: int, prefix: str = "v") -> bytes:
    frame = pd.DataFrame(synthesis.blobs(n, d, 4, seed=seed).x).add_prefix(prefix)
    return frame.to_csv(index=False, float_format="%.6f").encode()


@contextmanager
def memory(pid: int) -> Iterator[list[float]]:
    """The process's resident megabytes, sampled every 10 ms."""
    process, done = psutil.Process(pid), threading.Event()
    samples = [process.memory_info().rss / 1e6]

    def sample() -> None:
        while not done.wait(0.01):
            samples.append(process.memory_info().rss / 1e6)

    threading.Thread(target=sample, daemon=True).start()
    try:
        yield samples
    finally:
        done.set()


def _large_upload(browser: Any, url: str, pid: int) -> Iterator[Result]:
    raw, array_megabytes = csv_file(1_000_000, 8, 1), 64
    target = 3 * fastest(lambda: pd.read_csv(io.BytesIO(raw)))[0] + 5
    visitor = driver.Visitor(browser, url, webgl=False)
    visitor.upload("small.csv", csv_file(500, 8, 2))  # So that loading the reader is not counted.
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "large.csv"
        file.write_bytes(raw)
        field = visitor.page.locator("input[type=file]").first
        with memory(pid) as used:
            seconds = seconds_to_picture(visitor, partial(field.set_input_files, file))
    yield Result(
        "1,000,000 × 8 CSV, upload to picture",
        duration(seconds),
        duration(target),
        seconds < target,
    )
    ratio = (max(used) - used[0]) / array_megabytes
    yield Result("The same, extra peak memory", f"{ratio:.1f}× the array", "6×", ratio < 6)

    other = driver.Visitor(browser, url, webgl=False)
    visitor.page.locator('input[aria-label="Clusters, k"]').fill("30")
    visitor.page.keyboard.press("Enter")
    time.sleep(2)
    seconds = seconds_to_picture(other, partial(other.type, "Clusters, k", 4))
    yield Result("Another visitor's change while that is fitted with k=30", duration(seconds))
    for each in (visitor, other):
        each.context.close()


def run() -> Iterator[Result]:
    with driver.serving() as (url, process), driver.chromium(webgl=False) as browser:
        yield from _large_upload(browser, url, process.pid)
