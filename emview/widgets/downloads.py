"""Buttons whose files are built only when they are clicked."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

import pandas as pd
import streamlit as st

from emview.tables import Table, to_csv, to_xlsx
from emview.tables.writers import EXCEL_CHARACTERS, EXCEL_ROWS

TYPES = {
    "csv": "text/csv",
    "html": "text/html",
    "json": "application/json",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def file_name(data_name: str, ending: str) -> str:
    """Such as "sales-clusters.csv" for "sales.xlsx" and "clusters.csv"."""
    stem = re.sub(r"\W+", "-", PurePosixPath(data_name).stem)[:60].strip("-")
    return f"{stem}-{ending}" if stem else ending


def download(label: str, make: Callable[[], bytes], name: str, obstacle: str | None = None) -> None:
    """make runs on another thread, where it cannot read the session. obstacle: why it is off."""
    st.download_button(
        label,
        make,
        name,
        TYPES[name.rpartition(".")[2]],
        key=f"download-{label}",
        help=obstacle,
        disabled=bool(obstacle),
        on_click="ignore",
        icon=":material/download:",
    )


def table_downloads(label: str, make: Callable[[], pd.DataFrame], table: Table) -> None:
    """CSV and Excel of a frame that extends this table."""
    download(f"{label} as CSV", lambda: to_csv(make()), file_name(table.name, "clusters.csv"))
    name = file_name(table.name, "clusters.xlsx")
    download(f"{label} as Excel", lambda: to_xlsx(make()), name, excel_obstacle(table))


def excel_obstacle(table: Table) -> str | None:
    """A download that fails cannot say why, so Excel's limits are checked first."""
    if len(table.frame) >= EXCEL_ROWS:
        return f"An Excel sheet holds {EXCEL_ROWS - 1:,} rows at most. Download the CSV."
    texts = [table.frame[name] for name, kind in table.kinds.items() if kind == "text"]
    for cells in [*texts, *table.set_aside.values()]:
        if (cells.astype("str").str.len() > EXCEL_CHARACTERS).any():
            return f"An Excel cell holds {EXCEL_CHARACTERS:,} characters at most. Download the CSV."
    return None
