"""How many clusters, and of what shape: a grid of fits, and what to conclude from it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, NamedTuple, get_args

from numpy.typing import ArrayLike

from emcore.arrays import as_count, as_rows
from emcore.families.base import Family
from emcore.mixture import Mixture
from emcore.outcome import Outcome
from emcore.tournament import NEAR_TIE, Cell, Refusal, Tournament

__all__ = ["Cell", "Outcome", "Recommendation", "Refusal", "grid", "latest", "recommend"]

Criterion = Literal["bic", "icl", "aic"]

SAME_SCORE = 0.01
MOST_COMPONENTS = 50
ELBOW_BEND = 5  # The step to an elbow gains this many times more than any later step.
ELBOW_STEP = 0.03  # Of the whole gain over one cluster, that step has at least this share...
ELBOW_SHARE = 0.9  # ...and the steps up to there at least this.


class Elbow(NamedTuple):
    cell: Cell
    share: float  # Of the best fit's gain over one cluster.


@dataclass(frozen=True)
class Recommendation:
    best: Cell
    fit: Outcome  # The result in that cell.
    ties: tuple[Cell, ...]  # Others within NEAR_TIE of it, the closest first.
    left_out: tuple[Cell, ...]  # Fits with a flaw, whatever their score.
    no_clusters: bool  # One component is best.
    at_edge: bool  # A k beyond those tried might be better still.
    leaders: tuple[Cell, ...]  # The best sound cell of each k, the best first.
    elbow: Elbow | None  # A smaller k, after which the score improves only slowly.


def grid(
    x: ArrayLike,
    families: Sequence[Family],
    ks: Iterable[int] = range(1, 10),
    *,
    model: Any = Mixture,
    seed: int = 0,
    **data: Any,
) -> Iterator[Cell]:
    """Fit model(family, k) for each family and k, yielding each cell as soon as it has a score.

    Cells that might be the best are then searched harder and run to the end, and come again.
    data: what `fit` needs to know about the rows, `sample_weight` or `lengths`.
    """
    sizes = sorted({as_count(k, "k") for k in ks})
    if not sizes or not families or sizes[-1] > MOST_COMPONENTS:
        raise ValueError(f"Choose at least one model, and values of k from 1 to {MOST_COMPONENTS}.")
    if unknown := set(data) - {"sample_weight", "lengths"}:
        raise ValueError(
            f"A grid takes sample_weight or lengths, not {', '.join(sorted(unknown))}."
        )
    tournament = Tournament(as_count(seed, "The seed", least=0))
    rows = as_rows(x)
    for family in dict.fromkeys(families):
        yield from tournament.first_round(family, sizes, model, rows, data)
    yield from tournament.finals()


def latest(cells: Iterable[Cell]) -> list[Cell]:
    """The last news from each place, in the order in which the places first came."""
    return list({(cell.family, cell.k): cell for cell in cells}.values())


def recommend(cells: Iterable[Cell], criterion: Criterion = "bic") -> Recommendation:
    """What the cells so far say. Raises a ValueError if none has a sound fit."""
    if criterion not in get_args(Criterion):
        raise ValueError(f"The criterion must be one of {get_args(Criterion)}, not {criterion!r}.")
    cells = latest(cells)
    fitted = {cell: cell.result for cell in cells if isinstance(cell.result, Outcome)}
    scores: dict[Cell, float] = {}
    for cell, fit in fitted.items():
        # Structures coincide when k = 1 or there is one column. The first speaks for them all.
        if not fit.flaws and not any(_same(fit, fitted[other]) for other in scores):
            scores[cell] = getattr(fit, criterion)
    if not scores:
        reasons = [cell.result.reason for cell in cells if isinstance(cell.result, Refusal)]
        advice = "Try fewer clusters or a simpler model." if fitted or not cells else reasons[0]
        raise ValueError(f"No model gave a sound fit. {advice}")
    best, *rest = sorted(scores, key=scores.__getitem__)
    tried = [cell.k for cell in cells]
    leaders: dict[int, Cell] = {}
    for cell in (best, *rest):
        leaders.setdefault(cell.k, cell)
    return Recommendation(
        best,
        fitted[best],
        ties=tuple(cell for cell in rest if scores[cell] < scores[best] + NEAR_TIE),
        left_out=tuple(cell for cell, fit in fitted.items() if fit.flaws),
        no_clusters=best.k == 1 < max(tried),
        at_edge=best.k == max(tried) or best.k == min(tried) > 1,
        leaders=tuple(leaders.values()),
        elbow=_elbow([leaders[k] for k in sorted(leaders) if k <= best.k], scores),
    )


def _elbow(path: list[Cell], scores: dict[Cell, float]) -> Elbow | None:
    """The last sharp bend on the way from one cluster to the best fit.

    On many rows, clusters that are not quite the model's shape keep paying for more components.
    Those gains are small beside the gains from finding the clusters themselves.
    """
    if path[0].k > 1:
        return None
    gains = [scores[fewer] - scores[more] for fewer, more in pairwise(path)]
    whole = sum(gains) or 1
    for at in range(len(gains) - 1, 0, -1):
        share, least = (
            sum(gains[:at]) / whole,
            max(ELBOW_BEND * max(gains[at:]), ELBOW_STEP * whole),
        )
        if gains[at - 1] >= least and share >= ELBOW_SHARE:
            return Elbow(path[at], share)
    return None


def _same(one: Outcome, other: Outcome) -> bool:
    alike = (one.k, one.n_parameters) == (other.k, other.n_parameters)
    return alike and abs(one.bic - other.bic) < SAME_SCORE
