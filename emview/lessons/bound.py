"""Why the likelihood never falls: Jensen's inequality, and the bound along one parameter."""

from functools import cache

import numpy as np

from emcore.bound import along, jensen
from emview import wording
from emview.figures import style
from emview.figures.bound import BOUND, GAP, after_e, after_m, bound_scene, mixture_of
from emview.lessons.examples import exactly, example
from emview.lessons.lesson import Block, Formula, Lesson, Picture, Slide, aligned, parts
from emview.options import Number, Values
from emview.player.scene import Figure, Plot, Scene, Timeline, Track
from emview.recipe import as_lists
from emview.runs import Run

STEPS = 6
WEIGHTS = np.linspace(0.01, 0.99, 50)
MIDDLE, WIDEST = 2.0, 1.8  # Of the two values in the picture of Jensen's inequality.


@cache
def _populations() -> dict[str, list]:
    return as_lists(example("crabs").trace.parameters())


def one_weight(weight: float) -> Run:
    """Pearson's crabs with both Gaussians known, which leaves one free parameter."""
    start = _populations() | {"weights": [weight, round(1 - weight, 6)]}
    return example("crabs", start=start, fixed=["means", "covariances"], stopping=exactly(STEPS))


def _climb(run: Run) -> Scene:
    trace = run.trace
    states = [trace.state(step) for step in range(STEPS + 1)]
    visited = [float(state["weights"][0]) for state in states]
    none, whole = (states[0] | {"weights": np.array([w, 1.0 - w])} for w in (0, 1))
    line = along(mixture_of(trace), none, whole, np.union1d(WEIGHTS, visited), states[:-1])
    moments = [
        moment
        for t in range(STEPS)
        for moment in (
            after_e(trace, t + 1, visited[t], t),
            after_m(trace, t + 1, visited[t + 1], t),
        )
    ]
    return bound_scene(trace, line, moments, style.axis("the weight θ"), opens=3)


def _chord() -> Scene:
    """Two values close in on their mean, and the gap between the curve and the chord closes."""
    spreads = np.linspace(WIDEST, 0, 10)
    pairs = MIDDLE + spreads[:, None] * np.array([-1, 1])
    means, on_curve, on_chord = np.array([jensen(pair, np.full(2, 0.5)) for pair in pairs]).T
    y = np.linspace(0.1, 2 * MIDDLE, 120)
    label: Figure = {"mode": "markers+text", "textfont": {"size": 15}}
    data: list[Figure] = [
        {"x": y, "y": np.log(y), "mode": "lines", "line": {"color": style.INK, "width": 3}},
        {"mode": "lines+markers", "line": {"color": BOUND, "width": 3}, "marker": {"size": 9}},
        {"x": [means[0]] * 2, "mode": "lines", "line": {"color": GAP, "width": 4}},
        label
        | {"x": means[:1], "y": on_curve[:1], "textposition": "top left"}
        | {
            "text": [f"log of the mean: {on_curve[0]:.3f}"],
            "marker": {"color": style.INK, "size": 12},
        },
        label
        | {"x": means[:1], "textposition": "bottom right"}
        | {"marker": {"color": BOUND, "size": 12}},
    ]
    tracks = [
        Track(1, "x", pairs),
        Track(1, "y", np.log(pairs)),
        Track(2, "y", np.column_stack([on_chord, on_curve])),
        Track(4, "y", on_chord[:, None]),
        Track(
            4, "text", [[f"mean of the logs: {wording.number(value, 4, 1)}"] for value in on_chord]
        ),
    ]
    x, up = style.axis("y", range=[0, 2 * MIDDLE]), style.axis("log y", range=[-2, 1.6])
    plot = Plot(
        "Jensen's inequality",
        data,
        style.layout(x, up, hovermode=False),
        tracks,
        caption="play to bring the two values together",
    )
    labels = [f"y = {low:.1f} and {high:.1f}" for low, high in pairs]
    return Scene({"main": plot}, ["main"], timeline=Timeline(labels, opens=0))


JENSEN: list[Block] = [
    "The logarithm bends downwards, so a chord lies under it: the mean of the logs is at most "
    "the log of the mean. For shares $r_j$ that add up to 1,",
    Formula(r"\log \sum_j r_j\,y_j \;\ge\; \sum_j r_j \log y_j ."),
    "The likelihood of a row is a sum over its hidden component $j$. Multiply and divide each "
    "term by *any* shares, and it becomes such a mean:",
    aligned(
        r"\log p(x) = \log \sum_j r_j\,\frac{p(x, j)}{r_j}",
        r"&\ge \sum_j r_j \log \frac{p(x, j)}{r_j} .",
    ),
    "The two sides meet when all the $y_j$ are equal, so the shares $r_j \\propto p(x, j)$ close "
    "the gap. Those are the responsibilities, and choosing them is the E-step.",
]
CLIMB: list[Block] = [
    "For any responsibilities $r$, Jensen's inequality puts a bound under the log-likelihood:",
    aligned(
        r"\ell(\theta) &\ge Q(\theta) + H",
        r"Q(\theta) = \textstyle\sum_{i,j} r_{ij} \log p(x_i, j \mid \theta)",
        r"H = \textstyle-\sum_{i,j} r_{ij} \log r_{ij}",
    ),
    "The **E-step** picks the $r$ that lifts the bound until it touches $\\ell$ at the current "
    "$\\theta$. The **M-step** climbs to the bound's peak, and $\\ell$ is at least as high there:",
    Formula(r"\ell(\theta_{t+1}) \ge Q(\theta_{t+1}) + H \ge Q(\theta_t) + H = \ell(\theta_t)"),
    "Here $\\theta$ is a single number: the share of Pearson's 1,000 crabs that belong to the "
    "first of two known populations. Press **Next** to take half a step.",
]
BELOW: list[list[Block]] = [
    [
        "#### What the gap is",
        "The gap measures how far the responsibilities in use are from those that $\\theta$ would "
        "give. It is a Kullback–Leibler divergence, so it is never negative:",
        Formula(
            r"\ell(\theta) - Q(\theta) - H = "
            r"\sum_{i,j} r_{ij} \log \frac{r_{ij}}{p(j \mid x_i, \theta)}"
        ),
        "An M-step opens it, and the next E-step closes it. The entropy $H$ does not depend on "
        "$\\theta$, which is why the M-step need only maximise $Q$.",
    ],
    [
        "#### Why EM can be slow",
        "The bound bends more sharply than the log-likelihood, so its peak falls short. The more "
        "the components overlap, the more the hidden labels would have told us, the sharper the "
        "bend and the shorter the step.",
        "Never falling is not the same as reaching the top: EM stops wherever the slope is zero. "
        "The **Bound** tab on the Fit page draws this picture for any step of your own run.",
    ],
]


def slide(values: Values) -> Slide:
    run = one_weight(values["weight"])
    if values["part"] == "jensen":
        return Slide(JENSEN, Picture(_chord()), run.recipe)
    return Slide(CLIMB, Picture(_climb(run)), run.recipe, BELOW, run)


LESSON = Lesson(
    "The bound",
    "Why the likelihood never falls",
    slide,
    (
        parts({"jensen": "Jensen's inequality", "climb": "Climbing the bound"}),
        Number(
            name="weight",
            label="Start θ",
            default=0.9,
            low=0.05,
            high=0.95,
            step=0.05,
            slider=True,
            applies=lambda values: values["part"] == "climb",
        ),
    ),
)
