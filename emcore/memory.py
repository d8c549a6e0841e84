"""Ways to lay out and walk arrays that make NumPy quicker. None changes a result."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from emcore.arrays import Floats

LINE = 8  # Floats in a cache line.


def whole_lines(count: int) -> int:
    return count + -count % LINE


def aligned_empty(*shape: int) -> Floats:
    """An array that begins a cache line, as each row then does if it has `whole_lines`. Vector
    instructions that straddle two lines take up to twice as long."""
    size = math.prod(shape)
    room = np.empty(size + LINE)
    first = -room.ctypes.data // room.itemsize % LINE
    return room[first : first + size].reshape(shape)


@contextmanager
def unbuffered() -> Iterator[None]:
    """NumPy copies a broadcast operand whose rows are shorter than its buffer, as those of
    cache-sized blocks are. With a small buffer it works on them in place."""
    with np.errstate():  # Restores the size, and keeps it from other threads.
        np.setbufsize(256)
        yield
