"""How the file was read, and the controls to read it another way."""

from dataclasses import asdict, replace
from typing import Any

import streamlit as st

from emview.options import Choice, Number, Option
from emview.recipe import OWN
from emview.tables import DECIMALS, ENCODINGS, SEPARATORS, Reading, reading_fields
from emview.widgets import session, text
from emview.widgets.controls import controls
from emview.widgets.own_tables import (
    FileData,
    adopt,
    discard_unread,
    fresh_name,
    read_file,
    unread,
)
from emview.widgets.session import FIT

AUTO = "automatic"  # In a selectbox, None would mean that nothing is chosen.
MOST_OPEN_NOTES = 3
MOST_NOTES = 100
CHOICES: dict[str, tuple[str, dict[Any, str], str | None]] = {
    "separator": ("Separator", SEPARATORS, None),
    "decimal": ("Decimal mark", DECIMALS, "Settles numbers such as 1,234 that read both ways."),
    "header": ("Column names", {True: "in the first row", False: "none"}, None),
    "encoding": ("Encoding", ENCODINGS, "Try another if letters look wrong."),
    "day_first": ("Dates such as 01/02/2024", {True: "day first", False: "month first"}, None),
}
SKIP_ROWS = Number(
    name="skip_rows",
    label="Rows above the table",
    default=None,
    low=0,
    high=1_000_000,
    help="Titles and comments to leave out. Empty rows count too.",
)


def _options(fields: tuple[str, ...], found: Reading, sheets: tuple[str, ...]) -> list[Option]:
    """Each automatic choice says what it came to."""
    options: list[Option] = []
    # A sheet may itself be called "automatic", so sheets go by their position.
    for name, (label, choices, hint) in {
        "sheet": ("Sheet", dict(enumerate(sheets)), None),
        **CHOICES,
    }.items():
        outcome = found.sheet if name == "sheet" else choices.get(getattr(found, name))
        first = {AUTO: f"Automatic: {outcome}" if outcome else "Automatic"}
        if name in fields and choices:
            options.append(
                Choice(name=name, label=label, default=AUTO, choices=first | choices, help=hint)
            )
    return [*options, SKIP_ROWS]


def reading_controls() -> None:
    """For a file that is waiting to be read, or else for the one that is shown."""
    waiting, own = unread(), session.own_data()
    if waiting is not None:
        name, raw, chosen, on_read = waiting.name, waiting.raw, waiting.chosen, waiting.on_read
        found, sheets = Reading(), waiting.sheets
    elif own is not None and own.raw is not None and FIT.recipe.source == OWN:
        name, raw, on_read, sheets = own.table.name, own.raw, adopt, own.table.sheets
        chosen = own.chosen if isinstance(own, FileData) else Reading()
        guessed = {f: v for f, v in asdict(own.table.reading).items() if getattr(chosen, f) is None}
        found = Reading(**guessed)
    else:
        return
    if not (fields := reading_fields(raw)):
        return

    def change(field: str, value: Any) -> None:
        value = None if value == AUTO else value
        if field == "sheet":  # The other choices described the sheet before.
            read_file(raw, name, Reading(None if value is None else sheets[value]), on_read)
        else:
            read_file(raw, name, replace(chosen, **{field: value}), on_read)

    values = {field: AUTO if value is None else value for field, value in asdict(chosen).items()}
    values["sheet"] = sheets.index(chosen.sheet) if chosen.sheet in sheets else AUTO
    values["skip_rows"] = chosen.skip_rows
    st.markdown(f"**Reading options** for {text.escaped(name)}")
    controls(_options(fields, found, sheets), values, change, "reading")


def waiting_file() -> None:
    if (file := unread()) is None:
        return
    message, button = st.columns([9, 1], vertical_alignment="center")
    with message:
        text.warning(
            f"{file.name} could not be read, so nothing has changed. {file.problem} "
            "Change an option in the sidebar to try again."
        )
    button.button("Dismiss", on_click=discard_unread, size="small")


def notes() -> None:
    found = FIT.dataset().table.notes
    lines = [text.escaped(note) for note in found[:MOST_NOTES]]
    lines += [f"And {len(found) - MOST_NOTES:,} more."] * (len(found) > MOST_NOTES)
    if lines:
        st.info("  \n".join(lines[:MOST_OPEN_NOTES]), icon=":material/info:")
    if lines[MOST_OPEN_NOTES:]:
        with st.expander(f"Show all {len(found):,} notes", type="compact"):
            st.markdown("  \n".join(lines[MOST_OPEN_NOTES:]))


@st.dialog("Paste cells", width="medium")
def paste_dialog() -> None:
    with st.form("paste", border=False):
        pasted = st.text_area(
            "Cells copied from a spreadsheet, or any text with one row on each line", height=260
        )
        submitted = st.form_submit_button("Read", type="primary")
    if submitted and not pasted.strip():
        text.error("There is nothing to read yet. Paste some cells above.")
    elif submitted:
        failed = read_file(pasted.encode(), fresh_name("Pasted cells"), Reading(encoding="utf_8"))
        if failed and not failed.recoverable:
            text.error(failed.problem)
        else:
            st.rerun()
