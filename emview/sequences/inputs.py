"""A table's columns as the arrays that a hidden Markov model fits."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from emview.inputs import Inputs
from emview.sequences.order import MISSING, Order, arranged, sequences_of
from emview.tables import Table


@dataclass(frozen=True, eq=False, kw_only=True)
class SequenceInputs(Inputs):
    """One row of x for each step in time."""

    order: Order


def only(table: Table, chosen: NDArray[np.bool_]) -> Table:
    return replace(table, frame=table.frame[chosen].reset_index(drop=True), set_aside={})


def in_time(
    table: Table, gather: Callable[[Table], Inputs], left_out: Collection[str] = ()
) -> SequenceInputs:
    """left_out: names of sequences. A symbol that only they hold stays unknown to the model."""
    if left_out:
        groups, names = sequences_of(table)
        kept = ~np.isin(names, list(left_out))[groups]
        if not kept.any():
            raise ValueError("Every sequence is left out. Keep at least one to fit.")
        part = in_time(only(table, kept), gather)
        rows = np.append(np.flatnonzero(kept), MISSING)[part.order.rows]
        return replace(part, rows=rows, order=replace(part.order, rows=rows))

    inputs, order = gather(table), arranged(table)
    real, weights = order.rows != MISSING, None
    if inputs.weights is not None:
        copies = inputs.weights[order.rows[order.firsts]].repeat(order.lengths)
        if (copies[real] == inputs.weights[order.rows[real]]).all():
            weights = copies
        else:
            order = order.noting(
                "The row weights are not used: here a weight counts copies of a whole sequence, "
                "and these change along one."
            )
    x = by_step(inputs.x, order, np.nan)
    x.flags.writeable = False
    labels = None if inputs.labels is None else by_step(inputs.labels, order, -1)
    changed: dict[str, Any] = {"x": x, "weights": weights, "labels": labels, "rows": order.rows}
    return SequenceInputs(**vars(inputs) | changed, order=order)


def by_step(values: NDArray[Any], order: Order, blank: float) -> NDArray[Any]:
    """Values by row of the table, put in time order."""
    taken = np.asfortranarray(values[order.rows])
    taken[order.rows == MISSING] = blank
    return taken


def order_of(inputs: Inputs) -> Order:
    assert isinstance(inputs, SequenceInputs)
    return inputs.order
