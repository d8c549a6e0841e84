"""What a comparison keeps of a run. A whole run holds copies of the data, too much to keep six."""

from dataclasses import dataclass

import numpy as np

from emcore.arrays import Ints, Parameters
from emview.options import Values

MOST_DRAWN = 2000
# The steps that can be shown. All runs use the same, and so play in step.
LADDER = np.concatenate([np.arange(30), np.geomspace(30, 10_000, 36).round().astype(np.intp)])


@dataclass(frozen=True, eq=False)
class Iterations:
    count: int
    converged: bool
    objective_name: str
    objective: float  # NaN if it is inflated by a collapse.
    columns: list[str]  # Those that the means and covariances are in.
    states: list[Parameters]  # At each step of the ladder before the last, then at the last.


@dataclass(frozen=True, eq=False)
class Entrant:
    key: str
    rows: Ints  # Of the table.
    labels: Ints
    k: int
    seconds: float
    drawn: Ints  # Rows of the table,
    film: Ints  # and their labels at each kept step.
    iterations: Iterations | None
    automatic: Values
    settings: list[str]  # Those that are not the defaults, and those taken from the data.
    remarks: list[str]

    def labels_of(self, rows: Ints) -> Ints:
        return self.labels[self.rows.searchsorted(rows)]
