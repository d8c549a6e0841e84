"""Everything that can be taken away: tables, a page, the model, a link and a script."""

from functools import partial

import streamlit as st

from emview import links
from emview.exports import model_file
from emview.exports.report import report
from emview.exports.saved import saved_model
from emview.exports.script import DATA_FILE, reading_of, script
from emview.recipe import OWN
from emview.results import history, history_has_parameters, is_soft, labelled_table
from emview.runs import Run
from emview.tables import Table, to_csv
from emview.tables.spelling import DIGIT_CODE
from emview.widgets import text
from emview.widgets.downloads import download, file_name, table_downloads
from emview.widgets.memory import remembered
from emview.widgets.outcome import judge_of
from emview.widgets.session import FIT, own_data

TITLE = "Export"


def applies(run: Run) -> bool:
    return True


def show(run: Run) -> None:
    names = run.names(FIT.recipe.names)
    cards = [_tables, _page, _model]
    for card, place in zip(cards, st.columns(len(cards), border=True), strict=True):
        with place:
            card(run, names)
    _link(run)
    section = st.expander(
        "Show the Python", key="export-python", icon=":material/code:", on_change="rerun"
    )
    if section.open:
        with section:
            _python(run, names)


def _tables(run: Run, names: list[str]) -> None:
    table = run.dataset.table
    added = "cluster and shares" if is_soft(run) else "cluster"
    added = "cluster, probabilities and anomaly score" if run.entry.has_likelihood else added
    about = f"Every row and column of the data, with each row's {added}."
    if run.iterates:
        kept = "objective and parameters" if history_has_parameters(run) else "objective"
        about += f" The history has the {kept} at each step."
    if remembered("digit codes", run.dataset.key, partial(_has_digit_codes, table)):
        about += " The CSV writes codes like 007 as '007, or Excel would drop digits. The Excel "
        about += "file has them unchanged."
    st.markdown("**Tables**")
    st.caption(about)
    with st.container(horizontal=True):
        table_downloads("Rows", partial(labelled_table, run, names), table)
        if run.iterates:
            name = file_name(table.name, "history.csv")
            download("History as CSV", lambda: to_csv(history(run, names)), name)


def _has_digit_codes(table: Table) -> bool:
    texts = (table.frame[name] for name, kind in table.kinds.items() if kind == "text")
    return any(cells.astype("str").str.match(DIGIT_CODE).any() for cells in texts)


def _page(run: Run, names: list[str]) -> None:
    st.markdown("**Offline page**")
    st.caption(
        "The player, a summary and the metrics in one file that needs no network. "
        "**It holds the drawn points**, so whoever gets it can read their values. "
        "For a single chart, point at it and choose PNG or SVG."
    )
    make = partial(report, run, FIT.recipe, judge_of(run))
    download("Page as HTML", make, file_name(run.dataset.table.name, "report.html"))


def _model(run: Run, names: list[str]) -> None:
    st.markdown("**Saved model**")
    model = saved_model(run, names)
    if model is None:
        st.caption("Only mixtures and k-means can be saved, to place other rows later.")
        return
    st.caption(
        "The parameters, with the names of the columns, their categories and the clusters, but no "
        "rows. Load it under New data, or in Python."
    )
    obstacle = None if model_file.fits_a_file(model) else "This model is too large to save."
    name = file_name(run.dataset.table.name, "model.json")
    download("Model as JSON", partial(model_file.to_json, model), name, obstacle)


def _link(run: Run) -> None:
    recipe = FIT.recipe
    if recipe.source == OWN:
        st.caption(
            "**No link:** uploaded data never goes into a link, and nor do its settings. Send the "
            "offline page or the saved model instead."
        )
    elif (link := links.shared(recipe, run.dataset, run.entry)) is None:
        st.caption(
            "**No link:** these settings are too large for one. Send the offline page or the "
            "Python instead."
        )
    else:
        st.caption("**Link:** opens this very result for anyone who can reach this app.")
        address = (st.context.url or "").rstrip("/")
        st.code(f"{address}/?{FIT.name}={link}", language=None)


def _python(run: Run, names: list[str]) -> None:
    own, reading = own_data(), None
    if run.recipe.source == OWN and own is not None:
        reading = remembered("file readings", own.key, partial(reading_of, own.table, own.raw))
        text.caption(
            f"Run this in the folder that holds {own.table.name if reading else DATA_FILE}."
        )
        if reading is None:
            download("Data as CSV", lambda: to_csv(own.table.frame), DATA_FILE)
    st.code(script(run, names, reading), language="python")
