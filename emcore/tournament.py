"""Fits a grid of models, spending steps where they could change the choice.

In the first round each model starts from its neighbours' fits and runs briefly. In the finals the
leaders are searched harder, and every run goes on for as long as it could still catch the best.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from emcore.arrays import Floats, Parameters, require_distinct_rows
from emcore.em import EM
from emcore.families.base import Family
from emcore.loop import run
from emcore.markov.baum_welch import BaumWelch
from emcore.method import Method
from emcore.mixture import MixtureEM
from emcore.neighbours import WarmSearch
from emcore.outcome import Outcome, fewest_rows
from emcore.search import Candidate
from emcore.starts import Starter
from emcore.stopping import Stopping
from emcore.trace import Trace

NEAR_TIE = 6.0  # A smaller lead in BIC is odds of under 20 to 1.
SAMPLE_ROWS = 2500  # Larger data is searched on a sample. Every score is of all the rows.
FIRST_STEPS = 2  # On all rows, after the search.
HORIZON = 50  # A run is left if this many steps at its present pace would not catch the best.
PATIENCE = 30  # Steps that a run may take before the searches, which may yet replace it.
MOST_STEPS_BEHIND = 400  # For any run but the best. Spare components drift for thousands.
SECOND_LOOKS = 20  # At most this many models start again from their neighbours...
WITHIN_REACH = 30.0  # ...if their BIC is this close to a tie.
SMALL_ROWS = 1000
CONTENDERS = 2  # This many get a thorough search.


@dataclass(frozen=True)
class Refusal:
    """A model that could not be fitted, and why."""

    reason: str


@dataclass(frozen=True)
class Cell:
    """The news from one place in the grid. It replaces any earlier news from the same place."""

    family: Family  # As it was asked for.
    k: int
    result: Outcome | Refusal


@dataclass(frozen=True)
class _Chase(Stopping):
    """The default stop, which also gives up on an objective that is out of reach."""

    goal: float = -np.inf

    def is_met(
        self, method: Method, objective: list[float], before: Parameters, after: Parameters
    ) -> bool:
        return _hopeless(objective, self.goal) or super().is_met(method, objective, before, after)


def _hopeless(objective: list[float], goal: float) -> bool:
    return objective[-1] + HORIZON * (objective[-1] - objective[-2]) < goal


class _Entrant:
    """One model, and its best run so far."""

    def __init__(
        self, family: Family, method: EM, search: WarmSearch, candidate: Candidate
    ) -> None:
        self.family, self.method, self.search, self.candidate = family, method, search, candidate
        start = method.reordered(candidate.end, search.order(candidate))
        start = method.admitting(start)
        self._record(run(method, start, Stopping(max_iter=FIRST_STEPS), self._activity))

    def _record(self, trace: Trace) -> None:
        self.outcome = Outcome.of(trace, trace.responsibilities())
        self.objective: list[float] = trace.objective[-2:].tolist()

    @property
    def _activity(self) -> str:
        return f"Fitting k = {self.method.k}, step"

    @property
    def cell(self) -> Cell:
        return Cell(self.family, self.method.k, self.outcome)

    @property
    def rank(self) -> tuple[bool, float]:
        """Lower is better, and a flawed fit loses to any sound one."""
        return bool(self.outcome.flaws), self.outcome.bic

    @property
    def held(self) -> Candidate:
        """The search's winner, with what has been learnt of its health since."""
        return replace(self.candidate, healthy=not self.outcome.flaws)

    def shares(self) -> Floats:
        """(k, searched rows): the responsibilities that neighbours start from."""
        return self.search.method.responsibilities(self.outcome.parameters).T

    def chase(self, bic: float, limit: float) -> bool:
        """Take a turn, unless converged, at the limit of steps or out of reach of this BIC."""
        before, method = self.outcome, self.method
        goal = self.objective[-1] + (before.bic - bic) / 2
        allowed = min(limit, method.default_max_iter, max(PATIENCE, 3 * before.n_steps))
        steps = int(allowed) - before.n_steps
        if before.converged or steps <= 0 or _hopeless(self.objective, goal):
            return False
        stopping = _Chase(max_iter=steps, goal=goal)
        self._record(run(method, before.parameters, stopping, self._activity))
        self.outcome = replace(
            self.outcome,
            start=before.start,
            n_steps=before.n_steps + self.outcome.n_steps,
            converged=self.outcome.converged and not _hopeless(self.objective, goal),
        )
        return True


class Tournament:
    def __init__(self, seed: int) -> None:
        # Spawned, because synthetic data made with the same seed would steer the sample.
        self.sample_seed, start_seed = np.random.SeedSequence(seed).spawn(2)
        self.rng = np.random.default_rng(start_seed)
        self.entrants: dict[tuple[Family, int], _Entrant] = {}
        self.samples: dict[Family, int] = {}  # Equal where families search the same rows.

    def first_round(
        self, family: Family, ks: list[int], model: Any, x: NDArray[Any], data: dict[str, Any]
    ) -> Iterator[Cell]:
        for at, k in enumerate(ks):  # `fit` checks the data, and the first to pass prepares it.
            try:
                whole = model(family, k).fit(x, start="random_rows", max_iter=0, **data).method
            except ValueError as error:
                yield Cell(family, k, Refusal(str(error)))
            else:
                yield from self._line(family, ks[at:], whole)
                return

    def _line(self, family: Family, ks: list[int], whole: EM) -> Iterator[Cell]:
        size = max(SAMPLE_ROWS, 5 * _resized(whole, ks[-1]).n_parameters)
        sample = whole
        if whole.n > 1.5 * size:
            sample = whole.sampled(size, np.random.default_rng(self.sample_seed))
        self.samples[family] = hash(sample.observations.x.tobytes())
        for k in ks:
            try:
                self.entrants[family, k] = self._entered(family, whole, sample, k)
            except ValueError as error:
                yield Cell(family, k, Refusal(str(error)))
            else:
                yield self.entrants[family, k].cell
        whole.observations.release()

    def _entered(self, family: Family, whole: EM, sample: EM, k: int) -> _Entrant:
        method, observations = _resized(whole, k), whole.observations
        rows, weights = observations.x, observations.weights
        # A chain can have more states than symbols, so long as no state needs a spread.
        if isinstance(method, MixtureEM) or family.names != family.locations:
            require_distinct_rows(rows if weights is None else rows[weights > 0], k)
        method.require_enough_rows()
        starter = Starter(_resized(sample, k), {}, self.rng)
        search = WarmSearch(starter, fewest_rows(method) / method.total_weight)
        starts = [search.like(rival.shares()) for rival in self._rivals(family, k)[:1]]
        if fewer := self.entrants.get((family, k - 1)):
            starts += search.splits(fewer.shares(), 2)
        starts += [
            search.starter.by("kmeans", rounds=3)
            for _ in range(max(1, 3 - len(starts)) if k > 1 else 1)
        ]
        return _Entrant(family, method, search, search.best_of(starts, 1))

    def _rivals(self, family: Family, k: int) -> list[_Entrant]:
        """Other families' fits with k components, the best first."""
        alike = (other for other, rows in self.samples.items() if rows == self.samples[family])
        found = (self.entrants.get((other, k)) for other in alike if other != family)
        return sorted(filter(None, found), key=lambda entrant: entrant.rank)

    def finals(self) -> Iterator[Cell]:
        if not self.entrants:
            return
        yield from self._race(PATIENCE)
        for entrant in self._ranked()[:SECOND_LOOKS]:
            if entrant.method.k > 1 and entrant.outcome.bic < self._goal() + WITHIN_REACH:
                starts = self._from_neighbours(entrant)
                yield from self._offer(entrant, entrant.search.best_of(starts, 3))
        searched: set[tuple[Family, int]] = set()
        for limit in (PATIENCE, np.inf):
            yield from self._race(limit)
            while waiting := [place for place in self._contenders() if place not in searched]:
                searched.add(waiting[0])
                entrant = self.entrants[waiting[0]]
                starts = self._from_neighbours(entrant)
                yield from self._offer(entrant, entrant.search.thorough(starts, entrant.held))
                yield from self._race(limit)
        yield from self._finish_small()

    def _finish_small(self) -> Iterator[Cell]:
        """On small data people check cells against a book, so see the losers through as well."""
        best = self._ranked()[0].method
        for entrant in self._ranked() if best.n <= SMALL_ROWS else ():
            if 1 < entrant.method.k <= max(3, best.k + 1):
                family, k = entrant.family, entrant.method.k
                yield from self._offer(
                    entrant, entrant.search.best_of(self._from_neighbours(entrant), 2)
                )
                entrant = self.entrants[family, k]
                while not entrant.outcome.flaws and entrant.chase(np.inf, MOST_STEPS_BEHIND):
                    yield entrant.cell

    def _goal(self) -> float:
        """The BIC under which a fit is at least a near tie."""
        return self._ranked()[0].outcome.bic + NEAR_TIE

    def _ranked(self) -> list[_Entrant]:
        return sorted(self.entrants.values(), key=lambda entrant: entrant.rank)

    def _race(self, limit: float) -> Iterator[Cell]:
        """Let the fits take turns until none could come near the best, or has steps left."""
        while True:
            sound = [entrant for entrant in self._ranked() if not entrant.outcome.flaws]
            behind = min(limit, MOST_STEPS_BEHIND)
            moved = [e for e in sound if e.chase(self._goal(), limit if e is sound[0] else behind)]
            if sound and not moved:
                # The best by the other criteria must be seen through too, in case they collapse.
                leaders = [min(sound, key=lambda entrant: entrant.outcome.icl)]
                if sound[0].search.method.n == sound[0].method.n:  # AIC likes large, slow models.
                    leaders.append(min(sound, key=lambda entrant: entrant.outcome.aic))
                moved = [entrant for entrant in leaders if entrant.chase(np.inf, behind)]
            if not moved:
                return
            yield from (entrant.cell for entrant in moved)

    def _contenders(self) -> list[tuple[Family, int]]:
        """The leaders, and the best one's neighbours in k, which a poor optimum may hold back."""
        places = [(entrant.family, entrant.method.k) for entrant in self._ranked()[:CONTENDERS]]
        family, best = places[0]
        places += [(family, best - 1), (family, best + 1)]
        return [(family, k) for family, k in places if k > 1 and (family, k) in self.entrants]

    def _from_neighbours(self, entrant: _Entrant) -> list[Parameters]:
        family, k, search = entrant.family, entrant.method.k, entrant.search
        starts = [search.like(rival.shares()) for rival in self._rivals(family, k)[:1]]
        if fewer := self.entrants.get((family, k - 1)):
            starts += search.splits(fewer.shares(), 3)
        if more := self.entrants.get((family, k + 1)):
            starts += search.merges(more.shares(), 3)
        return [*starts, search.starter.by("kmeans", rounds=3)]

    def _offer(self, holder: _Entrant, found: Candidate) -> Iterator[Cell]:
        """Give the holder's place to what the search found, if it is better on all the rows."""
        search, held = holder.search, holder.held
        if found.rank > (held.healthy, held.score + 0.5 * search.nat):
            challenger = _Entrant(holder.family, holder.method, search, found)
            challenger.chase(self._goal(), PATIENCE)
            if challenger.rank < holder.rank:
                self.entrants[holder.family, holder.method.k] = challenger
                yield challenger.cell


def _resized(method: EM, k: int) -> EM:
    """The same method on the same observations, with k components."""
    model = replace(method.model, k=k)
    if isinstance(method, BaumWelch):
        return BaumWelch(model, method.observations, method.fixed, method.lengths)
    return MixtureEM(model, method.observations, method.fixed)
