"""The watermelon, round by round: the book's run, and where it goes when it is left running."""

from dataclasses import replace

import numpy as np
import pandas as pd

from emcore import Trace
from emview import wording
from emview.figures import style
from emview.figures.density import Density
from emview.figures.gaussians import StagedGaussians, gaussian_stage
from emview.figures.snapshots import Snapshots
from emview.lessons.examples import WIDE, example, fit_scene
from emview.lessons.lesson import Formula, Lesson, Picture, Slide, aligned, parts
from emview.options import Values
from emview.player.scene import Plot, Scene, Table
from emview.runs import Run

# As printed in Zhou Zhihua, Machine Learning (2016), section 9.4.3: one line for each component.
PRINTED = {
    "r of melon 1": [[0.219], [0.404], [0.377]],
    "weight": [[0.361], [0.323], [0.316]],
    "mean": [[0.491, 0.251], [0.571, 0.281], [0.534, 0.295]],
    "covariance": [[0.025, 0.004, 0.016], [0.023, 0.004, 0.017], [0.024, 0.005, 0.016]],
}
ROUNDS = (5, 10, 20, 50)


def first_round(trace: Trace) -> dict[str, np.ndarray]:
    """The numbers that the book prints, as computed here."""
    after = trace.parameters(1)
    values = (
        trace.responsibilities(0)[0][:, None],
        after["weights"][:, None],
        after["means"],
        after["covariances"][:, [0, 0, 1], [0, 1, 1]],
    )
    return dict(zip(PRINTED, values, strict=True))


def _side_by_side(trace: Trace) -> Table:
    rows = [
        [
            f"{name} {j + 1}" if name != "r of melon 1" else f"r₁{'₁₂₃'[j]}",
            ", ".join(f"{value:.3f}" for value in PRINTED[name][j]),
            ", ".join(f"{value:.4f}" for value in computed[j]),
        ]
        for name, computed in first_round(trace).items()
        for j in range(len(computed))
    ]
    columns, caption = ["", "printed", "computed"], "covariances as var x, cov, var y"
    return Table("Round 1", columns, [rows], swatches=False, caption=caption, short=False)


def _contours(run: Run, steps: list[int]) -> Plot:
    staged = StagedGaussians(run, gaussian_stage(run, {}), Snapshots(run.trace, steps))
    return Density(staged).contours({}, draggable=False)


def _members(trace: Trace, steps: dict[str, int]) -> pd.DataFrame:
    def melons(step: int, j: int) -> str:
        return ", ".join(map(str, np.flatnonzero(trace.labels(step) == j) + 1))

    return pd.DataFrame(
        {"after": name, "log-likelihood": wording.score(trace.objective[step])}
        | {f"melons in cluster {j + 1}": melons(step, j) for j in range(trace.method.k)}
        for name, step in steps.items()
    )


def _round_one() -> Slide:
    run = example("watermelon")
    scene = fit_scene(run, ["main side", "numbers side"], side=_side_by_side(run.trace))
    return Slide(
        [
            "Thirty melons, by density and sugar content, from Zhou Zhihua's *Machine Learning*, "
            "chapter 9. Three Gaussians start on melons 6, 22 and 27, with weights "
            "$\\tfrac13$ and covariances $0.1\\,I$. A round is an E-step, then an M-step:",
            aligned(
                r"r_{ij} = \frac{\pi_j\,\mathcal N(x_i \mid \mu_j, \Sigma_j)}"
                r"{\sum_l \pi_l\,\mathcal N(x_i \mid \mu_l, \Sigma_l)}",
                r"N_j = \textstyle\sum_i r_{ij}, \qquad \pi_j = N_j / n",
                r"\mu_j = \textstyle\sum_i r_{ij}\,x_i \,/\, N_j",
                r"\Sigma_j = \textstyle\sum_i r_{ij}\,(x_i - \mu_j)(x_i - \mu_j)^\top /\, N_j",
            ),
            "The table sets the book's printed values beside those computed here.",
            "Doing it by hand? The usual slips are taking the covariance around the *old* mean, "
            "and reading 0.1 as a standard deviation. **Show the working**, below, has every "
            "term of every sum.",
        ],
        Picture(replace(scene, timeline=replace(scene.timeline, opens=1))),
        run.recipe,
        worked=run,
    )


def _snapshots() -> Slide:
    run = example("watermelon")
    trace = run.trace
    panels = {
        area: replace(
            _contours(run, [step]),
            title=f"Round {step}",
            caption=f"log-likelihood {wording.score(trace.objective[step])}",
        )
        for area, step in zip("abcd", ROUNDS, strict=True)
    }
    scene = Scene(panels, ["a b", "c d"], "1fr 1fr", "1fr 1fr", names=run.names([]))
    gains = [
        wording.number(trace.objective[b] - trace.objective[a], 3) for a, b in ((0, 1), (1, 5))
    ]
    return Slide(
        [
            "The book draws the fit after 5, 10, 20 and 50 rounds. Here are the same four moments.",
            f"Round 1 gains {gains[0]} in log-likelihood, by shrinking three very wide Gaussians "
            f"onto the data. The next four gain only {gains[1]} together: the components are "
            "nearly alike, so each melon is shared almost evenly. Then small differences feed on "
            "themselves, and the components part.",
            "A melon's colour mixes its responsibilities; point at one to read them. Its cluster "
            "is the component with the largest:",
            Formula(r"\text{cluster}(x_i) = \arg\max_j\; r_{ij}"),
        ],
        Picture(scene),
        run.recipe,
        [[_members(trace, {f"round {step}": step for step in ROUNDS})]],
        run,
    )


def _close_up(curve: Plot, trace: Trace) -> Plot:
    """Without the early rounds' large gains, which would flatten the plateau and its end."""
    limits = style.padded(trace.objective[ROUNDS[-2]], trace.objective[-1], 0.1)
    layout = curve.layout | {"yaxis": curve.layout["yaxis"] | {"range": limits}}
    return replace(curve, layout=layout, caption="the top of the curve")


def _after() -> Slide:
    run, last = example("watermelon", stopping={}), ROUNDS[-1]
    trace = run.trace
    steps = [*range(last, 80), *range(80, trace.n_steps, 5), trace.n_steps]
    snapshots = Snapshots(trace, steps)
    staged = StagedGaussians(run, gaussian_stage(run, {}), snapshots)
    scene = fit_scene(
        run,
        WIDE,
        main=_contours(run, steps),
        curve=_close_up(snapshots.curve(), trace),
        numbers=staged.table(run.names([])),
    )
    gains = np.diff(trace.objective)
    peak = last + int(gains[last:].argmax())
    *others, final = np.flatnonzero(trace.labels(last) != trace.labels()) + 1
    return Slide(
        [
            f"The book stops after {last} rounds, and the run looks finished: the last round gains "
            f"only {wording.number(gains[last - 1], 1)}. But this is a *plateau*, not a peak.",
            f"Left running, EM speeds up again. Round {peak + 1} gains "
            f"{wording.number(gains[peak], 2)}, melons {', '.join(map(str, others))} and {final} "
            f"change cluster, and the run settles after {trace.n_steps} rounds:",
            aligned(
                *(
                    rf"\ell(\theta_{{{step}}}) = {trace.objective[step]:.4f}"
                    for step in (last, trace.n_steps)
                )
            ),
            f"Press **Play** to watch from round {last} on. The book's figures are right for "
            f"{last} rounds; a fixed number of rounds just cannot tell a pause from an ending.",
        ],
        Picture(replace(scene, timeline=snapshots.timeline())),
        run.recipe,
        [[_members(trace, {f"round {last}": last, "convergence": trace.n_steps})]],
        run,
    )


def slide(values: Values) -> Slide:
    return {"first": _round_one, "snapshots": _snapshots, "after": _after}[values["part"]]()


LESSON = Lesson(
    "Watermelon",
    "The watermelon, round by round",
    slide,
    (parts({"first": "Round 1", "snapshots": "Rounds 5, 10, 20, 50", "after": "After 50"}),),
)
