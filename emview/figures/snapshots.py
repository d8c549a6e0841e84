"""Which steps of a trace the player gets, and the panels that every trace has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from emcore import Trace
from emcore.arrays import Floats, Parameters
from emview import wording
from emview.figures import style
from emview.player.scene import Cursor, Figure, Half, Plot, Timeline

PAYLOAD_BYTES = 2_300_000  # For all that changes with the step. A whole scene stays under 3 MB.
MOST_SLOTS = 61
MOST_CURVE_POINTS = 2000

EM_HALVES = (
    Half("E-step", "E-step: each row is shared among the components"),
    Half("M-step", "M-step: each component moves to fit its share of the rows"),
)


def spaced(last: int, count: int) -> list[int]:
    """At most `count` of the steps 0 to last: all early ones, when most happens, then fewer."""
    if last < count:
        return list(range(last + 1))
    ranks = np.arange(count)
    return (ranks + np.round((last - count + 1) * (ranks / (count - 1)) ** 4)).astype(int).tolist()


def shown_steps(trace: Trace, bytes_per_step: int) -> list[int]:
    """The steps that fit in the payload, those with events among them."""
    count = max(3, min(MOST_SLOTS, PAYLOAD_BYTES // max(bytes_per_step, 1)))
    kept = sorted(trace.kept)
    if len(kept) <= count:
        return kept
    events = sorted({event.step for event in trace.events} & set(kept))[: count // 4]
    return sorted({kept[i] for i in spaced(len(kept) - 1, count - len(events))} | set(events))


@dataclass(frozen=True, eq=False)
class Snapshots:
    trace: Trace
    steps: Sequence[int]

    @cached_property
    def states(self) -> list[Parameters]:
        return [self.trace.state(min(step, self.trace.n_steps)) for step in self.steps]

    def each(self, value: Callable[[Parameters], Floats]) -> Floats:
        """A series: the value at every shown step."""
        return np.stack([value(state) for state in self.states])

    def timeline(self, halves: tuple[Half, Half] | None = EM_HALVES) -> Timeline:
        notes: dict[int, str] = {}
        for event in self.trace.events:
            if event.kind != "redundant":
                slot = int(np.searchsorted(self.steps, event.step))
                notes.setdefault(slot, wording.event_message(event))
        labels = [f"Step {step} of {self.steps[-1]}" for step in self.steps]
        return Timeline(labels, halves, notes)

    def curve(self) -> Plot:
        """The objective at every step, with a cursor that follows the player."""
        trace, objective = self.trace, self.trace.objective
        shown = np.minimum(self.steps, trace.n_steps)
        drawn = np.array(spaced(trace.n_steps, MOST_CURVE_POINTS))
        troubled = np.array([e.step for e in trace.events if e.kind != "redundant"], dtype=int)
        data = [
            {"x": drawn, "y": objective[drawn], "mode": "lines", "line": {"color": style.INK}},
            {
                "x": troubled,
                "y": objective[troubled],
                "mode": "markers",
                "marker": {"color": style.WARNING, "symbol": "triangle-down", "size": 11},
            },
        ]
        finite = objective[np.isfinite(objective)]
        whole: Figure = {"dtick": 1} if trace.n_steps < 8 else {}
        layout = style.layout(
            style.axis(range=style.padded(0, trace.n_steps, 0.02), automargin=False, **whole),
            style.axis(range=style.padded(finite.min(), finite.max(), 0.1), nticks=4),
            margin={"l": 48, "r": 12, "t": 6, "b": 22},
            dragmode=False,
            hovermode=False,
        )
        places = np.column_stack([shown, objective[shown]])
        cursor = Cursor(places, [wording.score(value) for value in objective[shown]])
        thinned = len(set(shown)) <= trace.n_steps
        return Plot(
            wording.capitalised(wording.objective_name(trace)),
            data,
            layout,
            marks=[cursor],
            caption=f"the player shows {len(shown)} of the steps"
            if thinned
            else "by step; click to jump",
            short=True,
        )
