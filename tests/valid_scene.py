"""Checks that a scene is small enough, and that Plotly knows every attribute in it."""

import plotly.graph_objects as go

from emview.player.payload import pack
from emview.player.scene import Coarse, Plot


def unwrapped(value):
    if isinstance(value, dict):
        return {key: unwrapped(item) for key, item in value.items()}
    if isinstance(value, list):
        return [unwrapped(item) for item in value]
    if isinstance(value, str):
        return value.replace("var(--ink)", "black")
    return value.values if isinstance(value, Coarse) else value


def check(scene, by_plotly=True):
    assert len(pack(scene)) < 3_000_000
    assert set(scene.panels) == set(" ".join(scene.areas).split()) - {"."}
    for plot in scene.panels.values():
        if isinstance(plot, Plot) and by_plotly:
            figure = go.Figure(unwrapped(list(plot.data)), unwrapped(plot.layout))
            for track in plot.tracks:
                assert len(unwrapped(track.values)) <= len(scene.timeline.labels)
                if not track.blend:
                    target = figure.layout if track.trace is None else figure.data[track.trace]
                    target[track.attribute] = unwrapped(track.values)[-1]
