"""A visitor who changes data, model, start, tab and page in no sensible order."""

import random
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from emview.catalog import CATALOG

ROOT = Path(__file__).parents[2]
PAGES = ["fit"] * 4 + ["data", "choose", "compare", "sequences", "lessons"]
TABS = ["Clusters", "Rows", "Truth", "Metrics", "How sure", "Anomalies", "New data", "Working"]
TABS += ["Bound", "Export"]
AWKWARD = ["collinear_and_constant", "epoch_timestamps", "hmm_gaps", "hmm_unseen_symbol"]
AWKWARD += [
    "more_columns_than_rows",
    "ratings_repeated_values",
    "three_distinct_rows",
    "tiny_scale",
]


def upload(app, name):
    raw = (ROOT / "tests" / "hard_inputs" / f"{name}.csv").read_bytes()
    app.sidebar.file_uploader[0].set_value((f"{name}.csv", raw, "text/csv"))


def act(app, chance):
    """Do one thing at random, and say what."""
    kind = chance.choice(["select"] * 5 + ["number", "toggle", "tab", "tab", "page", "upload"])
    boxes = [box for box in app.selectbox if f"{box.key} labels" in app.session_state]
    numbers = [field for field in app.number_input if field.key.endswith(("-k", "-max_iter", "-d"))]
    if kind == "select" and boxes:
        box = chance.choice(boxes)
        box.set_value(value := chance.choice(list(app.session_state[f"{box.key} labels"])))
        return box.key, value
    if kind == "number" and numbers:
        field = chance.choice(numbers)
        field.set_value(value := max(int(field.min), chance.choice([0, 1, 2, 4, 7])))
        return field.key, value
    if kind == "toggle" and len(app.toggle):
        switch = chance.choice(list(app.toggle))
        return switch.set_value(not switch.value).key
    if kind == "upload" and len(app.sidebar.file_uploader):
        upload(app, name := chance.choice(AWKWARD))
        return name
    if kind == "tab":
        app.session_state["tab"] = tab = chance.choice(TABS)
        return tab
    app.switch_page(f"pages/{(page := chance.choice(PAGES))}.py")
    return page


@pytest.mark.parametrize("seed", range(4))
def test_no_order_of_changes_gives_a_traceback(seed):
    app, chance, done = (
        AppTest.from_file(str(ROOT / "app.py"), default_timeout=120).run(),
        random.Random(seed),
        [],
    )
    for _ in range(30):
        done.append(act(app, chance))
        assert not app.run().exception, (
            done,
            app.exception[0].message,
            app.exception[0].stack_trace[-3:],
        )


@pytest.mark.parametrize("name", AWKWARD)
def test_every_method_answers_or_explains_on_an_awkward_upload(name):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120).run()
    upload(app, name)
    app.run()
    for number, method in enumerate(CATALOG):
        app.session_state["tab"] = TABS[(number + AWKWARD.index(name)) % len(TABS)]
        app.selectbox("fit-method").select(method).run()
        assert not app.exception, (
            method,
            app.exception[0].message,
            app.exception[0].stack_trace[-3:],
        )
        assert len(app.tabs) or len(app.error), method


@pytest.mark.parametrize("name", [*AWKWARD, "bic_parameter_count"])
def test_every_page_answers_or_explains_on_an_awkward_upload(name):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120).run()
    upload(app, name)
    app.run()
    for page in ("compare", "data", "sequences"):
        app.switch_page(f"pages/{page}.py").run()
        assert not app.exception, (page, app.exception[0].message)
