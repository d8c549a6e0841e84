"""Results drawn as they arrive. A chart can be drawn once in a script run, so the page runs again
for each drawing, while the work goes on in a job that the session keeps."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import streamlit as st

from emview.background import Job
from emview.verdicts import Verdict
from emview.widgets import text
from emview.widgets.memory import remembered

T = TypeVar("T")

REDRAW_SECONDS = 0.3
VERDICT_HEIGHT = """<style>.st-key-verdict { min-height: 4.6rem; }</style>"""


def so_far(
    kind: str, key: str, produce: Callable[[], Iterable[T]], keep: int
) -> tuple[list[T], bool]:
    """The results up to now, and whether they are all."""
    job: Job[T] = remembered(kind, key, lambda: Job(produce), keep)
    running: dict[str, Job[T]] = remembered("running job", None, dict)
    if running.setdefault("job", job) is not job:
        running["job"].pause()
        running["job"] = job
    return job.wait(REDRAW_SECONDS)


def show_verdict(verdict: Verdict, done: bool) -> None:
    """It keeps its height, so that the chart below stays still while the words change."""
    st.html(VERDICT_HEIGHT)
    with st.container(key="verdict", gap=None):
        icon = "" if done else ":material/hourglass_top: "
        st.markdown(f"{icon}**{text.escaped(verdict.headline)}**")
        text.sentence(verdict.details)
