"""The default start, "best of several".

Diverse starts each run briefly. The leader is then challenged by starts made from it, in which two
components merge and another splits: the usual way out of a poor optimum. Each challenger is an
ordinary start, so the winner's whole path is plain EM.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from emcore.arrays import Floats, Parameters, as_count
from emcore.em import EM
from emcore.loop import run
from emcore.starts import Start, Starter, understood
from emcore.stopping import Stopping
from emcore.trace import Trace

SEARCH_ROWS = 4000  # Larger data is searched on a sample; the final run uses every row.
FIRST_STARTS = 12
FIRST_STEPS = 8
LATER_STEPS = 25
FINALISTS = 3
SMALL_SHARE = 0.02
CHEAP_STEP = 3e7  # Rows × parameters. Dearer models get fewer starts, down to a quarter.


@dataclass(frozen=True)
class Candidate:
    start: Parameters
    end: Parameters
    healthy: bool
    score: float
    settled: bool = False  # It stopped improving before its steps ran out.
    mishap: bool = False  # A component collapsed or emptied on the way, even if it recovered.
    excused: bool = False  # It has a trouble that the search has weighed and accepts.

    @property
    def rank(self) -> tuple[bool, float]:
        """A collapsed run loses to any healthy one, whatever its likelihood."""
        return self.healthy, self.score


def fit_from(
    method: EM, start: Start, stopping: Stopping, seed: int, search: "type[Search]"
) -> Trace:
    """Resolve a `start` argument and run the method from it."""
    # Spawned, because synthetic data made with the same seed would steer every random choice.
    rng = np.random.default_rng(as_count(seed, "The seed", least=0)).spawn(1)[0]
    strategy, rows, given = understood(method, start)
    observations, starter = method.observations, Starter(method, given, rng)
    method.require_enough_rows(frozenset(given))
    if rows is not None:
        trace = run(method, starter.at_rows(rows), stopping)
    elif given.keys() >= set(observations.family.locations):
        trace = run(method, starter.at_rows(np.zeros(method.k, dtype=np.intp)), stopping)
    elif strategy == "best":
        size = max(SEARCH_ROWS, 5 * method.n_parameters)
        searched = method if method.n <= 1.5 * size else method.sampled(size, rng)
        trace = _best_run(method, search(Starter(searched, given, rng)), stopping)
    else:
        trace = run(method, starter.by(strategy), stopping)
    observations.release()
    return trace


def _best_run(method: EM, search: "Search", stopping: Stopping) -> Trace:
    given, traces = search.starter.given, []
    for candidate in search.ranked()[:FINALISTS]:
        # From a sample's start, all rows might lead elsewhere; from its end they only refine.
        start = candidate.start if search.method is method else method.admitting(candidate.end)
        if not given and method.known is None:
            start = method.reordered(start, search.order(candidate))
        traces.append(run(method, start | given, stopping))
        if not traces[-1].troubles or candidate.excused:
            return traces[-1]
        if not candidate.healthy:
            break
    return traces[0]


class Search:
    def __init__(self, starter: Starter) -> None:
        self.starter, self.method = starter, starter.method
        weights = self.method.observations.weights
        self.weights = np.ones(self.method.n) if weights is None else weights
        self.nat = self.method.total_weight / self.method.n  # What one nat is, under row weights.
        self.effort = max(
            0.25, min(1.0, CHEAP_STEP / (self.method.n * self.method.n_parameters + 1))
        )
        self.plain: list[Parameters] = []  # Starts that are just rows, with no work done on them.

    def ranked(self) -> list[Candidate]:
        """Starts worth carrying on, the best first."""
        if self.method.k == 1:
            return [self.tried(self.starter.by("random_rows"), 1)]
        field = best_first([self.tried(start, FIRST_STEPS) for start in self.first_starts()])
        leaders: list[Candidate] = []
        for candidate in field:
            leaders.append(self.carried_on(candidate))
            if sum(leader.healthy for leader in leaders) >= self.effort * FINALISTS:
                break
        leaders = best_first(leaders)
        for _ in range(self.method.k):
            challenger = self.challenger(leaders[0])
            if challenger is None:
                break
            leaders.insert(0, challenger)
        return [self._most_watchable(leaders[0], field), *leaders[1:]]

    def _most_watchable(self, leader: Candidate, field: list[Candidate]) -> Candidate:
        """A plain start that reaches the leader's optimum, if one does. The others begin so near
        the answer that there is little to see."""
        plain = next((c for c in field if any(c.start is start for start in self.plain)), None)
        if plain is None or not leader.settled:
            return leader
        plain = self.carried_on(plain)
        same = plain.settled and plain.healthy and abs(plain.score - leader.score) < 0.03 * self.nat
        return plain if same else leader

    def order(self, candidate: Candidate) -> np.ndarray:
        """Components from left to right, so that colours hold when settings change."""
        shares = self._shares(candidate)
        return np.argsort(shares @ self.starter.points[:, 0] / (shares.sum(axis=1) + 1e-300))

    def first_starts(self) -> Iterator[Parameters]:
        starter, points = self.starter, self.starter.points
        for number in range(round(self.effort * FIRST_STARTS)):
            if number % 4 == 1:
                self.plain.append(starter.by("kmeans++"))
                yield self.plain[-1]
            elif number % 4 == 3:  # Groups may show in only some of the columns.
                yield starter.by("kmeans", points * starter.rng.random(points.shape[1]) ** 3, 3)
            else:
                yield starter.by("kmeans", rounds=3)

    def tried(self, start: Parameters, steps: int, earlier: Candidate | None = None) -> Candidate:
        method = self.method
        stopping = Stopping(tol=0.01 * self.nat, max_iter=steps)
        trace = run(method, start, stopping, activity="Comparing starts, step")
        end = trace.state()
        sizes = method.shares(end) * method.n
        if method.observations.weights is not None and sizes.min() < SMALL_SHARE * method.n:
            # A sample holds many light rows of a small, remote cluster. They are no accident.
            sizes = np.maximum(sizes, method.responsibilities(end).sum(axis=0))
        score = trace.objective[-1] - method.observations.optimism(sizes, method.fixed) * self.nat
        mishap = any(event.kind != "redundant" for event in trace.events)
        if earlier is not None:
            start, mishap = earlier.start, mishap or earlier.mishap
        score -= 0.1 * self.nat * mishap  # Of runs that end alike, prefer an uneventful one.
        return Candidate(start, end, not trace.troubles, score, trace.converged, mishap)

    def carried_on(self, candidate: Candidate) -> Candidate:
        return self.tried(candidate.end, LATER_STEPS, candidate)

    def _shares(self, candidate: Candidate) -> Floats:
        return self.method.responsibilities(candidate.end).T * self.weights

    def challenger(self, leader: Candidate) -> Candidate | None:
        """A clearly better run that starts from a rearrangement of the leader, if there is one."""
        bar = (leader.healthy, leader.score + 0.5 * self.nat)
        tried = []
        for start in self._rearrangements(leader):
            tried.append(self.tried(start, FIRST_STEPS))
            if tried[-1].rank > bar:
                break
        for candidate in best_first(tried)[: round(self.effort * FINALISTS)]:
            candidate = self.carried_on(candidate)
            if candidate.rank > bar:
                return candidate
        return None

    def _rearrangements(self, leader: Candidate) -> Iterator[Parameters]:
        """Merge the pair that overlaps most, and use the freed component to split another."""
        k, rng = self.method.k, self.starter.rng
        shares = self.method.responsibilities(leader.end).T
        weighted = shares * self.weights
        sizes = weighted.sum(axis=1) + 1e-9 * self.nat
        overlap = (weighted @ shares.T + 1e-9 * self.nat) / sizes[:, None]
        np.fill_diagonal(overlap, -1)
        merges = np.argsort(-(overlap.max(axis=1) + 3 * self.nat / sizes))
        cuts = [halves(self.starter.points, weights) for weights in weighted]
        splits = np.argsort([-gain for gain, _ in cuts])
        pairs = sorted(
            ((m, s) for m in range(k) for s in range(k) if merges[m] != splits[s]),
            key=lambda pair: (1 + pair[0]) * (1.5 + pair[1]),
        )
        for m, s in pairs[: round(self.effort * min(2 * k, 16))]:
            freed, split = merges[m], splits[s]
            moved = shares.copy()
            moved[freed] = 0
            moved[overlap[freed].argmax()] += 1e-12
            moved /= moved.sum(axis=0)
            side = cuts[split][1]
            if split == overlap[freed].argmax():  # The same pair again: cut it another way.
                along = self.starter.points @ rng.standard_normal(self.starter.points.shape[1])
                side = along > np.average(along, weights=moved[split] * self.weights + 1e-300)
            moved[freed] = moved[split] * side
            moved[split] *= ~side
            yield self.starter.from_shares(self.method.observations.softened(moved), leader.end)


def halves(points: Floats, weights: Floats) -> tuple[float, np.ndarray]:
    """The most promising cut through one component: its evidence, and the side of each row.

    Cuts are tried across each column and each principal axis. Two groups show as a projection that
    is flatter or more lopsided than a bell, which n (skew²/6 + excess kurtosis²/24) measures.
    """
    total = weights.sum() + 1e-300
    centred = points - weights @ points / total
    axes = np.linalg.eigh((centred.T * weights) @ centred)[1][:, -8:]
    along = np.concatenate([(centred @ axes).T[::-1], centred.T])
    squares = along * along
    variances = squares @ weights / total + 1e-100
    skews = (squares * along) @ weights / total / variances**1.5
    excess = (squares * squares) @ weights / total / variances**2 - 3
    evidence = total * (skews**2 / 6 + np.minimum(excess, 1) ** 2 / 24) * (variances > 1e-30)
    best = evidence.argmax()
    return float(evidence[best]), along[best] > skews[best] * np.sqrt(variances[best]) / 2


def best_first(candidates: list[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: candidate.rank, reverse=True)
