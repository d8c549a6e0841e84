"""The default start of the prototype methods, "best of several".

Several k-means++ starts are run. The leader is then challenged by moving a prototype that would
hardly be missed to a row that is badly served, which is the usual way out of a poor optimum.
"""

import numpy as np

from emcore.arrays import Parameters
from emcore.clustering.prototypes import Prototypes, two_least
from emcore.loop import run
from emcore.seeding import draw
from emcore.stopping import Stopping
from emcore.trace import Trace

CLEARLY = 1 - 1e-6  # The share of the leader's objective that a winner must get below.


def best_run(method: Prototypes, stopping: Stopping, rng: np.random.Generator) -> Trace:
    size = max(method.search_rows, 20 * method.k)
    searched = method if method.n <= 1.25 * size else _sampled(method, size, rng)
    leader = _tried(searched, searched.drawn(rng))
    if method.k > 1:
        for start in searched.rival_starts(rng):
            leader = _better(leader, _tried(searched, start))
        leader = _left_to_right(searched, _challenged(searched, leader, rng))
    if searched is method:
        return run(method, leader.state(0), stopping)
    # From the sample's start, all rows might lead elsewhere; from its end they only refine.
    trace = run(method, method.adopted(searched, leader.state()), stopping)
    if trace.troubles:  # The sample may have held fewer than k distinct rows.
        return _better(trace, run(method, method.drawn(rng), stopping))
    return trace


def _sampled(method: Prototypes, size: int, rng: np.random.Generator) -> Prototypes:
    """A weighted sample that stands for the data. Half of the draws favour remote rows, so that a
    small, far cluster is not missed."""
    odds = method.weights / method.total_weight
    rough, points = method.at_rows(draw(odds, method.k, rng)), method.space.points
    costs = [method.costs(rough, points[rows]).min(axis=0) for rows in method.blocks]
    remoteness = odds * np.concatenate(costs)
    if remoteness.any():
        odds = (odds + remoteness / remoteness.sum()) / 2
    rows, counts = np.unique(draw(odds, size, rng), return_counts=True)
    return method.subset(rows, method.weights[rows] * counts / (size * odds[rows]))


def _tried(method: Prototypes, start: Parameters) -> Trace:
    return run(method, start, method.stopping(None, method.search_steps), "Comparing starts, step")


def _better(leader: Trace, other: Trace) -> Trace:
    """A run with an empty cluster loses to any without."""
    bar = (bool(leader.troubles), leader.objective[-1] * CLEARLY)
    return other if (bool(other.troubles), other.objective[-1]) < bar else leader


def _challenged(method: Prototypes, leader: Trace, rng: np.random.Generator) -> Trace:
    failures = 0
    for _ in range(method.search_patience + 2 * method.k):
        end = leader.state()
        labels, first, second = two_least(method.costs(end))
        if failures == method.search_patience or not first @ method.weights:
            break
        missed = np.bincount(labels, (second - first) * method.weights, method.k)
        spare = missed.argsort()[failures // 2 % method.k]
        start = method.relocated(end, spare, first * method.weights, rng)
        winner = _better(leader, _tried(method, start))
        leader, failures = winner, failures + 1 if winner is leader else 0
    return leader


def _left_to_right(method: Prototypes, leader: Trace) -> Trace:
    """Number the clusters along the first column, so that colours hold when settings change."""
    labels = leader.labels()
    sums = np.bincount(labels, method.space.points[:, 0] * method.weights, method.k)
    sizes = method.sizes(labels)
    order = np.argsort(sums / np.where(sizes > 0, sizes, 1), kind="stable")
    start = {name: value[order] for name, value in leader.state(0).items()}
    return _better(_tried(method, start), leader)  # Ties may fall the other way, and end worse.
