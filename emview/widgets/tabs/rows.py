"""Each row's cluster and responsibilities."""

import streamlit as st

from emview.results import row_results
from emview.runs import Run
from emview.tables import to_csv
from emview.widgets.session import FIT

TITLE = "Rows"
MOST_ROWS = 2000


def applies(run: Run) -> bool:
    return True


def show(run: Run) -> None:
    names = run.names(FIT.recipe.names)
    shown = row_results(run, names, slice(MOST_ROWS))
    st.dataframe(shown.set_axis(shown.index + 1).rename_axis("row"))
    st.download_button("Download as CSV", lambda: to_csv(row_results(run, names)), "clusters.csv")
