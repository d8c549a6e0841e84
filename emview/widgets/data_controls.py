"""The sidebar's Data section: an example, the synthesizer, or a file."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from emview import changes
from emview.limits import LIMITS
from emview.options import Choice, resolved
from emview.recipe import OWN, Recipe
from emview.suggestions import first_recipe
from emview.tables import read_table
from emview.widgets import memory, session, text
from emview.widgets.controls import control, controls_with_more
from emview.widgets.session import FIT, OwnData, Workspace


def adopt(own: OwnData, recipe: Recipe | None = None) -> None:
    """Make this the visitor's data, with the given settings or those that suit it."""
    recipe = recipe or first_recipe(own.dataset)
    memory.forget_all()
    session.keep_own_data(own)
    FIT.open(OWN)
    FIT.set(replace(recipe, source=OWN, data={}))


def change_data(workspace: Workspace, edit: Callable[[Recipe], Recipe]) -> None:
    """Change the source's options or the roles. A ValueError leaves everything as it was."""
    before, recipe = workspace.dataset(), edit(workspace.recipe)
    workspace.set(
        changes.with_new_values(recipe, before, workspace.dataset(recipe), workspace.catalog)
    )


def uploader(label: str = "Your own table", on_read: Callable[[OwnData], None] = adopt) -> None:
    """A file that cannot be read leaves the data and the settings as they were."""
    count = st.session_state.get("uploads", 0)
    key = f"upload-{count}"

    def read() -> None:
        file = st.session_state[key]
        st.session_state["uploads"] = count + 1  # A new, empty widget frees Streamlit's copy.
        if file is not None:
            raw = file.getvalue()
            try:
                on_read(OwnData(read_table(raw, file.name), raw))
            except ValueError as problem:
                session.tell(f"{file.name} could not be read, so nothing has changed. {problem}")

    st.file_uploader(
        label,
        key=key,
        on_change=read,
        max_upload_size=LIMITS.megabytes,
        label_visibility="collapsed",
    )


def data_controls(workspace: Workspace = FIT, on_read: Callable[[OwnData], None] = adopt) -> None:
    recipe, own = workspace.recipe, session.own_data()
    names = {OWN: f"Yours: {own.table.name}"} if own else {}
    names |= {key: source.name for key, source in workspace.sources.items()}
    chooser = Choice(name="source", label="**Data**", default=None, choices=names)
    control(chooser, recipe.source, workspace.open, workspace.name)

    def set_option(name: str, value: Any) -> None:
        change_data(workspace, lambda recipe: replace(recipe, data=recipe.data | {name: value}))

    if recipe.source != OWN and (options := workspace.sources[recipe.source].options):
        values = resolved(options, recipe.data)
        controls_with_more(options, values, set_option, f"{workspace.name}-{recipe.source}")
    uploader("Upload a table: CSV, text, Excel or Parquet", on_read)


def about_data(workspace: Workspace = FIT) -> None:
    """One line on what the data is, or on how the file was read."""
    dataset = workspace.dataset()
    text.caption(dataset.about or f"{dataset.table.name}: {dataset.table.summary}")
