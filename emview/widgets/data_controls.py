"""The sidebar's Data section: an example, the synthesizer, or a file."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from emview import changes, wording
from emview.limits import LIMITS
from emview.options import Choice, resolved
from emview.recipe import OWN, Recipe
from emview.tables import Reading
from emview.widgets import navigation, session, text
from emview.widgets.controls import control, controls_with_more
from emview.widgets.own_tables import OnRead, adopt, read_file, shelf, unread
from emview.widgets.session import FIT, Workspace

__all__ = ["about_data", "adopt", "change_data", "data_controls", "source_controls", "uploader"]

UPLOAD = "Upload a table: CSV, text, Excel or Parquet"
SHELVED = "shelved: "  # Before a table's name, among the keys of the sources.
LONGEST_NOTE = 130


def change_data(workspace: Workspace, edit: Callable[[Recipe], Recipe]) -> None:
    """Change the source's options or the roles. A ValueError leaves everything as it was."""
    before, recipe = workspace.dataset(), edit(workspace.recipe)
    workspace.set(
        changes.with_new_values(recipe, before, workspace.dataset(recipe), workspace.catalog)
    )


def uploader(label: str = "Your own table", on_read: OnRead = adopt, tells: bool = True) -> None:
    """A file that cannot be read leaves the data and the settings as they were.

    tells: False on the Data page, which shows a waiting file itself.
    """
    count = st.session_state.get("uploads", 0)
    key = f"upload-{count}"

    def read() -> None:
        file = st.session_state[key]
        st.session_state["uploads"] = count + 1  # A new, empty widget frees Streamlit's copy.
        if file is None or not (
            failed := read_file(file.getvalue(), file.name, Reading(), on_read)
        ):
            return
        if tells or not unread():
            session.tell(f"{file.name} could not be read, so nothing has changed. {failed.problem}")

    st.file_uploader(
        label,
        key=key,
        on_change=read,
        max_upload_size=LIMITS.megabytes,
        label_visibility="collapsed",
    )
    if tells and (waiting := unread()):
        link = f"Reading options for {text.escaped(waiting.name)}"
        st.page_link(navigation.path("data"), label=link, icon=":material/warning:")


def source_controls(workspace: Workspace = FIT) -> None:
    """Which data, and its own settings."""
    recipe, own = workspace.recipe, session.own_data()
    names = {OWN: f"Yours: {own.table.name}"} if own else {}
    names |= {SHELVED + name: f"Yours: {name}" for name in reversed(shelf())}
    names |= {key: source.name for key, source in workspace.sources.items()}

    def choose(source: str) -> None:
        if source.startswith(SHELVED):
            adopt(*shelf()[source.removeprefix(SHELVED)])
        workspace.open(OWN if source.startswith(SHELVED) else source)

    chooser = Choice(name="source", label="**Data**", default=None, choices=names)
    control(chooser, recipe.source, choose, workspace.name)

    def set_option(name: str, value: Any) -> None:
        change_data(workspace, lambda recipe: replace(recipe, data=recipe.data | {name: value}))

    if recipe.source != OWN and (options := workspace.sources[recipe.source].options):
        values = resolved(options, recipe.data)
        controls_with_more(options, values, set_option, f"{workspace.name}-{recipe.source}")


def data_controls(workspace: Workspace = FIT, on_read: OnRead = adopt) -> None:
    source_controls(workspace)
    uploader(UPLOAD, on_read)


def about_data(workspace: Workspace = FIT) -> None:
    """One line on what the data is, or on how the file was read and what to check in it."""
    dataset = workspace.dataset()
    line = text.escaped(dataset.about or f"{dataset.table.name}: {dataset.table.summary}")
    # The summary already counts the rows that were left out.
    notes = [note for note in dataset.table.notes if not note.startswith("Left out")]
    if dataset.about or not notes:
        st.caption(line)
        return
    note = notes[0] if len(notes[0]) <= LONGEST_NOTE else notes[0][:LONGEST_NOTE] + "…"
    # In a container the text wraps, and leaves the link its place on the line.
    st.container().caption(f"{line} :orange[:material/warning:] **{text.escaped(note)}**")
    label = f"See {wording.counted(len(notes), 'note')}" if notes[1:] else "Check the data"
    st.page_link(navigation.path("data"), label=label, icon=navigation.PAGES["data"])
