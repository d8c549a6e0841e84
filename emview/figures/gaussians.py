"""The Gaussian part of a mixture's run, as it looks on a stage."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from emcore.arrays import Floats, Parameters
from emcore.families.gaussian import Gaussian
from emcore.families.product import Product
from emcore.mixture import MixtureEM
from emview import wording
from emview.figures.snapshots import Snapshots
from emview.figures.stage import MOST_POINTS, Stage, stage_for
from emview.options import Values
from emview.player.scene import Table
from emview.runs import Run


def gaussian_columns(run: Run) -> list[int]:
    """The columns that the run models with a Gaussian. Other columns are independent of these
    within a component, so leaving them out of a view changes nothing."""
    family = run.model.family
    if isinstance(family, Product):
        return [
            c for part in family.parts if isinstance(part.family, Gaussian) for c in part.columns
        ]
    return list(range(len(run.inputs.columns))) if isinstance(family, Gaussian) else []


def gaussian_stage(run: Run, look: Values, most: int = MOST_POINTS) -> Stage:
    trace = run.trace
    return stage_for(
        run.inputs,
        gaussian_columns(run),
        look.get("axes"),
        k=run.k,
        hidden=trace.method.redundant_columns,
        also=np.concatenate([trace.state(0)["means"], trace.state()["means"]]),
        most=most,
    )


def responsibilities_of(run: Run, rows: np.ndarray) -> Callable[[Parameters], Floats]:
    """A function from a step's parameters to these rows' (k, rows) responsibilities."""
    whole = run.trace.method
    assert isinstance(whole, MixtureEM)
    observations = whole.observations.family.observe(
        run.inputs.x[rows], _taken(run.inputs.weights, rows)
    )
    method = MixtureEM(whole.model, observations, frozenset(), _taken(whole.known, rows))
    return lambda parameters: method.responsibilities(parameters).T


def _taken(values: np.ndarray | None, rows: np.ndarray) -> np.ndarray | None:
    return None if values is None else values[rows]


class StagedGaussians:
    def __init__(self, run: Run, stage: Stage, snapshots: Snapshots) -> None:
        self.run, self.stage, self.snapshots = run, stage, snapshots
        self.marginals = [stage.projection.marginal(state) for state in snapshots.states]

    @cached_property
    def shares(self) -> Floats:
        """(slots, k, drawn rows), from all of a row's columns and not only those in view."""
        if len(self.stage.rows) == 0:
            return np.zeros((1, self.run.k, 0))
        return self.snapshots.each(responsibilities_of(self.run, self.stage.rows))

    def each(self, value: Callable[[Parameters], Floats]) -> Floats:
        return np.stack([value(marginal) for marginal in self.marginals])

    def truth(self, look: Values) -> Parameters | None:
        """The generating mixture in this view, if it is known and asked for."""
        truth = self.run.dataset.truth
        if (
            truth is None
            or not look.get("truth")
            or truth["means"].shape[1] != len(self.stage.columns)
        ):
            return None
        return self.stage.projection.marginal(truth)

    def table(self, names: Sequence[str]) -> Table:
        spans = [high - low for low, high in self.stage.ranges]

        def cells(weight: float, mean: Floats, covariance: Floats) -> list[str]:
            means = [wording.number(m, 3, span / 2) for m, span in zip(mean, spans, strict=False)]
            if self.stage.flat:
                spread = covariance[0, 0]
                return [
                    f"{weight:.3f}",
                    *means,
                    *(wording.number(v, 3) for v in (spread, spread**0.5)),
                ]
            (xx, xy), (_, yy) = covariance
            spreads = [
                wording.number(xx, 3),
                wording.number(xy, 3, (xx * yy) ** 0.5),
                wording.number(yy, 3),
            ]
            return [f"{weight:.3f}", *means, *spreads]

        rows = [
            [
                [name, *cells(*component)]
                for name, *component in zip(
                    names, m["weights"], m["means"], m["covariances"], strict=True
                )
            ]
            for m in self.marginals
        ]
        if self.stage.flat:
            return Table("Parameters", ["", "weight", "mean", "variance", "std. dev."], rows)
        columns = ["", "weight", "mean x", "mean y", "var x", "cov", "var y"]
        x, y = self.stage.titles
        return Table(
            "Parameters", columns, rows, caption=f"x: {x}, y: {y}" * ((x, y) != ("x", "y"))
        )
