"""Results drawn as they arrive. A chart can be drawn once in a script run, so the page runs again
for each drawing, while the work goes on in a job that the session keeps."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, TypeVar

import streamlit as st

from emview.background import Job
from emview.verdicts import Verdict
from emview.widgets import text
from emview.widgets.memory import remembered

T = TypeVar("T")

REDRAW_SECONDS = 0.3
MOST_LEFTOVERS = 2
VERDICT_HEIGHT = """<style>.st-key-verdict { min-height: 4.6rem; }</style>"""


def so_far(
    kind: str, key: str, produce: Callable[[], Iterable[T]], keep: int
) -> tuple[list[T], bool]:
    """The results up to now, and whether they are all."""
    job: Job[T] = remembered(kind, key, lambda: Job(produce), keep)
    running = _running()
    if running[:1] == [job]:
        return job.wait(0)  # Streamlit greys out what a run is slow to draw, so wait afterwards.
    for other in running:
        other.pause()
    running[:] = [job]
    return job.wait(REDRAW_SECONDS)  # Quick work is then drawn only once.


def redraw() -> None:
    """Run the page again once the work has had some more time."""
    for _ in range(MOST_LEFTOVERS):  # A rerun would leave the rest of an older answer on the page.
        st.empty()
    for job in _running():
        with suppress(ValueError):  # The next run shows it.
            job.wait(REDRAW_SECONDS)
    st.rerun()


def _running() -> list[Job[Any]]:
    """The latest job, if any. It is forgotten with the data."""
    return remembered("running job", None, list)


def show_verdict(verdict: Verdict, done: bool) -> None:
    """It keeps its height, so that the chart below stays still while the words change."""
    st.html(VERDICT_HEIGHT)
    with st.container(key="verdict", gap=None):
        icon = "" if done else ":material/hourglass_top: "
        st.markdown(f"{icon}**{text.escaped(verdict.headline)}**")
        text.sentence(verdict.details)
