"""Lets a caller watch, and stop, a long computation however deeply it is nested."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_watcher: ContextVar[Callable[[str], None] | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(callback: Callable[[str], None]) -> Iterator[None]:
    """Pass each progress message of this thread to callback, which may raise to stop the work."""
    token = _watcher.set(callback)
    try:
        yield
    finally:
        _watcher.reset(token)


def report(message: str) -> None:
    """Tell the watcher, if any, what is being done. Long loops call this often."""
    callback = _watcher.get()
    if callback is not None:
        callback(message)
