"""The log-likelihood and the lower bounds that EM climbs, half a step at a time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from emcore import Trace
from emcore.arrays import Floats
from emcore.bound import Line, Split, along, split
from emcore.mixture import MixtureEM
from emview import wording
from emview.figures import style
from emview.palette import colour
from emview.player.scene import Figure, Plot, Scene, Table, Timeline, Track

BOUND, GAP = colour(0), style.WARNING
FINE, ROUGH = np.arange(-10, 45) / 20, np.arange(-3, 10) / 4  # 0 is one step, and 1 the next.
MOST_FINE_CELLS = 100_000
LEAST_GAIN = 1e-11  # Of the objective. Below it, the curves would show only rounding.


class Moment(NamedTuple):
    """The state after a half-step."""

    label: str
    place: float  # Where the parameters are along the horizontal axis.
    curve: int  # Which of the line's bounds is in force.
    split: Split


def after_e(trace: Trace, step: int, place: float, curve: int) -> Moment:
    """After the E-step that begins this step."""
    state = trace.state(step - 1)
    return Moment(f"E-step {step}", place, curve, split(mixture_of(trace), state, state))


def after_m(trace: Trace, step: int, place: float, curve: int) -> Moment:
    found = split(mixture_of(trace), trace.state(step), trace.state(step - 1))
    return Moment(f"M-step {step}", place, curve, found)


def mixture_of(trace: Trace) -> MixtureEM:
    assert isinstance(trace.method, MixtureEM)
    return trace.method


def telling_step(trace: Trace) -> int:
    """The largest gain after the first step, whose leap from a rough start dwarfs its gap."""
    gains = np.diff(trace.objective)
    later = gains[1:] > _least_gain(trace.objective[2:])
    return 2 + int(gains[1:].argmax()) if later.any() else 1


def _least_gain(objective: Floats) -> Floats:
    return LEAST_GAIN * np.maximum(np.abs(objective), 1)


def step_scene(trace: Trace, step: int) -> Scene:
    """Along the straight line through the parameters before and after this step."""
    method, (low, high) = mixture_of(trace), trace.objective[step - 1 : step + 1]
    if not high - low > _least_gain(high):
        raise ValueError(
            f"Step {step} gains too little to draw: the bound already peaks where it touches. "
            "Choose an earlier step."
        )
    givens = [trace.state(t) for t in range(max(step - 2, 0), step + 1)]
    shares = FINE if method.observations.x.size <= MOST_FINE_CELLS else ROUGH
    line = along(method, givens[-2], givens[-1], shares, givens)
    own = len(givens) - 2
    moments = [after_m(trace, step - 1, 0, 0)] if step > 1 else []
    moments += [
        after_e(trace, step, 0, own),
        after_m(trace, step, 1, own),
        after_e(trace, step + 1, 1, own + 1),
    ]
    ticks = {"tickvals": [0, 1], "ticktext": [f"step {step - 1}", f"step {step}"]}
    x = style.axis("all parameters, along a straight line", **ticks)
    return bound_scene(trace, line, moments, x, opens=len(moments) - 2, height=420)


def bound_scene(
    trace: Trace,
    line: Line,
    moments: Sequence[Moment],
    x: Figure,
    opens: int,
    height: int | None = None,
) -> Scene:
    name = wording.objective_name(trace)
    plot = _curves(name, line, moments, x)
    return Scene(
        {"main": plot, "numbers": _table(name, moments)},
        ["main", "numbers"],
        rows="minmax(0, 1fr) 112px",
        timeline=Timeline([f"After {moment.label}" for moment in moments], opens=opens),
        height=height,
    )


def _curves(name: str, line: Line, moments: Sequence[Moment], x: Figure) -> Plot:
    places = line.shares
    least = min(moment.split.bound for moment in moments)
    most = max(moment.split.objective for moment in moments)
    rise = most - least
    limits = [least - 0.35 * rise, min(line.objective.max(), most + rise) + 0.12 * rise]
    floor = least - 20 * rise  # A bound may be -inf, which cannot be drawn.
    bounds = np.maximum(line.bounds, floor)

    def curve(label: str, y: Floats | None, **look: object) -> Figure:
        named = {"name": label, "showlegend": bool(label)}
        return {"x": places, "y": y, "mode": "lines", "line": look} | named

    dot = {"mode": "markers", "showlegend": False}
    path = {"mode": "lines", "line": {"color": style.FAINT, "width": 1.5}, "showlegend": False}
    data = [
        curve("earlier bound", None, color=colour(0, 0.4), width=1.5, dash="dot"),
        curve(name, np.maximum(line.objective, floor), color=style.INK, width=4),
        curve("bound, Q + H", None, color=BOUND, width=2.5),
        path,
        {"name": "gap", "mode": "lines", "line": {"color": GAP, "width": 4}},
        dot | {"marker": {"color": BOUND, "size": 13}},
    ]
    at = np.array([moment.place for moment in moments])
    heights = np.array([[moment.split.bound, moment.split.objective] for moment in moments])
    curves = np.array([moment.curve for moment in moments])
    so_far = np.minimum(np.arange(len(at)), np.arange(len(at))[:, None])
    tracks = [
        Track(0, "y", bounds[np.maximum(curves - 1, 0)]),
        Track(2, "y", bounds[curves]),
        Track(3, "x", at[so_far]),
        Track(3, "y", heights[so_far, 0]),
        Track(4, "x", np.column_stack([at, at])),
        Track(4, "y", heights),
        Track(5, "x", at[:, None]),
        Track(5, "y", heights[:, :1]),
    ]
    layout = style.layout(
        x | {"range": [places[0], places[-1]]},
        style.axis(range=limits),
        showlegend=True,
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        hovermode=False,
    )
    caption = "the E-step lifts the bound until it touches; the M-step climbs it"
    return Plot("The bound", data, layout, tracks, caption=caption)


def _table(name: str, moments: Sequence[Moment]) -> Table:
    least = min(np.diff([moment.split.bound for moment in moments]).max(), 1)

    def cells(moment: Moment) -> list[str]:
        found = moment.split
        values = found.q, found.entropy, found.bound, found.gap, found.objective
        decimals = 3 - int(np.floor(np.log10(least)))
        return [moment.label, *(wording.number(round(v, decimals), 4, least) for v in values)]

    lines = [cells(moment) for moment in moments]
    return Table(
        "After each half-step",
        ["", "Q", "entropy H", "bound", "gap", name],
        [lines[max(slot - 1, 0) : slot + 1] for slot in range(len(lines))],
        swatches=False,
        caption=f"Q + H = bound, and bound + gap = {name}",
    )
