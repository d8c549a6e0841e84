"""The app in Chromium: from an action to its picture.

WebGL is off. Without a graphics card, 3-D would be drawn on the cores that the server needs.
"""

import statistics
import sys
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from benchmarks.browsing import FIRST_PICTURE, driver, seconds_to_picture
from benchmarks.timing import Result, duration
from emview.sources import SOURCES

PAGES = ("Data", "Choose", "Compare", "Sequences", "Lessons", "Fit")
# Makes the bare page announce each new chart as the player does.
ANNOUNCE = """new MutationObserver(() => {
  const title = document.querySelector(".gtitle")?.textContent;
  if (title && title !== window.lastTitle) dispatchEvent(new Event("em-drawn"));
  window.lastTitle = title;
}).observe(document, { subtree: true, childList: true });"""


def _result(case: str, seconds: float, target: float) -> Result:
    return Result(case, duration(seconds), f"{target:g} s", seconds <= target)


def _first_picture(visitor: Any, script: str = "") -> float:
    """In a new tab with nothing cached."""
    context = visitor.context.browser.new_context(viewport=driver.LAPTOP)
    context.add_init_script(FIRST_PICTURE + script)
    page = context.new_page()
    page.goto(visitor.page.url)
    seconds = page.wait_for_function("window.firstPicture", polling=100).json_value() / 1000
    context.close()
    return float(seconds)


def _drags(visitor: Any) -> float:
    places = [(0.403, 0.237), (0.3, 0.1), (0.35, 0.4), (0.6, 0.1), (0.25, 0.3), (0.45, 0.2)]
    pixels = [visitor.pixel("main", *place) for place in places]
    drags = (partial(visitor.drag, *pair) for pair in pairwise(pixels))
    return statistics.median(seconds_to_picture(visitor, drag) for drag in drags)


def _bare_page() -> Iterator[Result]:
    command = [sys.executable, "-m", "streamlit", "run", Path(__file__).with_name("bare_page.py")]
    server = driver.serving("--server.address=127.0.0.1", command=command)
    with server as (url, _), driver.chromium(webgl=False) as browser:
        visitor = driver.Visitor(browser, url, webgl=False)
        first = statistics.median(_first_picture(visitor, ANNOUNCE) for _ in range(3))
        visitor.page.evaluate(ANNOUNCE)
        changes = (partial(visitor.type, "Clusters, k", k) for k in range(4, 9))
        changed = statistics.median(seconds_to_picture(visitor, change) for change in changes)
    case = "A bare Streamlit page with one chart: first picture; changed control"
    yield Result(case, f"{duration(first)}; {duration(changed)}")


def run() -> Iterator[Result]:
    yield from _bare_page()
    with driver.serving() as (url, _), driver.chromium(webgl=False) as browser:
        visitor = driver.Visitor(browser, url, webgl=False)
        first = statistics.median(_first_picture(visitor) for _ in range(3))
        yield _result("First picture, warm server, empty browser cache", first, 2.5)
        yield _result("Dragged mean", _drags(visitor), 0.3)
        for page in PAGES:
            yield _result(
                f"Switch to {page}", seconds_to_picture(visitor, partial(visitor.go, page)), 1
            )
        for source in list(SOURCES.values())[1:]:
            opened = seconds_to_picture(visitor, partial(visitor.choose, "Data", source.name))
            k = int(visitor.page.locator('input[aria-label="Clusters, k"]').input_value())
            other = 1 if source.name == "Three coins" else k + 1  # It has only two distinct rows.
            changed = seconds_to_picture(visitor, partial(visitor.type, "Clusters, k", other))
            measured = f"{duration(opened)}; {duration(changed)}"
            met = max(opened, changed) <= 0.5
            yield Result(f"{source.name.rstrip('…')}: open; change k", measured, "0.5 s", met)
