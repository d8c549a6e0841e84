"""Parameters as a table with one row for each component, and back."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from emcore.arrays import Parameters

SINGULAR = {"weights": "weight", "means": "mean", "rates": "rate", "probabilities": "P"}

# Where a table column is stored: a parameter's name, and the index after the component's.
Cell = tuple[str, tuple[int, ...]]


def layout(parameters: Mapping[str, Any], labels: Mapping[str, Sequence[str]]) -> dict[str, Cell]:
    """The table's columns by heading. labels: for a parameter, what its entries refer to."""
    cells: dict[str, Cell] = {}
    for name, value in parameters.items():
        shape, stem = np.shape(value)[1:], SINGULAR.get(name.split("_")[0], name)
        known = labels.get(name, ())
        names = known if shape and len(known) == shape[0] else range(1, sum(shape[:1]) + 1)
        for index in np.ndindex(*shape):
            if len(index) < 2:
                heading = " ".join([stem, *(str(names[i]) for i in index)])
            elif index[0] == index[1]:
                heading = f"var {names[index[0]]}"
            elif index[0] < index[1]:  # Covariances are symmetric.
                heading = f"cov {names[index[0]]}, {names[index[1]]}"
            else:
                continue
            while heading in cells:
                heading += "′"
            cells[heading] = name, index
    return cells


def to_frame(parameters: Mapping[str, Any], labels: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    arrays = {name: np.asarray(value, dtype=float) for name, value in parameters.items()}
    cells = layout(parameters, labels)
    return pd.DataFrame(
        {head: arrays[name].T[index[::-1]] for head, (name, index) in cells.items()}
    )


def from_frame(frame: pd.DataFrame, like: Mapping[str, Any]) -> Parameters:
    """Read a table made by `to_frame(like, ...)`, whose rows may have been edited."""
    values = frame.dropna(how="all").to_numpy(dtype=float, na_value=np.nan)
    if len(values) == 0 or np.isnan(values).any():
        raise ValueError("Fill in every cell of the table, with one row for each component.")
    parameters = {name: np.empty((len(values), *np.shape(old)[1:])) for name, old in like.items()}
    for column, (name, index) in zip(values.T, layout(like, {}).values(), strict=True):
        parameters[name].T[index] = parameters[name].T[index[::-1]] = column
    return parameters
