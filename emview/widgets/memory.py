"""Results kept between reruns. They live in the visitor's own session, and go with it."""

import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import streamlit as st

from emcore.progress import watching
from emview.widgets.text import escaped

T = TypeVar("T")

QUIET_SECONDS = 0.4  # Work that ends sooner shows no progress.
UPDATE_SECONDS = 0.15
MANY_CELLS = 200_000  # Of data above this size, only the latest result of each kind is kept.


def remembered(kind: str, key: Hashable, compute: Callable[[], T], keep: int = 1) -> T:
    """compute(), unless one of the last `keep` results of this kind had the same key."""
    shelf: dict[Hashable, Any] = st.session_state.setdefault("memory", {}).setdefault(kind, {})
    if key in shelf:
        shelf[key] = shelf.pop(key)
        found: T = shelf[key]
        return found
    for old in list(shelf)[: max(0, len(shelf) - keep + 1)]:  # First, so that both never coexist.
        shelf.pop(old, None)
    shelf[key] = result = compute()
    return result


def room_for(cells: int, usual: int) -> int:
    """How many results to keep for data of this size."""
    return usual if cells <= MANY_CELLS else 1


def forget_all() -> None:
    st.session_state["memory"] = {}


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show what emcore is doing. Each update also lets Streamlit stop work that a changed control
    has made pointless."""
    line, due = st.empty(), time.monotonic() + QUIET_SECONDS

    def update(message: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            line.caption(
                f":material/hourglass_top: {escaped(message)}… Change any control to stop."
            )
            due = time.monotonic() + UPDATE_SECONDS

    with watching(update):
        yield
    line.empty()
