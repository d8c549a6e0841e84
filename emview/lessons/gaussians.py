"""Two Gaussians in one dimension, and four in two with a known covariance."""

import numpy as np
import pandas as pd

from emcore.synthesis import matched
from emview import wording
from emview.lessons.examples import example, fit_scene
from emview.lessons.lesson import Block, Lesson, Picture, Slide, aligned, parts
from emview.options import Values
from emview.runs import Run

LINE: list[Block] = [
    "A thousand numbers, each drawn from one of two bell curves. We know neither the curves nor "
    "which number came from which.",
    "**E-step.** Share each number between the curves, in proportion to their heights there:",
    aligned(
        r"r_{ij} = \frac{\pi_j\,\mathcal N(x_i \mid \mu_j, \sigma_j^2)}"
        r"{\sum_l \pi_l\,\mathcal N(x_i \mid \mu_l, \sigma_l^2)}"
    ),
    "**M-step.** Each curve takes the size, mean and variance of its share:",
    aligned(
        r"N_j = \textstyle\sum_i r_{ij}, \qquad \pi_j = N_j / n",
        r"\mu_j = \textstyle\sum_i r_{ij}\,x_i \,/\, N_j",
        r"\sigma_j^2 = \textstyle\sum_i r_{ij}\,(x_i - \mu_j)^2 \,/\, N_j",
    ),
]
PLANE: list[Block] = [
    "Five hundred points from four round clouds. Their covariance $\\sigma^2 I$ is known, so only "
    "the weights and means are learnt, and the steps get simpler:",
    aligned(
        r"r_{ij} &\propto \pi_j \exp\!\Big(-\frac{\lVert x_i - \mu_j \rVert^2}{2\sigma^2}\Big)",
        r"\pi_j = \frac{1}{n}\sum_i r_{ij}, \qquad "
        r"\mu_j = \frac{\sum_i r_{ij}\,x_i}{\sum_i r_{ij}}",
    ),
    "All four means start almost on top of each other, far from the data. The first step pulls "
    "them into the middle. Their tiny differences then grow, until each has a cloud of its own.",
    "The surface is the mixture's density $p(x)$. The log-likelihood adds up the logarithms of "
    "its heights at the points, so EM piles it up where the points are.",
]


def against_truth(run: Run) -> pd.DataFrame:
    truth, found = run.dataset.truth, run.trace.parameters()
    assert truth is not None
    shown = {"weights": "weight", "means": "mean"}
    if "covariances" not in run.recipe.fixed:
        shown["covariances"] = "variance"
    return pd.DataFrame(
        {"component": str(own + 1)}
        | {
            f"{side} {label}": ", ".join(wording.number(v, 3, 1) for v in np.ravel(values[name][j]))
            for name, label in shown.items()
            for side, values, j in (("true", truth, true), ("fitted", found, own))
        }
        for true, own in sorted(matched(truth, found), key=lambda pair: pair[1])
    )


def slide(values: Values) -> Slide:
    source, text = ("two_gaussians", LINE) if values["part"] == "two" else ("four_gaussians", PLANE)
    run = example(source, look={"truth": True})
    return Slide(
        [*text, f"{wording.ending(run.trace)} Dashed lines show the truth."],
        Picture(fit_scene(run)),
        run.recipe,
        [
            [
                "#### How close is it?",
                "EM finds the parameters that suit this sample best. They differ from the true "
                "ones by the luck of the draw, which more rows would shrink and more steps would "
                "not. The components' numbers are arbitrary, so each is set beside the nearest "
                "true one.",
                against_truth(run),
            ]
        ],
        run,
    )


LESSON = Lesson(
    "Gaussians",
    "Mixtures of Gaussians",
    slide,
    (parts({"two": "Two, in one dimension", "four": "Four, in two dimensions"}),),
)
