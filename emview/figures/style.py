"""The look that all charts share. It is the same on light and dark backgrounds."""

import html
from typing import Any

from emview.palette import NEUTRAL
from emview.player.scene import Figure, Plot, Scene

INK = "var(--ink)"  # The player puts the theme's text colour in its place.
CLEAR = "rgba(0,0,0,0)"
GRID = "rgba(128,128,128,0.16)"
FAINT = "rgba(128,128,128,0.45)"
WARNING = "#d55e00"


def _shortened(text: object, longest: int) -> str:
    return str(text) if len(str(text)) <= longest else str(text)[: longest - 1] + "…"


def plain(text: object, longest: int = 40) -> str:
    """Users' text made safe for Plotly, which would render its tags, links and %{fields}."""
    escaped = html.escape(_shortened(text, longest), quote=False)
    return escaped.replace("%", "&#37;").replace("$", "&#36;")


def _plain_in_3d(text: str) -> str:
    """WebGL labels render tags but show entities as typed, so look-alikes stand in for markup."""
    return _shortened(text, 24).replace("<", "＜").replace(">", "＞").replace("%{", "%｛")


def axis(title: str = "", **settings: Any) -> Figure:
    """An axis. The title may be users' text."""
    return {
        "title": {"text": plain(title), "standoff": 6} if title else {"text": ""},
        "gridcolor": GRID,
        "linecolor": FAINT,
        "zeroline": False,
        "automargin": True,
        "exponentformat": "power",
        "minexponent": 6,
    } | settings


def layout(x: Figure | None = None, y: Figure | None = None, **settings: Any) -> Figure:
    return {
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "margin": {"l": 48, "r": 12, "t": 8, "b": 36},
        "showlegend": False,
        "hoverlabel": {"namelength": -1},
        "xaxis": x or axis(),
        "yaxis": y or axis(),
    } | settings


def layout_3d(x: str, y: str, z: str, ranges: list[Any]) -> Figure:
    axes = {
        f"{name}axis": {
            "title": {"text": _plain_in_3d(title), "font": {"size": 11}},
            "range": limits,
            "gridcolor": NEUTRAL,  # WebGL loses a translucent grid.
            "zeroline": False,
            "showbackground": False,
            "showspikes": False,
            "nticks": 5,
            "tickfont": {"size": 10},
        }
        for name, title, limits in zip("xyz", (x, y, z), ranges, strict=True)
    }
    camera = {"eye": {"x": -0.65, "y": -1.6, "z": 0.75}, "center": {"x": 0, "y": 0, "z": -0.24}}
    shape = {"aspectmode": "manual", "aspectratio": {"x": 1.1, "y": 1.1, "z": 0.6}}
    return {
        "paper_bgcolor": CLEAR,
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
        "showlegend": False,
        "hovermode": False,
        "scene": axes | shape | {"camera": camera, "hovermode": False},
    }


def padded(low: float, high: float, share: float = 0.07) -> list[float]:
    margin = (high - low) * share or abs(high) * share or 1.0
    return [float(low - margin), float(high + margin)]


def single(plot: Plot, height: int = 320, **settings: Any) -> Scene:
    """One chart as a scene of its own."""
    return Scene({"chart": plot}, ["chart"], height=height, **settings)
