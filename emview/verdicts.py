"""What a grid of fits, or many starts, comes to in words. The text is never markup."""

from collections.abc import Sequence
from typing import NamedTuple

from emcore import optima
from emcore.outcome import Flaw, Outcome
from emcore.selection import ELBOW_SHARE, Cell, Criterion, Elbow, Recommendation, Refusal, recommend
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
    "empty": "empty cluster",
    "few_rows": "tiny cluster",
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
    return "converged" if result.converged else "not run to the end"


def offered(cells: Sequence[Cell], criterion: Criterion) -> list[Cell]:
    """The fits worth opening, the recommended one first."""
    advice = recommend(cells, criterion)
    if fewer := _fewer_may_do(advice, criterion):
        return [advice.best, fewer.cell]
    if advice.elbow is None:
        return list(advice.leaders[:2])
    if _elbow_leads(cells, advice):
        return [advice.elbow.cell, advice.best]
    return list(dict.fromkeys([advice.best, advice.elbow.cell, advice.leaders[1]]))


def _elbow_leads(cells: Sequence[Cell], advice: Recommendation) -> bool:
    """Whether the lowest score says less than the elbow: it never turned, or it lies well beyond
    the number of separate clusters that ICL sees."""
    return advice.elbow is not None and (advice.at_edge or fits_shapes(cells, advice))


def fits_shapes(cells: Sequence[Cell], advice: Recommendation) -> bool:
    """Whether the best fit has well more components than the clusters at the elbow, which are also
    the separate clusters that ICL sees."""
    if advice.elbow is None:
        return False
    k = advice.elbow.cell.k
    return advice.best.k >= k + 2 and recommend(cells, "icl").best.k == k


def _fewer_may_do(advice: Recommendation, criterion: Criterion) -> Elbow | None:
    """A much smaller k with nearly all the gain, if the best k only wins because the next one was
    left out. Its lead over the others then says little."""
    best = advice.best
    blocked = any((cell.family, cell.k) == (best.family, best.k + 1) for cell in advice.left_out)
    one, *path = sorted(advice.leaders, key=lambda cell: cell.k)
    if advice.elbow or not blocked or one.k > 1:
        return None

    def gain(cell: Cell) -> float:
        return float(getattr(fit_of(one), criterion) - getattr(fit_of(cell), criterion))

    for cell in path:
        if cell.k <= best.k - 2 and gain(cell) > ELBOW_SHARE * gain(best):
            return Elbow(cell, gain(cell) / gain(best))
    return None


def on_grid(grid: Grid, cells: Sequence[Cell], criterion: Criterion) -> Verdict:
    """Raises a ValueError if no fit is sound."""
    advice, name = recommend(cells, criterion), criterion.upper()
    best, elbow = advice.best, advice.elbow
    close = [str(k) for k in sorted({cell.k for cell in advice.ties} - {best.k})]
    tie = f", but k = {_joined(close, 'or')} is a near tie" if close else ""
    headline = f"{name} favours {counted(best.k, 'cluster')}{tie}"
    details = [_lead(grid, advice, criterion)]
    if elbow and _elbow_leads(cells, advice):
        headline = f"About {elbow.cell.k} clusters: {name} improves only slowly after that"
        details = [
            f"k = {elbow.cell.k} has {_percent(elbow.share)} of the gain over one cluster. {name} "
            f"is lowest at {grid.name(best)}{', the most tried' * advice.at_edge}, but such small "
            "gains often come from fitting the clusters’ shapes and not from new groups."
        ]
    elif advice.no_clusters and len(advice.leaders) == 1:
        return Verdict(
            "No fit with more than one cluster was sound.",
            "There may be too few rows or distinct values for this model. Ratings and other "
            "repeated values suit the categorical mixture.",
        )
    elif advice.no_clusters:
        headline = f"No {'clear ' * bool(tie)}sign of clusters: {name} favours one group{tie}"
    elif advice.at_edge:
        details.append("That is the most tried, so a larger k may be better still.")
    elif fewer := _fewer_may_do(advice, criterion):
        headline = f"{name} favours {best.k} clusters, but {fewer.cell.k} may be enough"
        details = [
            f"k = {fewer.cell.k} has {_percent(fewer.share)} of the gain over one cluster. {name} "
            f"is still falling at {grid.name(best)}, and the next k gave no sound fit of that "
            "kind. Small gains often come from fitting the clusters’ shapes."
        ]
    elif elbow:
        share = _percent(elbow.share)
        details.append(f"k = {elbow.cell.k} already has {share} of the gain over one cluster.")
    details.append(_other_criteria(cells, criterion))
    if advice.left_out:
        count = counted(len(advice.left_out), "fit")
        details.append(f"Left out: {count} with a collapsed, empty or tiny cluster.")
    return Verdict(f"{headline}.", " ".join(details))


def _lead(grid: Grid, advice: Recommendation, criterion: Criterion) -> str:
    best = f"The best fit is {grid.name(advice.best)}."
    if advice.ties:
        ties = sorted(advice.ties, key=lambda cell: cell not in advice.leaders)  # Other k first.
        more = len(ties) - MOST_TIES
        names = [grid.name(cell) for cell in ties[:MOST_TIES]] + [f"and {more} more"] * (more > 0)
        return f"{best} Too close to call, within {NEAR_TIE:g} of it: {'; '.join(names)}."
    if len(advice.leaders) == 1:
        return best
    rival = advice.leaders[1]
    gap = getattr(fit_of(rival), criterion) - getattr(advice.fit, criterion)
    return f"{best} The nearest other k is {rival.k}, about {number(gap, 2)} behind."


def _other_criteria(cells: Sequence[Cell], criterion: Criterion) -> str:
    (one, k), (other, its_k) = (
        (c.upper(), recommend(cells, c).best.k) for c in CRITERIA if c != criterion
    )
    if k == its_k:
        return f"{one} and {other} favour k = {k}."
    return f"{one} favours k = {k}, and {other} k = {its_k}."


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
        peaks = sum(not one.degenerate for one in found)
        headline = f"The start matters: {total} starts reach {peaks} different optima."
        return Verdict(
            headline if peaks > 1 else f"None of the {total} starts gave a sound fit.",
            "Every ending has a cluster that collapsed or has too few rows for a spread of its "
            "own, so a higher one need not be better. Try a smaller k or a tied covariance.",
        )
    if len(found) == 1 and best.converged:
        return Verdict(
            f"The start does not matter here: all {total} starts end at the same height.",
            "EM only ever climbs, so this agreement is good evidence that there is no higher peak.",
        )
    details = []
    if sound[1:]:
        gap = number(best.height - sound[1].height, 2)
        details.append(f"The next of {len(sound)} sound optima is {gap} lower.")
    if len(best.runs) == 1:
        details.append("As only one start found the best, more starts may find a better one.")
    if flawed:
        details.append(
            f"{counted(flawed, 'start')} ended with a collapsed, empty or tiny cluster, which "
            "does not count however high it climbs."
        )
    if unfinished := sum(not run.outcome.converged for one in sound for run in one.runs):
        details.append(f"{counted(unfinished, 'start')} ran out of steps while still climbing.")
    answer = "It is too early to tell" if unfinished == total else "The start matters"
    headline = f"{answer}: {len(best.runs)} of {total} starts reached the best optimum."
    return Verdict(headline, " ".join(details))


def _percent(share: float) -> str:
    return f"{min(share, 0.99):.0%}"


def _joined(words: Sequence[str], conjunction: str) -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
