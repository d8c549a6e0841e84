"""The Sequences page, driven without a browser."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from emview.sources.sequences import SEQUENCE_SOURCES
from emview.widgets.sequences.tabs import TABS

ROOT = Path(__file__).parent.parent.parent


def sound(app):
    assert [element.value for element in [*app.exception, *app.error]] == []
    return app


def tab(app, name):
    app.session_state["sequences-tab"] = name
    return sound(app.run())


def upload(app, name, frame):
    app.sidebar.file_uploader[0].set_value((name, frame.to_csv(index=False).encode(), "text/csv"))
    return sound(app.run())


def recipe(app):
    return app.session_state["sequences recipe"]


@pytest.fixture
def app():
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120).run()
    return sound(app.switch_page("pages/sequences.py").run())


@pytest.mark.parametrize("source", SEQUENCE_SOURCES)
def test_every_tab_of_every_example(app, source):
    sound(app.selectbox("sequences-source").set_value(source).run())
    for name in TABS:
        tab(app, name)
        assert app.dataframe or "BIC prefers" in " ".join(text.value for text in app.markdown)


def test_a_new_table_never_meets_old_settings(app, data):
    upload(app, "nile.csv", data("nile"))
    assert (recipe(app).source, recipe(app).method) == ("own", "gaussian")
    sound(app.toggle("sequences-model-one_way").set_value(True).run())
    sound(app.selectbox("sequences-start-kind").set_value("values").run())
    sound(app.selectbox("sequences-source").set_value("boxes").run())
    app.switch_page("pages/fit.py").run()
    upload(app, "quakes.csv", data("earthquakes"))
    sound(app.switch_page("pages/sequences.py").run())
    assert (recipe(app).method, recipe(app).options) == ("poisson", {"k": 2})
    assert app.metric[0].value == "−341.879"


def test_choosing_the_columns(app, data):
    frame = data("nile").assign(half=["early"] * 50 + ["late"] * 50)
    upload(app, "nile.csv", frame)
    sound(app.selectbox("sequences-columns-id").set_value("half").run())
    assert app.multiselect("sequences-columns-series").value == ["flow"]
    assert recipe(app).method == "gaussian"
    assert set(tab(app, "Episodes").dataframe[0].value["sequence"]) == {"early", "late"}
    sound(app.selectbox("sequences-columns-time").set_value("").run())
    assert tab(app, "Episodes").dataframe[0].value["from"][0] == 1
    app.multiselect("sequences-columns-series").set_value([]).run()
    assert app.error and not app.exception


def test_typed_symbols_are_fitted_and_an_unseen_one_is_named(app):
    app.selectbox("sequences-source").set_value("typed").run()
    sound(app.text_area("sequences-typed-symbols").set_value("晴晴晴雨雨？雨\n雨雨晴晴").run())
    assert len(tab(app, "Steps").dataframe[0].value) == 11
    tab(app, "Score").text_area("score-typed").set_value("晴雨\n晴雪")
    assert "“雪”" in tab(app, "Score").warning[0].value
    assert app.dataframe[0].value["log-likelihood"].isna().tolist() == [False, True]


def test_an_impossible_step_is_named_by_its_row_in_the_table(app):
    frame = pd.DataFrame({"year": range(2010, 2000, -1), "sky": list("aabaaaaaaa")})
    start = {"probabilities": [[1, 0], [1, 0]]}
    app.session_state["sequences recipe"] = replace(
        recipe(upload(app, "sky.csv", frame)), start=start
    )
    assert app.run().error[0].value.startswith("Row 3 is impossible")


def test_part_of_a_long_series_and_the_number_of_states(app):
    app.selectbox("sequences-source").set_value("sampled").run()
    app.number_input("sequences-sampled-n").set_value(2500).run()
    sound(app.slider[0].set_value((100, 300)).run())
    assert recipe(app).look["window"] == [100, 300]
    app.selectbox("sequences-source").set_value("earthquakes").run()
    next(b for b in tab(app, "How many states").button if b.label == "Use k = 2").click()
    assert tab(app, "How many states").metric[0].value == "−341.879"


def test_a_link_restores_the_settings(app):
    app.selectbox("sequences-source").set_value("nile").run()
    other = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120).run()
    other.switch_page("pages/sequences.py").query_params.update(app.query_params)
    assert recipe(sound(other.run())) == recipe(app)
    assert recipe(other).source == "nile"


def test_troubles_and_the_editor_speak_of_states(app):
    sound(app.selectbox("sequences-source").set_value("sampled").run())
    sound(app.button("sequences-sampled-gaussian-open").click().run())
    assert any("One row for each state." in caption.value for caption in app.caption)
    far = {"means": [[0], [3], [1e6]], "covariances": 1}
    app.session_state["sequences recipe"] = recipe(app).with_start(far)
    (warning,) = sound(app.run()).warning
    assert "State 3 is empty" in warning.value.replace("\u2060", "")


def test_typed_values_can_be_chosen_while_they_equal_a_preset(app):
    sound(app.selectbox("sequences-source").set_value("boxes").run())
    book = app.selectbox("sequences-start-kind").value
    for start in ("values", book):
        sound(app.selectbox("sequences-start-kind").set_value(start).run())
        assert app.selectbox("sequences-start-kind").value == start
