"""Numbers and outcomes in plain words. The text is never markup."""

import math
from collections.abc import Iterable

from emcore import Trace
from emcore.trace import Event


def number(value: float, digits: int = 4, scale: float = 0.0) -> str:
    """A number to this many significant digits.

    With a scale, such as the column's spread, the digits are counted from that instead: timestamps
    a second apart stay apart, and a column of numbers has the same decimals throughout.
    """
    if not math.isfinite(value):
        return "–" if math.isnan(value) else "∞" if value > 0 else "−∞"
    size = scale or abs(value) or 1
    decimals = digits - 1 - math.floor(math.log10(size))
    if decimals > 7 or abs(value) >= 1e13:
        shown = max(1, digits + math.floor(math.log10(abs(value) / size))) if value else 1
        text = f"{value:.{min(max(shown, digits), 15) - 1}e}"
    else:
        text = f"{value:z,.{max(decimals, 0)}f}"
    return text.replace("-", "−")


def score(value: float) -> str:
    """An objective or an information criterion. Small differences between large ones matter."""
    return number(value, scale=min(abs(value), 1000 if abs(value) >= 1e5 else 1))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


def ending(trace: Trace) -> str:
    """How a run ended, in a sentence."""
    steps, name = counted(trace.n_steps, "step"), objective_name(trace)
    if trace.converged:
        settled = {"objective": name, "parameters": "parameters", "q": "Q function"}
        return f"Converged after {steps}: the {settled[trace.stop_reason]} stopped changing."
    if trace.n_steps == 0:
        return "No steps were run: this is the start."
    change = abs(trace.objective[-1] - trace.objective[-2])
    last = f"changed the {name} by {number(change, 2)}" if change else f"did not change the {name}"
    if trace.stop_reason == "count":
        return f"Stopped after the set {steps}; the last one {last}."
    return f"Not converged: stopped at the cap of {steps}, and the last one {last}."


def objective_name(trace: Trace) -> str:
    """With a prior, EM climbs the log-likelihood plus the log prior."""
    return (
        "log-posterior" if trace.method.log_prior(trace.state(0)) else trace.method.objective_name
    )


def event_message(event: Event) -> str:
    return f"Step {event.step}: {event.message}"


def distinct(wanted: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """The names, numbered where they would repeat. Like spreadsheets, it ignores case."""
    used, names = {name.casefold() for name in taken}, []
    for stem in wanted:
        name, copy = stem, 1
        while name.casefold() in used:
            copy += 1
            name = f"{stem} ({copy})"
        used.add(name.casefold())
        names.append(name)
    return names


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
