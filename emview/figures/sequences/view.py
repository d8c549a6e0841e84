"""The view of a hidden Markov model."""

from dataclasses import replace
from functools import cached_property

from emview.figures.sequences import chain, emissions
from emview.figures.sequences.series import MOST_STEPS, Series
from emview.figures.snapshots import PAYLOAD_BYTES, Snapshots, shown_steps
from emview.figures.view import View
from emview.player.scene import Half, Scene
from emview.sequences.inputs import order_of

ALL = -1  # In place of a sequence's number.
MOST_WORK = 3_000_000  # Steps in time × states × slots: each slot is a pass over all the data.

HALVES = (
    Half("E-step", "E-step: forward–backward finds each state's probability at each time"),
    Half("M-step", "M-step: the transitions and emissions are estimated from those probabilities"),
)


class SequenceView(View):
    """The look may hold `column` (a name), `sequence` (from 0), `window` and `filtered`."""

    @property
    def axis_choices(self) -> list[str]:
        hidden, columns = self.run.trace.method.redundant_columns, self.run.inputs.columns
        return [name for c, name in enumerate(columns) if c not in hidden] or columns

    @property
    def column(self) -> int:
        name, choices = self.look.get("column"), self.axis_choices
        return self.run.inputs.columns.index(name if name in choices else choices[0])

    @property
    def sequence(self) -> int:
        chosen, count = self.look.get("sequence"), len(order_of(self.run.inputs).lengths)
        return chosen if type(chosen) is int and 0 <= chosen < count else ALL

    @property
    def hindsight(self) -> bool:
        return not self.look.get("filtered")

    @property
    def span(self) -> slice:
        """The steps of the chosen sequence, or of all."""
        inputs, sequence = self.run.inputs, self.sequence
        return slice(0, len(inputs.x)) if sequence == ALL else order_of(inputs).span(sequence)

    @property
    def window(self) -> tuple[int, int]:
        """The first and the last step that are drawn, counted from 1 within the span."""
        n = self.span.stop - self.span.start
        match self.look.get("window"):
            case [int(first), int(last)] if 1 <= first <= last <= n and n > MOST_STEPS:
                return first, last
        return 1, n

    @cached_property
    def series(self) -> Series:
        start, (first, last) = self.span.start, self.window
        return Series(self.run, self.column, slice(start + first - 1, start + last))

    @cached_property
    def snapshots(self) -> Snapshots:
        run, k = self.run, self.run.k
        size = self.series.bytes_per_step + chain.bytes_per_step(k) + emissions.bytes_per_step(k)
        work = PAYLOAD_BYTES * len(run.inputs.x) * k // MOST_WORK
        return Snapshots(run.trace, shown_steps(run.trace, max(size, work)))

    def scene(self) -> Scene:
        run, snapshots = self.run, self.snapshots
        transitions = snapshots.each(lambda state: state["transitions"])
        thinned = len(snapshots.steps) <= run.trace.n_steps
        panels = {
            "series": self.series.plot(snapshots, self.names, self.hindsight),
            "diagram": chain.diagram(transitions),
            "matrix": chain.matrix(transitions),
            "emissions": emissions.emissions(run, snapshots, self.column, self.names),
            "curve": replace(
                snapshots.curve(),
                caption=f"{len(snapshots.steps)} steps played" if thinned else "click to jump",
            ),
        }
        return Scene(
            panels,
            ["series series series series", "diagram matrix emissions curve"],
            "repeat(4, minmax(0, 1fr))",
            "minmax(0, 3fr) minmax(0, 2fr)",
            snapshots.timeline(HALVES),
            self.names,
            view=repr([run.dataset.key, run.options["left_out"], self.column, self.series.span]),
            run=run.key,
        )
