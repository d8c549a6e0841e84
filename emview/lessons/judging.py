"""Judging a clustering: pair counts, the indices built on them, and distances, on six melons."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from emcore import metrics
from emcore.arrays import Floats, Ints
from emcore.distances import VDM, Distance, Mahalanobis, Minkowski, pairwise
from emview import runs, wording
from emview.figures import style
from emview.lessons.examples import example
from emview.lessons.lesson import Block, Formula, Lesson, Picture, Slide, aligned, parts
from emview.options import Several, Values
from emview.palette import NEUTRAL, colour
from emview.player.scene import Coarse, Figure, Plot, Scene, Table, Timeline, Track
from emview.recipe import Recipe
from emview.runs import Run
from emview.working.notation import fraction

MELONS = [1, 2, 4, 10, 12, 13]  # As the book numbers them.
ROWS = np.array(MELONS) - 1
PAIRS = list(combinations(range(len(MELONS)), 2))
LIMITS = [0.15, 0.87], [0.0, 0.56]
GRID = 81
DISTANCES: dict[str, Distance] = {
    "Manhattan": Minkowski(1),
    "Euclidean": Minkowski(2),
    "p = 4": Minkowski(4),
    "Chebyshev": Minkowski(np.inf),
    "Mahalanobis": Mahalanobis(),
}
CENTRE = MELONS.index(4)


def _shown(index: Callable[..., float], *arguments: object) -> str:
    try:
        return wording.number(index(*arguments), 4, 1)
    except metrics.Undefined:
        return "undefined"


def _melons(run: Run, clusters: Ints | None, under: list[Figure], tracks: list[Track]) -> Plot:
    """The six melons over some other traces. Their shape is their label."""
    x, y = run.inputs.x[ROWS].T
    symbols = ["circle" if label == 0 else "square" for label in _labels(run)]
    shades = NEUTRAL if clusters is None else [colour(j) for j in clusters]
    dots = {"x": x, "y": y, "mode": "markers+text", "text": MELONS}
    dots |= {"marker": {"color": shades, "symbol": symbols, "size": 26}}
    across, up = (
        style.axis(name, range=limits, constrain="domain")
        for name, limits in zip(run.inputs.columns, LIMITS, strict=True)
    )
    return Plot(
        "Six melons",
        [*under, dots | {"textfont": {"color": "#fff", "size": 13}}],
        style.layout(across, up | {"scaleanchor": "x"}, hovermode=False),
        tracks,
        caption="● good, ■ not good" + "; colour: cluster" * (clusters is not None),
    )


def _labels(run: Run) -> Ints:
    assert run.inputs.labels is not None
    return run.inputs.labels[ROWS]


def _scene(plot: Plot, table: Table, timeline: Timeline) -> Scene:
    columns = "minmax(0, 13fr) minmax(0, 7fr)"
    table = replace(table, swatches=False, short=False)
    return Scene({"main": plot, "numbers": table}, ["main numbers"], columns, timeline=timeline)


def _segments(run: Run, pairs: list[list[int]]) -> tuple[Figure, list[Track]]:
    """A line through some of the melons for each slot, as the first trace."""
    x, y = ([run.inputs.x[ROWS[pair], u].tolist() for pair in pairs] for u in (0, 1))
    line = {"mode": "lines", "line": {"color": style.INK, "width": 2.5}}
    return line, [Track(0, "x", x), Track(0, "y", y)]


def _pairs(run: Run, clusters: Ints) -> tuple[list[Block], Scene]:
    labels, same = _labels(run), {True: "same", False: "differs"}
    lines = [
        [
            f"{MELONS[i]}, {MELONS[j]}",
            same[clusters[i] == clusters[j]],
            same[labels[i] == labels[j]],
            "abcd"[metrics.pair_counts(labels[[i, j]], clusters[[i, j]]).index(1)],
        ]
        for i, j in PAIRS
    ]
    rows = [lines[: count + 1] for count in range(len(PAIRS))]
    table = Table("Every pair", ["melons", "cluster", "label", "kind"], rows)
    line, tracks = _segments(run, [list(pair) for pair in PAIRS])
    timeline = Timeline([f"Pair {count + 1} of {len(PAIRS)}" for count in range(len(PAIRS))])
    a, b, c, d = metrics.pair_counts(labels, clusters)
    indices = (
        ("Jaccard", metrics.jaccard, fraction("a", "a + b + c")),
        ("Fowlkes–Mallows", metrics.fowlkes_mallows, fraction("a", r"\sqrt{(a + b)(a + c)}")),
        ("Rand", metrics.rand, fraction("a + d", "a + b + c + d")),
    )
    text: list[Block] = [
        "Clusters have no names, so we compare *pairs* with the known labels. A pair shares both "
        "a cluster and a label (*a*), only a cluster (*b*), only a label (*c*) or neither (*d*):",
        Formula(rf"a = {a}, \quad b = {b}, \quad c = {c}, \quad d = {d}"),
        aligned(
            *(
                rf"\text{{{name}}} = {rule} = \text{{{_shown(index, labels, clusters)}}}"
                for name, index, rule in indices
            )
        ),
        "Each is 1 for full agreement, but even random clusters score above 0. The *adjusted* "
        "Rand index takes away what chance would give, which leaves "
        f"**{_shown(metrics.adjusted_rand, labels, clusters)}**.",
    ]
    return text, _scene(_melons(run, clusters, [line], tracks), table, timeline)


def _shapes(run: Run, clusters: Ints) -> tuple[list[Block], Scene]:
    x = run.inputs.x[ROWS]
    apart = pairwise(x, x, 2)
    rows = [[str(m), *(f"{v:.2f}" for v in row)] for m, row in zip(MELONS, apart, strict=True)]
    table = Table("Euclidean distances", ["", *map(str, MELONS)], [rows])
    within = [pair for pair in PAIRS if clusters[pair[0]] == clusters[pair[1]]]
    across = [pair for pair in PAIRS if pair not in within]
    marked = {"Widest cluster": max(within, key=apart.__getitem__)}
    marked |= {"Narrowest gap": min(across, key=apart.__getitem__)} if across else {}
    lines: list[Figure] = [
        {"x": x[list(pair), 0], "y": x[list(pair), 1], "mode": "lines"}
        | {"name": f"{name.lower()}: {apart[pair]:.3f}"}
        | {"line": {"color": style.INK, "width": 2, "dash": dash}}
        for (name, pair), dash in zip(marked.items(), ("solid", "dot"), strict=False)
    ]
    plot = _melons(run, clusters, lines, [])
    legend = {"showlegend": True, "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"}}
    data = [*lines, plot.data[-1] | {"showlegend": False}]
    dunn, silhouette, bouldin = (
        rf"\text{{{_shown(index, x, clusters)}}}"
        for index in (metrics.dunn, metrics.silhouette, metrics.davies_bouldin)
    )
    text: list[Block] = [
        "Without labels, we ask whether clusters are tight and far apart.",
        aligned(
            r"\text{Dunn} = \frac{\text{narrowest gap}}{\text{widest cluster}} = " + dunn,
            r"\text{Silhouette} = \operatorname*{mean}_i \frac{b_i - a_i}{\max(a_i, b_i)} = "
            + silhouette,
            r"\text{Davies–Bouldin} = \operatorname*{mean}_j \max_{l \ne j} "
            rf"\frac{{s_j + s_l}}{{\lVert \mu_j - \mu_l \rVert}} = {bouldin}",
        ),
        "Here $a_i$ is a melon's mean distance to the rest of its cluster, and $b_i$ to the "
        "nearest other cluster. Higher is better, except for Davies–Bouldin.",
        "Its scatter $s_j$ is usually the mean distance to the centre $\\mu_j$. Zhou's book takes "
        "the mean distance between pairs instead, which gives "
        f"**{_shown(metrics.davies_bouldin_pairwise, x, clusters)}**.",
    ]
    return text, _scene(replace(plot, data=data, layout=plot.layout | legend), table, Timeline())


def _from_centre(run: Run, distance: Distance, places: Floats) -> Floats:
    space = distance.space(run.inputs.x, run.inputs.labels)
    found: Floats = pairwise(space.points[ROWS[[CENTRE]]], space.embed(places), space.p)[0]
    return found


def _distances(run: Run) -> tuple[list[Block], Scene]:
    x, y = (np.linspace(low, high, GRID) for low, high in LIMITS)
    places = np.column_stack([np.tile(x, GRID), np.repeat(y, GRID)])
    fields = np.stack([_from_centre(run, distance, places) for distance in DISTANCES.values()])
    fields /= fields.max(axis=1, keepdims=True)
    rings = {"type": "contour", "x": x, "y": y, "showscale": False, "autocontour": False}
    rings |= {"contours": {"coloring": "none", "start": 0.125, "end": 1, "size": 0.125}}
    rings |= {"line": {"color": colour(0, 0.7), "width": 1.3, "smoothing": 0}}
    plot = _melons(run, None, [rings], [Track(0, "z", Coarse(fields.reshape(-1, GRID, GRID)))])
    rows = []
    for distance in DISTANCES.values():
        found = _from_centre(run, distance, run.inputs.x[ROWS])
        rows.append([[str(MELONS[i]), f"{found[i]:.3f}"] for i in found.argsort()[1:]])
    table = Table(
        f"From melon {MELONS[CENTRE]}", ["melon", "distance"], rows, caption="nearest first"
    )
    text: list[Block] = [
        "Every index, and most methods, rest on a distance. Minkowski's has an order $p$:",
        Formula(r"d(x, y) = \Big(\sum_u \lvert x_u - y_u \rvert^p\Big)^{1/p}"),
        "At $p = 1$ it adds the differences (Manhattan), at $p = 2$ it is the straight line "
        "(Euclidean), and as $p \\to \\infty$ only the largest difference counts (Chebyshev).",
        "Mahalanobis' distance discounts directions in which melons with the same label differ "
        "anyway. $S$ is their covariance, here learnt from all thirty:",
        Formula(r"d(x, y) = \sqrt{(x - y)^\top S^{-1} (x - y)}"),
        "Each ring joins places that are equally far away. Step through the distances, and see "
        "the nearest melon change.",
    ]
    return text, _scene(plot, table, Timeline(list(DISTANCES), opens=0))


def _words() -> list[Block]:
    table = runs.load(Recipe("watermelon3")).table
    (codes, names), labels = table.codes("纹理"), table.codes("好瓜")[0]
    points = VDM(p=1).space(codes[:, None], labels).embed(np.arange(len(names))[:, None] * 1.0)
    apart = pd.DataFrame(pairwise(points, points, 1), columns=names).map("{:.3f}".format)
    return [
        "#### Distances between words",
        "Words have no differences to add up. The value difference metric calls two of them alike "
        "when their rows have the labels $c$ in alike proportions:",
        Formula(r"\mathrm{VDM}_p(a, b) = \sum_c \lvert P(c \mid a) - P(c \mid b) \rvert^p"),
        "With $p = 1$, for the texture (纹理) of the 17 melons of watermelon 3.0, which is clear "
        "(清晰), slightly blurred (稍糊) or blurred (模糊):",
        pd.concat([pd.DataFrame({"texture": names}), apart], axis=1),
    ]


def slide(values: Values) -> Slide:
    run = example("watermelon")
    if values["part"] == "distances":
        text, scene = _distances(run)
        return Slide(text, Picture(scene), run.recipe, [_words()])
    clusters = np.where(np.isin(MELONS, values["first"]), 0, 1)
    text, scene = (_pairs if values["part"] == "pairs" else _shapes)(run, clusters)
    return Slide(text, Picture(scene), run.recipe)


LESSON = Lesson(
    "Judging",
    "Judging a clustering",
    slide,
    (
        parts({"pairs": "With labels", "shapes": "Without labels", "distances": "Distances"}),
        Several(
            name="first",
            label="Melons in the blue cluster",
            default=[1, 2, 4, 13],
            choices={melon: str(melon) for melon in MELONS},
            applies=lambda values: values["part"] != "distances",
        ),
    ),
)
