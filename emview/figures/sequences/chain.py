"""The hidden chain, as a state diagram and as a matrix."""

from typing import Any

import numpy as np

from emcore.arrays import Floats
from emview.figures import style
from emview.palette import colour
from emview.player.scene import Figure, Plot, Track

MOST_ARROWS = 30
MOST_LABELLED = 3  # States, beyond which numbers would cover the diagram.
MOST_WRITTEN = 7  # States, beyond which they would not fit in the matrix.
FAINTEST = 0.005  # A rarer move has no arrow.
UNSAID = " "  # Plotly never brings back a label that was once empty.
RADIUS = 0.27  # Of a state's disc, when the discs lie on the unit circle.


def bytes_per_step(k: int) -> int:
    return 16 * k * k + 32 * min(k * k, MOST_ARROWS)


def probability(value: float) -> str:
    """Two decimals, with 0 and 1 kept for what is impossible and certain."""
    if value in (0, 1):
        return f"{value:.0f}"
    return "<.01" if value < 0.005 else ">.99" if value >= 0.995 else f"{value:.2f}"[1:]


def matrix(transitions: Floats) -> Plot:
    """transitions: (slots, k, k)."""
    k = transitions.shape[1]
    states = list(range(1, k + 1))
    cells: Figure = {
        "type": "heatmap",
        "x": states,
        "y": states,
        "zmin": 0,
        "zmax": 1,
        "xgap": 2,
        "ygap": 2,
        "colorscale": [[0, "rgba(128,138,155,0.08)"], [1, "rgba(128,138,155,0.65)"]],
        "showscale": False,
        "hovertemplate": "from %{y} to %{x}: %{z:.4g}<extra></extra>",
    }
    tracks = [Track(0, "z", transitions)]
    if k <= MOST_WRITTEN:
        font = {"color": style.INK, "size": 13 if k <= 4 else 10}
        cells |= {"texttemplate": "%{text}", "textfont": font}
        texts = [[[style.plain(probability(p)) for p in row] for row in a] for a in transitions]
        tracks.append(Track(0, "text", texts))
    labels = [f'<b style="color:{colour(j)}">{j + 1}</b>' for j in range(k)]
    ticks: dict[str, Any] = {"tickvals": states, "ticktext": labels, "showgrid": False}
    ticks |= {"showline": False, "fixedrange": True}
    layout = style.layout(
        style.axis(side="top", **ticks),
        style.axis(autorange="reversed", **ticks),
        margin={"l": 26, "r": 10, "t": 22, "b": 8},
        dragmode=False,
    )
    return Plot("Transitions", [cells], layout, tracks, caption="from row to column", short=True)


def _route(start: complex, end: complex, radius: float) -> Any:
    """Points of an arrow, as complex numbers: a bow between two discs, or a loop outside one."""
    if start == end:
        outwards = start / abs(start)
        turns = np.exp(1j * np.linspace(-2.0, 2.0, 21))
        return start + outwards * radius * (1.35 + 0.8 * turns)
    t = np.linspace(0, 1, 61)
    bow = start + (end - start) * (t + 0.36j * t * (1 - t))
    return bow[(np.abs(bow - start) > radius) & (np.abs(bow - end) > 1.15 * radius)]


def diagram(transitions: Floats) -> Plot:
    """transitions: (slots, k, k)."""
    k = transitions.shape[1]
    first = np.pi if k == 2 else np.pi / 2 + np.pi / k
    nodes = np.exp(1j * (first - 2 * np.pi * np.arange(k) / k))
    radius = min(RADIUS, 2 / k)
    ranked = np.argsort(-transitions[-1], axis=None, kind="stable")[:MOST_ARROWS]
    moves = [(i, j) for i, j in (divmod(int(at), k) for at in ranked) if transitions[:, i, j].any()]
    data: list[Figure] = []
    tracks, spots, reach = [], [], [nodes + radius * 1j**quarter for quarter in range(4)]
    for i, j in moves:
        route, odds = _route(nodes[i], nodes[j], radius), transitions[:, i, j]
        # Labels inside a triangle would meet at its centre, so they sit nearer the arrow's tail.
        middle = route[len(route) // (4 if k > 2 and j == (i - 1) % k else 2)]
        aside = nodes[i] if i == j else 1j * (nodes[j] - nodes[i])
        spots.append(middle + aside / abs(aside) * (0.26 if i == j else 0.2))
        reach += [route, [spots[-1]]]
        tip = 14 if i == j else 10
        head: Figure = {
            "symbol": "arrow",
            "angleref": "previous",
            "size": [0] * (len(route) - 1) + [tip],
        }
        head |= {"color": colour(i), "opacity": 1, "line": {"width": 0}}
        tracks.append(Track(len(data), "line.width", 0.8 + 2.6 * odds))
        tracks.append(Track(len(data), "opacity", (odds >= FAINTEST).astype(int)))
        data.append(
            {"x": route.real, "y": route.imag, "mode": "lines+markers", "marker": head}
            | {"line": {"color": colour(i)}}
        )
    if k <= MOST_LABELLED:
        texts = [
            [style.plain(probability(a[move])) if a[move] >= FAINTEST else UNSAID for move in moves]
            for a in transitions
        ]
        tracks.append(Track(len(data), "text", texts))
        font = {"size": 11, "weight": 600, "color": [colour(i) for i, _ in moves]}
        data.append({"x": np.real(spots), "y": np.imag(spots), "mode": "text", "textfont": font})
    discs = {"size": 24 if k <= 6 else 15, "color": [colour(j) for j in range(k)]}
    data.append(
        {"x": nodes.real, "y": nodes.imag, "mode": "markers+text", "marker": discs}
        | {"text": [str(j + 1) for j in range(k)], "textfont": {"color": "#fff", "weight": 700}}
    )
    points = np.concatenate(reach)
    x, y = ([float(v.min() - 0.2), float(v.max() + 0.2)] for v in (points.real, points.imag))
    layout = style.layout(
        style.axis(range=x, visible=False),
        style.axis(range=y, visible=False, scaleanchor="x"),
        margin={"l": 4, "r": 4, "t": 0, "b": 2},
        dragmode=False,
        hovermode=False,
    )
    caption = f"the {MOST_ARROWS} likeliest moves" * (k * k > MOST_ARROWS)
    return Plot("States", data, layout, tracks, caption=caption, short=True)
