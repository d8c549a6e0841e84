from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics as sklearn
from streamlit.testing.v1 import AppTest

from emcore.metrics import Undefined
from emview import changes, runs
from emview.catalog import CATALOG
from emview.figures import metric_plots
from emview.inputs import Inputs
from emview.measures import ADJUSTED_RAND, MEASURES, SILHOUETTE, Judge
from emview.player.payload import pack
from emview.recipe import Recipe

APP = str(Path(__file__).parents[2] / "app.py")
BY_NAME = {measure.name: measure for measure in MEASURES}
WATERMELON = {
    "Jaccard": 0.318519,
    "Fowlkes–Mallows": 0.493341,
    "Rand": 0.577011,
    "Adjusted Rand": 0.149271,
    "NMI": 0.257051,
    "Silhouette": 0.301417,
    "Calinski–Harabasz": 19.646722,
    "Dunn": 0.160358,
    "Davies–Bouldin (pairs)": 1.614941,
    "Davies–Bouldin (centre)": 1.090602,
}


def opened(source, **data):
    recipe = Recipe(source, data=data)
    return changes.opened(recipe, runs.load(recipe))


def metrics_tab(recipe):
    app = AppTest.from_file(APP, default_timeout=120)
    app.session_state["fit recipe"] = recipe
    return rerun(app)


def rerun(app):
    app.session_state["tab"] = "Metrics"
    app.run()
    assert not app.exception
    return app


def words(app):
    return " ".join(item.value for item in [*app.markdown, *app.caption]).replace("\\", "")


def blobs(n, **fields):
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=n)
    x = rng.normal(size=(n, 2)) * [1, 5] + 3 * labels[:, None]
    truth = np.where(rng.random(n) < 0.2, 0, labels)
    return Inputs(["u", "v"], x, labels=truth, label_names=list("abc"), **fields), labels


@pytest.fixture(scope="module")
def melons():
    recipe = opened("watermelon")
    return runs.fit(recipe, runs.load(recipe))


def test_the_tab_shows_the_watermelon_figures():
    app = metrics_tab(opened("watermelon"))
    shown = {metric.label: metric for metric in app.metric}
    for name, value in WATERMELON.items():
        assert float(shown[name].value) == pytest.approx(value, abs=6e-4)
        assert f"{value:.6f}" in shown[name].help.replace("\\", "")
    assert all(f"{m.better.capitalize()} is better" in shown[m.name].help for m in MEASURES)
    assert "Noise points count as one more cluster" in words(app)


def test_the_watermelon_tables_and_silhouettes(melons):
    scene = metric_plots.details(Judge(melons.inputs, False), melons.labels, melons.names([]))
    pairs, cross, plot = (scene.panels[name] for name in ("pairs", "cross", "silhouettes"))
    assert [row[1:] for row in pairs.rows[0]] == [["a = 86", "b = 56"], ["c = 128", "d = 165"]]
    assert cross.columns[1:3] == ["good", "not good"]
    assert [row[1:3] for row in cross.rows[0]] == [["2", "7"], ["7", "6"], ["8", "0"]]
    expected = sklearn.silhouette_samples(melons.inputs.x, melons.labels)
    assert sum(len(bars["x"]) for bars in plot.data) == 30
    for bars in plot.data:
        np.testing.assert_allclose(bars["x"], expected[bars["customdata"] - 1])


def test_a_metric_is_followed_over_every_step(melons):
    [curve] = metric_plots.followed(Judge(melons.inputs, False), ADJUSTED_RAND, melons.trace).data
    labels = [melons.trace.labels(step) for step in range(51)]
    expected = [sklearn.adjusted_rand_score(melons.inputs.labels, at) for at in labels]
    assert curve["x"] == list(range(51))
    np.testing.assert_allclose(curve["y"], expected)


@pytest.mark.parametrize("method", CATALOG)
def test_every_method_that_fits_has_the_tab(method):
    recipe = opened("watermelon")
    app = metrics_tab(changes.with_method(recipe, runs.load(recipe), method))
    assert bool(app.error) != ("Jaccard" in [metric.label for metric in app.metric])


def test_undefined_metrics_say_why():
    app = metrics_tab(changes.with_option(opened("faithful"), "k", 1))
    assert "needs a label column" in words(app)
    assert "Silhouette is undefined at every step. There is only one cluster" in words(app)
    assert {metric.value for metric in app.metric if metric.label in BY_NAME} == {"undefined"}


def test_a_sample_is_declared_and_can_be_declined():
    recipe = opened("synthetic", n=3500)
    app = metrics_tab(recipe)
    assert "Dunn (sample)" in [metric.label for metric in app.metric]
    app.toggle(key="fit-exact").set_value(True)
    shown = {metric.label: metric.help.replace("\\", "") for metric in rerun(app).metric}
    run = runs.fit(recipe, runs.load(recipe))
    assert f"{sklearn.silhouette_score(run.inputs.x, run.labels):.6f}" in shown["Silhouette"]


@pytest.mark.parametrize("measure", MEASURES, ids=BY_NAME)
def test_counts_as_weights_score_as_repeated_rows(measure):
    counts = np.random.default_rng(1).integers(0, 6, size=60)
    inputs, labels = blobs(60, weights=counts.astype(float))
    rows = np.arange(60).repeat(counts)
    repeated = Judge(replace(inputs.taken(rows), weights=None), True).measure(measure, labels[rows])
    reading = Judge(inputs, True).measure(measure, labels)
    assert reading.value == pytest.approx(repeated.value) and not reading.sampled


def test_fractional_weights_are_sampled_in_proportion():
    counts = np.random.default_rng(1).integers(0, 30, size=60)
    inputs, labels = blobs(60, weights=counts / counts.sum())
    judge, rows = Judge(inputs, False), np.arange(60).repeat(counts)
    reading = judge.measure(SILHOUETTE, labels)
    expected = sklearn.silhouette_score(inputs.x[rows], labels[rows])
    assert reading.sampled and reading.value == pytest.approx(expected, abs=0.01)
    assert "whole counts" in judge.measure(BY_NAME["Calinski–Harabasz"], labels).note


def test_blank_labels_are_left_out_and_noise_is_a_cluster():
    inputs, labels = blobs(90)
    inputs.labels[:20], labels[-10:] = -1, -1
    judge = Judge(inputs, False)
    expected = sklearn.adjusted_rand_score(inputs.labels[20:], labels[20:])
    assert judge.measure(ADJUSTED_RAND, labels).value == pytest.approx(expected)
    table = metric_plots.cross_table(judge, labels, list("ABC"))
    assert table.columns == ["", "a", "b", "c", "All"]
    assert (table.rows[0][-1][0], table.rows[0][-1][-1]) == ("Noise", "10")
    with pytest.raises(Undefined, match="no clusters"):
        metric_plots.silhouette_plot(judge, np.full(90, -1), [])


def test_many_clusters_and_labels_make_a_small_scene():
    inputs, _ = blobs(6000)
    rows, names = np.arange(6000), [f"<b>{i}</b>" for i in range(1500)]
    inputs = replace(inputs, labels=rows % 1000, label_names=names[:1000])
    scene = metric_plots.details(Judge(inputs, False), rows % 1500, names)
    assert len(pack(scene)) < 1_000_000
    assert "<b>" not in str(scene.panels["silhouettes"])
