"""Parameters as a table with one row for each component, and back."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from emcore.arrays import Floats, Parameters

SINGULAR = {"weights": "weight", "means": "mean", "rates": "rate", "probabilities": "P"}
SINGULAR |= {"dispersions": "dispersion", "initial": "P first", "transitions": "to state"}

# Where a table column is stored: a parameter's name, and the index after the component's.
Cell = tuple[str, tuple[int, ...]]


def row_noun(parameters: Mapping[str, Any]) -> str:
    """What the pages call one of this model's k parts."""
    return "state" if "transitions" in parameters else "component"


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
            if shape[:1] == (1,) and names is not known:  # The only column needs no number.
                heading = heading.removesuffix(" 1")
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
    frame = frame.dropna(how="all")
    values = frame.to_numpy(dtype=float, na_value=np.nan)
    if len(values) == 0 or np.isnan(values).any():
        raise ValueError(
            f"Fill in every cell of the table, with one row for each {row_noun(like)}."
        )
    parameters = {name: np.empty((len(values), *np.shape(old)[1:])) for name, old in like.items()}
    for column, (name, index) in zip(values.T, layout(like, {}).values(), strict=True):
        parameters[name].T[index] = parameters[name].T[index[::-1]] = column
    if "transitions" in parameters:
        parameters["transitions"] = _squared(parameters["transitions"], frame.index)
    return parameters


def _squared(moves: Floats, index: pd.Index) -> Floats:
    """Rows were added or deleted, but the table still has a column for each of the old states.

    Whatever a row's other columns leave over goes to the new states, or if there are none, to
    staying put.
    """
    k, before = moves.shape
    if k == before:
        return moves
    origins = pd.RangeIndex(before).get_indexer(index)
    old = origins >= 0
    square = np.where(old, moves[:, origins], 0)
    rest = np.maximum(0, 1 - square.sum(axis=1, keepdims=True)).round(12)
    squared: Floats = square + rest * (np.eye(k) if old.all() else ~old / (~old).sum())
    return squared
