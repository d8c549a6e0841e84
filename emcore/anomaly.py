"""How unusual a row is under a fitted mixture.

A density depends on the units and on which cells are filled, so it cannot rank rows with blanks.
The score is instead -log10 P(a row from the model has a lower density), both densities being of the
cells that the row has: 2 means one row in a hundred. It is measured on rows drawn from the model.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from emcore.arrays import Bools, Floats, Parameters, as_rows, is_blank, slices
from emcore.mixture import Mixture
from emcore.progress import report

DRAWS = 20_000  # For full rows.
PATTERN_DRAWS = 4000  # For each pattern of blanks...
FEWEST_DRAWS = 100  # ...falling to this when there are so many patterns...
ALL_VALUES = 8_200_000  # ...that they would need more cells than this. 8 columns never do.
BATCH_VALUES = 500_000
BEYOND = 150  # Draws past the last quantile, whose mean sets the slope from there on.


class AnomalyScale:
    """Turns rows into scores, and scores into densities. Give it `trace.model`."""

    def __init__(self, model: Mixture, parameters: Parameters) -> None:
        if not isinstance(model, Mixture):
            raise ValueError("Anomaly scores need each row's own density. Choose a mixture.")
        self.model, self.parameters = model, parameters
        self._draws = model.sample(parameters, DRAWS)[0]
        self._drawn = self._costs(self._draws)
        knots, nats = _knots(self._drawn)
        self._to_score = _Ramp(knots, nats)

    def scores(self, x: ArrayLike) -> Floats:
        """(n,): 0 or more, and higher for rarer rows. A wholly blank row scores 0."""
        rows = as_rows(x)
        costs = self._costs(rows)
        blank = np.isnan(rows) if rows.dtype.kind in "fiub" else np.vectorize(is_blank)(rows)
        gappy = np.flatnonzero(blank.any(axis=1))
        if len(gappy):
            packed = np.ascontiguousarray(np.packbits(blank[gappy], axis=1))
            keys = packed.view(f"V{packed.shape[1]}")[:, 0]
            _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
            groups = np.split(gappy[kinds.argsort()], np.bincount(kinds).cumsum()[:-1])
            for group, ramp in zip(groups, self._to_full(blank[gappy[firsts]]), strict=True):
                costs[group] = ramp.forward(costs[group])
        # Rows denser than any draw keep their order, squeezed between 0 and the least score.
        least, nats = self._to_score.ys[0], self._to_score.forward(costs)
        nats = np.where(nats < least, least / (1 + np.abs(least - nats)), nats)
        return np.where(blank.all(axis=1), 0, nats / np.log(10))

    def log_density_at(self, score: float, columns: Sequence[int] | None = None) -> float:
        """The log-density under which rows score more than this: the level of a contour.

        columns: for a plot of the density of only these columns, counted from 0.
        """
        if not 0 < score < np.inf:
            raise ValueError(f"The threshold must be a score above zero, not {score!r}.")
        least, nats = self._to_score.ys[0], score * np.log(10)
        cost = self._to_score.backward(nats if nats >= least else least + 1 - least / nats)
        if columns is not None:
            blank = ~np.isin(np.arange(self._draws.shape[1]), columns)
            if blank.any():
                cost = next(self._to_full(blank[None])).backward(cost)
        return -cost

    def _costs(self, rows: NDArray[Any]) -> Floats:
        return -self.model.score(self.parameters, rows).log_density

    def _to_full(self, patterns: Bools) -> Iterator["_Ramp"]:
        """For each pattern of blanks, the map from its costs to those of equally rare full rows.

        Both sides come from the same draws, so most of their sampling error cancels.
        """
        count = min(PATTERN_DRAWS, max(FEWEST_DRAWS, ALL_VALUES // patterns.size))
        draws = self._draws[:count]
        draws = draws.astype(np.float64 if draws.dtype.kind in "fiub" else object)
        full = _knots(self._drawn[:count])[0]
        for some in slices(len(patterns), max(1, BATCH_VALUES // draws.size)):
            report(f"Scoring pattern of blanks {some.start + 1:,} of {len(patterns):,}")
            blanked = np.where(patterns[some, None], np.nan, draws).reshape(-1, draws.shape[1])
            for knots in _knots(self._costs(blanked).reshape(-1, count))[0]:
                yield _Ramp(knots, full)


def _knots(costs: Floats) -> tuple[Floats, Floats]:
    """Quantiles along the last axis, and -log of the share of draws beyond each.

    Far tails are close to exponential, where the mean of what lies beyond is one nat further out.
    """
    count, ordered = costs.shape[-1], np.sort(costs)
    last = min(BEYOND, count // 5)
    spaced = np.concatenate([np.linspace(count, count / 2, 8), np.geomspace(count / 2, last, 16)])
    beyond = np.unique(spaced.round().astype(np.intp))[::-1]
    far = ordered[..., 1 - last :].mean(axis=-1, keepdims=True)
    nats = -np.log(beyond / (count + 1))
    return np.concatenate([ordered[..., count - beyond], far], axis=-1), np.append(
        nats, nats[-1] + 1
    )


class _Ramp:
    """A rising line through some points, which goes on straight beyond them."""

    def __init__(self, xs: Floats, ys: Floats) -> None:
        # Discrete rows tie. Equal points become one, at their mean height.
        firsts = np.flatnonzero(np.diff(xs, prepend=-np.inf) > 1e-9)
        self.xs = xs[firsts]
        self.ys = np.add.reduceat(ys, firsts) / np.diff(firsts, append=len(xs))
        # In the end a tail falls as its density does, so a slope far from 1 is an accident of ties.
        slopes = np.clip(np.diff(self.ys) / np.diff(self.xs), 0.1, 10)
        self.slope = slopes[-1] if len(slopes) else 1.0

    def forward(self, x: Floats) -> Floats:
        outside = np.minimum(x - self.xs[0], 0) + np.maximum(x - self.xs[-1], 0) * self.slope
        heights: Floats = np.interp(x, self.xs, self.ys) + outside
        return heights

    def backward(self, y: float) -> float:
        outside = min(y - self.ys[0], 0) + max(y - self.ys[-1], 0) / self.slope
        return float(np.interp(y, self.ys, self.xs) + outside)
