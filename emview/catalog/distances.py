"""The distance between rows as options, and the columns that each distance reads."""

import math
import re
from dataclasses import dataclass

from emcore.distances import VDM, Distance, Mahalanobis, Minkowski
from emview.catalog.columns import word_inputs
from emview.catalog.entry import standardise
from emview.inputs import Inputs, gather, numbers_of
from emview.options import Choice, Number, Option, Text, Values
from emview.sources import Dataset
from emview.tables import Table

NAMES = {
    "euclidean": "Euclidean",
    "manhattan": "Manhattan",
    "chebyshev": "Chebyshev",
    "minkowski": "Minkowski, any order",
    "mahalanobis": "Mahalanobis (needs labels)",
    "vdm": "VDM, for words (needs labels)",
    "minkovdm": "Minkowski + VDM (needs labels)",
}
MEANINGS = {
    "euclidean": "the straight line",
    "manhattan": "the sum of the gaps in each column",
    "chebyshev": "the largest gap in any column",
    "mahalanobis": "directions in which rows with the same label differ count for less",
    "vdm": "two words are close if their rows have similar labels",
    "minkovdm": "numbers and words together",
}
ORDERS = {"euclidean": 2, "manhattan": 1, "chebyshev": math.inf}
FOR_WORDS = ("vdm", "minkovdm")
LEARNED = ("mahalanobis", *FOR_WORDS)


@dataclass(frozen=True)
class Distances:
    """The distances that a method allows."""

    any_order: bool
    words: bool

    @property
    def kinds(self) -> list[str]:
        orders = [*ORDERS, "minkowski"] if self.any_order else ["euclidean"]
        return [*orders, "mahalanobis", *(FOR_WORDS if self.words else ())]

    def options(self, dataset: Dataset) -> tuple[Option, ...]:
        numbers = dataset.table.columns("feature")
        meanings = [
            f"{NAMES[kind].split(' (')[0].split(',')[0]}: {MEANINGS[kind]}."
            for kind in self.kinds
            if kind in MEANINGS
        ]
        kind = Choice(
            name="distance",
            label="Distance",
            default="vdm" if self.words and not numbers else "euclidean",
            choices={kind: NAMES[kind] for kind in self.kinds},
            help=" ".join(meanings) + " A distance that learns from the labels flatters any "
            "metric that compares the clusters with them.",
        )
        order = Number(
            name="order",
            label="Order, p",
            default=2.0,
            low=1.0,
            high=100.0,
            step=0.5,
            applies=lambda values: values["distance"] in ("minkowski", *FOR_WORDS),
            help="Gaps are raised to this power and added up. 1 is Manhattan and 2 Euclidean.",
        )
        weights = Text(
            name="column_weights",
            label="Column weights",
            default="",
            lines=1,
            more=True,
            applies=lambda values: values["distance"] not in LEARNED and len(numbers) > 1,
            help="One number for each column of numbers, in the table's order, such as 1, 0.5. "
            "0 ignores a column. Left empty, all count the same.",
        )
        scaled = standardise(
            dataset, lambda values: values["distance"] not in ("mahalanobis", "vdm")
        )
        return kind, *([order] if self.any_order else []), scaled, weights


def distance_inputs(table: Table, options: Values) -> Inputs:
    kind, numbers = options["distance"], table.columns("feature")
    if kind in LEARNED and not table.columns("label"):
        other = "choose another distance" if numbers else "choose k-modes, which needs none"
        raise ValueError(
            f"This distance learns from labels. Mark a label column on the Data page, or {other}."
        )
    if kind not in FOR_WORDS:
        return numbers_of(table)
    if kind == "vdm" or not numbers:
        return word_inputs(table)
    return gather(table, numbers, table.columns("category"))


def distance(inputs: Inputs, options: Values) -> Distance:
    kind, scaled = options["distance"], options["standardise"]
    p = ORDERS[kind] if kind in ORDERS else options.get("order", 2)
    if kind == "mahalanobis":
        return Mahalanobis()
    if kind in FOR_WORDS:
        return VDM(p, tuple(range(len(inputs.numeric), len(inputs.columns))), scaled)
    return Minkowski(p, _weights(options["column_weights"], inputs.columns), scaled)


def _weights(typed: str, columns: list[str]) -> tuple[float, ...] | None:
    words = [word for word in re.split(r"[\s,;，、；]+", typed) if word]
    if not words or len(columns) == 1:
        return None
    try:
        return tuple(float(word) for word, _ in zip(words, columns, strict=True))
    except ValueError:
        named = ", ".join(f"“{name}”" for name in columns[:6]) + ", …" * (len(columns) > 6)
        raise ValueError(
            f"Column weights, under More, must be {len(columns)} numbers, one each for {named}. "
            "Correct them, or empty the box."
        ) from None
