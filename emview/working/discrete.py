"""The working for counts, coins and words. Each estimate is hits over tries."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from emcore.families.binomial import BinomialObservations
from emcore.families.categorical import CategoricalObservations
from emcore.families.counts import CountObservations
from emcore.families.symbols import BLANK
from emcore.working import tally
from emview.working.notation import TIMES, Equation, Working, fraction, indexed
from emview.working.part import Part, Quantity, stated


class DiscretePart(Part):
    name: ClassVar = "probabilities"
    label: ClassVar = "Probability"
    axis: ClassVar = "Column"
    symbol: ClassVar = "p"
    hits: ClassVar = "x"
    meaning: ClassVar[str]

    @abstractmethod
    def law(self) -> str:
        """One cell's probability, in symbols."""

    @abstractmethod
    def factors(self, i: int, j: int) -> list[str]:
        """The probability of each filled cell of row i under component j."""

    def cells(self, i: int, j: int) -> list[tuple[int, str]]:
        """Each filled cell's count, with the component's parameter for its column."""
        pairs = zip(self.piece.data.x[i], self.piece.before[self.name][j], strict=True)
        return [(int(x), self.write.factor(value)) for x, value in pairs if not np.isnan(x)]

    def quantities(self) -> dict[str, Quantity]:
        quantity = Quantity(self.label, self.estimate, [(self.axis, self.labels)])
        return {self.piece.names[self.name]: quantity}

    def density(self, i: int, j: int, left: str) -> list[Equation]:
        factors, several = self.factors(i, j), len(self.piece.columns) > 1
        filled = self.write.series(len(factors), factors.__getitem__, TIMES) or "1"
        caption = f"The chance of this row under component {j + 1}"
        caption += "; blank cells are skipped" * (len(factors) < len(self.piece.columns))
        rule = r"\prod_{\text{columns}} " * several + self.law()
        result = self.write.exp(self.piece.log_densities[i, j])
        return [Equation(caption, left, rule, [filled], result)]

    def estimate(self, j: int, entry: int) -> Working:
        write, sums, data = self.write, self.sums, self.piece.data
        assert isinstance(data, CountObservations | CategoricalObservations)
        left = indexed(self.symbol, j, *[entry] * (len(self.labels) > 1))
        result = write.number(self.piece.after[self.name][j, entry])
        if kept := sums.kept(self.piece.names[self.name], j, left, result):
            return kept
        found, counts = tally(data, entry), self.hand.counts[:, j]
        hits, tries = float(counts @ found.hits), float(counts @ found.tries)
        if tries + found.prior_tries == 0:
            return stated(left, result, "No row of this component has this column filled in.")
        trials, gappy = found.tries.max(), not found.tries.all()
        top, bottom = f"{sums.rule(j)} {self.hits}_i", indexed("N", j)
        above = sums.filled(j, lambda i: write.number(found.hits[i]))
        below, notes = write.number(self.hand.sizes[j]), []
        if gappy:
            bottom, below = f"{sums.rule(j)} m_i", write.number(tries)
            notes.append(f"m is {trials:,.0f} for a filled cell and 0 for a blank one.")
        elif trials > 1:
            bottom, below = rf"{trials:.0f}\,{bottom}", write.product(trials, self.hand.sizes[j])
        totals = hits + found.prior_hits, tries + found.prior_tries
        if data.prior:
            top, above = f"{top} + a", f"{above} + {write.number(found.prior_hits)}"
            bottom, below = f"{bottom} + b", f"{below} + {write.number(found.prior_tries)}"
            notes.append("The prior adds a imaginary counts in b imaginary tries.")
        equation = Equation(
            f"“{self.labels[entry]}”: {self.meaning}",
            left,
            fraction(top, bottom),
            [fraction(above, below), fraction(*map(write.number, totals))],
            result,
        )
        terms = sums.terms(j, {self.hits: np.where(found.tries, found.hits, np.nan)}, found.hits)
        return Working([sums.size(j), equation], notes, terms)


class BinomialPart(DiscretePart):
    meaning = "successes over trials, each row counted by its responsibility"

    @property
    def trials(self) -> int:
        assert isinstance(self.piece.data, BinomialObservations)
        return self.piece.data.trials

    def law(self) -> str:
        m = self.trials
        return rf"\binom{{{m}}}{{x}}" * (m > 1) + f"p^x (1 - p)^{{{m} - x}}"

    def factors(self, i: int, j: int) -> list[str]:
        m = self.trials
        return [
            rf"\binom{{{m}}}{{{x}}}{TIMES}" * (m > 1) + f"{p}^{{{x}}}{TIMES}(1 - {p})^{{{m - x}}}"
            for x, p in self.cells(i, j)
        ]


class PoissonPart(DiscretePart):
    name, label, symbol = "rates", "Rate", r"\lambda"
    meaning = "the mean count, each row counted by its responsibility"

    def law(self) -> str:
        return fraction(r"\lambda^x \exp(-\lambda)", "x!")

    def factors(self, i: int, j: int) -> list[str]:
        return [_poisson(x, rate) for x, rate in self.cells(i, j)]


class DispersedPart(PoissonPart):
    """The negative binomial. Its rate is the Poisson's, and its dispersion has no formula."""

    def law(self) -> str:
        return _negative_binomial("x", r"\lambda", r"\alpha")

    def factors(self, i: int, j: int) -> list[str]:
        filled = ~np.isnan(self.piece.data.x[i])
        spreads = map(self.write.factor, self.piece.before["dispersions"][j, filled])
        return [
            _poisson(x, rate) if spread == "0" else _negative_binomial(str(x), rate, spread)
            for (x, rate), spread in zip(self.cells(i, j), spreads, strict=True)
        ]

    def quantities(self) -> dict[str, Quantity]:
        quantity = Quantity("Dispersion", self.dispersion, [(self.axis, self.labels)])
        return super().quantities() | {self.piece.names["dispersions"]: quantity}

    def dispersion(self, j: int, entry: int) -> Working:
        left = indexed(r"\alpha", j, *[entry] * (len(self.labels) > 1))
        result = self.write.number(self.piece.after["dispersions"][j, entry])
        reason = (
            "The M-step searches for the α that makes the component's rows likeliest. Their "
            "variance is then λ + α λ², so 0 is a Poisson."
        )
        kept = self.sums.kept(self.piece.names["dispersions"], j, left, result)
        return kept or stated(left, result, reason)


def _poisson(x: int, rate: str) -> str:
    return fraction(rf"{rate}^{{{x}}}{TIMES}\exp(-{rate})", f"{x}!")


def _negative_binomial(x: str, rate: str, spread: str) -> str:
    excess, r = f"{spread}{TIMES}{rate}", f"1 / {spread}"
    odds = fraction(f"({excess})^{{{x}}}", f"(1 + {excess})^{{{x} + {r}}}")
    return rf"\binom{{{x} + {r} - 1}}{{{x}}}{TIMES}{odds}"


class CategoricalPart(DiscretePart):
    axis, hits = "Answer", "y"
    meaning = "the share of the component that gives this answer (y = 1) and not another (y = 0)"

    def law(self) -> str:
        return r"p(\text{its answer})"

    def factors(self, i: int, j: int) -> list[str]:
        assert isinstance(self.piece.data, CategoricalObservations)
        odds, answers = self.piece.before[self.name][j], self.piece.data.positions[:, i]
        return [self.write.factor(odds[answer]) for answer in answers if answer != BLANK]
