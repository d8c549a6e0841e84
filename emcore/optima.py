"""Does the start matter? Many runs of one model, and the distinct optima that they reach."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import ArrayLike

from emcore.arrays import Floats, as_count, as_rows
from emcore.em import EM
from emcore.outcome import Flaw, Outcome

STRATEGIES = ("kmeans", "kmeans++", "random_rows", "random_responsibilities")
MOST_STARTS = 200
SAME_HEIGHT = 0.005  # Nats.


@dataclass(frozen=True, eq=False)
class Run:
    strategy: str
    seed: int  # `fit(start=strategy, seed=seed)` repeats the run, as `outcome.replay` does.
    objective: Floats = field(repr=False)
    outcome: Outcome
    precision: float  # How far apart runs to one optimum may stop.

    @property
    def height(self) -> float:
        return float(self.objective[-1])


@dataclass(frozen=True)
class Optimum:
    runs: tuple[Run, ...]  # Those that reached it, the highest first.
    share: float  # Of all the runs.

    @property
    def height(self) -> float:
        return self.runs[0].height

    @property
    def flaws(self) -> tuple[Flaw, ...]:
        return self.runs[0].outcome.flaws

    @property
    def degenerate(self) -> bool:
        """A collapsed or empty ending is no true peak, unlike one with a cluster of few rows."""
        return bool(set(self.flaws) - {"few_rows"})

    @property
    def converged(self) -> bool:
        """If not, its runs ran out of steps here, and it may be no optimum at all."""
        return any(run.outcome.converged for run in self.runs)


def many_starts(
    model: Any,
    x: ArrayLike,
    count: int = 20,
    *,
    strategies: Sequence[str] = STRATEGIES,
    given: Mapping[str, ArrayLike] | None = None,
    seed: int = 0,
    **options: Any,
) -> Iterator[Run]:
    """Fit a mixture or an HMM from `count` starts, taking the strategies in turn.

    given: values that every start shares, such as those of fixed parameters.
    options: whatever else `fit` takes.
    """
    if as_count(count, "The number of starts") > MOST_STARTS or not strategies:
        raise ValueError(f"Choose 1 to {MOST_STARTS} starts, and at least one strategy.")
    rows, first_seed = as_rows(x), as_count(seed, "The seed", least=0) * MOST_STARTS
    if not hasattr(model, "family"):
        raise ValueError("Optima are compared by likelihood. Choose a mixture or an HMM.")
    for number in range(count):
        strategy = strategies[number % len(strategies)]
        start = {**(given or {}), "strategy": strategy}
        trace = model.fit(rows, start=start, seed=first_seed + number, **options)
        method: EM = trace.method
        precision = max(SAME_HEIGHT * method.total_weight / method.n, 5 * method.negligible_change)
        outcome = Outcome.of(trace, trace.responsibilities())
        yield Run(strategy, first_seed + number, trace.objective, outcome, precision)


def distinct(runs: Iterable[Run]) -> list[Optimum]:
    """Runs grouped by the height at which they end: sound optima from the highest, then flawed."""
    ranked = sorted(runs, key=lambda run: (run.outcome.flaws, -run.height))
    groups: list[list[Run]] = []
    for run in ranked:
        top = groups[-1][0] if groups else None
        if (
            top
            and top.outcome.flaws == run.outcome.flaws
            and top.height - run.height <= run.precision
        ):
            groups[-1].append(run)
        else:
            groups.append([run])
    found = (Optimum(tuple(group), len(group) / len(ranked)) for group in groups)
    return sorted(found, key=lambda one: one.degenerate)


def best(optima: Iterable[Optimum]) -> Optimum | None:
    """The highest optimum without a flaw, if there is one."""
    return max((one for one in optima if not one.flaws), key=lambda one: one.height, default=None)
