"""The default start for sequences: the mixtures' search, with starts that also look at time.

Rows grouped by value alone miss regimes that differ only in spread, states that alternate, and the
order of a left-to-right chain.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from emcore.arrays import Floats, Parameters
from emcore.markov.baum_welch import BaumWelch
from emcore.markov.grid import first_rows, positions
from emcore.search import Candidate, Search

STARTS_BY_VALUE = 7
REACHES = (3, 15)  # Rows on each side that are averaged to show short regimes, and long ones.
RANDOM_CUTS = 4  # Ways to cut the sequences into stages, for a one-way chain.


class ChainSearch(Search):
    method: BaumWelch

    def first_starts(self) -> Iterator[Parameters]:
        starter, k = self.starter, self.method.k
        yield from islice(super().first_starts(), STARTS_BY_VALUE)
        for reach in REACHES:
            for values in (starter.points, np.abs(starter.points)):  # Level, then spread.
                yield starter.by("kmeans", self._averaged(values, reach), 5)
        if "transitions" not in starter.given:
            yield starter.by("kmeans", rounds=3) | {
                "transitions": (1.1 - np.eye(k)) / (1.1 * k - 1)
            }
        if self.method.stages is not None:
            yield from self._staged()

    def _averaged(self, values: Floats, reach: int) -> Floats:
        """Each row's mean with its neighbours in the same sequence, centred."""
        lengths, rows = self.method.lengths, np.arange(self.method.n)
        firsts = first_rows(lengths).repeat(lengths)
        begin = np.maximum(rows - reach, firsts)
        end = np.minimum(rows + reach + 1, firsts + lengths.repeat(lengths))
        sums = _running_sums(values)
        means = (sums[end] - sums[begin]) / (end - begin)[:, None]
        centred: Floats = means - means.mean(axis=0)
        return centred

    def _staged(self) -> Iterator[Parameters]:
        """Each state takes its turn: between changes of level or spread, evenly, or at random."""
        method, starter, k = self.method, self.starter, self.method.k
        progress = (positions(method.lengths) + 0.5) / method.lengths.repeat(method.lengths)
        order = progress.argsort()
        points = starter.points[order]
        plans = [progress[order[_changes(values, k)]] for values in (points, np.abs(points))]
        for cuts in (*plans, np.arange(1, k) / k, *starter.rng.random((RANDOM_CUTS, k - 1))):
            stage = np.sort(cuts).searchsorted(progress, side="right")
            shares = np.eye(k)[:, method.stages][:, stage]
            broad = starter.at_rows(shares.argmax(axis=1))
            yield starter.from_shares(method.observations.softened(shares), broad)

    def tried(self, start: Parameters, steps: int, earlier: Candidate | None = None) -> Candidate:
        """A state that collapsed onto one far outlier may stand. The alternative is to stretch a
        real regime to reach that row, which looks healthy and describes nothing."""
        candidate, method = super().tried(start, steps, earlier), self.method
        if candidate.healthy:
            return candidate
        evaluation, shares = method.evaluate(candidate.end), method.responsibilities(candidate.end)
        troubled = [trouble.component for trouble in evaluation.update().troubles]
        if not troubled or (shares.sum(axis=0)[troubled].round() != 1).any():
            return candidate
        blunted = {name: value.copy() for name, value in candidate.end.items()}
        for name, broad in method.observations.around(shares.argmax(axis=0)).items():
            if name not in method.observations.family.locations:
                blunted[name][troubled] = broad[troubled]
        spike = evaluation.objective - method.evaluate(blunted).objective
        return replace(candidate, healthy=True, score=candidate.score - spike, excused=True)


def _changes(values: Floats, k: int) -> list[int]:
    """k - 1 rows at which the mean changes: each in turn the cut that explains most variance."""
    sums, edges = _running_sums(values), np.array([0, len(values)])
    rows = np.arange(len(values))
    for _ in range(k - 1):
        after = edges.searchsorted(rows, side="right")
        begin, end = edges[after - 1], edges[after]
        share = (rows - begin) / (end - begin)
        excess = sums[rows] - sums[begin] - share[:, None] * (sums[end] - sums[begin])
        gains = np.square(excess).sum(axis=1) / np.maximum(share * (end - rows), 0.5)
        edges = np.sort(np.append(edges, gains.argmax()))
    return list(edges[1:-1])


def _running_sums(values: Floats) -> Floats:
    """Row t is the sum of the rows before t."""
    return np.vstack([np.zeros(values.shape[1]), values.cumsum(axis=0)])
