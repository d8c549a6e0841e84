"""Starts made from the fits of neighbouring models: far cheaper than a search from nothing."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from emcore.arrays import Floats, Parameters
from emcore.search import Candidate, Search, _halves, _sorted
from emcore.starts import Starter

GLANCE_STEPS = 3
SMALL_SHARE = 0.02


class WarmSearch(Search):
    """Neighbours come as (their k, n) responsibilities, which mean the same in any family."""

    def __init__(self, starter: Starter, least_share: float) -> None:
        super().__init__(starter)
        self.least_share = least_share  # A run with a smaller component is not healthy.

    def _tried(self, start: Parameters, steps: int, origin: Parameters | None = None) -> Candidate:
        candidate = super()._tried(start, steps, origin)
        if not self.least_share:
            return candidate
        method, shares = self.method, self.method.shares(candidate.end)
        if method.observations.weights is not None and shares.min() < SMALL_SHARE:
            # A sample holds many light rows of a small, remote cluster. They are no accident.
            optimism, sizes = method.observations.optimism, shares * method.n
            rows = np.maximum(sizes, method.responsibilities(candidate.end).sum(axis=0))
            refund = optimism(sizes, method.fixed) - optimism(rows, method.fixed)
            candidate = replace(candidate, score=candidate.score + refund * self.nat)
        return candidate if shares.min() >= self.least_share else replace(candidate, healthy=False)

    def best_of(self, starts: Iterable[Parameters], finalists: int) -> Candidate:
        """Glance at every start, and carry on with the most promising until enough are healthy."""
        leaders: list[Candidate] = []
        for candidate in _sorted([self._tried(start, GLANCE_STEPS) for start in starts]):
            if leaders and not candidate.healthy:
                break
            leaders.append(self._carried_on(candidate))
            if sum(leader.healthy for leader in leaders) == finalists:
                break
        return _sorted(leaders)[0]

    def thorough(self, starts: list[Parameters], leader: Candidate) -> Candidate:
        """The best of the leader, these starts and fresh ones, after merging and splitting."""
        leader = _sorted([leader, self.best_of([*starts, *self._first_starts()], 3)])[0]
        for _ in range(self.method.k):
            challenger = self._challenger(leader)
            if challenger is None:
                break
            leader = challenger
        return leader

    def like(self, shares: Floats) -> Parameters:
        broad = self.starter.at_rows(shares.argmax(axis=1))
        return self.starter.from_shares(self.method.observations.softened(shares), broad)

    def splits(self, shares: Floats, count: int) -> Iterator[Parameters]:
        """From a fit with one component fewer: cut one that looks most like two."""
        halves = [_halves(self.starter.points, row * self.weights) for row in shares]
        for j in np.argsort([-evidence for evidence, _ in halves])[:count]:
            side = halves[j][1]
            parted = np.vstack([shares, shares[j] * side])
            parted[j] *= ~side
            yield self.like(parted)

    def merges(self, shares: Floats, count: int) -> Iterator[Parameters]:
        """From a fit with one component more: join a pair that shares the most rows."""
        overlap = (shares * self.weights) @ shares.T
        sizes = overlap.sum(axis=1) + self.nat
        firsts, seconds = np.triu_indices(len(shares), 1)
        closeness = overlap[firsts, seconds] / np.minimum(sizes[firsts], sizes[seconds])
        for pair in np.argsort(-closeness)[:count]:
            joined = np.delete(shares, seconds[pair], axis=0)
            joined[firsts[pair]] += shares[seconds[pair]]
            yield self.like(joined)
