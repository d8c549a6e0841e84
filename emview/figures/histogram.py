"""A Gaussian mixture on one axis: the histogram, the components' curves and their sum."""

import numpy as np

from emcore.arrays import Floats, Parameters
from emcore.projection import density_at
from emview.figures import style
from emview.figures.gaussians import StagedGaussians
from emview.figures.stage import Stage
from emview.options import Values
from emview.palette import colour
from emview.player.scene import Centres, Coarse, Figure, Mark, Plot, Track

SAMPLES = 300


def bytes_per_step(stage: Stage, k: int) -> int:
    return 2 * (k * len(stage.rows) + (2 * k + 1) * (SAMPLES + 9 * k)) + 120 * k


def bars(values: Floats, weights: Floats | None, limits: list[float]) -> tuple[Figure, float]:
    """A histogram whose area is 1 over all values, and its height."""
    filled = ~np.isnan(values)
    values, weights = values[filled], None if weights is None else weights[filled]
    total = len(values) if weights is None else weights.sum()
    distinct = np.unique(values[:: 1 + len(values) // 20_000])
    low, high = max(distinct[0], limits[0]), min(distinct[-1], limits[1])
    width = (high - low or 1.0) / np.clip(2.5 * max(len(values), total) ** 0.4, 8, 70)
    # Rounded data needs bins of whole steps, or every other bar would hold one value more.
    step = np.diff(distinct).min() if len(distinct) > 1 else width
    width = max(1, round(width / step)) * step
    edges = low - step / 2 + width * np.arange(int((high - low + step) / width) + 2)
    heights = np.histogram(values, edges, weights=weights)[0] / (total or 1) / width
    marker = {"color": "rgba(128,138,155,0.25)", "line": {"width": 0}}
    trace = {"type": "bar", "x": edges[:-1] + width / 2, "y": heights, "width": 0.94 * width}
    return trace | {"marker": marker}, float(heights.max())


class Histogram:
    def __init__(self, staged: StagedGaussians) -> None:
        self.staged, self.stage, self.k = staged, staged.stage, staged.run.k
        last, (low, high) = staged.marginals[-1], self.stage.ranges[0]
        # Extra samples around each mean draw even a very narrow component.
        near = last["means"] + np.sqrt(last["covariances"][:, 0]) * np.linspace(-3, 3, 9)
        self.x = np.unique(np.append(np.linspace(low, high, SAMPLES), near.clip(low, high)))
        scorer = density_at(self.x[:, None], self.k)
        scores = [scorer.scores(marginal) for marginal in staged.marginals]
        self.totals = np.exp([score.log_density for score in scores])
        self.shares = np.stack([score.responsibilities.T for score in scores])

    def _line(self, line_colour: str, **line: object) -> Figure:
        return {"x": self.x, "mode": "lines", "line": {"color": line_colour, "width": 2} | line}

    def curves(self, look: Values, draggable: bool = True) -> Plot:
        stage, inputs = self.stage, self.stage.inputs
        values = stage.projection.places(inputs.x[:, stage.columns])[:, 0]
        histogram, tallest = bars(values, inputs.weights, stage.ranges[0])
        top = 1.1 * max(tallest, min(self.totals[-1].max(), 2 * tallest))
        parts = np.minimum(self.shares * self.totals[:, None], 2 * top)
        data = [histogram, self._line(style.INK, width=2.5)]
        data += [
            self._line(colour(j)) | {"fill": "tozeroy", "fillcolor": colour(j, 0.12)}
            for j in range(self.k)
        ]
        tracks = [Track(1, "y", Coarse(np.minimum(self.totals, 2 * top)))]
        tracks += [Track(2 + j, "y", Coarse(parts[:, j])) for j in range(self.k)]
        if (truth := self.staged.truth(look)) is not None:
            scores = density_at(self.x[:, None], len(truth["weights"])).scores(truth)
            data.append(
                self._line(style.INK, dash="dash", width=1.2) | {"y": np.exp(scores.log_density)}
            )

        def peaks(marginal: Parameters) -> Floats:
            heights = marginal["weights"] / np.sqrt(2 * np.pi * marginal["covariances"][:, 0, 0])
            return np.column_stack([marginal["means"], np.minimum(heights, 0.95 * top)])

        strip = np.stack([stage.places[0], -0.12 * top * stage.places[1]])
        marks: list[Mark] = [
            stage.points(places=strip[None], shares=Coarse(self.staged.shares)),
            Centres(self.staged.each(peaks), draggable),
        ]
        layout = stage.layout() | {"yaxis": style.axis("density", range=[-0.13 * top, top])}
        return Plot("Components and their sum", data, layout, tracks, marks, stage.caption)

    def responsibilities(self) -> Plot:
        return Plot(
            "Responsibilities",
            [self._line(colour(j)) for j in range(self.k)],
            self.stage.layout() | {"yaxis": style.axis("probability", range=[-0.03, 1.03])},
            [Track(j, "y", Coarse(self.shares[:, j]), "assigned") for j in range(self.k)],
            caption="each component's share of a row at this value",
        )
