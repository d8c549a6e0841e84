"""The part of the picture that belongs to each prototype."""

from collections.abc import Sequence

import numpy as np

from emcore.arrays import Floats, Ints
from emview.palette import colour
from emview.player.scene import Clock, Coarse, Figure, Track

Layer = tuple[list[Figure], list[Track]]  # Traces, and tracks that count from the first of them.
TINT = 0.11
DIRECTIONS = 40


def cells(costs: Floats, ranges: Sequence[Sequence[float]]) -> list[Floats]:
    """Where each of k costs is the least, as polygons, if their differences are linear.

    costs: (k, 3), at the view's lower left, lower right and upper left corners.
    """
    slopes = (costs[:, 1:] - costs[:, :1]).T
    low, high = np.transpose(ranges)
    polygons = []
    for j in range(len(costs)):
        corners, unused = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]]), np.arange(len(costs)) != j
        while len(corners):
            excess = (corners @ (slopes[:, [j]] - slopes) + costs[j, 0] - costs[:, 0]) * unused
            rival = excess.max(axis=0).argmax()
            if excess[:, rival].max() <= 0:
                break
            corners, unused[rival] = _clipped(corners, excess[:, rival]), False
        polygons.append(low + corners * (high - low))
    return polygons


def _clipped(corners: Floats, excess: Floats) -> Floats:
    """The part of a convex polygon where a linear function, given at its corners, is ≤ 0."""
    kept = []
    for i in range(len(corners)):
        before, now = excess[i - 1], excess[i]
        if (before > 0) != (now > 0):
            kept.append(corners[i - 1] + (corners[i] - corners[i - 1]) * before / (before - now))
        if now <= 0:
            kept.append(corners[i])
    return np.reshape(kept, (-1, 2))


def outlines(places: Floats, labels: Ints, k: int) -> list[Floats]:
    """A polygon through each cluster's outermost points. places: (2, n)."""
    angles = np.linspace(0, 2 * np.pi, DIRECTIONS, endpoint=False)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    polygons = []
    for j in range(k):
        own = places[:, labels == j]
        if own.size:
            spans = np.ptp(own, axis=1, keepdims=True)
            own = own[:, (directions @ (own / np.where(spans > 0, spans, 1))).argmax(axis=1)]
        polygons.append(own.T)
    return polygons


def filled(polygons: Sequence[Sequence[Floats]], clock: Clock = "moved") -> Layer:
    """polygons: for each slot, one for each cluster."""
    most = 1 + max(len(polygon) for slot in polygons for polygon in slot)
    corners = np.full((len(polygons[0]), 2, len(polygons), most), np.nan)
    for t, slot in enumerate(polygons):
        for j, polygon in enumerate(slot):
            if len(polygon):
                corners[j, :, t] = polygon[:1].T
                corners[j, :, t, : len(polygon)] = polygon.T
    traces = [
        {
            "mode": "lines",
            "fill": "toself",
            "fillcolor": colour(j, TINT),
            "line": {"color": colour(j, 0.35), "width": 1},
            "hoverinfo": "skip",
        }
        for j in range(len(corners))
    ]
    tracks = [
        Track(j, name, Coarse(along), clock)
        for j, both in enumerate(corners)
        for name, along in zip("xy", both, strict=True)
    ]
    return traces, tracks


def painted(x: Floats, y: Floats, labels: Ints, k: int) -> Layer:
    """Regions of any shape. labels: (slots, y, x)."""
    scale = [[(j + end) / k, colour(j, 1.3 * TINT)] for j in range(k) for end in (0, 1)]
    trace = {"type": "heatmap", "x": x, "y": y, "zmin": -0.5, "zmax": k - 0.5, "colorscale": scale}
    return [trace | {"showscale": False, "hoverinfo": "skip"}], [Track(0, "z", labels)]
