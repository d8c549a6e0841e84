"""A run in the player, with the controls that change only how it looks."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from emview.figures.stage import PRINCIPAL, chosen_axes
from emview.figures.view import View
from emview.figures.views import view_of
from emview.options import Choice, resolved
from emview.player.payload import pack
from emview.recipe import fingerprint
from emview.runs import Run
from emview.widgets.controls import control
from emview.widgets.memory import remembered
from emview.widgets.player import play
from emview.widgets.session import FIT


def axis_controls(names: list[str]) -> None:
    """Which two columns to draw, where there are more than two."""
    if len(names) <= 2:
        return
    axes = chosen_axes(names, FIT.recipe.look.get("axes"))

    def choose(side: int, name: str) -> None:
        pair = list(axes)
        pair[side] = name
        if name != PRINCIPAL and pair[1 - side] in (name, PRINCIPAL):
            spare = next(other for other in names if other != name)
            pair[1 - side] = axes[side] or spare
        FIT.change(lambda recipe: recipe.with_look(axes=pair))

    compact = {"label_visibility": "collapsed", "width": 185}
    across = {PRINCIPAL: "Principal plane"} | {name: f"x: {name}" for name in names}
    option = Choice(name="x", label="Horizontal axis", default=None, choices=across)
    control(option, axes[0], lambda name: choose(0, name), "look", **compact)
    if axes[0] != PRINCIPAL:
        up = {name: f"y: {name}" for name in names}
        option = Choice(name="y", label="Vertical axis", default=None, choices=up)
        control(option, axes[1], lambda name: choose(1, name), "look", **compact)


def look_controls(run: Run) -> None:
    view = view_of(run, FIT.recipe)
    axis_controls(view.axis_choices)

    def set_look(name: str, value: Any) -> None:
        FIT.change(lambda recipe: recipe.with_look(**{name: value}))

    values = resolved(view.options, FIT.recipe.look)
    for option in view.options:
        control(option, values[option.name], partial(set_look, option.name), "look")


def packed_scene(run: Run) -> bytes:
    recipe = FIT.recipe
    key = run.key, fingerprint([recipe.look, recipe.names])
    return remembered("scenes", key, lambda: pack(view_of(run, recipe).scene()))


def run_player(run: Run) -> None:
    def drag(event: Mapping[str, Any]) -> None:
        view: View = view_of(FIT.run(), FIT.recipe)
        FIT.change(lambda recipe: recipe.with_start(view.dragged(event)))

    with st.container(key="stage"):
        play(packed_scene(run), "fit-player", drag)
