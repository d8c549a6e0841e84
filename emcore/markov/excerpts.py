"""A few thousand rows that stand for long sequences while starts are compared."""

import numpy as np

from emcore.arrays import Ints
from emcore.families.base import Observations
from emcore.markov.grid import positions

STRETCH = 100  # Rows kept together: enough to show how long states last.


def chosen(
    data: Observations, lengths: Ints, size: int, one_way: bool, rng: np.random.Generator
) -> tuple[Ints, Ints]:
    """About `size` rows, and the lengths of the sequences that they form.

    These are unbroken stretches. A one-way chain must be seen from its beginning to its end
    instead, so its sequences are thinned.
    """
    position = positions(lengths)
    piece = np.cumsum(position == 0 if one_way else position % STRETCH == 0) - 1
    wanted = max(30, size * (piece[-1] + 1) // data.n)
    kept = np.isin(piece, piece[data.representatives(wanted, rng)[0]])
    if one_way:
        kept &= position % max(1, kept.sum() // size) == 0
    rows = np.flatnonzero(kept)
    opens = np.diff(piece[rows], prepend=-1) > 0
    return rows, np.diff(np.flatnonzero(opens), append=len(rows))
