"""Carrying the names that a user gave to clusters over to a later fit of the same rows."""

from typing import NamedTuple

import numpy as np

from emcore.arrays import Ints
from emview.runs import Run

LEAST_OVERLAP = 0.8  # Of the rows in either cluster, the share that is in both.


class Named(NamedTuple):
    """The last result that had names."""

    key: str
    source: str
    rows: Ints | None
    labels: Ints
    names: list[str]

    @classmethod
    def of(cls, run: Run, names: list[str]) -> "Named":
        return cls(run.key, run.recipe.source, run.inputs.rows, run.labels, names)

    def carried_to(self, run: Run) -> list[str]:
        """Each name goes to the cluster that holds nearly the same rows, if there is one."""
        same_rows = np.array_equal(np.asarray(self.rows), np.asarray(run.inputs.rows))
        if (self.source, len(self.labels)) != (run.recipe.source, len(run.labels)) or not same_rows:
            return []
        sizes, found = np.bincount(run.labels + 1, minlength=run.k + 1)[1:], {}
        for cluster, name in enumerate(self.names if run.k else ()):
            members = run.labels[self.labels == cluster]
            shared = np.bincount(members + 1, minlength=run.k + 1)[1:]
            overlap = shared / np.maximum(sizes + len(members) - shared, 1)
            if name and overlap.max() >= LEAST_OVERLAP:
                found[int(overlap.argmax())] = name
        return [found.get(j, "") for j in range(max(found, default=-1) + 1)]
