"""k-means is what EM becomes as a shared variance shrinks to nothing."""

from dataclasses import replace

import numpy as np

from emcore.arrays import Floats
from emview import wording
from emview.figures import style
from emview.figures.gaussians import StagedGaussians, gaussian_stage
from emview.figures.snapshots import Snapshots
from emview.lessons.examples import exactly, example, fit_scene
from emview.lessons.lesson import Formula, Lesson, Picture, Slide, aligned
from emview.options import Number, Values
from emview.player.scene import Centres, Coarse, Mark, Plot, Table
from emview.runs import Run
from emview.working.notation import Notation

ROWS = [5, 11, 23]  # The book's start for k-means: melons 6, 12 and 24.
STEPS = 8


def both(variance: float) -> tuple[Run, Run]:
    """EM with equal weights and this variance held fixed, and k-means, from the same means."""
    start, stopping = {"rows": ROWS}, exactly(STEPS)
    soft = example(
        "watermelon",
        start=start | {"covariances": variance},
        fixed=["weights", "covariances"],
        stopping=stopping,
    )
    options = {"k": len(ROWS), "standardise": False}
    hard = example("watermelon", method="kmeans", options=options, start=start, stopping=stopping)
    return soft, hard


def _means(run: Run) -> Floats:
    return np.stack([run.trace.state(step)["means"] for step in range(STEPS + 1)])


def _soft_picture(soft: Run, theirs: Floats) -> Plot:
    stage = gaussian_stage(soft, {})
    staged = StagedGaussians(soft, stage, Snapshots(soft.trace, range(STEPS + 1)))
    dotted = {"mode": "lines+markers", "line": {"color": style.INK, "width": 1, "dash": "dot"}}
    paths = [dotted | {"x": x, "y": y, "marker": {"size": 4}} for x, y in theirs.transpose(1, 2, 0)]
    marks: list[Mark] = [stage.points(shares=Coarse(staged.shares)), Centres(_means(soft))]
    caption = "dotted: the paths of k-means"
    return Plot("EM", paths, stage.layout(), marks=marks, caption=caption)


def _comparison(soft: Run, ours: Floats, theirs: Floats) -> Table:
    def cells(step: int, j: int) -> list[str]:
        places = (", ".join(f"{v:.4f}" for v in means[step, j]) for means in (ours, theirs))
        return [name[j], *places, f"{np.linalg.norm(ours[step, j] - theirs[step, j]):.4f}"]

    name = soft.names([])
    rows = [[cells(step, j) for j in range(soft.k)] for step in range(STEPS + 1)]
    return Table("Means", ["", "EM", "k-means", "distance"], rows)


def slide(values: Values) -> Slide:
    variance = 10.0 ** -values["power"]
    soft, hard = both(variance)
    ours, theirs = _means(soft), _means(hard)
    regions = fit_scene(hard).panels["main"]
    scene = fit_scene(
        hard,
        ["main side", "numbers numbers"],
        main=_soft_picture(soft, theirs),
        side=replace(regions, title="k-means", caption="from the same start"),
        numbers=_comparison(soft, ours, theirs),
    )
    timeline = Snapshots(soft.trace, range(STEPS + 1)).timeline()
    apart = np.linalg.norm(ours - theirs, axis=2).max()
    certainty = soft.responsibilities.max(axis=1).mean()
    return Slide(
        [
            "Give every Gaussian the same weight and the same round covariance $\\sigma^2 I$, and "
            "hold both fixed. Only distances are left in the E-step:",
            aligned(
                r"r_{ij} = \frac{\exp(-\lVert x_i - \mu_j \rVert^2 / 2\sigma^2)}"
                r"{\sum_l \exp(-\lVert x_i - \mu_l \rVert^2 / 2\sigma^2)}"
            ),
            "As $\\sigma^2$ shrinks, the nearest mean's term swamps the rest:",
            Formula(
                r"r_{ij} \to \begin{cases} 1 & \mu_j \text{ is nearest to } x_i \\ "
                r"0 & \text{otherwise} \end{cases}"
            ),
            "The M-step's weighted mean is then the plain mean of a cluster. That is k-means.",
            f"With $\\sigma^2 = {Notation(2).number(variance)}$ a melon's largest responsibility "
            f"averages **{certainty:.3f}**, and the two "
            f"methods' means are never more than **{wording.number(apart, 4, 0.1)}** apart. "
            "Drag the slider to the right.",
        ],
        Picture(replace(scene, timeline=timeline, view="kmeans")),
        soft.recipe,
        [
            [
                "#### What k-means assumes",
                "Seen this way, k-means is a mixture that believes all clusters are round, equally "
                "wide and equally common, and that no row is in doubt. Where that is far from "
                "true, it cuts long clusters in two and lets small ones steal from large ones.",
            ],
            [
                "#### Why the paths meet so late",
                "A melon that is almost equally far from two means stays shared until $\\sigma^2$ "
                "is smaller than the difference between its squared distances. At the other end, "
                "a variance as wide as the data shares every melon evenly, and the means merge.",
            ],
        ],
        soft,
    )


LESSON = Lesson(
    "k-means",
    "k-means is a limit of EM",
    slide,
    (
        Number(
            name="power",
            label="Shrink the variance: n in σ² = 10⁻ⁿ",
            default=2.0,
            low=1.0,
            high=6.0,
            step=0.25,
            slider=True,
        ),
    ),
)
