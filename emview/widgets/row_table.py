"""The user's rows beside their clusters, on screen."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from emview.palette import colour
from emview.results import cluster_names

MOST_ROWS = 2000
MOST_CELLS = 60_000


def rows_that_fit(columns: int) -> int:
    return min(MOST_ROWS, MOST_CELLS // columns)


def plain_dates(frame: pd.DataFrame) -> pd.DataFrame:
    """Columns of whole days without their 00:00:00."""
    shown = frame.copy(deep=False)
    for name, cells in frame.items():
        if cells.dtype.kind == "M" and cells.dt.normalize().equals(cells):
            shown[name] = cells.dt.date
    return shown


def row_table(
    frame: pd.DataFrame, own: int, names: Sequence[str], height: int = 390, ids: Sequence[str] = ()
) -> None:
    """frame: `own` columns of the user's, then the cluster and other results. The cluster shows
    first, then the ids, then the other results."""
    cluster, *results = frame.columns[own:]
    shown = frame[[cluster, *ids, *results, *frame.columns[:own].drop([*ids])]]
    mixed = [name for name, cells in shown.items() if cells.dtype == object]
    shown = shown.astype(dict.fromkeys(mixed, "str"))
    shown[cluster] = [[name] if isinstance(name, str) else [] for name in frame[cluster]]
    colours = [*map(colour, range(len(names))), colour(-1)]
    # By position, with the row numbers at 0: some names of columns mean something to Streamlit.
    config: dict[Any, Any] = {
        0: st.column_config.NumberColumn("row", format="%d"),
        1: st.column_config.MultiselectColumn(options=cluster_names(names), color=colours),
    }
    for position, name in enumerate(results, start=2 + len(ids)):
        if shown[name].dtype.kind == "f":
            config[position] = st.column_config.NumberColumn(format="%.3f")
    st.dataframe(
        plain_dates(shown).set_axis(shown.index + 1),
        column_config=config,
        hide_index=False,
        placeholder="",
        height=min(height, 38 + 35 * len(shown)),
    )
