"""Three coins: hidden variables, and one EM step with every number in view."""

from dataclasses import replace
from itertools import product

import numpy as np

from emcore import Trace
from emcore.arrays import Floats
from emcore.coins import equally_likely
from emview import wording
from emview.figures import style
from emview.lessons.examples import exactly, example, fit_scene
from emview.lessons.lesson import Formula, Lesson, Picture, Slide, aligned
from emview.options import Number, Values
from emview.player.scene import Figure, Plot, Table, Track
from emview.runs import Run
from emview.working.notation import TIMES, Notation, fraction

STEPS = 2  # The second shows that nothing moves any more.
BOOK_STARTS = [(0.5, 0.5, 0.5), (0.46, 0.55, 0.67)]
FAR_STARTS = list(product((0.2, 0.8), (0.15, 0.9), (0.1, 0.85)))
OWN_COLOUR = style.WARNING
COLUMNS, ROWS = "repeat(2, minmax(0, 1fr))", "minmax(0, 1fr) 124px"


def _start(pi: float, p: float, q: float) -> dict[str, list]:
    return {"weights": [pi, round(1 - pi, 6)], "probabilities": [[p], [q]]}


def _path(trace: Trace) -> Floats:
    """(steps + 1, 3): π, p and q."""
    states = map(trace.state, range(STEPS + 1))
    return np.array([[s["weights"][0], *s["probabilities"][:, 0]] for s in states])


def _surface(heads: float, paths: Floats) -> Plot:
    """paths: (starts, steps + 1, 3), the visitor's own first."""
    sheet: Figure = dict(zip("xyz", equally_likely(heads), strict=True)) | {
        "type": "surface",
        "opacity": 0.55,
        "colorscale": [[0, "#b9c6d8"], [1, "#5f7fb2"]],
        "showscale": False,
        "hoverinfo": "skip",
        "contours": {name: {"highlight": False} for name in "xyz"},
    }
    data, tracks = [sheet], []
    for chosen, shade, size in ((paths[1:], style.INK, 4), (paths[:1], OWN_COLOUR, 8)):
        dots = {"type": "scatter3d", "mode": "markers", "hoverinfo": "skip"}
        starts = dict(zip("xyz", chosen[:, 0].T, strict=True))
        for axis, values in zip("xyz", chosen.T, strict=True):  # (steps + 1, starts)
            legs = np.stack(np.broadcast_arrays(values[:1], values, np.nan), axis=2)
            tracks.append(Track(len(data) + 1, axis, legs.reshape(len(values), -1)))
            tracks.append(Track(len(data) + 2, axis, values))
        data += [
            dots | starts | {"marker": {"color": shade, "size": size, "symbol": "circle-open"}},
            dots | {"mode": "lines", "line": {"color": shade, "width": size / 2 + 1}},
            dots | {"marker": {"color": shade, "size": size}},
        ]
    layout = style.layout_3d("π", "p", "q", [[0, 1]] * 3)
    for axis in "xyz":
        layout["scene"][f"{axis}axis"] |= {"dtick": 0.5}
        layout["scene"][f"{axis}axis"]["title"]["font"]["size"] = 16
    layout["scene"] |= {
        "aspectratio": {"x": 1, "y": 1, "z": 0.85},
        "camera": {"eye": {"x": 1.7, "y": -0.95, "z": 0.55}, "center": {"z": -0.15}},
    }
    caption = "○ a start, ● where it lands; drag to turn"
    return Plot("Equally likely answers", data, layout, tracks, caption=caption)


def _landings(traces: list[Trace]) -> Table:
    def cells(trace: Trace, step: int) -> list[str]:
        path = _path(trace)
        numbers = (wording.number(value, 5, 1) for value in (*path[step], trace.objective[step]))
        return [", ".join(f"{value:g}" for value in path[0]), *numbers]

    rows = [[cells(trace, step) for trace in traces] for step in range(STEPS + 1)]
    columns = ["start π, p, q", "π", "p", "q", "log-likelihood"]
    return Table("Where starts land", columns, rows, False, caption="yours, then two from the book")


def first_step(run: Run) -> tuple[Formula, Formula]:
    """The E-step and the M-step, with this run's numbers."""
    write, tosses, path = Notation(), run.inputs.x[:, 0], _path(run.trace)
    heads, tails = int(tosses.sum()), int((1 - tosses).sum())
    (pi, p, q), new = path[0], [write.number(value) for value in path[1]]
    shares = run.trace.responsibilities(0)[[tosses.argmax(), tosses.argmin()]]  # Heads, tails.

    def bayes(side: int, by_b: float, by_c: float) -> str:
        b, c = write.product(pi, by_b), write.product(1 - pi, by_c)
        return f"{fraction(b, f'{b} + {c}')} = {write.number(shares[side, 0])}"

    def credited(coin: int) -> tuple[str, str]:
        """The heads, and all the tosses, that are put down to a coin."""
        its_heads = f"{heads}{TIMES}{write.number(shares[0, coin])}"
        return its_heads, f"{its_heads} + {tails}{TIMES}{write.number(shares[1, coin])}"

    return (
        aligned(f"r_H = {bayes(0, p, q)}", f"r_T = {bayes(1, 1 - p, 1 - q)}"),
        aligned(
            rf"\pi = ({credited(0)[1]}) / {len(tosses)} = {new[0]}",
            f"p = {fraction(*credited(0))} = {new[1]}",
            f"q = {fraction(*credited(1))} = {new[2]}",
        ),
    )


def slide(values: Values) -> Slide:
    start = _start(values["pi"], values["p"], values["q"])
    run = example("three_coins", start=start, stopping=exactly(STEPS))
    tosses = run.inputs.x[:, 0]
    traces = [run.trace] + [
        run.model.fit(tosses, start=_start(*other), tol=0, max_iter=STEPS)
        for other in BOOK_STARTS + FAR_STARTS
    ]
    scene = fit_scene(
        run,
        ["main side", "numbers numbers"],
        side=_surface(tosses.mean(), np.stack([_path(trace) for trace in traces])),
        numbers=_landings(traces[:3]),
    )
    shares = replace(scene.panels["main"], title="Which coin was it?", caption="blue: B; orange: C")
    scene = replace(scene, panels={**scene.panels, "main": shares})
    seen = "\N{NO-BREAK SPACE}".join(f"{toss:.0f}" for toss in tosses)
    e_step, m_step = first_step(run)
    return Slide(
        [
            "Coin A (heads with chance $\\pi$) picks coin B (heads $p$) or coin C (heads $q$). We "
            f"see only the second toss: **{seen}**, "
            "where 1 is heads. Which coin made it is a *hidden variable*.",
            "**E-step.** By Bayes' rule, the chance that a head or a tail came from B:",
            e_step,
            "**M-step.** Count as if those shares were facts:",
            m_step,
        ],
        Picture(replace(scene, view="coins", columns=COLUMNS, rows=ROWS)),
        run.recipe,
        [
            [
                "#### Why not just maximise?",
                "If we saw which coin was tossed, each chance would be a simple count. We do not, "
                "so the likelihood of a toss $y$ adds up both stories, and the logarithm of a sum "
                "does not split into easy pieces:",
                Formula(r"P(y) = \pi\,p^{y}(1-p)^{1-y} + (1-\pi)\,q^{y}(1-q)^{1-y}"),
                "EM fills in the hidden variable with its probabilities, called "
                "*responsibilities*, counts, and repeats.",
            ],
            [
                "#### Why every start gives another answer",
                "Single tosses reveal one number only, the overall chance of heads:",
                Formula(rf"\pi p + (1-\pi)\,q = {tosses.mean():g}"),
                "Every point on that surface explains the tosses equally well, so the model is "
                "*not identifiable*. EM reaches the surface in one step and has no reason to move "
                "along it. More tosses would not help; several tosses of the same hidden coin "
                "would, as in the Fit page's *Two coins*. The example is from Li Hang, "
                "*Statistical Learning Methods*, chapter 9.",
            ],
        ],
        run,
    )


LESSON = Lesson(
    "Three coins",
    "Three coins",
    slide,
    tuple(
        Number(name=name, label=label, default=value, low=0.01, high=0.99, step=0.01, slider=True)
        for name, label, value in (
            ("pi", "Start π", 0.4),
            ("p", "Start p", 0.6),
            ("q", "Start q", 0.7),
        )
    ),
)
