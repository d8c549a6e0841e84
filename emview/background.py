"""Work that yields results one by one, and outlives the script run that began it."""

import threading
import time
import weakref
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from emcore.progress import watching

T = TypeVar("T")

LEASE_SECONDS = 2.0  # Work pauses when nobody has waited for it this long.


class _DroppedError(Exception):
    """Unwinds work that nobody can ask for any more."""


class _Worker(Generic[T]):
    """The thread's side of a job. It holds no reference to the job, which can so be collected."""

    def __init__(self) -> None:
        self.results: list[T] = []
        self.problem: Exception | None = None
        self.wanted_until, self.dropped = 0.0, False
        self.woken, self.ended = threading.Condition(), threading.Event()

    def work(self, produce: Callable[[], Iterable[T]]) -> None:
        try:
            with watching(self._pause_if_unwanted):
                for result in produce():
                    self.results.append(result)
        except _DroppedError:
            pass
        except Exception as problem:
            self.problem = problem
        finally:
            self.ended.set()

    def _pause_if_unwanted(self, _: str) -> None:
        with self.woken:
            self.woken.wait_for(lambda: self.dropped or time.monotonic() < self.wanted_until)
        if self.dropped:
            raise _DroppedError

    def want(self, seconds: float) -> None:
        with self.woken:
            self.wanted_until = time.monotonic() + seconds
            self.woken.notify()

    def drop(self) -> None:
        with self.woken:
            self.dropped = True
            self.woken.notify()


class Job(Generic[T]):
    """Runs on its own thread while someone waits for it, pauses otherwise, and ends when dropped.

    So a page can redraw, or the visitor look elsewhere, without losing what has been done.
    """

    def __init__(self, produce: Callable[[], Iterable[T]]) -> None:
        self._worker: _Worker[T] = _Worker()
        weakref.finalize(self, self._worker.drop).atexit = False
        threading.Thread(target=self._worker.work, args=[produce], daemon=True).start()

    def wait(self, seconds: float) -> tuple[list[T], bool]:
        """The results after at most this long, and whether they are all."""
        worker = self._worker
        worker.want(seconds + LEASE_SECONDS)
        done = worker.ended.wait(seconds)
        # New exceptions: the worker's own would gain this frame, and so keep the job alive.
        if isinstance(worker.problem, ValueError):
            raise ValueError(str(worker.problem))
        if worker.problem is not None:
            raise RuntimeError("The work failed.") from worker.problem
        return list(worker.results), done

    def pause(self) -> None:
        self._worker.want(0)
