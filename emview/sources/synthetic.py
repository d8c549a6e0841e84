"""Made-up data: two worked examples, and the synthesizer."""

import numpy as np
import pandas as pd

from emcore import synthesis
from emview.limits import LIMITS
from emview.options import Choice, Number, ParameterTable, Values
from emview.sources.source import Dataset, Preset, Source, with_roles

SHAPES = {
    "blobs": "Gaussian clusters",
    "exact": "Gaussians from a table",
    "moons": "Two moons",
    "rings": "Two rings",
    "uneven": "Uneven blobs",
}


def as_dataset(data: synthesis.Synthetic, about: str, preset: Preset) -> Dataset:
    d = data.x.shape[1]
    frame = pd.DataFrame(
        data.x, columns=["x", "y"][:d] if d <= 2 else [f"x{j + 1}" for j in range(d)]
    )
    frame["truth"] = np.where(data.labels < 0, np.nan, data.labels + 1)  # Noise has no label.
    return Dataset(with_roles(frame, "synthetic", {"truth": "label"}), about, (preset,), data.truth)


def two_gaussians(_: Values) -> Dataset:
    return as_dataset(
        synthesis.from_mixture([0.3, 0.7], [-2, 0.5], [0.25, 1], 1000),
        "1,000 draws from two Gaussians with means −2 and 0.5.",
        Preset(
            "Means 0 and 1",
            options={"k": 2},
            start={"means": [[0], [1]], "covariances": 1},
            stopping={"max_iter": 500},
        ),
    )


def four_gaussians(_: Values) -> Dataset:
    means = [[5, 35], [30, 40], [20, 20], [45, 15]]
    return as_dataset(
        synthesis.from_mixture([0.1, 0.2, 0.3, 0.4], means, 30, 500),
        "500 draws from four Gaussians whose covariance, 30·I, is known.",
        Preset(
            "All near the origin",
            options={"k": 4},
            start={"means": np.random.default_rng(0).random((4, 2)).tolist(), "covariances": 30},
            fixed=["covariances"],
            stopping={"stop": "parameters", "tol": 0.001, "max_iter": 1000},
        ),
    )


def synthesized(values: Values) -> Dataset:
    shape, n, seed = values["shape"], values["n"], values["seed"]
    LIMITS.check_shape(n, values["d"] if shape == "blobs" else 2)
    if shape == "blobs":
        data = synthesis.blobs(n, values["d"], values["clusters"], values["overlap"], seed)
    elif shape == "exact":
        table = values["mixture"]
        data = synthesis.from_mixture(
            table["weights"], table["means"], table["covariances"], n, seed
        )
    elif shape == "uneven":
        data = synthesis.uneven_blobs(n, seed)
    else:
        draw = synthesis.moons if shape == "moons" else synthesis.rings
        data = draw(n, 0.03 + 0.15 * values["overlap"], seed)
    k = 2 if data.truth is None else min(len(data.truth["weights"]), LIMITS.k)
    return as_dataset(
        synthesis.with_noise(data, values["noise"] / 100, seed),
        f"{SHAPES[shape]}: {n:,} synthetic rows.",
        Preset("", options={"k": k}),
    )


def _for(*shapes: str) -> dict:
    return {"applies": lambda values: values["shape"] in shapes}


TWO_GAUSSIANS = Source("Two Gaussians, 1-D", two_gaussians)
FOUR_GAUSSIANS = Source("Four Gaussians, known covariance", four_gaussians)
SYNTHESIZER = Source(
    "Synthesize…",
    synthesized,
    (
        Choice(name="shape", label="Shape", default="blobs", choices=SHAPES),
        Number(name="n", label="Rows", default=600, low=10, high=200_000, step=100, half=True),
        Number(name="seed", label="Data seed", default=0, low=0, high=10**9, half=True),
        Number(
            name="clusters", label="Clusters", default=3, low=1, high=12, half=True, **_for("blobs")
        ),
        Number(name="d", label="Columns", default=2, low=1, high=20, half=True, **_for("blobs")),
        Number(
            name="overlap",
            label="Overlap",
            default=0.35,
            low=0.0,
            high=1.0,
            step=0.05,
            slider=True,
            half=True,
            help="From clearly apart at 0 to hardly told apart at 1.",
            **_for("blobs", "moons", "rings"),
        ),
        Number(
            name="noise",
            label="Noise %",
            default=0,
            low=0,
            high=50,
            slider=True,
            half=True,
            help="The share of rows scattered evenly, belonging to no cluster.",
        ),
        ParameterTable(
            name="mixture",
            label="Weights, means and covariances",
            default={
                "weights": [0.5, 0.3, 0.2],
                "means": [[0, 0], [4, 3], [5, -2]],
                "covariances": [[[1, 0.6], [0.6, 1]], [[1.5, 0], [0, 0.4]], [[0.5, 0], [0, 0.5]]],
            },
            **_for("exact"),
        ),
    ),
)
