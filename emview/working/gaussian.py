"""The working of a Gaussian's density, mean and covariance."""

from collections.abc import Sequence

import numpy as np

from emcore.families.gaussian.observations import GaussianObservations
from emcore.working import Piece, Scatter, bell, completed, scatter
from emview.working.notation import TIMES, Equation, Working, fraction, indexed
from emview.working.part import Part, Quantity, Sums, stated

MOST_WRITTEN_COLUMNS = 4  # Larger matrices are not written out.
# The structures whose estimate is one ratio of sums. The others are found by a search.
CLOSED_FORMS = {
    "VVV": "The scatter, divided by the component's size",
    "EEE": "All components share one covariance, so their scatters are pooled",
    "VVI": "A diagonal covariance keeps only the variances",
    "EEI": "All components share one diagonal covariance, so their scatters are pooled",
    "VII": "A sphere has one variance: the mean over the columns",
    "EII": "All spheres share one variance: the mean over components and columns",
}
BLANKS = (
    "A blank cell counts as the value that this component expects, given the rest of its row. "
    "In a covariance, V adds what stays uncertain about that value."
)


def _entry(matrix: str, u: int, v: int) -> str:
    return f"{matrix}[{u + 1}, {v + 1}]"


class GaussianPart(Part):
    def __init__(self, sums: Sums, piece: Piece, labels: Sequence[str]) -> None:
        assert isinstance(piece.data, GaussianObservations)
        self.data = data = piece.data
        super().__init__(sums, piece, [labels[c] for c in data.kept])
        self.notes = [BLANKS] * data.has_blanks
        if data.redundant_columns:
            self.notes.append("Columns that add nothing are left out, and are not counted here.")

    def quantities(self) -> dict[str, Quantity]:
        column, names = ("Column", self.labels), self.piece.names
        pair = [column, ("With column", self.labels)] if self.data.d > 1 else [column]
        return {
            names["means"]: Quantity("Mean", self.mean, [column]),
            names["covariances"]: Quantity("Covariance", self.covariance, pair),
        }

    def density(self, i: int, j: int, left: str) -> list[Equation]:
        write, found = self.write, bell(self.data, self.piece.before, i, j)
        d, result = len(found.columns), write.exp(self.piece.log_densities[i, j])
        if d == 0:
            return [Equation("These cells are blank, so they say nothing", left, "", [], result)]
        x, mean = self.data.x[i, found.columns], self.piece.before["means"][j, found.columns]
        spreads, sigma = np.sqrt(found.covariance.diagonal()), indexed(r"\Sigma", j)
        offset = rf"(x_{{{i + 1}}} - \mu_{{{j + 1}}})"
        filled = []
        if d == 1:
            gap = f"({write.number(x[0], spreads[0])} - {write.factor(mean[0], spreads[0])})"
            rule = fraction(f"{offset}^2", sigma)
            filled = [fraction(f"{gap}^2", write.number(found.covariance[0, 0]))]
        else:
            rule = rf"{offset}^\top {sigma}^{{-1}} {offset}"
            if d <= MOST_WRITTEN_COLUMNS:
                gap = write.matrix(found.offset)
                filled = [rf"{gap}^\top {write.matrix(found.covariance)}^{{-1}} {gap}"]
        distance = write.number(found.distance)
        partly = ", in the row's filled columns only" * (d < self.data.d)
        circle = r"2\pi" if d == 1 else rf"(2\pi)^{{{d}}}"
        density = fraction(
            rf"\exp(-{distance} / 2)",
            rf"\sqrt{{{circle}{TIMES}{write.exp(found.log_determinant)}}}",
        )
        general = fraction(r"\exp(-D^2 / 2)", rf"\sqrt{{{circle} \det {sigma}}}")
        caption = f"The squared distance from the mean, in standard deviations{partly}"
        return [
            Equation(caption, "D^2", rule, filled, distance),
            Equation("The Gaussian density at that distance", left, general, [density], result),
        ]

    def mean(self, j: int, u: int) -> Working:
        write, sums, column = self.write, self.sums, self.data.kept[u]
        scale = float(np.sqrt(self.piece.after["covariances"][j, column, column]))
        left = indexed(r"\mu", j, u)
        result = write.number(self.piece.after["means"][j, column], scale)
        if kept := sums.kept(self.piece.names["means"], j, left, result):
            return kept
        x = completed(self.data, self.piece.before, j)[0][:, u]
        size = write.number(self.hand.sizes[j])
        mean = Equation(
            f"The mean of “{self.labels[u]}”, each row counted by its responsibility",
            left,
            fraction(rf"{sums.rule(j)} x_{{i,{u + 1}}}", indexed("N", j)),
            [
                fraction(sums.filled(j, lambda i: write.factor(x[i], scale)), size),
                fraction(write.number(float(self.hand.counts[:, j] @ x)), size),
            ],
            result,
        )
        return Working([sums.size(j), mean], self.notes, sums.terms(j, {"x": x}, x))

    def covariance(self, j: int, u: int, v: int = 0) -> Working:
        data, hand, left = self.data, self.hand, _entry(indexed(r"\Sigma", j), u, v)
        result = self.write.number(self.piece.after["covariances"][j, data.kept[u], data.kept[v]])
        code = data.structure.volume * 3 if data.d == 1 else data.structure.code
        name = self.piece.names["covariances"]
        # An empty component still gets a shared covariance, or the prior's.
        estimated = name not in hand.method.fixed and (code[0] == "E" or data.family.prior)
        if not estimated and (kept := self.sums.kept(name, j, left, result)):
            return kept
        if data.structure.axis_aligned and u != v:
            return stated(left, result, "This covariance structure is zero off the diagonal.")

        own = scatter(data, self.piece, hand.counts, j)
        equations = [self.sums.size(j), self._scatter(own, j, u, v)]
        notes = list(self.notes)
        if data.family.prior:
            notes.append("The prior adds s imaginary rows, whose covariance is the broad Λ.")
        if any(hand.has("collapse", c) for c in range(hand.method.k) if c == j or "E" in code):
            notes.append(
                "A component collapsed in this step, so the usual formula does not apply: "
                "the covariance is held at a small floor instead of reaching zero."
            )
            equations.append(Equation("After the guard against collapse", left, "", [], result))
        elif code in CLOSED_FORMS:
            rule, filled = self._ratio(code, j, u, v)
            equations.append(Equation(CLOSED_FORMS[code], left, rule, [filled], result))
            if "v_" in rule:
                notes.append("Columns are standardised: v is a column's variance over all rows.")
        else:
            notes.append(
                f"The structure {code} ties the components' sizes, shapes or tilts together, so "
                "no formula gives one entry alone. It is fitted to all the scatters W at once."
            )
            equations.append(Equation(f"After fitting the structure {code}", left, "", [], result))
        shown = {f"x − μ, column {c + 1}": own.offsets[:, c] for c in (u, v)}
        shown |= {"V": own.doubts[:, u, v]} if data.has_blanks else {}
        products = own.offsets[:, u] * own.offsets[:, v] + own.doubts[:, u, v]
        return Working(equations, notes, self.sums.terms(j, shown, products))

    def _scatter(self, own: Scatter, j: int, u: int, v: int) -> Equation:
        write, data = self.write, self.data

        def rest(i: int) -> str:
            first, second = own.offsets[i, u], own.offsets[i, v]
            product = f"{write.factor(first)}^2" if u == v else write.product(first, second)
            doubt = own.doubts[i, u, v]
            return f"({product} + {write.factor(doubt)})" if doubt else product

        first, second = (rf"(x_{{i,{c + 1}}} - \mu_{{{j + 1},{c + 1}}})" for c in (u, v))
        rule = f"{first}^2" if u == v else first + second
        rule = self.sums.rule(j) + (f"[{rule} + V_i]" if data.has_blanks else rule)
        filled = self.sums.filled(j, rest)
        if data.family.prior:
            rule += " + s" + _entry(r"\Lambda", u, v)
            filled += f" + {write.factor(own.imaginary[u, v])}"
        held = self.piece.names["means"] in self.hand.method.fixed
        columns = " and ".join(f"“{self.labels[c]}”" for c in dict.fromkeys((u, v)))
        mean = "fixed mean" if held else "new mean, not the old one"
        caption = f"The scatter of {columns} around the {mean}"
        result = write.number(own.total[u, v])
        return Equation(caption, _entry(indexed("W", j), u, v), rule, [filled], result)

    def _ratio(self, code: str, j: int, u: int, v: int) -> tuple[str, str]:
        """Scatters over sizes, in symbols and in numbers, pooled as the structure asks."""
        write, data, hand = self.write, self.data, self.hand
        pooled, sphere, prior = code[0] == "E", code[1] == "I", data.family.prior
        components = list(range(hand.method.k)) if pooled else [j]
        entries = [(c, c) for c in range(data.d)] if sphere else [(u, v)]
        totals = [scatter(data, self.piece, hand.counts, c).total for c in components]
        scaled = sphere and data.family.standardise
        terms = [
            write.factor(total[a, b]) + f" / {write.factor(data.units[a])}" * scaled
            for total in totals
            for a, b in entries
        ]
        above = write.series(len(terms), terms.__getitem__)
        below = write.total(hand.sizes[components])
        index, over = ("j", r"\sum_j ") if pooled else (str(j + 1), "")
        top = rf"\sum_u W_{{{index}}}[u, u]" if sphere else _entry(f"W_{{{index}}}", u, v)
        top, bottom = over + top + " / v_u" * scaled, f"{over}N_{{{index}}}"
        if prior:
            bottom += " + k s" if pooled else " + s"
            below += f" + {write.number(prior * len(components))}"
        if sphere:
            bottom, below = rf"d\,({bottom})", f"{data.d}{TIMES}({below})"
        rule, filled = fraction(top, bottom), fraction(above, below)
        if scaled:
            return indexed("v", u) + rule, write.factor(data.units[u]) + TIMES + filled
        return rule, filled
