"""A class of twenty browsers on one server, and then more classes."""

from collections.abc import Iterator
from typing import Any

from benchmarks.browsing import driver
from benchmarks.hosting import csv_file, memory
from benchmarks.timing import Result

CLASS_SIZE = 20
CLASSES = 6


def _classes(browser: Any, url: str, pid: int) -> Iterator[Result]:
    for number in range(CLASSES):
        with memory(pid) as used:
            visitors = [driver.Visitor(browser, url, webgl=False) for _ in range(CLASS_SIZE)]
            for seat, visitor in enumerate(visitors):  # No waiting, so that the fits overlap.
                raw = csv_file(10_000, 4, number * CLASS_SIZE + seat, f"seat{seat}_")
                file = {"name": f"seat{seat}_.csv", "mimeType": "text/csv", "buffer": raw}
                visitor.page.locator("input[type=file]").first.set_input_files(file)
            private = True
            for seat, visitor in enumerate(visitors):
                visitor.page.get_by_text("of 10,000 rows drawn").first.wait_for()
                visitor.settle()
                content = visitor.page.content()
                seen = [s for s in range(CLASS_SIZE) if f"seat{s}_" in content]
                private &= seen == [seat]
            for visitor in visitors:
                visitor.context.close()
        measured = (
            f"peak {max(used):.0f} MB; {'each saw only their own data' if private else 'LEAK'}"
        )
        case = f"Class {number + 1} of {CLASSES}: {CLASS_SIZE} uploads of 10,000 × 4 at once"
        yield Result(case, measured, "690 MB", private and max(used) < 690)


def run() -> Iterator[Result]:
    with driver.serving() as (url, process), driver.chromium(webgl=False) as browser:
        yield from _classes(browser, url, process.pid)
