"""A hidden Markov model for each family, made from its mixture's row and under the same key."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from emcore import HMM
from emcore.markov.baum_welch import checked_chain
from emview.catalog.entry import STARTS, K
from emview.catalog.mixtures import COVARIANCE, MIXTURES, MixtureEntry
from emview.inputs import Inputs
from emview.options import Option, Several, Switch, Values
from emview.recipe import Recipe, as_lists
from emview.sequences.inputs import in_time, order_of
from emview.sequences.order import sequences_of
from emview.sources import Dataset

MOST_LISTED = 200  # Sequences that a control offers by name.
STAY = 0.9  # In the start of a left-to-right chain.

STATES = replace(K, label="States, k", default=min(2, K.high), high=min(20, K.high))
SPREAD = replace(  # With one column, every covariance structure is one of these two.
    COVARIANCE,
    name="variance",
    label="Variance",
    choices={"full": "Separate", "tied": "Shared"},
    help="Whether each state has a variance of its own, or only a mean.",
)
ONE_WAY = Switch(
    name="one_way",
    label="Left to right",
    default=False,
    more=True,
    help="Each sequence starts in state 1 and never returns to a state that it has left. "
    "Use this to find change points.",
)


@dataclass(frozen=True, kw_only=True)
class ChainEntry(MixtureEntry):
    starts = tuple(kind for kind in STARTS if kind != "rows")

    def settings(self, dataset: Dataset, recipe: Recipe) -> dict[str, Any]:
        values = super().settings(dataset, recipe)
        return values | {"covariance": values["variance"]} if "variance" in values else values

    def model(self, inputs: Inputs, options: Values) -> Any:
        return HMM(self.family(inputs, options), options["k"], options["prior"])

    def arguments(self, recipe: Recipe, inputs: Inputs, options: Values) -> dict[str, Any]:
        if recipe.start_kind == "rows":
            raise ValueError("A hidden Markov model cannot start from chosen rows.")
        arguments = super().arguments(recipe, inputs, options)
        if options["one_way"]:
            arguments["start"] = recipe.start | one_way_chain(recipe.start, options["k"])
        return arguments | {"lengths": order_of(inputs).lengths}


def one_way_chain(start: Values, k: int) -> dict[str, Any]:
    """The start's transitions or the usual ones, with every move back turned into a stay."""
    usual = STAY * np.eye(k) + (1 - STAY) * np.eye(k, k=1)
    moves = np.triu(checked_chain(start, k).get("transitions", usual), 1)
    stays = np.diag(np.maximum(0, 1 - moves.sum(axis=1)))
    return as_lists({"initial": np.eye(k)[0], "transitions": moves + stays})


def left_out(dataset: Dataset) -> Several:
    names = sequences_of(dataset.table)[1]
    listed = names if 1 < len(names) <= MOST_LISTED else []
    return Several(
        name="left_out",
        label="Sequences to leave out",
        default=[],
        choices={name: name for name in listed},
        applies=lambda _: bool(listed),
        more=True,
        help="The model is fitted on the others, and these are scored in the Score tab.",
    )


def chained(mixture: MixtureEntry) -> ChainEntry:
    def options(dataset: Dataset) -> tuple[Option, ...]:
        worded: dict[str, Option] = {"k": STATES}
        if len(dataset.table.columns("feature")) == 1:
            worded["covariance"] = SPREAD
        own = (worded.get(option.name, option) for option in mixture.options(dataset))
        return (*own, ONE_WAY, left_out(dataset))

    return ChainEntry(
        name=mixture.name.replace("mixture", "HMM"),
        summary="A hidden Markov model: each step is in a hidden state that depends on the step "
        f"before. States are like clusters. {mixture.summary}",
        view="sequence",
        options=options,
        inputs=lambda table, values: in_time(
            table, lambda part: mixture.inputs(part, values), values["left_out"]
        ),
        family=mixture.family,
    )


CHAINS: dict[str, ChainEntry] = {key: chained(row) for key, row in MIXTURES.items()}
