"""How clustering methods are built and called, and which rows they get."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from emcore.arrays import Bools, Ints
from emview.catalog.entry import Entry, iteration_arguments
from emview.inputs import Inputs
from emview.options import Option, Switch, Values
from emview.recipe import Recipe
from emview.sources import Dataset
from emview.tables import Table


@dataclass(frozen=True, kw_only=True)
class ClusteringEntry(Entry):
    """A method that gives its answer in one go."""

    build: Callable[[Inputs, Values], Any]
    max_rows: int | None = None

    def model(self, inputs: Inputs, options: Values) -> Any:
        return self.build(inputs, options)

    def arguments(self, recipe: Recipe, inputs: Inputs, options: Values) -> dict[str, Any]:
        return {"labels": inputs.labels, "seed": recipe.seed}


@dataclass(frozen=True, kw_only=True)
class PrototypeEntry(ClusteringEntry):
    starts: ClassVar[tuple[str, ...]] = ("best", "kmeans++", "random_rows", "rows", "values")
    stop_rules = ("objective",)

    def arguments(self, recipe: Recipe, inputs: Inputs, options: Values) -> dict[str, Any]:
        arguments = iteration_arguments(recipe) | {"start": _start(recipe, inputs)}
        del arguments["stop"]
        return arguments | {"labels": inputs.labels, "sample_weight": inputs.weights}


@dataclass(frozen=True, kw_only=True)
class ModesEntry(PrototypeEntry):
    starts = ("best", "kmeans++", "random_rows", "rows")  # Words cannot be typed as numbers.


def _start(recipe: Recipe, inputs: Inputs) -> Any:
    """A recipe names rows of the table, and a model counts only the rows that it is given."""
    if "strategy" in recipe.start:
        return recipe.start["strategy"]
    rows = recipe.start.get("rows")
    if inputs.rows is None or not isinstance(rows, list):
        return recipe.start
    for row in rows:
        if type(row) is not int or row not in inputs.rows:
            raise ValueError(
                "A starting row is not among the fitted rows, which leave out those with blanks "
                "or outside the sample. Choose other rows, or another start."
            )
    return recipe.start | {"rows": np.searchsorted(inputs.rows, rows).tolist()}


def sample_option(dataset: Dataset, max_rows: int | None) -> tuple[Option, ...]:
    if max_rows is None or len(dataset.table.frame) <= max_rows:
        return ()
    hint = (
        "This method compares every pair of rows, so it has a limit. Rows outside the sample "
        "get no cluster."
    )
    label = f"Use a sample of {max_rows:,} rows"
    return (Switch(name="sample", label=label, default=False, help=hint),)


def usable_rows(inputs: Inputs, options: Values, name: str, max_rows: int | None) -> Inputs:
    """The rows without blanks, or a sample of them. `remarks` tells the user which."""
    blank = np.isnan(inputs.x)
    complete = np.asarray(~blank.any(axis=1))
    rows = np.flatnonzero(complete)
    if not len(rows):
        raise ValueError(
            f"{name} needs rows without blanks, and there are none. Leave out columns such as "
            f"“{inputs.columns[blank.sum(axis=0).argmax()]}” on the Data page, or choose a "
            "mixture, which handles blanks."
        )
    if max_rows is not None and len(rows) > max_rows:
        if not options.get("sample"):
            raise ValueError(
                f"{name} compares every pair of rows, so it takes at most {max_rows:,}, and this "
                f"data has {len(rows):,}. Switch on “Use a sample of {max_rows:,} rows”, or "
                "choose k-means, DBSCAN or a mixture, which take them all."
            )
        rows = first_drawn(complete, max_rows)
    return inputs if len(rows) == len(inputs.x) else inputs.taken(rows)


def first_drawn(usable: Bools, count: int) -> Ints:
    """A sample of the usable rows. It is part of any larger one, so that methods with different
    limits can be compared on it."""
    order = np.random.default_rng(0).permutation(len(usable))
    return np.sort(order[usable[order]][:count])


def remarks(entry: Entry, table: Table, inputs: Inputs, options: Values) -> list[str]:
    """What of the table a fit did not use, in sentences of plain text."""
    n, said = len(table.frame), []
    if len(inputs.x) < n:
        blank = np.flatnonzero(table.frame[inputs.columns].isna().any(axis=1))
        if len(inputs.x) < n - len(blank):
            said.append(
                f"Fitted on a random sample of {len(inputs.x):,} rows; the other "
                f"{n - len(inputs.x):,} have no cluster."
            )
        if len(blank):
            listed = _listed([f"{row + 1:,}" for row in blank[:6]], len(blank))
            said.append(
                f"Row {listed} has a blank, and so no cluster."
                if len(blank) == 1
                else f"Rows {listed} have blanks, and so no cluster."
            )
    for role, kind in (("category", "words"), ("feature", "measurements")):
        unused = [name for name in table.features if name not in inputs.columns]
        if named := [f"“{name}”" for name in unused if table.roles[name] == role]:
            said.append(f"Columns of {kind} are not used: {_listed(named, len(named))}.")
    if inputs.weights is not None and not entry.starts:
        said.append("Row weights are not used: each row counts once.")
    return said


def _listed(first: list[str], count: int) -> str:
    return ", ".join(first) if count <= 5 else f"{', '.join(first[:4])} and {count - 4:,} more"
