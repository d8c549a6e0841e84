"""The mixture that made synthetic data, beside the estimate."""

import pandas as pd
import streamlit as st

from emcore.synthesis import matched
from emview import parameter_table
from emview.runs import Run
from emview.widgets.session import FIT

TITLE = "Truth"


def applies(run: Run) -> bool:
    return run.dataset.truth is not None and run.recipe.method == "gaussian"


def show(run: Run) -> None:
    assert run.dataset.truth is not None
    truth, estimate = run.dataset.truth, run.trace.parameters()
    true, found = (parameter_table.to_frame(p, run.parameter_labels) for p in (truth, estimate))
    partners = {j: i for i, j in matched(truth, estimate)}
    lines = []
    for j, name in enumerate(run.names(FIT.recipe.names)):
        lines.append({"cluster": name, "values": "estimated", **found.iloc[j]})
        if j in partners:
            lines.append({"cluster": name, "values": "true", **true.iloc[partners[j]]})
    for i in sorted(set(true.index) - set(partners.values())):
        lines.append({"cluster": "not found", "values": "true", **true.iloc[i]})
    st.caption("Each estimated component, with the true one whose mean is closest.")
    number = st.column_config.NumberColumn(format="%.3f")
    st.dataframe(
        pd.DataFrame(lines), hide_index=True, column_config=dict.fromkeys(true.columns, number)
    )
