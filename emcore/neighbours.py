"""Starts made from the fits of neighbouring models: far cheaper than a search from nothing."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from emcore.arrays import Floats, Parameters
from emcore.search import Candidate, Search, best_first, halves
from emcore.starts import Starter

GLANCE_STEPS = 3


class WarmSearch(Search):
    """Neighbours come as (their k, n) responsibilities, which mean the same in any family."""

    def __init__(self, starter: Starter, least_share: float) -> None:
        super().__init__(starter)
        self.least_share = least_share  # A run with a smaller component is not healthy.

    def tried(self, start: Parameters, steps: int, earlier: Candidate | None = None) -> Candidate:
        candidate = super().tried(start, steps, earlier)
        if self.least_share and self.method.shares(candidate.end).min() < self.least_share:
            return replace(candidate, healthy=False)
        return candidate

    def best_of(self, starts: Iterable[Parameters], finalists: int) -> Candidate:
        """Glance at every start, and carry on with the most promising until enough are healthy."""
        leaders: list[Candidate] = []
        for candidate in best_first([self.tried(start, GLANCE_STEPS) for start in starts]):
            if leaders and not candidate.healthy:
                break
            leaders.append(self.carried_on(candidate))
            if sum(leader.healthy for leader in leaders) == finalists:
                break
        return best_first(leaders)[0]

    def thorough(self, starts: list[Parameters], leader: Candidate) -> Candidate:
        """The best of the leader, these starts and fresh ones, after merging and splitting."""
        leader = best_first([leader, self.best_of([*starts, *self.first_starts()], 3)])[0]
        for _ in range(self.method.k):
            challenger = self.challenger(leader)
            if challenger is None:
                break
            leader = challenger
        return leader

    def like(self, shares: Floats) -> Parameters:
        broad = self.starter.at_rows(shares.argmax(axis=1))
        return self.starter.from_shares(self.method.observations.softened(shares), broad)

    def splits(self, shares: Floats, count: int) -> Iterator[Parameters]:
        """From a fit with one component fewer: cut one that looks most like two."""
        cuts = [halves(self.starter.points, row * self.weights) for row in shares]
        for j in np.argsort([-evidence for evidence, _ in cuts])[:count]:
            side = cuts[j][1]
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
