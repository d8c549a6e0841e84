"""The plot of the table, and drawing on it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from emview import drawing
from emview.figures import style, table_plot
from emview.figures.stage import Stage
from emview.options import Choice
from emview.player.scene import Plot
from emview.recipe import OWN, Recipe, fingerprint
from emview.suggestions import first_recipe
from emview.widgets import text
from emview.widgets.controls import bound, control
from emview.widgets.data_page import history
from emview.widgets.data_page.history import Edited
from emview.widgets.memory import remembered
from emview.widgets.own_tables import fresh_name
from emview.widgets.player import play
from emview.widgets.session import FIT, tell
from emview.widgets.stage import axis_controls

HEIGHT = 500
LOOK, PEN, SPRAY = "Look", "Pen", "Spray"
HINTS = {LOOK: "", PEN: "click to add a point", SPRAY: "click or drag to spray points"}
SPREADS = {0.015: "Fine", 0.04: "Medium", 0.08: "Wide"}  # As shares of the axes.


def on_blank_canvas() -> bool:
    """A table needs a row, so the data stays as it is until the first stroke."""
    return bool(st.session_state.get("blank canvas") == FIT.dataset().key)


def open_canvas() -> None:
    st.session_state["blank canvas"] = FIT.dataset().key
    if _tool() == LOOK:
        st.session_state["drawing tool"] = SPRAY


def close_canvas() -> None:
    st.session_state["blank canvas"] = None


def _tool() -> str:
    return str(st.session_state.get("drawing tool", LOOK))


def _spread() -> float:
    return float(st.session_state.get("spray spread", 0.04))


def _stage() -> Stage:
    dataset, own, axes = FIT.dataset(), history.current(), FIT.recipe.look.get("axes")
    drawable = drawing.can_draw_on(dataset.table)
    limits = own.limits if own and not FIT.recipe.roles else None
    return remembered(
        "table stages",
        fingerprint([dataset.key, axes]),
        lambda: table_plot.table_stage(dataset.table, None if drawable else axes, limits),
    )


def _draw(stroke: Mapping[str, Any]) -> None:
    blank, own, table = on_blank_canvas(), history.current(), FIT.dataset().table
    if stroke.get("kind") != "stroke" or not (blank or drawing.can_draw_on(table)):
        return
    limits = drawing.CANVAS if blank else _stage().ranges[: len(table.features)]
    points = drawing.stroke_points(stroke, limits, _spread() * (_tool() == SPRAY), len(table.frame))
    if not len(points):
        return
    try:
        if blank:
            name = own.table.name if own and own.drawing else fresh_name("Drawing")
            new = Edited(drawing.new_drawing(points, name), scaled=False, drawing=True)
        else:
            name = history.edited_name()
            new = history.next_version(drawing.with_points(table, table.features, points, name))
    except ValueError as problem:
        tell(f"{problem} The points were not added.")
        return
    recipe: Recipe | None = None
    if blank or (own and own.suggested == FIT.recipe):
        recipe = replace(first_recipe(new.dataset), source=OWN, method="gaussian")
    close_canvas()
    history.commit(replace(new, limits=limits, suggested=recipe), recipe or FIT.recipe)


def _tools() -> None:
    def keep(name: str) -> Any:
        return lambda value: st.session_state.update({name: value})

    quiet: dict[str, Any] = {"label_visibility": "collapsed"}
    st.segmented_control(
        "Tool", list(HINTS), required=True, **quiet | bound("tool", _tool(), keep("drawing tool"))
    )
    if _tool() == SPRAY:
        option = Choice(name="spread", label="Spray width", default=None, choices=SPREADS)
        control(option, _spread(), keep("spray spread"), "tool", width=110, **quiet)
    if (own := history.current()) and own.drawing and not on_blank_canvas():
        st.button("Clear", icon=":material/delete:", on_click=open_canvas)


def _plot() -> Plot | None:
    table = FIT.dataset().table
    if on_blank_canvas():
        return table_plot.blank_canvas()
    if table.columns("feature"):
        return table_plot.rows_plot(table, _stage())
    if table.columns("category"):
        return remembered("word plots", FIT.dataset().key, lambda: table_plot.words_plot(table))
    return None


def picture() -> None:
    table = FIT.dataset().table
    drawable = on_blank_canvas() or drawing.can_draw_on(table)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="plot-bar"):
        if drawable:
            _tools()
        elif len(table.columns("feature")) <= 2:
            st.caption("Points can be drawn when only one or two columns of numbers are fitted.")
        else:
            axis_controls(table.columns("feature"))
    if (plot := _plot()) is None:
        text.info("No column is fitted. Make one a feature or a category.")
        return
    if drawable and _tool() != LOOK:
        caption = "; ".join(filter(None, [HINTS[_tool()], plot.caption]))
        plot = replace(plot, drawable=True, caption=caption)
    with st.container(key="picture"):
        play(style.single(plot, HEIGHT), "data-plot", _draw)
