"""The Rows, New data and Export tabs."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from export_runs import customers, example_run, method_run
from streamlit.testing.v1 import AppTest

from emview import links
from emview.catalog import CATALOG
from emview.widgets.row_table import MOST_ROWS

ROOT = Path(__file__).parent.parent.parent


def opened(recipe):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    app.session_state["fit recipe"] = recipe
    return app


def at_tab(app, title):
    app.session_state["tab"] = title
    app.run()
    assert not app.exception
    return next(tab for tab in app.tabs if tab.label == title)


def upload(app, label, name, content):
    next(u for u in app.file_uploader if label in u.label).set_value((name, content, "text/plain"))
    return at_tab(app, "New data")


@pytest.mark.parametrize("method", CATALOG)
def test_every_method_has_the_three_tabs(method):
    run = method_run(method)
    app = opened(replace(run.recipe, names=["甲, *a*"]))
    shown = at_tab(app, "Rows").dataframe[0].value
    names = [*run.names(["甲, *a*"]), "Noise"]
    assert [list(cell) for cell in shown["cluster"]] == [[names[j]] for j in run.labels]
    assert set(run.dataset.table.frame) < set(shown)
    tab = at_tab(app, "New data")
    assert bool(tab.dataframe) != bool(tab.info)
    app.session_state["export-python"] = True
    link, code = (block.value for block in at_tab(app, "Export").code)
    assert links.from_link(link.partition("=")[2]).method == method
    assert "model.fit(" in code


def test_rows_are_bounded_and_can_be_filtered():
    run = example_run("synthetic", data={"n": 3000})
    app = opened(run.recipe)
    tab = at_tab(app, "Rows")
    assert len(tab.dataframe[0].value) == MOST_ROWS
    tab.selectbox[0].set_value(2)
    shown = at_tab(app, "Rows").dataframe[0].value
    assert shown.index.tolist() == (np.flatnonzero(run.labels == 2) + 1).tolist()


def test_a_saved_model_on_a_second_file():
    app = opened(example_run("iris").recipe)
    at_tab(app, "New data")
    assert "not a saved model" in upload(app, "Model", "a.json", b"{").error[0].value
    model = (ROOT / "tests" / "fixtures" / "model_v1.json").read_bytes()
    assert "lacks 5 columns" in upload(app, "Model", "a.json", model).error[0].value
    tab = upload(app, "Data", "b.csv", customers(50).assign(member=1).to_csv(index=False).encode())
    assert {cell[0] for cell in tab.dataframe[0].value["cluster (2)"]} == {"富", "Thrifty"}
    counts = tab.dataframe[0].value["cluster (2)"].str[0].value_counts()
    said = " ".join(line.value for line in tab.markdown)
    assert all(f"{count} in {name}" in said for name, count in counts.items())
    assert "Lyon" in tab.warning[-1].value  # The file's "=Lyon" is new to the model.
    assert app.session_state["fit recipe"].source == "iris"

    app.session_state["new-samples"] = True
    assert len(at_tab(app, "New data").dataframe[1].value) == 1000


def test_there_is_no_link_to_an_upload_or_to_very_large_settings():
    run = example_run("synthetic", data={"d": 20, "n": 200}, k=2, prior=1.0)
    app = opened(run.recipe.with_start(run.trace.parameters()))
    assert "too large" in at_tab(app, "Export").caption[-1].value
    upload(app, "Upload a table", "secret.csv", customers(60).to_csv(index=False).encode())
    assert "never goes into a link" in at_tab(app, "Export").caption[-1].value
    assert not app.query_params


@pytest.mark.parametrize("digits", [1, 4])
def test_the_apostrophe_in_a_csv_is_announced_where_it_will_appear(digits):
    app = opened(example_run("faithful").recipe).run()
    table = customers().assign(id=lambda frame: [f"{i:0{digits}}" for i in range(len(frame))])
    app.sidebar.file_uploader[0].set_value(
        ("t.csv", table.to_csv(index=False).encode(), "text/csv")
    )
    assert ("'007" in at_tab(app, "Export").caption[0].value) == (digits > 1)
