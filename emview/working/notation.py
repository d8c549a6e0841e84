"""Numbers and sums as LaTeX. Users' text never goes into a formula, only into captions."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from emcore.arrays import Floats

TIMES = r" \times "


@dataclass(frozen=True)
class Equation:
    """left = rule = each of `filled` = result."""

    caption: str  # Plain text.
    left: str
    rule: str  # In symbols. May be empty.
    filled: Sequence[str]
    result: str

    @property
    def latex(self) -> str:
        return " = ".join(filter(None, [self.left, self.rule, *self.filled, self.result]))


@dataclass(frozen=True, eq=False)
class Working:
    equations: Sequence[Equation]  # In the order of a hand calculation; the answer comes last.
    notes: Sequence[str] = ()  # Plain text.
    terms: pd.DataFrame = field(default_factory=pd.DataFrame)  # Every term of the sums.


@dataclass(frozen=True)
class Notation:
    digits: int = 4
    most_terms: int = 5  # A longer sum shows its first two terms and its last.

    def number(self, value: float, scale: float = 0.0) -> str:
        """Without trailing zeros, as written by hand. With a scale, such as the column's spread,
        the digits are counted from that, so that timestamps a second apart stay apart."""
        if value == 0 or not math.isfinite(value):
            return f"{value:zg}".replace("inf", r"\infty")
        whole = math.floor(math.log10(abs(value))) + 1
        extra = max(0, whole - 1 - math.floor(math.log10(scale))) if scale else 0
        digits = min(max(self.digits + extra, whole if whole < 16 else 0), 16)
        mantissa, _, exponent = f"{value:.{digits}g}".partition("e")
        return mantissa + (rf"{TIMES}10^{{{int(exponent)}}}" if exponent else "")

    def factor(self, value: float, scale: float = 0.0) -> str:
        """A number that is safe beside a sign or under a power."""
        text = self.number(value, scale)
        return f"({text})" if text.startswith("-") or TIMES in text else text

    def exp(self, logarithm: float) -> str:
        """A number from its logarithm, so that one too small for a float still shows."""
        if abs(logarithm) < 600:
            return self.number(math.exp(logarithm))
        if logarithm < -1e200:
            return "0"
        exponent, rest = divmod(logarithm / math.log(10), 1)
        return rf"{self.number(10**rest)}{TIMES}10^{{{int(exponent)}}}"

    def product(self, *values: float) -> str:
        return TIMES.join(map(self.factor, values))

    def series(self, count: int, term: Callable[[int], str], sign: str = " + ") -> str:
        if count <= self.most_terms:
            return sign.join(map(term, range(count)))
        return sign.join([term(0), term(1), r"\cdots", term(count - 1)])

    def total(self, values: Floats) -> str:
        return self.series(len(values), lambda i: self.factor(values[i]))

    def matrix(self, values: Floats, scales: Iterable[float] = ()) -> str:
        """A vector is written as a column, with a scale for each entry."""
        rows = np.reshape(values, (len(values), -1))
        sizes = list(scales) or [0.0] * len(rows)
        lines = (
            " & ".join(self.number(value, size) for value in row)
            for row, size in zip(rows, sizes, strict=True)
        )
        return r"\begin{pmatrix} " + r" \\ ".join(lines) + r" \end{pmatrix}"


def fraction(above: str, below: str) -> str:
    return rf"\dfrac{{{above}}}{{{below}}}"


def indexed(symbol: str, *positions: int) -> str:
    """A symbol with subscripts, which count from 1."""
    return f"{symbol}_{{{','.join(str(position + 1) for position in positions)}}}"
