"""Ensemble clustering: rows belong together if many clusterings put them together."""

import inspect
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import Floats, Ints, as_count, require_distinct_rows, slices
from emcore.clustering import tree
from emcore.clustering.graphs import numbered
from emcore.clustering.kmeans import KMeans
from emcore.clustering.linkage import Table, merged
from emcore.clustering.neighbours import distinct, require_few_rows
from emcore.clustering.result import NOISE, Clustering
from emcore.distances import Distance, Minkowski, as_mixed_rows
from emcore.progress import report
from emcore.trace import Trace

SIZES = 10  # How many values of k the default members have.


@dataclass(frozen=True, eq=False)
class EnsembleClustering(Clustering):
    members: tuple[Any, ...]
    votes: Ints = field(repr=False)  # (n, members × runs): each run's labels, member by member.
    leaf_order: Ints = field(repr=False)  # Puts rows that agree side by side, and noise last.

    def co_association(self, rows: ArrayLike | None = None) -> Floats:
        """For each pair of these rows (all by default), the share of runs that put both in one
        cluster."""
        try:
            votes = self.votes if rows is None else self.votes[np.ravel(rows)]
        except IndexError:
            raise ValueError(f"Rows must be positions from 0 to {len(self.votes) - 1}.") from None
        return _co_association(votes)


@dataclass(frozen=True)
class Ensemble:
    """Evidence accumulation: average linkage on 1 - co-association, cut at k clusters.

    members: any models whose `fit` gives a Trace or a Clustering. With none, k-means at several
    values of k, using `distance`. runs: how many times each is fitted, with different seeds.
    """

    k: int
    members: tuple[Any, ...] = ()
    runs: int = 3
    distance: Distance = field(default_factory=Minkowski)
    max_rows: ClassVar[int] = 5000

    def __post_init__(self) -> None:
        as_count(self.k, "k")
        as_count(self.runs, "The number of runs")
        listed = isinstance(self.members, list | tuple)
        if not listed or not all(hasattr(member, "fit") for member in self.members):
            raise ValueError("The members must be a list of models, such as [KMeans(3), AGNES(3)].")
        object.__setattr__(self, "members", tuple(self.members))

    def fit(
        self, x: ArrayLike, *, labels: ArrayLike | None = None, seed: int = 0
    ) -> EnsembleClustering:
        rows = as_mixed_rows(x)
        require_few_rows(len(rows), self.max_rows, "Ensemble clustering")
        members = self.members
        options: dict[str, Any] = {"labels": labels}
        if not members:  # They should differ from each other, and need not be good.
            rows = self.distance.space(rows, labels).points
            require_distinct_rows(rows, self.k)
            members, options = self._k_means(rows), {"start": "kmeans++", "max_iter": 10}
        fits = [member for member in members for _ in range(self.runs)]
        seeds = (
            np.random.default_rng(as_count(seed, "The seed", least=0))
            .integers(2**31, size=len(fits))
            .tolist()
        )
        votes = np.empty((len(rows), len(fits)), np.intp)
        for run, member in enumerate(fits):
            report(f"Ensemble: run {run + 1} of {len(fits)}")
            votes[:, run] = _vote(member, rows, seeds[run], options)

        noise = (votes == NOISE).mean(axis=1) > 0.5
        kept = np.flatnonzero(~noise)
        merges = self._merges(votes[kept])
        clusters = np.full(len(rows), NOISE)
        clusters[kept] = tree.cut(merges, self.k)
        order = np.append(kept[tree.leaf_order(merges)], np.flatnonzero(noise))
        return EnsembleClustering(numbered(clusters), members, votes, order)

    def _k_means(self, points: Floats) -> tuple[KMeans, ...]:
        """Clusters finer than the final ones can follow their shapes."""
        n = len(distinct(points)[0])
        fewest, most = max(self.k, min(n**0.5 / 2, 15)), max(1.5 * self.k, min(n**0.5, 40))
        sizes = np.linspace(fewest, min(most, n), SIZES)
        return tuple(KMeans(round(size)) for size in sizes.tolist())

    def _merges(self, votes: Ints) -> Floats:
        if not len(votes):
            raise ValueError("Most runs call every row noise. Change the members' settings.")
        first, copy_of, sizes = distinct(votes)
        if len(first) < self.k:
            raise ValueError(
                f"The runs tell only {len(first)} groups of rows apart, too few for {self.k} "
                f"clusters. Choose k = {len(first)} or fewer, or members with more clusters."
            )
        table = _co_association(votes[first])
        links = merged(Table(np.subtract(1, table, out=table), sizes, average=True))
        return tree.merge_table(tree.with_copies(links, first, copy_of))


def _vote(model: Any, x: ArrayLike, seed: int, options: dict[str, Any]) -> Ints:
    """The labels of one run. A model is given only those options that its `fit` takes."""
    taken = inspect.signature(model.fit).parameters
    result = model.fit(x, seed=seed, **{name: options[name] for name in options if name in taken})
    return result.labels() if isinstance(result, Trace) else result.labels


def _co_association(votes: Ints) -> Floats:
    """Noise is not a cluster: two noise rows are not together. A row is always with itself."""
    n, runs = votes.shape
    columns = votes.T.astype(np.int16, order="C")  # Labels are below max_rows.
    others = np.where(columns == NOISE, np.int16(NOISE - 1), columns)
    shares = np.empty((n, n))
    for some in slices(n, 64):
        report("Counting agreements")
        counts = np.zeros(shares[some].shape, np.min_scalar_type(runs))
        for column, other in zip(columns, others, strict=True):
            counts += (column[some, None] == other).view(np.uint8)
        np.divide(counts, runs, out=shares[some])
    np.fill_diagonal(shares, 1)
    return shares
