"""What the working needs from each family, and the sums over rows that all of them write."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from emcore.arrays import Floats
from emcore.working import HandStep, Piece
from emview.working.notation import TIMES, Equation, Notation, Working, indexed


@dataclass(frozen=True)
class Quantity:
    """Something to pick. `work` takes the component, then one position for each of `axes`."""

    label: str
    work: Callable[..., Working]
    axes: Sequence[tuple[str, Sequence[str]]] = ()  # Each with its label and its choices.
    by_component: bool = True


class Sums:
    """Sums over the rows, each row counted by its share in a component."""

    def __init__(self, hand: HandStep, write: Notation) -> None:
        self.hand, self.write = hand, write
        self.weight = "" if hand.weights is None else r"w_i\,"

    def rule(self, j: int) -> str:
        return rf"\sum_i {self.weight}r_{{i,{j + 1}}}\,"

    def filled(self, j: int, rest: Callable[[int], str] = lambda i: "") -> str:
        hand = self.hand

        def term(i: int) -> str:
            weight = [] if hand.weights is None else [hand.weights[i]]
            share = self.write.product(*weight, hand.responsibilities[i, j])
            return TIMES.join(filter(None, [share, rest(i)]))

        return self.write.series(hand.method.n, term)

    def size(self, j: int) -> Equation:
        caption = f"How many rows component {j + 1} holds: its responsibilities, added up"
        result = self.write.number(self.hand.sizes[j])
        return Equation(caption, indexed("N", j), self.rule(j), [self.filled(j)], result)

    def terms(self, j: int, shown: dict[str, Floats], values: Floats) -> pd.DataFrame:
        """One line a row: what it brings, its term of the sum, and the sum so far."""
        hand, terms = self.hand, self.hand.counts[:, j] * values
        columns = {"row": np.arange(1, hand.method.n + 1)}
        weights = {} if hand.weights is None else {"row weight w": hand.weights}
        shares = {"responsibility r": hand.responsibilities[:, j]}
        return pd.DataFrame(
            columns | weights | shares | shown | {"term": terms, "sum so far": terms.cumsum()}
        )

    def kept(self, name: str, j: int, left: str, value: str) -> Working | None:
        """The working of a parameter that this step does not estimate, or None if it does."""
        if name in self.hand.method.fixed:
            return stated(left, value, "This parameter is held fixed, so the M-step leaves it.")
        if name != "weights" and self.hand.has("empty", j):
            reason = f"Component {j + 1} is empty, so there are no rows to estimate this from."
            return stated(left, value, reason)
        return None


def stated(left: str, value: str, reason: str) -> Working:
    return Working([Equation("No formula applies", left, "", [], value)], [reason])


class Part(ABC):
    """One family's columns in one step. labels: what the entries of its parameters refer to."""

    def __init__(self, sums: Sums, piece: Piece, labels: Sequence[str]) -> None:
        self.sums, self.piece, self.labels = sums, piece, labels
        self.hand, self.write = sums.hand, sums.write

    @abstractmethod
    def density(self, i: int, j: int, left: str) -> list[Equation]:
        """How likely component j makes these columns of row i, ending in an equation for `left`."""

    @abstractmethod
    def quantities(self) -> dict[str, Quantity]:
        """The family's parameters, by their names in the whole model."""
