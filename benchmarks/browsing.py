"""Timing in the browser, from the user's last action until the new picture is on screen."""

import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

# The tests' server and visitor serve here too.
sys.path.append(str(Path(__file__).parent.parent / "tests"))
driver: Any = importlib.import_module("browser_app")

_WATCH = """() => {
  window.timing = { acted: performance.now() };
  for (const type of ["pointerup", "keydown", "change"]) {
    addEventListener(type, () => { timing.drawn || (timing.acted = performance.now()); }, true);
  }
  const note = () => requestAnimationFrame(() => { timing.drawn ??= performance.now(); });
  window.addEventListener("em-drawn", note, { once: true });
}"""
FIRST_PICTURE = """window.addEventListener("em-drawn", () => {
  requestAnimationFrame(() => { window.firstPicture = performance.now(); });
}, { once: true });"""


def seconds_to_picture(visitor: Any, action: Callable[[], object]) -> float:
    visitor.page.evaluate(_WATCH)
    action()
    visitor.page.wait_for_function("timing.drawn", polling=100)
    seconds = visitor.page.evaluate("(timing.drawn - timing.acted) / 1000")
    visitor.settle()
    return float(seconds)
