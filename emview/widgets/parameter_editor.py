"""A button that opens a model's parameters as an editable table."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from emview import parameter_table
from emview.recipe import as_lists, fingerprint
from emview.widgets import text

MOST_CELLS = 5000


def parameter_editor(
    label: str,
    parameters: Mapping[str, Any],
    on_apply: Callable[[dict[str, Any]], None],
    key: str,
    *,
    labels: Mapping[str, Sequence[str]] | None = None,
    resizable: bool = False,
) -> None:
    """on_apply gets nested lists. If it raises a ValueError, the edits stay on screen."""

    @st.dialog(label, width="large")
    def edit() -> None:
        frame = parameter_table.to_frame(parameters, labels or {})
        if frame.size > MOST_CELLS:
            st.info(f"This model has {frame.size:,} values, too many to type. Drag a mean instead.")
            return
        st.caption("One row for each component." + " Add or delete rows to change k." * resizable)
        number = st.column_config.NumberColumn(format="%.6g")
        edited = st.data_editor(
            frame if resizable else frame.set_axis(range(1, len(frame) + 1)),
            key=f"{key}-{fingerprint(as_lists(parameters))}",
            num_rows="dynamic" if resizable else "fixed",
            column_config=dict.fromkeys(frame.columns, number),
        )
        if st.button("Apply", type="primary"):
            try:
                on_apply(as_lists(parameter_table.from_frame(edited, parameters)))
            except ValueError as problem:
                text.error(problem)
            else:
                st.rerun()

    if st.button(label, icon=":material/edit:", key=f"{key}-open", width="stretch"):
        edit()
