"""The working of one step of a run: what can be picked, and the step's full tables."""

import numpy as np
import pandas as pd

from emcore import Binomial, Categorical, Gaussian, NegativeBinomial, Poisson
from emcore.working import HandStep
from emview import parameter_table
from emview.runs import Run
from emview.working.discrete import BinomialPart, CategoricalPart, DispersedPart, PoissonPart
from emview.working.gaussian import GaussianPart
from emview.working.notation import TIMES, Equation, Notation, Working, fraction, indexed
from emview.working.part import Part, Quantity, Sums

PARTS: dict[type, type[Part]] = {
    Gaussian: GaussianPart,
    Binomial: BinomialPart,
    Poisson: PoissonPart,
    NegativeBinomial: DispersedPart,
    Categorical: CategoricalPart,
}
ROW = "Row"  # The axis that is typed instead of picked from a list.
USUAL = Notation()


class StepWorking:
    """Raises a ValueError that says why, if the run cannot be followed by hand."""

    def __init__(self, run: Run, step: int, write: Notation = USUAL) -> None:
        self.run, self.write, self.hand = run, write, HandStep(run.trace, step)
        self.sums, labels = Sums(self.hand, write), run.parameter_labels
        self.parts = [
            PARTS[type(piece.data.family)](self.sums, piece, labels[next(iter(piece.names))])
            for piece in self.hand.pieces
            if len(piece.data.redundant_columns) < len(piece.columns)
        ]

    def quantities(self) -> dict[str, Quantity]:
        rows = ROW, [str(i + 1) for i in range(self.hand.method.n)]
        found = {
            "responsibility": Quantity("Responsibility", self.responsibility, [rows]),
            "weights": Quantity("Weight", self.weight),
        }
        for part in self.parts:
            found |= part.quantities()
        likelihood = Quantity("Log-likelihood", lambda _: self.likelihood(), by_component=False)
        return found | {"likelihood": likelihood}

    def responsibility(self, j: int, i: int) -> Working:
        hand, write, k = self.hand, self.write, self.hand.method.k
        left, result = indexed("r", i, j), write.number(hand.responsibilities[i, j])
        if hand.method.known is not None and (pinned := hand.method.known[i]) >= 0:
            reason = f"Row {i + 1} is pinned to component {pinned + 1} by its label"
            return Working([Equation(reason, left, "", [], result)])

        def joint(c: int) -> str:
            weight = write.factor(hand.before["weights"][c])
            return weight + TIMES + write.exp(hand.log_densities[i, c])

        given = rf"p(x_{{{i + 1}}} \mid {j + 1})"
        share = Equation(
            f"Component {j + 1}'s share of row {i + 1}, by Bayes' rule",
            left,
            fraction(rf"\pi_{{{j + 1}}}\,{given}", rf"\sum_j \pi_j\,p(x_{{{i + 1}}} \mid j)"),
            [
                fraction(joint(j), write.series(k, joint)),
                fraction(write.exp(hand.log_joints[i, j]), write.exp(hand.log_totals[i])),
            ],
            result,
        )
        terms = {
            "component": np.arange(1, k + 1),
            "weight π": hand.before["weights"],
            "density p": np.exp(hand.log_densities[i]),
            "π × p": np.exp(hand.log_joints[i]),
            "responsibility r": hand.responsibilities[i],
        }
        return Working([*self._density(i, j, given), share], terms=pd.DataFrame(terms))

    def _density(self, i: int, j: int, left: str) -> list[Equation]:
        if len(self.parts) == 1:
            return self.parts[0].density(i, j, left)
        symbols = [indexed("f", number) for number in range(len(self.parts))]
        blocks = [part.density(i, j, f) for part, f in zip(self.parts, symbols, strict=True)]
        product = Equation(
            "Within a component the kinds of column are independent, so they multiply",
            left,
            " ".join(symbols),
            [TIMES.join(block[-1].result for block in blocks)],
            self.write.exp(self.hand.log_densities[i, j]),
        )
        return [*(equation for block in blocks for equation in block), product]

    def weight(self, j: int) -> Working:
        hand, write, method = self.hand, self.write, self.hand.method
        left, result = indexed(r"\pi", j), write.number(hand.after["weights"][j])
        if kept := self.sums.kept("weights", j, left, result):
            return kept
        top, bottom = indexed("N", j), "n" if hand.weights is None else r"\sum_i w_i"
        above, below = write.number(hand.sizes[j]), write.number(method.total_weight, 1000)
        notes = []
        if prior := method.model.prior:
            top, above = f"{top} + s", f"{above} + {write.number(prior)}"
            bottom, below = f"{bottom} + k s", f"{below} + {write.product(method.k, prior)}"
            notes.append("The prior adds s imaginary rows to each of the k components.")
        weight = Equation(
            "Its share of all the rows",
            left,
            fraction(top, bottom),
            [fraction(above, below)],
            result,
        )
        terms = self.sums.terms(j, {}, np.ones(method.n))
        return Working([self.sums.size(j), weight], notes, terms)

    def likelihood(self) -> Working:
        hand, write = self.hand, self.write
        terms, prior = hand.weighted(hand.log_totals), hand.method.log_prior(hand.before)

        def term(i: int) -> str:
            weight = "" if hand.weights is None else write.factor(hand.weights[i]) + TIMES
            return rf"{weight}\ln({write.exp(hand.log_totals[i])})"

        equation = Equation(
            f"At the parameters of step {hand.step - 1}: the logarithms of the E-step's "
            "denominators, added up",
            r"\ell",
            rf"\sum_i {self.sums.weight}\ln \sum_j \pi_j\,p(x_i \mid j)",
            [write.series(len(terms), term)],
            write.number(hand.objective - prior, 1),
        )
        notes = [f"The curve also counts the log prior, which is {prior:.6g}."] * bool(prior)
        if hand.method.known is not None:
            notes.append("For a pinned row, only its own component is in the inner sum.")
        table = {"row": np.arange(1, len(terms) + 1), "Σ π × p": np.exp(hand.log_totals)}
        table |= {"term": terms, "sum so far": terms.cumsum()}
        return Working([equation], notes, pd.DataFrame(table))

    def e_table(self) -> pd.DataFrame:
        """Every row's densities, their weighted sum, and its responsibilities."""
        hand = self.hand
        columns: dict[str, np.ndarray] = {"row": self.run.inputs.table_rows + 1}
        if hand.weights is not None:
            columns["row weight"] = hand.weights
        for name, values in (
            ("density", np.exp(hand.log_densities)),
            ("weight × density", np.exp(hand.log_joints)),
            ("responsibility", hand.responsibilities),
        ):
            columns |= {f"{name} {j + 1}": column for j, column in enumerate(values.T)}
        return pd.DataFrame(columns | {"log of the row's total": hand.log_totals})

    def m_table(self) -> pd.DataFrame:
        """Every parameter before and after the step, and the sizes N that led to the new ones."""
        hand, frames = self.hand, []
        for step, sizes in ((hand.step - 1, np.nan), (hand.step, hand.sizes)):
            front = {"step": step, "component": np.arange(1, hand.method.k + 1), "size N": sizes}
            parameters = self.run.trace.parameters(step)
            values = parameter_table.to_frame(parameters, self.run.parameter_labels)
            frames.append(pd.concat([pd.DataFrame(front), values], axis=1))
        return pd.concat(frames, ignore_index=True)
