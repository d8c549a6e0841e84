"""DENCLUE: every row climbs a kernel density, and rows whose peaks are joined share a cluster."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import Floats, Ints, slices
from emcore.clustering.density import LEVELS, require_positive, steadiest
from emcore.clustering.graphs import numbered, roots
from emcore.clustering.neighbours import distinct, nearest, require_few_rows
from emcore.clustering.result import NOISE, Clustering
from emcore.distances import Distance, Minkowski, Space, pairwise_squared
from emcore.progress import report

FINEST = 1e-12  # Of the data's extent. Under a smaller bandwidth, rounding would swamp the steps.
# Lengths are in bandwidths.
TOGETHER = 0.1  # Climbers in one grid cell of this side go on as one.
ARRIVED = 1e-3  # A climber stops after a shorter step.
SAME_PEAK = 0.25
WIDEST_PASS = 10.0
FURTHEST = 30.0  # The kernel is taken as flat beyond this: processors slow down near zero.
MOST_STEPS = 500
STAGES = (0, 1, 2, 3, 5, 8, 13, 21, 34, 55)  # The steps that are kept, besides the last.
NEIGHBOURS = 10  # Ways from one peak to another are looked for among these.


@dataclass(frozen=True, eq=False)
class DENCLUEClustering(Clustering):
    """Positions are in the data's units, and the bandwidth in those of the distance's space."""

    bandwidth: float
    threshold: float
    attractors: Floats = field(repr=False)  # (peaks, d), those below the threshold included.
    heights: Floats = field(repr=False)  # (peaks,): the density at each.
    attractor_of: Ints = field(repr=False)  # (n,)
    stages: Floats = field(repr=False)  # (stages, n, d): from the rows to their attractors.
    stage_steps: Ints = field(repr=False)  # How many steps had been climbed at each stage.
    space: Space = field(repr=False)

    def density(self, rows: ArrayLike) -> Floats:
        """f at any points, given in the data's units."""
        hills = _Hills(self.space.points / self.bandwidth)
        return hills.density(self.space.embed(rows) / self.bandwidth)


@dataclass(frozen=True)
class DENCLUE:
    """f(x) = Σ_i exp(-|x - x_i|² / 2 bandwidth²), which counts the rows near x.

    threshold: a peak with a lower f is noise, and peaks share a cluster if f stays at least this
    high on a way between them. None takes a setting from the data.
    """

    bandwidth: float | None = None
    threshold: float | None = None
    distance: Distance = field(default_factory=Minkowski)
    max_rows: ClassVar[int] = 5000

    def __post_init__(self) -> None:
        require_positive(self.bandwidth, "The bandwidth")
        require_positive(self.threshold, "The density threshold")

    def fit(
        self, x: ArrayLike, *, labels: ArrayLike | None = None, seed: int = 0
    ) -> DENCLUEClustering:
        space = self.distance.space(x, labels)
        require_few_rows(len(space.points), self.max_rows, "DENCLUE")
        if space.p != 2:
            raise ValueError("DENCLUE's kernel needs a Euclidean distance. Set the order to 2.")
        space.restore(space.points[:1])  # Refuses categories before the work, not after it.
        finest = FINEST * np.abs(space.points).max()
        bandwidth = float(self.bandwidth or max(_proposed_bandwidth(space.points), finest))
        if bandwidth < finest:
            raise ValueError(f"A bandwidth of {bandwidth:g} is too small for this data. Raise it.")
        hills = _Hills(space.points / bandwidth)
        stages = _climb(hills)
        last = max(stages)
        peaks, peak_of = _peaks(stages[last])
        stages[last], heights = peaks[peak_of], hills.density(peaks)
        a, b, passes = _passes(hills, peak_of)

        def clusters_at(level: float) -> Ints:
            joined = np.minimum(passes, np.minimum(heights[a], heights[b])) >= level
            root = roots(len(peaks), a[joined], b[joined])
            return np.where(heights >= level, root, NOISE)[peak_of]

        threshold = self.threshold or _proposed_threshold(
            heights.max(), peaks.shape[1], clusters_at
        )
        return DENCLUEClustering(
            numbered(clusters_at(threshold)),
            bandwidth,
            float(threshold),
            space.restore(peaks * bandwidth),
            heights,
            peak_of,
            np.array([space.restore(stage * bandwidth) for stage in stages.values()]),
            np.array(list(stages)),
            space,
        )


def _proposed_bandwidth(points: Floats) -> float:
    """A share of the usual distance to a row's √n-th neighbour. Rules from the overall spread
    would blur thin shapes together, and follow outliers."""
    different = points[distinct(points)[0]]
    if len(different) == 1:
        return 1.0
    steps = len(different) / len(points) ** 0.5  # √n rows are about this many different rows.
    wider = 3 if points.shape[1] == 1 else 1  # On a line there is no way around a chance dip.
    count = min(len(different), 1 + (round(steps * wider) if steps >= 1 else 1))
    share = 0.55 if steps >= 1 else 0.3  # Rows that repeat this often deserve peaks of their own.
    return share * float(np.median(nearest(different, 2, count, keep=0)[0]))


def _proposed_threshold(highest: float, d: int, clusters_at: Callable[[float], Ints]) -> float:
    """Of the middle levels where the clusters are steadiest, the first that leaves fewest."""
    step = highest**0.5 / LEVELS  # Of √f, which chance moves by about 0.3 at every height.
    levels = (step * np.arange(1, LEVELS + 1)) ** 2
    steady = levels[
        steadiest(map(clusters_at, levels), least=min((0.3 if d > 1 else 0.7) / step, LEVELS / 12))
    ]
    # With no steady split, the level has only to stay clear of the bumps in the tails.
    tails = levels[LEVELS // 5 : LEVELS // 2]
    choices = steady[len(steady) // 4 : 3 * len(steady) // 4 + 1] if len(steady) else tails
    return float(min(choices, key=lambda level: numbered(clusters_at(level)).max()))


class _Hills:
    """The density of points that are measured in bandwidths."""

    def __init__(self, points: Floats) -> None:
        self.points = points

    def _kernels(self, places: Floats) -> Iterator[tuple[slice, Floats]]:
        for some in slices(len(places), 1 + 100_000 // len(self.points)):
            report("Climbing the density")
            kernels = pairwise_squared(places[some], self.points)
            np.minimum(kernels, FURTHEST**2, out=kernels)
            kernels *= -0.5
            yield some, np.exp(kernels, out=kernels)

    def density(self, places: Floats) -> Floats:
        values = np.empty(len(places))
        for some, kernels in self._kernels(places):
            values[some] = kernels.sum(axis=1)
        return values

    def uphill(self, places: Floats) -> Floats:
        """x ← Σ K(x, x_i) x_i / Σ K(x, x_i), which never lowers f and needs no step size."""
        means = np.empty(places.shape)
        for some, kernels in self._kernels(places):
            means[some] = kernels @ self.points / kernels.sum(axis=1)[:, None]
        return means


def _climb(hills: _Hills) -> dict[int, Floats]:
    """Where the rows are after some of the steps, the last included."""
    places, stages = hills.points.copy(), {0: hills.points}
    climber_of, moving = np.arange(len(places)), np.ones(len(places), bool)
    for step in range(1, MOST_STEPS + 1):
        first, cell, _ = distinct(np.round(places / TOGETHER))
        places, moving, climber_of = places[first], moving[first], cell[climber_of]
        higher = hills.uphill(places[moving])
        lengths = np.linalg.norm(higher - places[moving], axis=1)
        places[moving] = higher
        moving[moving] = lengths > ARRIVED
        if not moving.any():
            break
        if step in STAGES:
            stages[step] = places[climber_of]
    return stages | {step: places[climber_of]}


def _peaks(ends: Floats) -> tuple[Floats, Ints]:
    """The different places where climbs ended, and which is each row's."""
    first, end_of, _ = distinct(ends)
    _, near = nearest(ends[first], 2, 1, keep=min(NEIGHBOURS, len(first)))
    a, place = np.nonzero(near.distances < SAME_PEAK)
    tops, peak_of = np.unique(roots(len(first), a, near.rows[a, place]), return_inverse=True)
    return ends[first[tops]], peak_of[end_of]


def _passes(hills: _Hills, peak_of: Ints) -> tuple[Ints, Ints, Floats]:
    """Pairs of peaks, and a height that a way between them keeps to.

    The way goes down one row's climb, straight across to a neighbouring row, and up its climb. The
    density across is taken at both ends and at least once a bandwidth between them.
    """
    first = distinct(hills.points)[0]
    points, peak_of = hills.points[first], peak_of[first]
    _, near = nearest(points, 2, 1, keep=min(NEIGHBOURS, len(points)))
    a, place = np.nonzero((peak_of[:, None] != peak_of[near.rows]) & (near.distances < WIDEST_PASS))
    b = near.rows[a, place]
    rows, end = np.unique([a, b], return_inverse=True)
    lowest = hills.density(points[rows])[end].reshape(2, -1).min(axis=0)
    pieces = 2 * np.ceil(near.distances[a, place] / 2)  # An even number, to include the middle.
    for piece in range(1, int(pieces.max(initial=0))):
        long = pieces > piece
        between = points[a[long]] + (piece / pieces[long, None]) * (points[b] - points[a])[long]
        lowest[long] = np.minimum(lowest[long], hills.density(between))
    return peak_of[a], peak_of[b], lowest
