"""Starting parameters for any family, in mixtures and hidden Markov models."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from emcore.arrays import Floats, Ints, Parameters, as_start_rows
from emcore.em import EM
from emcore.seeding import different_rows, grouped, spread_rows

# A strategy's name, or parameter values. Values may come with "rows" (centre the components on
# these rows, counted from 0) or with "strategy" (how to find what they leave open).
Start = str | Mapping[str, Any]

STRATEGIES = ("best", "kmeans", "kmeans++", "random_rows", "random_responsibilities")


class Starter:
    """Makes starts for one method. Values that the user gave are part of every start."""

    def __init__(self, method: EM, given: Parameters, rng: np.random.Generator) -> None:
        self.method, self.given, self.rng = method, given, rng
        self.observations = method.observations

    @cached_property
    def points(self) -> Floats:
        return self.observations.points(slice(0, self.method.n))

    def at_rows(self, rows: Ints) -> Parameters:
        return self.method.even() | self.observations.around(rows) | self.given

    def from_shares(self, shares: Floats, previous: Parameters) -> Parameters:
        """The M-step from rough (k, n) responsibilities."""
        known = self.method.known
        if known is not None:
            shares = np.where(known >= 0, known == np.arange(len(shares))[:, None], shares)
        update = self.observations.estimate(shares, previous, frozenset(self.given))
        estimated = update.parameters
        for _, component in update.troubles:  # Too few rows for a spread: stay broad.
            for name in set(estimated) - set(self.observations.family.locations):
                estimated[name][component] = previous[name][component]
        if update.troubles:
            estimated = self.observations.checked(estimated, self.method.k, frozenset(self.given))
        return self.method.hidden_from(shares) | estimated | self.given

    def by(self, strategy: str, points: Floats | None = None, rounds: int = 50) -> Parameters:
        """A start by one of the simple strategies, looking for groups among these points."""
        k, weights = self.method.k, self.observations.weights
        points = self.points if points is None else points
        choose = spread_rows if strategy in ("kmeans", "kmeans++") else different_rows
        rows = self._with_known(choose(points, k, self.rng, weights))
        start = self.at_rows(rows)
        if strategy == "kmeans":
            shares = grouped(points, points[rows], weights, rounds)
            return self.from_shares(self.observations.softened(shares), start)
        if strategy == "random_responsibilities":
            return self.from_shares(self.rng.dirichlet(np.ones(k), self.method.n).T, start)
        return start

    def _with_known(self, rows: Ints) -> Ints:
        """Put each component that has pinned rows on one of them, in place of the nearest seed."""
        known = self.method.known
        if known is None:
            return rows
        spare, placed = list(rows), {}
        for component in np.unique(known[known >= 0]).tolist():
            placed[component] = row = self.rng.choice(np.flatnonzero(known == component))
            spare.pop(np.square(self.points[spare] - self.points[row]).sum(axis=1).argmin())
        return np.array([placed[j] if j in placed else spare.pop() for j in range(len(rows))])


def understood(method: EM, start: Start) -> tuple[str, Ints | None, Parameters]:
    """Split a `start` argument into its strategy, its chosen rows and its checked values."""
    if not isinstance(start, str | Mapping):
        raise ValueError('The start must be a name or a dict of values, such as {"means": ...}.')
    values = {"strategy": start} if isinstance(start, str) else dict(start)
    strategy, chosen = values.pop("strategy", "best"), values.pop("rows", None)
    if strategy not in STRATEGIES:
        raise ValueError(f"Unknown start {strategy!r}. Use one of: {', '.join(STRATEGIES)}.")
    given = method.checked(values)
    return strategy, None if chosen is None else as_start_rows(chosen, method.k, method.n), given
