"""A recipe carried out on a dataset."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from emcore import Trace
from emcore.arrays import CellError, Floats, Ints
from emcore.clustering.result import Clustering
from emview.catalog import CATALOG, Entry
from emview.inputs import Inputs
from emview.options import Values, resolved
from emview.recipe import Recipe, fingerprint
from emview.sources import SOURCES, Dataset, Source
from emview.wording import distinct


@dataclass(frozen=True, eq=False)
class Run:
    key: str  # Equal only for equal results.
    recipe: Recipe  # Its names and look may be out of date: they are no part of a fit.
    dataset: Dataset
    entry: Entry
    options: Values
    inputs: Inputs
    model: Any
    result: Trace | Clustering
    seconds: float

    @property
    def trace(self) -> Trace:
        """The result of an iterative method."""
        assert isinstance(self.result, Trace)
        return self.result

    @property
    def iterates(self) -> bool:
        return isinstance(self.result, Trace)

    @cached_property
    def labels(self) -> Ints:
        return self.result.labels() if isinstance(self.result, Trace) else self.result.labels

    @cached_property
    def responsibilities(self) -> Floats:
        return self.trace.responsibilities()

    @property
    def k(self) -> int:
        return self.result.method.k if isinstance(self.result, Trace) else self.result.k

    @property
    def parameter_labels(self) -> dict[str, list[str]]:
        """For each parameter, what its entries refer to."""
        return self.entry.parameter_labels(self.inputs, self.model)

    def names(self, given: list[str]) -> list[str]:
        """A name for each cluster: the user's, or its label's if rows are pinned, or its number."""
        pinned = self.inputs.label_names if self.options.get("pin") else []
        usual = [pinned[j] if j < len(pinned) else f"Cluster {j + 1}" for j in range(self.k)]
        return distinct(
            given[j] if j < len(given) and given[j] else usual[j] for j in range(self.k)
        )


def load(recipe: Recipe, sources: Mapping[str, Source] = SOURCES) -> Dataset:
    """The built-in dataset that a recipe names."""
    source = sources[recipe.source]
    values = resolved(source.options, recipe.data)
    dataset = replace(source.load(values), key=fingerprint([recipe.source, values]))
    return with_roles(dataset, recipe)


def with_roles(dataset: Dataset, recipe: Recipe) -> Dataset:
    roles = {name: role for name, role in recipe.roles.items() if name in dataset.table.roles}
    if not roles:
        return dataset
    table = dataset.table.with_roles(roles)
    truth = dataset.truth if table.features == dataset.table.features else None
    return replace(dataset, table=table, truth=truth, key=fingerprint([dataset.key, roles]))


def run_key(recipe: Recipe, dataset: Dataset) -> str:
    return dataset.key + recipe.fit_key


def fit(recipe: Recipe, dataset: Dataset, entry: Entry | None = None) -> Run:
    """Raises a ValueError with a message for the user if the recipe does not suit the data."""
    entry = entry or CATALOG[recipe.method]
    options = entry.settings(dataset, recipe)
    inputs = entry.inputs(dataset.table, options)
    model, began = entry.model(inputs, options), time.perf_counter()
    try:
        result = model.fit(inputs.x, **entry.arguments(recipe, inputs, options))
    except CellError as error:  # emcore knows only positions.
        row, column = inputs.table_rows[error.row] + 1, inputs.columns[error.column]
        raise ValueError(f"Row {row:,}, column “{column}” {error.problem}") from None
    seconds = time.perf_counter() - began
    return Run(
        run_key(recipe, dataset), recipe, dataset, entry, options, inputs, model, result, seconds
    )
