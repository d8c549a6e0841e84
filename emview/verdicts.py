"""What a grid of fits, or many starts, comes to in words. The text is never markup."""

from collections.abc import Sequence
from typing import NamedTuple

from emcore import optima
from emcore.outcome import Flaw, Outcome
from emcore.selection import Cell, Criterion, Recommendation, Refusal, recommend
from emcore.tournament import NEAR_TIE
from emview.choosing import Grid, fit_of
from emview.wording import counted, number

CRITERIA: dict[Criterion, str] = {
    "bic": "the usual choice",
    "icl": "favours well separated clusters",
    "aic": "favours more clusters",
}
FLAWS: dict[Flaw, str] = {
    "collapse": "collapsed",
    "empty": "has an empty cluster",
    "few_rows": "has a cluster of too few rows",
}
MOST_TIES = 2


class Verdict(NamedTuple):
    headline: str
    details: str


def status(result: Outcome | Refusal) -> str:
    if isinstance(result, Refusal):
        return f"not fitted: {result.reason}"
    if result.flaws:
        return f"left out: {FLAWS[result.flaws[0]]}"
    return "converged" if result.converged else f"stopped after {counted(result.n_steps, 'step')}"


def offered(advice: Recommendation) -> list[Cell]:
    """The fits worth opening, the recommended one first."""
    cells = [advice.best, *advice.ties[:1]]
    if advice.elbow:
        cells.insert(0 if advice.at_edge else 1, advice.elbow.cell)
    return list(dict.fromkeys([*cells, *advice.leaders[1:2]]))[:3]


def on_grid(grid: Grid, cells: Sequence[Cell], criterion: Criterion) -> Verdict:
    """Raises a ValueError if no fit is sound."""
    advice, name = recommend(cells, criterion), criterion.upper()
    best, elbow = advice.best, advice.elbow
    headline = f"{name} favours {counted(best.k, 'cluster')}"
    details = [_lead(grid, advice, criterion)]
    if len(advice.leaders) == 1 and advice.no_clusters:
        headline, details = "No sign of clusters", ["No fit with more than one was sound."]
    elif advice.no_clusters:
        headline = f"No sign of clusters: by {name}, one group describes the data best"
    elif elbow and advice.at_edge:
        headline = f"About {elbow.cell.k} clusters: {name} improves only slowly after that"
        details = [
            f"k = {elbow.cell.k} has {_percent(elbow.share)} of the gain over one cluster. {name} "
            f"is lowest at {grid.name(best)}, the most tried, but such small gains often come "
            "from fitting the clusters’ shapes and not from new groups."
        ]
    elif advice.at_edge:
        headline += ", the most tried"
        details.append("A larger k may be better still.")
    elif elbow:
        share = _percent(elbow.share)
        details.append(f"k = {elbow.cell.k} already has {share} of the gain over one cluster.")
    if close := sorted({cell.k for cell in advice.ties} - {best.k}):
        headline += f", but k = {_joined([str(k) for k in close], 'or')} is a near tie"
    details.append(_other_criteria(cells, criterion, best.k))
    if advice.left_out:
        count = counted(len(advice.left_out), "fit")
        details.append(f"Left out: {count} with a collapsed, empty or tiny cluster.")
    return Verdict(f"{headline}.", " ".join(details))


def _lead(grid: Grid, advice: Recommendation, criterion: Criterion) -> str:
    best = f"The best fit is {grid.name(advice.best)}."
    if advice.ties:
        names = [grid.name(cell) for cell in advice.ties[:MOST_TIES]]
        more = len(advice.ties) - MOST_TIES
        listed = "; ".join(names + [f"and {more} more"] * (more > 0))
        return f"{best} Within {NEAR_TIE:g} of it, too close to call: {listed}."
    if len(advice.leaders) == 1:
        return best
    rival = advice.leaders[1]
    gap = getattr(fit_of(rival), criterion) - getattr(advice.fit, criterion)
    return f"{best} It leads the next number of clusters, {rival.k}, by {number(gap, 2)}."


def _other_criteria(cells: Sequence[Cell], criterion: Criterion, k: int) -> str:
    choices = {c.upper(): recommend(cells, c).best.k for c in CRITERIA if c != criterion}
    if set(choices.values()) == {k}:
        return f"{' and '.join(choices)} also favour k = {k}."
    return " and ".join(f"{name} favours {other}" for name, other in choices.items()) + "."


def optimum_names(found: Sequence[optima.Optimum]) -> list[str]:
    """Letters would run out, and bare numbers belong to clusters."""
    return [
        f"#{rank}"
        + (f" ({FLAWS[one.flaws[0]]})" if one.flaws else " (unfinished)" * (not one.converged))
        for rank, one in enumerate(found, start=1)
    ]


def on_starts(found: Sequence[optima.Optimum]) -> Verdict:
    total, best = sum(len(one.runs) for one in found), optima.best(found)
    sound = [one for one in found if not one.flaws]
    flawed = total - sum(len(one.runs) for one in sound)
    if best is None:
        return Verdict(
            f"None of the {total} starts gave a sound fit.",
            "Each ended with a collapsed, empty or tiny cluster. Try a smaller k, a simpler "
            "covariance or a prior.",
        )
    if len(found) == 1:
        return Verdict(
            f"The start does not matter here: all {total} starts end at the same height.",
            "EM only ever climbs, so this agreement is good evidence that there is no higher peak.",
        )
    details = []
    if sound[1:]:
        gap = number(best.height - sound[1].height, 2)
        details.append(f"There are {len(sound)} different sound endings; the next is {gap} lower.")
    if len(best.runs) == 1:
        details.append("As only one start found the best, more starts may find a better one.")
    if flawed:
        details.append(
            f"{counted(flawed, 'start')} ended with a collapsed, empty or tiny cluster, which "
            "does not count however high it climbs."
        )
    if unfinished := sum(not run.outcome.converged for one in sound for run in one.runs):
        details.append(f"{counted(unfinished, 'start')} ran out of steps while still climbing.")
    headline = f"The start matters: {len(best.runs)} of {total} starts reached the best optimum."
    return Verdict(headline, " ".join(details))


def _percent(share: float) -> str:
    return f"{min(share, 0.99):.0%}"


def _joined(words: Sequence[str], conjunction: str) -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
