"""Labels and categories of any type, as whole numbers."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from emcore.arrays import Ints, is_blank


class Coded(NamedTuple):
    codes: Ints  # Positions in `levels`, and -1 for a blank.
    levels: list[Any]


def coded(column: NDArray[Any]) -> Coded:
    """Number a column's values in order of first appearance."""
    values = column.tolist()
    try:
        levels = [value for value in dict.fromkeys(values) if not is_blank(value)]
    except TypeError:
        raise ValueError("Labels and categories must be single values, not lists.") from None
    positions = {level: position for position, level in enumerate(levels)}
    return Coded(np.array([positions.get(value, -1) for value in values], dtype=np.intp), levels)


def as_classes(labels: ArrayLike | None, n: int, user: str) -> Coded:
    """Check the labels that `user` learns from. None and NaN mean unknown, and so does an integer
    -1 unless the classes are -1 and +1."""
    if labels is None:
        raise ValueError(f"{user} learns from labels. Choose a label column.")
    column = np.array(labels, dtype=object)
    if column.shape not in ((n,), (n, 1)):
        raise ValueError(f"There must be one label for each of the {n} rows, not {column.size}.")
    codes, levels = coded(column.ravel())
    signs = set(levels) == {-1, 1}
    unknown = [isinstance(v, int | np.integer) and v == -1 and not signs for v in levels]
    known = ~np.array([*unknown, True])
    if not known.any():
        raise ValueError(f"{user} learns from labels, but every label is blank.")
    positions = np.where(known, known.cumsum() - 1, -1)
    return Coded(positions[codes], [levels[j] for j in np.flatnonzero(known)])
