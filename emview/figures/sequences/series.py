"""The series, over the most probable path and each state's probability."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from emcore.arrays import Floats, Ints, Parameters
from emcore.markov import filtered
from emcore.progress import report
from emview.figures import style
from emview.figures.snapshots import Snapshots
from emview.palette import colour
from emview.player.scene import Coarse, Figure, Plot, Track
from emview.runs import Run
from emview.sequences.inputs import order_of
from emview.sequences.order import time_labels
from emview.wording import counted

MOST_STEPS = 2000  # That are drawn one by one.
MOST_SLICES = 800  # So that each has a pixel on a laptop.
MOST_BARS = 130
MOST_DIVIDERS = 60
MOST_TICKS = 10


def value_limits(values: Floats) -> tuple[float, float]:
    """The range of the values, without outliers so far away that they would flatten the rest."""
    values = values[~np.isnan(values)]
    low, high = np.quantile(values, [0.01, 0.99], method="nearest") if len(values) else (0, 1)
    reach = 3 * (high - low) or np.inf
    near = values[(values >= low - reach) & (values <= high + reach)]
    return float(near.min(initial=low)), float(near.max(initial=high))


class Series:
    """One column along the steps in `span`. A long span is drawn in slices of several steps."""

    def __init__(self, run: Run, column: int, span: slice) -> None:
        self.run, self.span, self.order = run, span, order_of(run.inputs)
        self.name, self.values = run.inputs.columns[column], run.inputs.x[span, column]
        self.symbols = run.inputs.symbols.get(self.name)
        self.n = len(self.values)
        self.width = 1 if self.n <= MOST_STEPS else -(-self.n // MOST_SLICES)
        self.starts = np.arange(0, self.n, self.width)
        self.steps = span.start + self.starts  # The first of each slice, in the whole data.

    @property
    def bytes_per_step(self) -> int:
        return 2 * (3 * self.run.k + 1) * len(self.starts)

    def plot(self, snapshots: Snapshots, names: Sequence[str], hindsight: bool = True) -> Plot:
        trace, k = self.run.trace, self.run.k
        posterior = trace.responsibilities if hindsight else lambda step: filtered(trace, step)
        means, paths = [], []
        for step in snapshots.steps:
            report(f"Drawing step {step}")
            means.append(self._means(posterior(step)[self.span]))
            paths.append(trace.labels(step)[self.span].astype(np.int8))
        shares = np.stack(means)
        data = [self._share_trace(j, names[j]) for j in range(k)]
        tracks = [Track(j, "y", Coarse(shares[:, j]), "assigned") for j in range(k)]
        lanes = np.stack([self._lanes(path) for path in paths])
        tracks.append(Track(len(data), "z", lanes, "assigned"))
        data.append(self._path_trace())
        if self.width == 1 and (levels := self._levels(snapshots.states, paths)) is not None:
            tracks.append(Track(len(data), "y", Coarse(levels)))
            line = {"color": style.INK, "width": 1.3, "shape": "hvh"}
            data.append({"x": self.x, "mode": "lines", "line": line, "hoverinfo": "skip"})
        data += self._value_traces()
        if self.width == 1:  # Plotly's own markers, because marks would cover its hover labels.
            tracks.append(Track(len(data) - 1, "marker.color", Coarse(shares), "assigned", True))
        return Plot(self.name, data, self._layout(), tracks, caption=self._caption(hindsight))

    @cached_property
    def limits(self) -> tuple[float, float]:
        return (0, len(self.symbols) - 1) if self.symbols else value_limits(self.values)

    @cached_property
    def sequences(self) -> range:
        first, last = self.order.sequences_at(np.array([self.span.start, self.span.stop - 1]))
        return range(first, last + 1)

    @cached_property
    def _timed(self) -> bool:
        """Whether the times can be the axis. Otherwise it counts steps."""
        times = self.order.times.iloc[self.span]
        if len(self.sequences) > 1 or times.dtype.kind not in "iufM":
            return False
        times = times.dt.tz_localize(None) if times.dtype.kind == "M" else times
        return bool(times.is_monotonic_increasing and (times.diff().iloc[1:].astype(bool)).all())

    @cached_property
    def _dated(self) -> bool:
        return self._timed and self.order.times.dtype.kind == "M"

    @cached_property
    def places(self) -> Floats:
        """Of the slices along the axis. Dates are in milliseconds, as Plotly keeps them."""
        times = self.order.times.iloc[self.steps]
        if self._dated:
            return times.dt.tz_localize(None).to_numpy().astype("M8[us]").astype(float) / 1000
        return times.to_numpy(dtype=float) if self._timed else self.steps + 1.0

    def _on_axis(self, places: Floats) -> Any:
        """Plotly would read a date given as a number in the viewer's time zone."""
        if not self._dated:
            return places
        return np.datetime_as_string((1000 * places).astype("M8[us]"), unit="auto").tolist()

    @cached_property
    def x(self) -> Any:
        return self._on_axis(self.places)

    def _means(self, shares: Floats) -> Floats:
        """(k, slices)"""
        means: Floats = np.add.reduceat(shares, self.starts).T / np.diff(self.starts, append=self.n)
        return means

    def _lanes(self, path: NDArray[Any]) -> Ints:
        """The path as one strip. In slices, each state has a lane that is lit wherever the slice
        holds that state, so that no episode is too short to show. Unlit is -1."""
        if self.width == 1:
            return path[None].astype(int)
        lit = (np.logical_or.reduceat(path == j, self.starts) for j in range(self.run.k))
        return np.stack([np.where(held, j, -1) for j, held in enumerate(lit)])

    def _levels(self, states: Sequence[Parameters], paths: Sequence[NDArray[Any]]) -> Floats | None:
        """(slots, steps): the mean of the state on the path."""
        for name in ("means", "rates"):
            if self.name in (columns := self.run.parameter_labels.get(name, [])):
                column = columns.index(self.name)
                levels = [s[name][path, column] for s, path in zip(states, paths, strict=True)]
                return np.clip(levels, *self.limits)
        return None

    def _share_trace(self, j: int, name: str) -> Figure:
        trace = {"x": self.x, "yaxis": "y2", "name": style.plain(name), "hovertemplate": "%{y:.3f}"}
        if len(self.starts) <= MOST_BARS:
            return trace | {"type": "bar", "marker": {"color": colour(j), "line": {"width": 0}}}
        line = {"width": 0, "shape": "hvh", "color": colour(j)}
        return trace | {
            "stackgroup": "states",
            "mode": "lines",
            "line": line,
            "fillcolor": colour(j),
        }

    def _path_trace(self) -> Figure:
        k, colours = self.run.k, [style.CLEAR, *map(colour, range(self.run.k))]
        scale = [[(j + side) / (k + 1), c] for j, c in enumerate(colours) for side in (0, 1)]
        trace = {"type": "heatmap", "x": self.x, "yaxis": "y3", "hoverinfo": "skip"}
        return trace | {"colorscale": scale, "zmin": -1.5, "zmax": k - 0.5, "showscale": False}

    def _value_traces(self) -> list[Figure]:
        line = {"x": self.x, "mode": "lines", "line": {"color": style.FAINT, "width": 1}}
        if self.width > 1 and not self.symbols:
            ends = (
                f.reduceat(self.values, self.starts).clip(*self.limits) for f in (np.fmin, np.fmax)
            )
            low, high = (line | {"y": y, "hoverinfo": "skip"} for y in ends)
            return [low, high | {"fill": "tonexty", "fillcolor": style.FAINT}]
        values = self.values[self.starts]
        texts = [
            "blank" if np.isnan(v) else self.symbols[int(v)] if self.symbols else f"{v:,.10g}"
            for v in values
        ]
        if not self._timed:
            times = time_labels(self.order.times.iloc[self.steps])
            texts = [f"{v} ({self.order.time_name} {t})" for v, t in zip(texts, times, strict=True)]
        line |= {"y": values.clip(*self.limits), "name": style.plain(self.name)}
        line |= {"text": [style.plain(text, 60) for text in texts], "hovertemplate": "%{text}"}
        size = 9 if self.n <= 40 else 7 if self.n <= 300 else 4.5
        crowded = self.symbols and self.n > MOST_BARS  # Lines between symbols would hide them.
        dots = {"color": style.FAINT, "size": size}
        return [line | {"mode": "markers" if crowded else "lines+markers", "marker": dots}]

    def _x_axis(self) -> Figure:
        places, order = self.places, self.order
        half = np.median(np.diff(places)) / 2 if len(places) > 1 else 0.5
        limits = self._on_axis(np.array([places[0] - half, places[-1] + half]))
        axis = style.axis(range=list(limits), anchor="y2", showgrid=False, hoverformat=".12~g")
        axis |= {"automargin": False, "tickangle": 0, "spikethickness": 1, "spikecolor": style.INK}
        if self._dated:
            return axis | {"type": "date", "hoverformat": ""}
        if self._timed:
            return axis | ({"tickvals": places} if len(places) <= MOST_TICKS else {})
        if len(self.sequences) > 1:
            named = np.array(self.sequences[:: -(-len(self.sequences) // MOST_TICKS)])
            ends = np.array([order.firsts[named], order.firsts[named] + order.lengths[named]])
            ticks = ends.clip(self.span.start, self.span.stop).mean(axis=0) + 0.5
            labels = [order.names[s] for s in named]
            labels = [f"sequence {name}" if name.isdecimal() else name for name in labels]
        else:
            steps = self.steps[:: -(-2 * len(self.steps) // MOST_TICKS)]
            ticks, labels = steps + 1.0, time_labels(order.times.iloc[steps])
        return axis | {"tickvals": ticks, "ticktext": [style.plain(text, 20) for text in labels]}

    def _layout(self) -> Figure:
        y = style.axis(domain=[0.43, 1], range=style.padded(*self.limits, 0.09), fixedrange=True)
        if self.symbols:
            shown = range(0, len(self.symbols), -(-len(self.symbols) // MOST_TICKS))
            texts = [style.plain(self.symbols[code], 14) for code in shown]
            y |= {"tickvals": list(shown), "ticktext": texts, "range": [-0.5, self.limits[1] + 0.5]}
        low = style.axis(showgrid=False, fixedrange=True)
        lanes = 1 if self.width == 1 else self.run.k
        cuts = self.order.firsts[
            list(self.sequences[1:]) if len(self.sequences) <= MOST_DIVIDERS else []
        ]
        divider = {"type": "line", "yref": "paper", "y0": 0, "y1": 1}
        divider |= {"line": {"color": style.INK, "width": 1, "dash": "dot"}}
        return style.layout(
            self._x_axis(),
            y,
            yaxis2=low
            | {"domain": [0, 0.27], "range": [0, 1], "tickvals": [0.5], "ticktext": ["P(state)"]},
            yaxis3=low
            | {"domain": [0.3, 0.4], "tickvals": [(lanes - 1) / 2], "ticktext": ["Viterbi"]},
            shapes=[divider | {"x0": cut + 0.5, "x1": cut + 0.5} for cut in cuts],
            margin={"l": 58, "r": 12, "t": 6, "b": 38 if self._dated else 26},
            barmode="stack",
            bargap=0.06 if self.n <= 40 else 0,
            hovermode="x unified",
            hoverlabel={"bgcolor": "#30353f", "font": {"color": "#fff"}, "namelength": -1},
            hoversubplots="axis",
        )

    def _caption(self, hindsight: bool) -> str:
        known = "the whole sequence (smoothed)" if hindsight else "the steps so far (filtered)"
        parts = [f"Viterbi is the likeliest path of states; P(state) is given {known}"]
        if self.width > 1:
            kept = "first symbol" if self.symbols else "range"
            parts = [
                f"{self.n:,} steps, thinned: each slice of {self.width:,} shows its {kept}, every "
                "state it holds and mean probabilities; the fit uses all"
            ]
        if far := int(((self.values < self.limits[0]) | (self.values > self.limits[1])).sum()):
            parts.append(f"{counted(far, 'far value')} drawn at the edge")
        return "; ".join(parts)
