"""The forward, backward and Viterbi recursions, worked one time step after another."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from emcore.arrays import Floats, Parameters
from emcore.markov import HandTables, hand_tables
from emview.figures import style
from emview.figures.sequences.chain import UNSAID
from emview.palette import colour
from emview.player.scene import Figure, Plot, Scene, Table, Timeline, Track
from emview.runs import Run
from emview.sequences.inputs import order_of

Recursion = Literal["forward", "backward", "viterbi"]

LETTERS: dict[Recursion, str] = {"forward": "α", "backward": "β", "viterbi": "δ"}
MEANINGS: dict[Recursion, str] = {
    "forward": "the probability of what was seen up to t, and of being in this state at t",
    "backward": "the probability of what is seen after t, from this state at t",
    "viterbi": "the probability of the best path that is in this state at t",
}
MOST_STEPS = 12  # That a trellis has room for.
MOST_STATES = 6
HALO = ", ".join(  # Keeps a number readable where links run through it.
    f"{x}px {y}px 1px var(--paper)" for x in (-2, 0, 2) for y in (-2, 0, 2)
)
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def figure(value: float, digits: int = 5) -> str:
    return f"{value:.{digits}g}".replace("e-0", "e-").replace("-", "−")


@dataclass(frozen=True, eq=False)
class Worked:
    tables: HandTables
    parameters: Parameters
    seen: Sequence[str]  # What was observed at each step, as text.

    @classmethod
    def of(cls, run: Run, step: int = 0, sequence: int = 0, most: int = MOST_STEPS) -> "Worked":
        """A sequence's first `most` observations, under the parameters of one step of the fit."""
        inputs, parameters = run.inputs, run.trace.parameters(step)
        x = inputs.x[order_of(inputs).span(sequence)][:most]

        def cell(name: str, value: float) -> str:
            symbols = inputs.symbols.get(name)
            return "?" if np.isnan(value) else symbols[int(value)] if symbols else f"{value:.6g}"

        seen = [", ".join(map(cell, inputs.columns, row)) for row in x]
        return cls(hand_tables(run.trace.model, parameters, x), parameters, seen)

    def values(self, recursion: Recursion) -> Floats:
        """(steps, k)"""
        values: Floats = getattr(self.tables, recursion)
        return values

    def times(self, recursion: Recursion) -> list[int]:
        """The steps in the order in which they are worked."""
        return sorted(range(len(self.seen)), reverse=recursion == "backward")

    def formula(self, recursion: Recursion, t: int, j: int) -> str:
        """One cell's arithmetic, with the numbers put in."""
        values, b = self.values(recursion), self.tables.emissions
        initial, moves = self.parameters["initial"], self.parameters["transitions"]
        if recursion == "backward":
            if t == len(values) - 1:
                return "nothing is left to see"
            return " + ".join(_products(moves[j], b[t + 1], values[t + 1]))
        if t == 0:
            return _products(initial, b[0])[j]
        terms = _products(values[t - 1], moves[:, j])
        joined = f"({' + '.join(terms)})" if recursion == "forward" else f"max({', '.join(terms)})"
        return f"{joined} × {figure(b[t, j], 4)}"

    def conclusion(self, recursion: Recursion) -> str:
        tables = self.tables
        if recursion == "viterbi":
            path = " → ".join(str(state + 1) for state in tables.path)
            return (
                f"The best path is {path}, with probability {figure(tables.path_probability, 6)}."
            )
        terms = _products(tables.forward[-1])
        if recursion == "backward":
            terms = _products(self.parameters["initial"], tables.emissions[0], tables.backward[0])
        return f"P(sequence) = {' + '.join(terms)} = {figure(tables.probability, 6)}"


def _products(*factors: Floats) -> list[str]:
    return [" × ".join(figure(value, 4) for value in term) for term in zip(*factors, strict=True)]


def trellis_plot(worked: Worked, recursion: Recursion, names: Sequence[str]) -> Plot:
    """One slot for each step. Viterbi shows only each cell's best way in, then the best path."""
    values, times = worked.values(recursion), worked.times(recursion)
    (n, k), pointers = values.shape, worked.tables.pointers
    moves = np.argwhere(worked.parameters["transitions"] > 0).tolist()

    def links(t: int) -> list[tuple[int, int, int]]:
        """(t, i, j) for the moves from i at t to j at t + 1 that the cells of step t rest on."""
        if recursion == "viterbi":
            return [(t - 1, i, j) for j, i in enumerate(pointers[t]) if i >= 0]
        earlier = t if recursion == "backward" else t - 1
        return [(earlier, i, j) for i, j in moves if 0 <= earlier < n - 1]

    path = worked.tables.path
    best = [(t, path[t], path[t + 1]) for t in range(n - 1)]
    done = [[link for t in times[: slot + 1] for link in links(t)] for slot in range(n)]
    current = [links(t) for t in times]
    if recursion == "viterbi":
        current[-1] = best
    data: list[Figure] = [
        {"mode": "lines", "line": {"color": style.FAINT, "width": 1}},
        {
            "mode": "lines",
            "line": {"color": style.INK, "width": 2.2 if recursion == "viterbi" else 1.3},
        },
        {
            "x": np.arange(n).repeat(k),
            "y": np.tile(np.arange(k), n),
            "mode": "markers+text",
            "textposition": "top center",
            "textfont": {"size": 13 if n <= 8 else 11, "shadow": HALO},
            "marker": {"size": 16, "color": [colour(j) for j in range(k)] * n},
        },
    ]
    tracks = []
    for trace, slots in enumerate((done, current)):
        x = [[v for t, _, _ in drawn for v in (t, t + 1, None)] for drawn in slots]
        y = [[v for _, i, j in drawn for v in (i, j, None)] for drawn in slots]
        tracks += [Track(trace, "x", x), Track(trace, "y", y)]
    known = [[t in times[: slot + 1] for t in range(n) for _ in range(k)] for slot in range(n)]
    texts = [figure(value, 5 if n <= 8 else 3) for value in values.ravel()]
    tracks.append(Track(2, "text", np.where(known, texts, UNSAID).tolist()))
    tracks.append(Track(2, "marker.opacity", np.where(known, 1, 0.25)))
    steps = [f"t = {t + 1}<br>{style.plain(seen, 12)}" for t, seen in enumerate(worked.seen)]
    states = [style.plain(name, 14) for name in names]
    layout = style.layout(
        style.axis(tickvals=list(range(n)), ticktext=steps, range=[-0.5, n - 0.5], showgrid=False),
        style.axis(tickvals=list(range(k)), ticktext=states, range=[k - 0.6, -0.7], showgrid=False),
        dragmode=False,
        hovermode=False,
    )
    title = f"{recursion.capitalize()}, {LETTERS[recursion]}"
    return Plot(title, data, layout, tracks, caption=MEANINGS[recursion])


def working_table(worked: Worked, recursion: Recursion) -> Table:
    """The arithmetic of the step that the player is at."""
    rows = [
        [
            [
                f"{LETTERS[recursion]}{str(t + 1).translate(_SUBSCRIPTS)}({j + 1})",
                worked.formula(recursion, t, j),
                figure(value),
            ]
            for j, value in enumerate(worked.values(recursion)[t])
        ]
        for t in worked.times(recursion)
    ]
    return Table("Working", ["", "", "value"], rows, caption=worked.conclusion(recursion))


def trellis_scene(worked: Worked, recursion: Recursion, names: Sequence[str]) -> Scene:
    k, n = len(names), len(worked.seen)
    plot, table = trellis_plot(worked, recursion, names), working_table(worked, recursion)
    low = 56 + 23 * k
    return Scene(
        {"trellis": plot, "working": table},
        ["trellis", "working"],
        "minmax(0, 1fr)",
        f"minmax(0, 1fr) {low}px",
        Timeline([f"t = {t + 1} of {n}" for t in worked.times(recursion)]),
        names,
        height=low + 110 + 48 * k,
    )
