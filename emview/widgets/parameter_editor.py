"""A button that opens a model's parameters as an editable table."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from emview import parameter_table
from emview.recipe import as_lists
from emview.widgets import text

MOST_CELLS = 5000
# Without data to name the columns, "mean 1" would read as the first component's mean.
PLANE = dict.fromkeys(("means", "covariances"), ("x", "y"))
RESIZING = " Click the empty row to add one; to remove one, tick it at the left and press Delete."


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
        frame = parameter_table.to_frame(parameters, PLANE if labels is None else labels)
        if frame.size > MOST_CELLS:
            st.info(f"This model has {frame.size:,} values, too many to type. Drag a mean instead.")
            return
        noun = parameter_table.row_noun(parameters)
        first = " “P first” is its initial probability." * ("initial" in parameters)
        st.caption(f"One row for each {noun}.{first} Click a cell and type." + RESIZING * resizable)
        number = st.column_config.NumberColumn(format="%.6g")
        edited = st.data_editor(
            frame.set_axis(range(1, len(frame) + 1)).rename_axis(noun),
            key=f"{key}-{st.session_state['editors opened']}",
            num_rows="dynamic" if resizable else "fixed",
            hide_index=False,
            placeholder="",
            column_config=dict.fromkeys(frame.columns, number),
        )
        if st.button("Apply", type="primary"):
            edited = edited.set_axis(edited.index - 1)
            try:
                on_apply(as_lists(parameter_table.from_frame(edited, parameters)))
            except ValueError as problem:
                text.error(problem)
            else:
                st.rerun()

    if st.button(label, icon=":material/edit:", key=f"{key}-open", width="stretch"):
        # A new widget each time, or edits that were never applied would come back.
        st.session_state["editors opened"] = st.session_state.get("editors opened", 0) + 1
        edit()
