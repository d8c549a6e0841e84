"""The many fits of the Choose page, and the recipe that leads back to any one of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

from emcore import Mixture, optima, selection
from emcore.families.base import Family
from emcore.outcome import Outcome
from emcore.selection import Cell
from emview.catalog import MIXTURES
from emview.catalog.mixtures import COVARIANCES, proposed_method
from emview.inputs import Inputs
from emview.recipe import Recipe, fingerprint
from emview.sources import Dataset

COMMON_STRUCTURES = 4
VARIED = ("k", "covariance", "pin")  # The options that a grid sets for itself.


def as_mixture(recipe: Recipe, dataset: Dataset) -> Recipe:
    """The recipe, or if its method has no likelihood, the mixture that suits the data."""
    if recipe.method in MIXTURES:
        return recipe
    return replace(recipe.restarted(), method=proposed_method(dataset.table))


def replaying(recipe: Recipe, outcome: Outcome) -> Recipe:
    """The recipe with the start and the stop of this very run."""
    stopping = {name: value for name, value in outcome.replay.items() if name != "start"}
    # A converged run ends at the same place by itself, and a cap would outstay its purpose.
    return replace(recipe.with_start(outcome.start), stopping={} if outcome.converged else stopping)


class Variant(NamedTuple):
    """One line of a grid."""

    name: str
    options: dict[str, Any]


class Question:
    """A mixture's recipe on a dataset. Raises a ValueError if they do not suit each other."""

    def __init__(self, recipe: Recipe, dataset: Dataset) -> None:
        self.recipe, self.dataset, self.entry = recipe, dataset, MIXTURES[recipe.method]
        self.options = self.entry.settings(dataset, recipe)

    @cached_property
    def inputs(self) -> Inputs:
        return self.entry.inputs(self.dataset.table, self.options)

    def key(self, *more: Any, without: tuple[str, ...] = ()) -> str:
        options = {name: value for name, value in self.options.items() if name not in without}
        return fingerprint([self.dataset.key, self.recipe.method, self.recipe.seed, options, more])

    @property
    def held(self) -> dict[str, Any]:
        """The values of the parameters that are held fixed."""
        start = self.recipe.start
        return {name: start[name] for name in self.recipe.fixed if name in start}

    def starts(self, count: int) -> Iterator[optima.Run]:
        arguments = self.entry.arguments(self.recipe, self.inputs, self.options)
        shared = ("fixed", "sample_weight", "known", "seed")
        return optima.many_starts(
            self.entry.model(self.inputs, self.options),
            self.inputs.x,
            count,
            given=self.held,
            **{name: arguments[name] for name in shared if name in arguments},
        )

    def grid(self, most_k: int, all_structures: bool) -> "Grid":
        options, inputs = self.options, self.inputs
        measures = [j for j in inputs.numeric if inputs.columns[j] not in options.get("counts", [])]
        variants = [Variant(self.entry.name, {})]
        if "covariance" in options and measures:
            count = len(COVARIANCES) if all_structures else COMMON_STRUCTURES
            # In one column a variance is either a cluster's own or shared: full, or tied.
            codes = list(COVARIANCES)[: count if len(measures) > 1 else 2]
            variants = [Variant(COVARIANCES[code], {"covariance": code}) for code in codes]
        families = {self.entry.family(inputs, options | v.options): v for v in variants}
        return Grid(self, families, range(1, most_k + 1))


@dataclass(frozen=True, eq=False)
class Grid:
    question: Question
    variants: dict[Family, Variant]
    ks: range

    def cells(self) -> Iterator[Cell]:
        question = self.question
        return selection.grid(
            question.inputs.x,
            list(self.variants),
            self.ks,
            model=partial(Mixture, prior=question.options["prior"]),
            seed=question.recipe.seed,
            sample_weight=question.inputs.weights,
        )

    def name(self, cell: Cell) -> str:
        structure = f", {self.variants[cell.family].name}" * (len(self.variants) > 1)
        return f"k = {cell.k}{structure}"

    def recipe_of(self, cell: Cell, current: Recipe) -> Recipe:
        """The current recipe, changed so that it gives this cell's fit."""
        recipe = current.with_options(k=cell.k, **self.variants[cell.family].options)
        if "pin" in recipe.options:
            recipe = recipe.with_options(pin=False)
        return replaying(replace(recipe, fixed=[]), fit_of(cell))


def fit_of(cell: Cell) -> Outcome:
    assert isinstance(cell.result, Outcome)
    return cell.result
