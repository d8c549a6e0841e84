"""The pictures of the clustering methods."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from valid_scene import check

from emcore import metrics
from emcore.clustering.kernel_density import kernel_sums
from emview import changes, runs
from emview.catalog import CATALOG
from emview.catalog.clustering import CLUSTERING
from emview.figures import regions
from emview.figures.views import view_of
from emview.player.scene import Plot
from emview.recipe import OWN, Recipe
from emview.sources import SOURCES, Dataset
from emview.sources.source import with_roles


def shown(source, method, **options):
    dataset = runs.load(Recipe(source))
    recipe = changes.with_method(changes.opened(Recipe(source), dataset), dataset, method)
    recipe = recipe.with_options(**options)
    return view_of(runs.fit(recipe, dataset), recipe)


def on_own(frame, method, roles, **options):
    recipe = Recipe(OWN, method=method, options=options, stopping={"max_iter": 70})
    if CATALOG[method].starts:
        recipe = replace(recipe, start={"strategy": "random_rows"})
    dataset = Dataset(with_roles(pd.DataFrame(frame), "own", roles), scaled=True)
    return view_of(runs.fit(recipe, dataset), recipe)


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("method", CLUSTERING)
def test_every_method_draws_every_example_or_says_why_not(source, method):
    try:
        view = shown(source, method)
    except ValueError as problem:
        assert method in ("kmodes", "lvq")
        assert "label column" in str(problem) or "columns of words" in str(problem)
    else:
        check(view.scene())
        assert view.summary().endswith(".")


AWKWARD = {
    "one row": {"a": [1.5], "b": [2.5]},
    "two rows": {"a": [1.5, 2.5], "b": [2.5, 0.5]},
    "all equal": {"a": [1.5] * 8, "b": [2.5] * 8},
    "constant column": {"a": np.arange(12) ** 1.5, "b": [2.5] * 12},
    "timestamps": {"a": 1.7e9 + np.arange(12) ** 2, "b": 1e-9 * np.sin(np.arange(12))},
    "wide": {f"c{j}": np.sin(np.arange(6) * (j + 1.5)) for j in range(30)},
}


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("method", [key for key in CLUSTERING if key != "kmodes"])
def test_awkward_tables_are_drawn(name, method):
    frame = pd.DataFrame(AWKWARD[name]).assign(kind="x")
    check(on_own(frame, method, {"kind": "label"}, k=1).scene(), by_plotly=False)


@pytest.mark.parametrize(
    "method", ["kmedoids", "kmodes", "dbscan", "agnes", "spectral", "ensemble"]
)
def test_tables_of_words_are_drawn_and_their_markup_is_not(method):
    rng = np.random.default_rng(0)
    frame = {f"<b>{j}": rng.choice(["<a href=x>", "%{y}", "绿"], 60) for j in range(4)}
    roles = dict.fromkeys(frame, "category") | {"<b>0": "label"}
    scene = on_own(frame, method, roles).scene()
    check(scene)
    for plot in scene.panels.values():
        if isinstance(plot, Plot):
            drawn = repr([plot.data, plot.layout, plot.tracks])
            assert "<a" not in drawn
            assert "<b>" not in drawn


@pytest.mark.parametrize(
    ("method", "n", "d", "options"),
    [
        ("kmeans", 100_000, 2, {}),
        ("kmeans", 6000, 1, {}),
        ("fuzzy", 6000, 5, {}),
        ("lvq", 6000, 2, {"distance": "manhattan", "updates_per_step": 5}),
        ("dbscan", 6000, 2, {"radius": 1e-4, "min_points": 1}),
        ("agnes", 5000, 2, {"linkage": "single"}),
    ],
)
def test_large_results_stay_within_the_payload(method, n, d, options):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(n, d)), columns=list("abcde"[:d]))
    frame["kind"] = rng.choice(["x", "y"], n)
    check(on_own(frame, method, {"kind": "label"}, k=50, **options).scene(), by_plotly=False)


def inside(polygon, point):
    edges, towards = np.roll(polygon, -1, axis=0) - polygon, point - polygon
    return (edges[:, 0] * towards[:, 1] - edges[:, 1] * towards[:, 0] >= -1e-12).all()


@pytest.mark.parametrize(
    ("source", "method", "options"),
    [
        ("faithful", "kmeans", {"k": 7}),
        ("watermelon", "kmeans", {"distance": "mahalanobis"}),
        ("watermelon", "kmedoids", {"column_weights": "1, 9"}),
        ("two_gaussians", "kmeans", {"k": 4}),
    ],
)
def test_every_row_lies_in_its_own_region(source, method, options):
    view = shown(source, method, **options)
    along = [track.values.values[-1] for track in view.scene().panels["main"].tracks]
    polygons = np.reshape(along, (view.run.k, 2, -1)).swapaxes(1, 2)
    for place, label in zip(view.stage.places.T, view.run.labels, strict=True):
        assert [inside(polygon, place) for polygon in polygons].index(True) == label


def test_a_prototype_that_is_nowhere_nearest_has_no_region():
    near, far = regions.cells(np.array([[0.0, 1, 1], [5, 6, 6]]), [[0, 2], [0, 3]])
    assert near.tolist() == [[0, 0], [2, 0], [2, 3], [0, 3]]
    assert len(far) == 0


@pytest.mark.parametrize(
    ("source", "method"), [("iris", "kmeans"), ("watermelon", "lvq"), ("faithful", "fuzzy")]
)
def test_a_dragged_start_is_where_it_was_dropped(source, method):
    view = shown(source, method)
    place = view.stage.places[:, 0]
    recipe = view.run.recipe.with_start(view.dragged({"index": 1, "place": place.tolist()}))
    after = view_of(runs.fit(recipe, view.run.dataset), recipe)
    assert after.scene().panels["main"].marks[-1].places[0, 1] == pytest.approx(place)
    assert after.extra_cells(after.run.trace.state(0)) == view.extra_cells(view.run.trace.state(0))


def test_dbscan_grows_from_nothing_to_its_result():
    view = shown("watermelon", "dbscan")
    marks = view.scene().panels["main"].marks
    assert [len(mark.rows) for mark in marks] == [2, 13, 15]
    for mark in marks:
        assert (mark.labels[0] == -1).all()
        assert (np.diff(mark.labels, axis=0) >= 0).all()
        assert (mark.labels[-1] == view.run.labels[mark.rows]).all()


def test_scrubbing_the_tree_shows_each_cut_and_opens_at_k():
    view = shown("watermelon", "agnes")
    scene = view.scene()
    film = scene.panels["main"].marks[0].labels
    assert (film[scene.timeline.opens] == view.run.labels).all()
    for left, labels in zip(range(30, 0, -1), film, strict=True):
        apart = np.where(labels < 0, 100 + np.arange(30), labels)
        assert metrics.rand(view.run.result.labels_at(left), apart) == 1


@pytest.mark.parametrize("options", [{}, {"column_weights": "1, 0"}, {"distance": "mahalanobis"}])
def test_the_drawn_density_is_the_one_climbed(options):
    view = shown("watermelon", "denclue", **options)
    places = view.stage.grid(6)[2]
    assert view.density(places) == pytest.approx(view.run.result.density(places))


def test_a_kernel_seen_along_fewer_axes_is_its_marginal():
    axes = np.array([[1.0, 0.5], [0, 2], [1, 1]])
    gap = np.array([0.7, -1.2])
    expected = np.exp(-gap @ np.linalg.inv(axes.T @ axes) @ gap / 2)
    assert kernel_sums(np.zeros((1, 2)), gap[None], axes) == pytest.approx([expected])
