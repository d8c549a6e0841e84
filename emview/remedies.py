"""What is wrong with a fit, in plain words, and the smallest change that puts it right."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from emcore.em import EM
from emcore.outcome import FLAW_MESSAGES, on_one_value
from emview import changes, wording
from emview.recipe import BEST, Recipe
from emview.runs import Run


def inflated(run: Run) -> bool:
    """Whether a collapse makes the likelihood unfit to compare."""
    trace, method = run.trace, run.trace.method
    return trace.collapsed or (isinstance(method, EM) and on_one_value(method, trace.state()))


def complaints(run: Run) -> list[str]:
    """The troubles that last to the final step, each kind told once."""
    trace, told = run.trace, []
    for kind in ("collapse", "empty"):
        events = [e for e in trace.events if e.kind == kind and (kind, e.index) in trace.troubles]
        if events:
            others = ", ".join(str(event.index + 1) for event in events[1:])
            also = f" The same goes for component{'s' * (len(events) > 2)} {others}." * bool(others)
            told.append(wording.event_message(events[0]) + also)
    return told or [FLAW_MESSAGES["collapse"]] * inflated(run)


def remedy(run: Run, fit: Callable[[Recipe], Run]) -> tuple[Recipe, str]:
    """The first change after which the fit is sound, and a sentence that says what it was."""
    for recipe, change in _changes(run):
        try:
            if not complaints(fit(recipe)):
                return recipe, f"Fixed by {change}."
        except ValueError:
            continue
    raise ValueError(
        "Neither another start, a prior nor fewer components gives a sound fit. Look for a column "
        "with very few different values, and make it a category or ignore it on the Data page."
    )


def _changes(run: Run) -> Iterator[tuple[Recipe, str]]:
    recipe = run.recipe
    held = {name: value for name, value in recipe.start.items() if name in recipe.fixed}
    searched = replace(recipe, start=BEST | held)
    if recipe.start_kind != "best":
        yield searched, "starting from the best of several"
    if run.options.get("prior") == 0 and inflated(run):
        yield searched.with_options(prior=1.0), "a weak prior, which keeps components broad"
    k = run.k
    while k > 1 and "k" in run.options:
        k = k - 1 if k <= 8 else 3 * k // 4
        yield changes.with_option(recipe.restarted(), "k", k), f"using k = {k}"
