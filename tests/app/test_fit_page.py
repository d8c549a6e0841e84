"""The Fit page without a browser: its controls, its sentences and its scenes."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from scipy.stats import multivariate_normal
from sklearn.metrics import adjusted_rand_score
from streamlit.testing.v1 import AppTest

from emcore import synthesis
from emview import changes, runs, wording
from emview.catalog.mixtures import proposed_method
from emview.figures import style
from emview.figures.views import view_of
from emview.player.payload import pack
from emview.player.scene import Plot
from emview.recipe import OWN, Recipe
from emview.sequences import suggestions as sequence_suggestions
from emview.sources import SOURCES, Dataset
from emview.suggestions import first_recipe
from emview.tables import from_frame

ROOT = Path(__file__).parents[2]


@pytest.fixture
def app():
    return AppTest.from_file(str(ROOT / "app.py"), default_timeout=120).run()


def said(app):
    assert not app.exception
    parts = [*app.markdown, *app.warning, *app.info, *app.error, *app.caption]
    return " ".join(part.value for part in parts).replace("\\", "").replace("\u2060", "")


def metric(app, label):
    return next(m.value for m in app.metric if m.label.startswith(label))


def press(app, label):
    return next(button for button in app.button if button.label.startswith(label)).click().run()


def upload(app, name):
    raw = (ROOT / "tests" / "hard_inputs" / f"{name}.csv").read_bytes()
    return app.sidebar.file_uploader[0].set_value((f"{name}.csv", raw, "text/csv")).run()


def example(source, **data):
    recipe = Recipe(source, data)
    dataset = runs.load(recipe)
    return runs.fit(changes.opened(recipe, dataset), dataset)


def own(frame, **options):
    dataset = Dataset(from_frame(frame, "own"), scaled=True)
    return runs.fit(Recipe(OWN, method=proposed_method(dataset.table), options=options), dataset)


def scene_of(run, **look):
    return view_of(run, run.recipe.with_look(**look)).scene()


def test_the_plateau_is_not_called_converged_and_can_be_crossed(app):
    assert "Converged" not in said(app)
    press(app, "Run to convergence")
    assert "Converged after" in said(app)
    assert metric(app, "Log-likelihood") == "41.602"
    press(app, "Watermelon defaults")
    assert metric(app, "Log-likelihood") == "40.604"


def test_the_cap_is_reported_as_such(app):
    app.selectbox("fit-start-kind").select("random_rows").run()
    app.number_input("fit-start-max_iter").set_value(3).run()
    assert "Not converged: stopped at the cap of 3 steps" in said(app)


def test_every_start_runs_and_settings_come_back_with_their_data(app):
    for start in ["best", "kmeans", "kmeans++", "random_responsibilities", "values", "rows"]:
        app.selectbox("fit-start-kind").select(start).run()
        assert "onverged" in said(app)
    app.text_input("fit-start-rows").set_value("1, 11").run()
    assert app.number_input("fit-model-k").value == 2
    result = metric(app, "Log-likelihood")
    app.selectbox("fit-source").select("faithful").run()
    assert metric(app, "BIC") == "2,322.192"
    app.selectbox("fit-source").select("watermelon").run()
    assert metric(app, "Log-likelihood") == result


def test_wrong_typing_is_named_and_kept_for_correcting(app):
    app.selectbox("fit-source").select("three_coins").run()
    app.text_area("fit-three_coins-tosses").set_value("1 0 x 1").run()
    assert "“X” is not a toss" in said(app)
    assert app.text_area("fit-three_coins-tosses").value == "1 0 x 1"
    assert metric(app, "Log-likelihood") == "−6.730"


def test_a_collapse_is_explained_and_remedied_in_a_click(app):
    upload(app, "ratings_repeated_values").number_input("fit-model-k").set_value(4).run()
    assert "collapsed" in said(app)
    assert metric(app, "BIC") == "not comparable"
    press(app, "Fix this")
    assert "Fixed by using k = 2" in said(app)
    assert "collapsed" not in said(app)


def test_redundant_columns_are_named(app):
    upload(app, "collinear_and_constant")
    assert "total" in said(app) and "const" in said(app)
    assert metric(app, "Adjusted Rand") == "1.000"


def test_too_many_clusters_are_refused_with_the_count(app):
    upload(app, "three_distinct_rows").number_input("fit-model-k").set_value(5).run()
    assert "only 3 distinct rows" in said(app)


def test_an_upload_opens_with_the_k_that_suits_it(data):
    dataset = Dataset(from_frame(data("faithful"), "faithful"))
    assert first_recipe(dataset).options == {"k": 2}


@pytest.mark.parametrize(
    ("name", "method"),
    [("faithful", "gaussian"), ("earthquakes", "poisson"), ("penguins", "mixed")],
)
def test_the_family_is_proposed_from_the_columns(data, name, method):
    assert proposed_method(from_frame(data(name), name)) == method


@pytest.mark.parametrize(
    ("measures", "shape", "method"),
    [(3, 2, "mixed"), (0, 4, "negative_binomial"), (0, 1e9, "poisson")],
)
def test_counts_that_vary_widely_make_no_false_clusters(measures, shape, method):
    rng = np.random.default_rng(0)
    segments = rng.integers(3, size=1500)
    rates = np.array([[1, 30, 2], [25, 2, 1], [2, 2, 30]])[segments]
    counts = rng.poisson(rates * rng.gamma(shape, 1 / shape, rates.shape))
    sizes = rng.normal(6 * np.eye(3)[segments, :measures])
    frame = pd.DataFrame(counts).add_prefix("orders").join(pd.DataFrame(sizes).add_prefix("size"))
    dataset = Dataset(from_frame(frame, "customers"))
    recipe = first_recipe(dataset)
    assert (recipe.method, recipe.options) == (method, {"k": 3})
    assert adjusted_rand_score(segments, runs.fit(recipe, dataset).labels) > 0.95


def test_large_counts_and_skewed_amounts_make_no_false_clusters():
    rng = np.random.default_rng(1)
    segments = rng.integers(2, size=2000)
    visits = rng.negative_binomial(5, 5 / (5 + np.array([20, 200])[segments]))
    recipe = first_recipe(Dataset(from_frame(pd.DataFrame({"visits": visits}), "t")))
    assert (recipe.method, recipe.options) == ("negative_binomial", {"k": 2})
    frame = pd.DataFrame(
        {"size": rng.normal(9.0 * segments), "spend": rng.lognormal(3 * segments, 0.4)}
    )
    assert first_recipe(Dataset(from_frame(frame, "t"))).options == {"k": 2}


def test_a_series_of_widely_varying_counts_gets_no_false_regimes():
    rng = np.random.default_rng(2)
    rates = np.tile(np.repeat([4, 20], 50), 6)
    frame = pd.DataFrame({"orders": rng.negative_binomial(3, 3 / (3 + rates))})
    recipe = sequence_suggestions.first_recipe(Dataset(from_frame(frame, "t")), {})
    assert (recipe.method, recipe.options) == ("negative_binomial", {"k": 2})


def test_3d_titles_show_no_entities_and_no_tags():
    scene = style.layout_3d("R&D (73%)", "<b>x</b>", "p", [[0, 1]] * 3)["scene"]
    assert scene["xaxis"]["title"]["text"] == "R&D (73%)"
    assert "<" not in scene["yaxis"]["title"]["text"]


def test_the_coin_examples_give_the_printed_answers():
    three = example("three_coins").trace.parameters()
    np.testing.assert_allclose(
        [three["weights"][0], *three["probabilities"][:, 0]], [0.4064, 0.5368, 0.6432], atol=5e-5
    )
    for typed in ("5 9 8 4 7", "HTTTHHTHTH HHHHTHHHHH 1011111011 4 7"):
        two = example("two_coins", runs=typed).trace.parameters()
        np.testing.assert_allclose(two["probabilities"][:, 0], [0.80, 0.52], atol=5e-3)


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("words", [False, True])
def test_every_example_is_a_valid_plotly_figure(source, words):
    scene = scene_of(example(source), words=words, truth=True)
    for panel in scene.panels.values():
        if isinstance(panel, Plot):
            assert len(go.Figure(list(panel.data), panel.layout).data) == len(panel.data)
    payload = pack(scene)
    header = json.loads(payload[4 : 4 + int.from_bytes(payload[:4], "little")])
    assert list(header["panels"]) == ["main", "side", "curve", "numbers"]


@pytest.mark.parametrize("axes", [None, ["petal width", "sepal length"]])
def test_the_surface_is_the_exact_marginal_density(axes):
    run = example("iris")
    view = view_of(run, run.recipe.with_look(axes=axes))
    surface, basis, fit = (
        view.scene().panels["side"],
        view.stage.projection.basis,
        run.trace.parameters(),
    )
    grid = np.stack(np.meshgrid(surface.data[0]["x"], surface.data[0]["y"]), axis=-1)
    expected = sum(
        weight
        * multivariate_normal(
            (mean - view.stage.projection.origin) @ basis, basis.T @ covariance @ basis
        ).pdf(grid)
        for weight, mean, covariance in zip(
            fit["weights"], fit["means"], fit["covariances"], strict=True
        )
    )
    np.testing.assert_allclose(surface.tracks[0].values.values[-1], expected, atol=1e-9)


def test_a_mean_dragged_in_the_principal_plane_lands_where_it_was_dropped():
    run = example("iris")
    view = view_of(run, run.recipe)
    start = view.dragged({"index": 1, "place": [1.5, -0.5]})
    np.testing.assert_allclose(view.stage.projection.places(start["means"][1]), [1.5, -0.5])
    np.testing.assert_array_equal(start["means"][0], run.trace.parameters(0)["means"][0])


@pytest.mark.parametrize(("n", "d", "k"), [(20_000, 2, 4), (6000, 1, 50), (6000, 3, 50)])
def test_the_payload_stays_small_and_says_what_it_leaves_out(n, d, k):
    dataset = Dataset(from_frame(pd.DataFrame(synthesis.blobs(n, d, 4).x).add_prefix("v"), "own"))
    recipe = Recipe(OWN, options={"k": k}, start={"strategy": "random_rows"})
    run = runs.fit(replace(recipe, stopping={"tol": 0, "max_iter": 150}), dataset)
    scene = scene_of(run)
    assert len(pack(scene)) < 3_000_000
    assert f"of {n:,} rows drawn; the fit uses all" in scene.panels["main"].caption
    assert scene.timeline.labels[-1] == "Step 150 of 150"


def test_an_emptied_component_is_on_the_timeline(hard):
    dataset = Dataset(from_frame(hard("empty_component"), "own"))
    start = {"means": [[100, 100], [106, 106], [200, 200]]}
    notes = scene_of(runs.fit(Recipe(OWN, start=start), dataset)).timeline.notes
    assert list(notes) == [1]
    assert "Component 3 is empty" in notes[1]


def test_timestamps_keep_their_digits(hard):
    rows = scene_of(own(hard("epoch_timestamps"), k=2)).panels["numbers"].rows[-1]
    means = hard("epoch_timestamps").groupby("truth")["t"].mean()
    np.testing.assert_allclose(
        [float(row[2].replace(",", "")) for row in rows], means, rtol=0, atol=0.06
    )


@pytest.mark.parametrize(
    ("value", "shown"),
    [(0.0, "0.000"), (-1234.56, "−1,235"), (0.012345, "0.01235"), (1.5e-10, "1.500e−10")],
)
def test_numbers(value, shown):
    assert wording.number(value) == shown
