"""A run's rows, ranked by how rarely its mixture would give one like them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from emcore.arrays import Ints
from emview import wording
from emview.portraits import Portraits, with_own_columns
from emview.results import anomaly_scores, likeliest
from emview.runs import Run

FAR = 2.5  # Standard deviations from its cluster's mean, beyond which a cell is named.
FEWEST_LISTED = 10
MOST_LISTED = 1000


class Anomalies:
    def __init__(self, run: Run) -> None:
        fitted, weights = (
            (run.trace.model, run.trace.parameters(), run.inputs.x),
            run.inputs.weights,
        )
        # A row of weight 0 was never seen, so it may be impossible, and stands for nobody.
        labels = run.labels if weights is None else likeliest(*fitted)
        self.run, self.scores = run, anomaly_scores(*fitted, labels)
        self.weights = np.ones(len(labels)) if weights is None else weights
        order = np.argsort(-self.scores, kind="stable")
        self.ranked: Ints = order[self.weights[order] > 0]

    def flagged(self, threshold: float) -> Ints:
        """The rows that score above it, the rarest first."""
        return self.ranked[self.scores[self.ranked] > threshold]

    def summary(self, threshold: float) -> str:
        rows, total = self.flagged(threshold), self.weights.sum()
        count = f"{len(rows):,} of {len(self.ranked):,} rows" if len(rows) else "No row"
        expected = total / 10**threshold
        chance = wording.number(expected, 1 if expected < 10 else 2)
        verb, odds = "are" if len(rows) > 1 else "is", f"1 in {10**threshold:,.0f}"
        if self.run.inputs.weights is not None:
            return (
                f"{count} {verb} rarer than {odds}, with a weight of "
                f"{self.weights[rows].sum():,.6g}. Chance alone would give about {chance}."
            )
        return f"{count} {verb} rarer than {odds}. Chance alone would give about {chance}."

    def table(self, threshold: float, names: Sequence[str], portraits: Portraits) -> pd.DataFrame:
        count = min(max(len(self.flagged(threshold)), FEWEST_LISTED), MOST_LISTED)
        rows = self.ranked[:count]
        findings: dict[str, object] = {
            "score": self.scores[rows].round(2),
            "flagged": self.scores[rows] > threshold,
            "cluster": np.array(names, dtype=object)[self.run.labels[rows]],
        }
        if any(reasons := self._reasons(rows, portraits)):
            findings["stands out for"] = reasons
        return with_own_columns(self.run, rows, findings)

    def _reasons(self, rows: Ints, portraits: Portraits) -> list[str]:
        """Each row's furthest cell from its cluster's mean, if one is far by itself."""
        inputs, labels, profiles = self.run.inputs, self.run.labels[rows], portraits.profiles
        d = len(inputs.numeric)  # Portraits list the fitted columns first.
        if d == 0:
            return []
        gaps = inputs.x[rows][:, inputs.numeric] - profiles.means[labels, :d]
        spreads = profiles.spreads[labels, :d]
        gaps = np.nan_to_num(gaps / np.where(spreads > 0, spreads, np.nan))
        return [
            f"{'high' if own[u] > 0 else 'low'} {portraits.numbers[u]}" if abs(own[u]) > FAR else ""
            for own, u in zip(gaps, np.abs(gaps).argmax(axis=1), strict=True)
        ]
