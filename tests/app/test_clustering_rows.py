"""The clustering rows of the catalog: the book's figures, distances, and which rows they fit."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from emview import changes, runs
from emview.catalog import CATALOG
from emview.catalog.clustering import CLUSTERING
from emview.figures.views import view_of
from emview.recipe import OWN, Recipe
from emview.sources import Dataset, watermelon
from emview.sources.source import with_roles

MELONS = runs.load(Recipe("watermelon"))


def book(method, which=0):
    return runs.fit(MELONS.presets_for(method)[which].applied(Recipe("watermelon")), MELONS)


def example(source, method, **options):
    recipe = Recipe(source, method=method, options=options)
    return runs.fit(recipe, runs.load(recipe))


def own(frame, **roles):
    return Dataset(with_roles(pd.DataFrame(frame), "own", roles), scaled=True)


def numbers(mask):
    return set((np.flatnonzero(mask) + 1).tolist())


def remarks(run):
    return view_of(run, run.recipe).scene().panels["remarks"].caption


def test_kmeans_from_the_english_editions_start():
    trace = book("kmeans").trace
    expected = [[0.493, 0.207], [0.394, 0.066], [0.602, 0.396]]
    assert trace.parameters(1)["means"] == pytest.approx(np.array(expected), abs=5.1e-4)
    assert trace.n_steps == 5
    assert trace.objective[-1] == pytest.approx(0.412567, abs=1e-6)


def test_kmeans_from_the_other_start():
    trace = book("kmeans", 1).trace
    expected = [[0.473, 0.214], [0.394, 0.066], [0.623, 0.388]]
    assert trace.parameters(1)["means"] == pytest.approx(np.array(expected), abs=5.1e-4)
    assert trace.n_steps == 2


def test_lvq_makes_the_books_first_update():
    run = book("lvq")
    start, after = run.trace.parameters(0)["means"], run.trace.parameters(1)["means"]
    distances = np.linalg.norm(start - run.inputs.x[0], axis=1)
    assert distances == pytest.approx([0.283, 0.506, 0.434, 0.260, 0.032], abs=5e-4)
    assert after == pytest.approx(np.vstack([start[:4], [0.7222, 0.4465]]))
    table = view_of(run, run.recipe).scene().panels["numbers"]
    labels = [row[table.columns.index("label")] for row in table.rows[0]]
    assert labels == ["good", "not good", "not good", "good", "good"]


def test_dbscan_finds_the_books_cores_and_noise():
    run = book("dbscan")
    assert numbers(run.result.core) == {3, 5, 6, 8, 9, 13, 14, 18, 19, 24, 25, 28, 29}
    assert numbers(run.result.noise) == {11, 15}
    assert view_of(run, run.recipe).summary() == (
        "Found 4 clusters and 2 noise rows, with radius 0.110 and 5 points to a core."
    )


def test_agnes_finds_the_books_clusters():
    labels = book("agnes").labels
    assert sorted(sorted(numbers(labels == j)) for j in range(7)) == [
        [1, 26, 29],
        [2, 3, 4, 21, 22],
        [5, 7],
        [6, 8, 10, 15, 18, 19, 20],
        [9, 13, 14, 16, 17],
        [11, 12],
        [23, 24, 25, 27, 28, 30],
    ]


def test_an_uploaded_copy_of_the_melons_gets_the_books_figures_too():
    table = MELONS.table
    uploaded = Dataset(table, presets=watermelon.presets_for(table), scaled=True)
    run = runs.fit(uploaded.presets_for("dbscan")[0].applied(Recipe(OWN)), uploaded)
    assert numbers(run.result.noise) == {11, 15}


def test_choosing_a_method_on_the_melons_opens_the_books_setting():
    recipe = changes.with_method(changes.opened(Recipe("watermelon"), MELONS), MELONS, "agnes")
    assert changes.active_preset(recipe, MELONS, CATALOG) == MELONS.presets_for("agnes")[0]


@pytest.mark.parametrize(
    ("options", "metric", "settings"),
    [
        ({"distance": "manhattan"}, "cityblock", {}),
        ({"distance": "chebyshev"}, "chebyshev", {}),
        ({"distance": "minkowski", "order": 3.0}, "minkowski", {"p": 3}),
        ({"column_weights": "1, 0，2 0.5"}, "minkowski", {"w": [1, 0, 2, 0.5]}),
    ],
)
def test_the_chosen_distance_is_the_one_minimised(options, metric, settings):
    run = example("iris", "kmedoids", **options)
    distances = cdist(run.inputs.x, run.trace.parameters()["means"], metric, **settings)
    assert run.trace.objective[-1] == pytest.approx(distances.min(axis=1).sum())


def test_standardising_makes_units_irrelevant():
    frame = runs.load(Recipe("faithful")).table.frame
    recipe = Recipe(OWN, method="agnes")
    first, second = (runs.fit(recipe, own(frame * [scale, 1])).labels for scale in (1, 1024))
    assert (first == second).all()
    assert (runs.fit(recipe.with_options(standardise=False), own(frame)).labels != first).any()


@pytest.mark.parametrize("method", [key for key in CLUSTERING if key != "kmodes"])
def test_every_offered_distance_runs_on_mixed_labelled_data(method):
    dataset = runs.load(Recipe("watermelon3"))
    offered = next(o for o in CATALOG[method].options(dataset) if o.name == "distance")
    for kind in offered.choices:
        run = example("watermelon3", method, distance=kind, linkage="average")
        assert len(run.inputs.columns) == {"vdm": 6, "minkovdm": 8}.get(kind, 2)
        assert view_of(run, run.recipe).scene().panels


@pytest.mark.parametrize(
    ("source", "method", "options", "message"),
    [
        ("faithful", "lvq", {}, "Mark a label column"),
        ("faithful", "kmeans", {"distance": "mahalanobis"}, "Mark a label column"),
        ("iris", "kmeans", {"column_weights": "1, 2"}, "must be 4 numbers"),
        ("iris", "kmeans", {"column_weights": "a b c d"}, "must be 4 numbers"),
        ("iris", "kmeans", {"column_weights": "1 1 1 nan"}, "weights"),
        ("iris", "agnes", {"distance": "manhattan"}, "Choose another linkage"),
        ("iris", "dbscan", {"radius": 0.0}, "above zero"),
        ("iris", "ensemble", {"voters": "methods", "members": []}, "at least one"),
    ],
)
def test_settings_that_cannot_work_say_what_to_do(source, method, options, message):
    with pytest.raises(ValueError, match=message):
        example(source, method, **options)


def test_rows_with_blanks_and_unused_columns_are_named():
    run = example("penguins", "kmeans")
    assert sorted(set(range(344)) - set(run.inputs.table_rows)) == [3, 271]
    assert "Rows 4, 272 have blanks" in remarks(run)
    assert "Columns of words are not used: “island”, “sex”" in remarks(run)


def test_starting_rows_are_the_tables_even_after_blanks():
    dataset = runs.load(Recipe("penguins"))
    recipe = Recipe("penguins", method="kmeans", start={"rows": [0, 200, 300]})
    run = runs.fit(recipe, dataset)
    expected = dataset.table.frame[run.inputs.columns].iloc[[0, 200, 300]].to_numpy(float)
    assert run.trace.parameters(0)["means"] == pytest.approx(expected)
    with pytest.raises(ValueError, match="not among the fitted rows"):
        runs.fit(replace(recipe, start={"rows": [0, 3, 300]}), dataset)


def test_a_table_without_a_complete_row_names_the_emptiest_column():
    frame = {"a": [1.5, 2.5, 3.5, np.nan], "b": [np.nan, np.nan, np.nan, 1.5]}
    with pytest.raises(ValueError, match="such as “b”"):
        runs.fit(Recipe(OWN, method="dbscan"), own(frame))


def test_row_weights_are_used_or_said_not_to_be():
    run = example("crabs", "kmeans", k=1)
    mean = np.average(run.inputs.x[:, 0], weights=run.inputs.weights)
    assert run.trace.parameters()["means"][0, 0] == pytest.approx(mean)
    assert "Row weights are not used" in remarks(example("crabs", "agnes"))


def test_a_quadratic_method_states_its_limit_and_offers_a_sample():
    dataset = own({"a": np.random.default_rng(0).normal(size=20_001)})
    for method, entry in CLUSTERING.items():
        if entry.max_rows:
            with pytest.raises(ValueError, match=f"Use a sample of {entry.max_rows:,} rows"):
                runs.fit(Recipe(OWN, method=method), dataset)
    options = {"sample": True, "linkage": "single"}
    run = runs.fit(Recipe(OWN, method="agnes", options=options), dataset)
    assert len(run.labels) == 5000
    assert "sample of 5,000 rows; the other 15,001 have no cluster" in remarks(run)


@pytest.mark.parametrize("method", ["dbscan", "optics", "denclue", "spectral"])
def test_automatic_values_are_shown(method):
    run = example("faithful", method)
    assert "(automatic)" in view_of(run, run.recipe).summary()
