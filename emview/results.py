"""A run's results as tables."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from emcore.arrays import Ints
from emview.runs import Run


def row_results(run: Run, names: Sequence[str], rows: Ints | slice = slice(None)) -> pd.DataFrame:
    """The cluster and responsibilities of these fitted rows, indexed as in the table."""
    clusters = np.array([*names, "Noise"], dtype=object)[run.labels[rows]]
    frame = pd.DataFrame({"cluster": clusters}, index=run.inputs.table_rows[rows])
    if run.entry.has_likelihood:
        shares = run.responsibilities[rows]
        headings = [f"P({name})" for name in names]
        frame = frame.join(pd.DataFrame(shares, index=frame.index, columns=headings))
    return frame
