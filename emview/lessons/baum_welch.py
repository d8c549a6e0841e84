"""Baum-Welch on boxes and balls: the trellis, then EM for a hidden Markov model."""

from dataclasses import replace

import numpy as np
import pandas as pd

from emcore.markov.baum_welch import BaumWelch
from emview import changes, runs
from emview.catalog.sequences import CHAINS
from emview.figures.sequences.trellis import Recursion, Worked, trellis_scene
from emview.figures.sequences.view import SequenceView
from emview.lessons.examples import exactly
from emview.lessons.lesson import Block, Formula, Lesson, Picture, Slide, aligned, parts
from emview.options import Values
from emview.recipe import Recipe
from emview.runs import Run
from emview.sources.sequences import SEQUENCE_SOURCES
from emview.working.notation import Notation, fraction

STEPS = 10
NAMES = ["Box 1", "Box 2", "Box 3"]
WRITE = Notation()


def boxes() -> Run:
    recipe = Recipe("boxes")
    dataset = runs.load(recipe, SEQUENCE_SOURCES)
    recipe = replace(changes.opened(recipe, dataset), stopping=exactly(STEPS))
    return runs.fit(recipe, dataset, CHAINS[recipe.method])


def _model(run: Run, step: int) -> pd.DataFrame:
    state = run.trace.state(step)
    columns = {"first, π": state["initial"]}
    columns |= {f"to box {j + 1}": column for j, column in enumerate(state["transitions"].T)}
    columns |= {f"{run.inputs.symbols['ball'][0]} ball": state["probabilities"][:, 0]}
    frame = pd.DataFrame(columns).map(WRITE.number)
    return pd.concat([pd.DataFrame({"box": np.arange(1, run.k + 1)}), frame], axis=1)


def _recursion_text(recursion: Recursion, run: Run, worked: Worked) -> list[Block]:
    tables = worked.tables
    total = Notation(6).number(tables.probability)
    if recursion == "forward":
        return [
            f"We see three balls: **{', '.join(worked.seen)}**. Each came from a hidden box $j$, "
            "with chance $b_j$, and each box was picked after the last, with chance $a_{ij}$:",
            _model(run, 0),
            "Instead of adding up every path of boxes, carry one number for each box forward: "
            "$\\alpha_t(j)$, the chance of the balls so far *and* of being in box $j$.",
            aligned(
                r"\alpha_1(j) = \pi_j\,b_j(x_1)",
                r"\alpha_t(j) = b_j(x_t)\textstyle\sum_i \alpha_{t-1}(i)\,a_{ij}",
                rf"P(x) = \textstyle\sum_j \alpha_T(j) = {total}",
            ),
        ]
    if recursion == "backward":
        return [
            "Later balls say something about an earlier box too. So run the other way: "
            "$\\beta_t(i)$ is the chance of the balls still to come, from box $i$.",
            aligned(
                r"\beta_T(i) = 1",
                r"\beta_t(i) = \textstyle\sum_j a_{ij}\,b_j(x_{t+1})\,\beta_{t+1}(j)",
            ),
            "Past times future gives the whole sequence, at any $t$. That is a good check on a "
            "hand calculation:",
            Formula(rf"P(x) = \sum_j \alpha_t(j)\,\beta_t(j) = {total}"),
        ]
    likeliest = run.trace.responsibilities(0).argmax(axis=1)
    path, singly = (", ".join(map(str, states + 1)) for states in (tables.path, likeliest))
    return [
        "Which *one* path of boxes is the most likely? Take the forward recursion, keep only the "
        "best way into each box instead of the sum, and remember where it came from:",
        aligned(
            r"\delta_1(j) = \pi_j\,b_j(x_1)",
            r"\delta_t(j) = b_j(x_t)\,\max_i\, \delta_{t-1}(i)\,a_{ij}",
        ),
        f"Walking back from the best last box gives **{path}**, with probability "
        f"{WRITE.number(tables.path_probability)}.",
        f"The most likely box at each time, taken one by one, is **{singly}**. The two questions "
        "differ, and so may their answers.",
    ]


def first_update(run: Run) -> Formula:
    """One parameter of each kind, with the numbers of the first step."""
    trace, method = run.trace, run.trace.method
    assert isinstance(method, BaumWelch)
    gamma, after = trace.responsibilities(0)[:, 0], trace.state(1)
    moves = method.expectations(trace.state(0)).moves[0, 0]
    stay = fraction(WRITE.number(moves), WRITE.total(gamma[:-1]))
    red = fraction(WRITE.total(gamma[run.inputs.x[:, 0] == 0]), WRITE.total(gamma))
    return aligned(
        rf"\pi_1 = \gamma_1(1) = {WRITE.number(after['initial'][0])}",
        rf"a_{{11}} = {stay} = {WRITE.number(after['transitions'][0, 0])}",
        rf"b_1(\text{{red}}) = {red} = {WRITE.number(after['probabilities'][0, 0])}",
    )


def _learning(run: Run) -> Slide:
    scene, trace = SequenceView(run, {}, NAMES).scene(), run.trace
    scene = replace(
        scene,
        panels={area: panel for area, panel in scene.panels.items() if area != "diagram"},
        areas=["series series series", "matrix emissions curve"],
        columns="repeat(3, minmax(0, 1fr))",
        timeline=replace(scene.timeline, opens=1),
    )
    before, first, last = (WRITE.number(p) for p in np.exp(trace.objective[[0, 1, -1]]))
    return Slide(
        [
            "Baum–Welch is EM with the boxes as the hidden variables.",
            "**E-step.** The chance of each box, and of each move, given all the balls:",
            aligned(
                r"\gamma_t(i) = \alpha_t(i)\,\beta_t(i) \,/\, P(x)",
                r"\xi_t(i, j) = \alpha_t(i)\,a_{ij}\,b_j(x_{t+1})\,\beta_{t+1}(j) \,/\, P(x)",
            ),
            "**M-step.** Count with those shares: the moves $\\sum_t \\xi_t(i, j)$ over the "
            "departures from box $i$, and its red balls over all its balls. For box 1:",
            first_update(run),
            f"One step raises $P(x)$ from {before} to {first}.",
        ],
        Picture(scene),
        run.recipe,
        [
            ["#### The whole model after one step", _model(run, 1)],
            [
                "#### Three balls are too few",
                f"After {STEPS} steps $P(x)$ is {last}: with {trace.n_parameters} free parameters, "
                "the model simply learns the three balls by heart. The Sequences page has longer "
                "series, on which the same steps find real structure. The example is from Li "
                "Hang, *Statistical Learning Methods*, chapter 10.",
            ],
        ],
    )


def slide(values: Values) -> Slide:
    run, part = boxes(), values["part"]
    if part == "update":
        return _learning(run)
    worked = Worked.of(run)
    scene = replace(trellis_scene(worked, part, NAMES), height=None)
    return Slide(_recursion_text(part, run, worked), Picture(scene), run.recipe)


LESSON = Lesson(
    "Baum–Welch",
    "Baum–Welch: boxes and balls",
    slide,
    (
        parts(
            {
                "forward": "Forward",
                "backward": "Backward",
                "update": "The EM step",
                "viterbi": "The best path",
            }
        ),
    ),
    page="sequences",
)
