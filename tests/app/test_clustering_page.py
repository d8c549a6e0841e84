"""The clustering methods on the Fit page."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from emview.catalog.clustering import CLUSTERING
from emview.recipe import OWN, Recipe
from emview.sources.source import with_roles
from emview.widgets.session import OwnData

APP = str(Path(__file__).parents[2] / "app.py")


@pytest.mark.parametrize("method", CLUSTERING)
def test_every_method_can_be_chosen_on_data_with_words_and_blanks(method):
    app = AppTest.from_file(APP, default_timeout=120)
    app.session_state["fit recipe"] = Recipe("penguins", method="kmeans")
    app.run().selectbox(key="fit-method").set_value(method).run()
    assert not app.exception
    assert not app.error
    assert "Adjusted Rand" in [metric.label for metric in app.metric]


def test_one_click_turns_a_refusal_into_a_fit_on_a_sample():
    frame = pd.DataFrame({"a": np.random.default_rng(0).normal(size=5001)})
    app = AppTest.from_file(APP, default_timeout=120)
    app.session_state["own"] = OwnData(with_roles(frame, "long", {}))
    app.session_state["fit recipe"] = Recipe(OWN, method="agnes", options={"linkage": "single"})
    assert "at most 5" in app.run().error[0].value
    app.toggle(key="fit-model-sample").set_value(True).run()
    assert not app.exception
    assert not app.error
    assert app.metric
