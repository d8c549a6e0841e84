"""How sure a mixture's fit is, as tables."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from emcore.bootstrap import Bootstrap
from emcore.profiles import uncertainty
from emview import parameter_table, wording
from emview.portraits import with_own_columns
from emview.runs import Run
from emview.wording import distinct

SURE = 0.9
MOST_ROWS = 100
MOST_INTERVALS = 6000
# Hennig's rule of thumb for the mean Jaccard index.
STABILITIES = {0.85: "very stable", 0.75: "stable", 0.6: "doubtful", 0.0: "not to be trusted"}


class Doubts:
    """Which cluster each row belongs to is in doubt, even if the parameters are right."""

    def __init__(self, run: Run) -> None:
        self.run, self.doubt = run, uncertainty(run.responsibilities)
        self.weights = (
            np.ones(len(run.labels)) if run.inputs.weights is None else run.inputs.weights
        )
        # [j, i]: how many of the rows given to j are expected to come from i.
        self.origins = np.column_stack(
            [np.bincount(run.labels, own * self.weights, run.k) for own in run.responsibilities.T]
        )

    def summary(self) -> str:
        if self.run.k == 1:
            return "With one cluster, no row is in doubt."
        sure = np.average(self.doubt <= 1 - SURE, weights=self.weights)
        wrong = np.average(self.doubt, weights=self.weights)
        return wording.capitalised(
            f"{percent(sure)} of rows belong to their cluster with a probability of {SURE:g} or "
            f"more. If the model is right, {percent(wrong)} are expected to be in the wrong one."
        )

    def by_cluster(self, names: Sequence[str]) -> list[list[str]]:
        """For each: its name, its rows' mean probability, and where the rest of that goes."""
        lines = []
        for j, origins in enumerate(self.origins):
            if not origins.sum():
                lines.append([names[j], "–", "–"])
                continue
            shares = origins / origins.sum()
            rival = int(np.where(np.arange(len(shares)) == j, -1, shares).argmax())
            overlaps = rival != j and shares[rival] >= 0.001
            overlap = f"{names[rival]} ({percent(shares[rival])})" if overlaps else "none"
            lines.append([names[j], percent(shares[j]), overlap])
        return lines

    def least_sure(self, names: Sequence[str]) -> pd.DataFrame:
        rows = np.argsort(-self.doubt, kind="stable")[:MOST_ROWS]
        shares, labels, each = (
            self.run.responsibilities[rows],
            self.run.labels[rows],
            np.arange(len(rows)),
        )
        own = shares[each, labels]
        shares[each, labels] = -1
        called = np.array(names, dtype=object)
        findings: dict[str, object] = {
            "cluster": called[labels],
            "probability": own.round(3),
            "runner-up": called[shares.argmax(axis=1)],
            "its probability": shares.max(axis=1).round(3),
        }
        return with_own_columns(self.run, rows, findings)


def percent(share: float) -> str:
    """Never 0% or 100% for a share that is only close to it."""
    if 0 < share < 0.0005 or 0.9995 <= share < 1:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return f"{share:.1%}".replace(".0%", "%")


def stability(jaccard: float) -> str:
    words = (word for least, word in STABILITIES.items() if round(jaccard, 2) >= least)
    return "–" if np.isnan(jaccard) else f"{jaccard:.2f}, {next(words)}"


def intervals(run: Run, result: Bootstrap, names: Sequence[str]) -> pd.DataFrame:
    """A row for each parameter and a column for each cluster. The many covariances come last."""
    estimate = run.trace.parameters()
    cells = parameter_table.layout(estimate, run.parameter_labels)
    headings = sorted(cells, key=lambda heading: len(cells[heading][1]))[: MOST_INTERVALS // run.k]

    def interval(heading: str, j: int) -> str:
        name, index = cells[heading]
        value, low, high = (p[name][j][index] for p in (estimate, result.lower, result.upper))
        if low == high == value:
            return wording.number(value)
        # Two digits of the interval's width are all that resampling can tell.
        width = max(high - low, 1e-6 if name.startswith(("weights", "probabilities")) else 0)
        shown = [wording.number(number, 2, width) for number in (value, low, high)]
        return "{}  ({} to {})".format(*shown)

    lines = [[heading, *(interval(heading, j) for j in range(run.k))] for heading in headings]
    return pd.DataFrame(lines, columns=distinct(["parameter", *names]))


def on_bootstrap(result: Bootstrap) -> str:
    parts = [f"From {result.replicates} refits to resampled rows."]
    if result.collapsed:
        parts.append(
            f"In {result.collapsed} a component collapsed or emptied; those are left out of the "
            "intervals, which are therefore too narrow."
        )
    if result.unfinished:
        parts.append(f"{result.unfinished} ran out of steps, which also narrows the intervals.")
    parts.append("They take k and the kind of model as given: the Choose page questions those.")
    return " ".join(parts)
