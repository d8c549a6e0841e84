"""The tabs that list the states, the episodes and the steps."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import streamlit as st

from emview.palette import colour
from emview.player.standalone import standalone
from emview.runs import Run
from emview.sequences import results
from emview.tables import to_csv, to_xlsx
from emview.tables.writers import EXCEL_ROWS
from emview.widgets import text
from emview.widgets.downloads import download, excel_obstacle, file_name
from emview.widgets.memory import remembered
from emview.widgets.sequences.stage import view_of
from emview.wording import counted

MOST_ROWS = 2000
CHANCE = st.column_config.NumberColumn(format="%.3f")
PLAIN = st.column_config.NumberColumn(format="plain")  # A year has no comma.


def downloads(run: Run, name: str, make: Callable[[], pd.DataFrame], rows: int = 0) -> None:
    """rows: how many the frame has, if it grows with the data."""
    table = run.dataset.table
    stem = file_name(table.name, "-".join(name.lower().split()))
    obstacle = excel_obstacle(table) if rows else None
    if rows >= EXCEL_ROWS:
        obstacle = "An Excel sheet cannot hold this many rows. Download the CSV."
    with st.container(horizontal=True):
        download(f"{name} as CSV", lambda: to_csv(make()), f"{stem}.csv")
        download(f"{name} as Excel", lambda: to_xlsx(make()), f"{stem}.xlsx", obstacle)


def _days(frame: pd.DataFrame) -> dict:
    """Settings that show dates without a time of day where they have none."""
    dates = {name: cells.dropna() for name, cells in frame.items() if cells.dtype.kind == "M"}
    day = st.column_config.DateColumn(format="YYYY-MM-DD")
    return {name: day for name, cells in dates.items() if cells.equals(cells.dt.normalize())}


def _show(frame: pd.DataFrame, run: Run, **settings: object) -> None:
    """A table whose `state` cells have their state's colour."""
    names = results.state_names(run)
    tints = {name: f"background-color: {colour(j, 0.25)}" for j, name in enumerate(names)}
    config: dict = {name: CHANCE for name in frame if frame[name].dtype.kind == "f"} | settings
    config |= _days(frame)
    tinted = frame.style.map(lambda name: tints.get(name, ""), subset=["state"])
    st.dataframe(tinted, hide_index=True, column_config=config, placeholder="–")


def states(run: Run) -> None:
    frame = results.state_table(run)
    stays = ["never left" if np.isinf(d) else f"{d:,.1f} steps" for d in frame["typical duration"]]
    percent = st.column_config.NumberColumn(format="percent")
    config = dict.fromkeys([frame.columns[1], *frame.columns[4:]], percent)
    _show(frame.assign(**{"typical duration": stays}).round(3), run, **config)
    st.caption(
        "Shares and episodes are counted along the Viterbi path, the most probable sequence of "
        "states. A typical duration is 1 ÷ the chance of leaving. “Then” is where a state leads "
        "when it ends."
    )
    parameters = results.parameter_frame(run)
    figures = st.column_config.NumberColumn(format="%.6g")
    emissions = parameters.columns[run.k + 2 :]
    _show(parameters, run, **{name: figures for name in emissions if not name.startswith("P ")})
    view, name = view_of(run), run.dataset.table.name
    downloads(run, "States", lambda: pd.concat([frame, parameters.iloc[:, 1:]], axis=1))
    with st.container(horizontal=True, vertical_alignment="center"):
        page = file_name(name, "animation.html")
        download("Animation as HTML", lambda: standalone(view.scene(), name), page)
        st.caption("One page that plays without a network. It holds the values that it draws.")


def episodes(run: Run) -> None:
    count = len(results.episodes_of(run).state)
    shown = f" The first {MOST_ROWS:,} are shown, and a download has all." * (count > MOST_ROWS)
    text.caption(
        f"The Viterbi path has {counted(count, 'episode')}: unbroken stays in a state.{shown}"
    )
    frame = results.episode_table(run, MOST_ROWS)
    _show(frame, run, **{end: PLAIN for end in ("from", "to") if frame[end].dtype.kind in "iuf"})
    downloads(run, "Episodes", lambda: results.episode_table(run), count)


def steps(run: Run) -> None:
    hindsight, n = view_of(run).hindsight, len(run.inputs.x)
    known = "the whole sequence (smoothed)" if hindsight else "the steps up to it (filtered)"
    shown = f" The first {MOST_ROWS:,} are shown, and a download has all." * (n > MOST_ROWS)
    text.caption(
        f"Each step's state on the Viterbi path, and each state's probability given {known}. "
        f"“Row” is the place in the table.{shown}"
    )
    frame = remembered(
        "sequence steps",
        (run.key, hindsight),
        lambda: results.step_table(run, hindsight, MOST_ROWS),
    )
    config = dict.fromkeys(frame.columns[-run.k :], CHANCE) | _days(frame)
    st.dataframe(frame, hide_index=True, column_config=config, placeholder="–")
    downloads(run, "Steps", lambda: results.step_table(run, hindsight), n)
