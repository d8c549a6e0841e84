"""Share links come back exactly, and wrong ones give a message and the defaults."""

import base64
import json
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from export_runs import example_run, method_run
from streamlit.testing.v1 import AppTest

from emview import links, runs
from emview.catalog import CATALOG
from emview.recipe import OWN, Recipe
from emview.sources import SOURCES

ROOT = Path(__file__).parent.parent.parent
VERSION_1 = json.loads((ROOT / "tests" / "fixtures" / "links_v1.json").read_text(encoding="utf-8"))
MIXTURE = {"weights": [1], "means": [[0, 0]], "covariances": [[[1, 0], [0, 1]]]}


def link_of(text):
    return "1." + base64.urlsafe_b64encode(zlib.compress(text.encode())).decode().rstrip("=")


def with_settings(**settings):
    return link_of(json.dumps({"source": "iris"} | settings))


def reopened(link):
    recipe = links.opened(link, SOURCES, CATALOG, runs.load)
    return runs.fit(recipe, runs.load(recipe))


def assert_comes_back(run):
    again = reopened(links.shared(run.recipe, run.dataset, run.entry))
    assert np.array_equal(again.labels, run.labels)
    assert not run.iterates or np.array_equal(again.trace.objective, run.trace.objective)
    return again


def page_at(link):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    app.query_params["fit"] = link
    app.run()
    assert not app.exception
    return app


@pytest.mark.parametrize("source", SOURCES)
def test_every_example_comes_back(source):
    assert_comes_back(example_run(source))


@pytest.mark.parametrize("method", CATALOG)
def test_every_method_comes_back(method):
    assert_comes_back(method_run(method))


def test_dragged_means_names_and_look_come_back():
    run = example_run("synthetic", data={"shape": "exact", "mixture": MIXTURE, "seed": 5}, k=2)
    start = run.trace.parameters(0)
    start["means"] += np.pi / 7
    recipe = replace(run.recipe.with_start(start), names=["甲 <b>", ""], look={"truth": True})
    assert assert_comes_back(runs.fit(recipe, run.dataset)).recipe == recipe


def test_choices_left_over_from_another_method_stay_out():
    run = example_run("iris", "kmeans", distance="manhattan", covariance="tied")
    assert assert_comes_back(run).recipe.options == {"k": 3}


@pytest.mark.parametrize("case", VERSION_1, ids=lambda case: case["about"])
def test_version_1_links_keep_their_results(case):
    run = reopened(case["link"])
    assert run.trace.objective[-1] == pytest.approx(case["objective"], rel=1e-6)
    assert np.bincount(run.labels).tolist() == case["sizes"]
    assert run.names(run.recipe.names) == case["names"]


def test_uploads_and_very_large_settings_have_no_link():
    assert links.to_link(Recipe(OWN, roles={"salary": "feature"})) is None
    means = np.random.default_rng(0).random((50, 20))
    assert links.to_link(Recipe("iris").with_start({"means": means})) is None
    heavy = Recipe("synthetic", {"n": 50_000}, options={"k": 50}, stopping={"max_iter": 10_000})
    assert links.shared(heavy, runs.load(heavy), CATALOG["gaussian"]) is None


def test_a_link_cut_anywhere_is_refused():
    link = VERSION_1[0]["link"]
    for end in range(len(link)):
        with pytest.raises(ValueError, match="damaged"):
            links.from_link(link[:end])


UNREADABLE = {
    "rubbish": ("%00 中文", "damaged"),
    "not zipped": ("1.eyJhIjoxfQ", "damaged"),
    "newer": ("2.abc", "newer"),
    "long": ("1." + "A" * 7000, "too long"),
    "expands": (link_of(" " * 3_000_000), "too long"),
    "deep": (link_of("[" * 50_000), "damaged"),
    "nested": (link_of('{"source":"iris","look":{"a":' + "[" * 400 + "]" * 400 + "}}"), "damaged"),
    "infinite": (link_of('{"source":"iris","start":{"covariances":1e999}}'), "damaged"),
    "a list": (link_of("[]"), "damaged"),
    "no source": (link_of("{}"), "damaged"),
}
WRONG_OUTLINE = [
    {"source": "own"},
    {"source": "../secret"},
    {"source": 3},
    {"method": "eval"},
    {"extra": 1},
    {"seed": -1},
    {"seed": True},
    {"seed": 10**400},
    {"names": [1]},
    {"names": ["\ud800"]},
    {"names": ["x" * 5000]},
    {"fixed": [["means"]]},
    {"fixed": ["nothing"]},
    {"roles": {"species": "king"}},
    {"roles": {"species": "feature"}},
    {"look": {"axes": [[], {}]}},
    {"stopping": {"max_iter": 10**9}},
    {"stopping": {"tol": "0"}},
    {"stopping": {"stop": "never"}},
    {"start": {"strategy": "rows"}},
    {"start": {"strategy": ["best"]}},
    {"start": {"rows": "012"}},
    {"start": {"rows": [0, 1, 10**6]}},
    {"start": {"rows": [0, 1, 10**30]}},
    {"start": {"means": {"a": 1}}},
    {"start": {"means": [[1, 2], [3]]}},
    {"start": {"means": [[float("nan")] * 4] * 3}},
    {"start": {"means": [[1e139] * 4] * 3}},
    {"start": {"covariances": 1e308}},
    {"start": {"covariances": -1}},
    {"start": {"weights": [1, 1, 1]}},
    {"start": {"other": 1}},
    {"method": "kmeans", "start": {"strategy": "random_responsibilities"}},
    {"options": {"k": [[3]]}},
    {"source": "synthetic", "data": {"n": 10**9}},
    {"source": "synthetic", "data": {"shape": []}},
    {"source": "three_coins", "data": {"tosses": "HTX"}},
]
WRONG_FOR_THE_METHOD = [
    {"options": {"k": 10**6}},
    {"options": {"k": "3"}},
    {"options": {"covariance": "XYZ"}},
    {"options": {"colour": 1}},
    {"data": {"n": 5}},
    {"roles": {"nothing": "feature"}},
    *(
        {"source": "synthetic", "data": {"shape": "exact", "mixture": MIXTURE | change}}
        for change in (
            {"means": [[0] * 20_000], "covariances": 1},
            {"means": [[0, 0], [1]]},
            {"means": [[0, None]]},
            {"weights": {"a": 1}},
            {"weights": []},
            {"covariances": [[[1, 2], [2, 1]]]},
        )
    ),
    {"source": "synthetic", "data": {"n": 200_000, "d": 20}, "options": {"k": 50}},
    {"source": "synthetic", "data": {"n": 200_000, "d": 8}, "method": "dbscan"},
    {"source": "synthetic", "data": {"n": 200_000}, "stopping": {"max_iter": 10_000, "tol": 0}},
]


def brief(settings):
    return ascii(settings)[:70]


@pytest.mark.parametrize("case", UNREADABLE)
def test_unreadable_links_are_refused(case):
    link, message = UNREADABLE[case]
    with pytest.raises(ValueError, match=message):
        links.from_link(link)


@pytest.mark.parametrize("settings", WRONG_FOR_THE_METHOD, ids=brief)
def test_wrong_settings_are_refused_before_any_fit(settings):
    with pytest.raises(ValueError, match="This link"):
        links.opened(with_settings(**settings), SOURCES, CATALOG, runs.load)


@pytest.mark.parametrize("settings", WRONG_OUTLINE + WRONG_FOR_THE_METHOD, ids=brief)
def test_a_wrong_link_gives_a_message_and_the_defaults(settings):
    app = page_at(with_settings(**settings))
    assert "Its settings were not applied" in app.warning[0].value
    assert app.session_state["fit recipe"] == example_run("watermelon").recipe
    assert "fit" not in app.query_params


@pytest.mark.parametrize(
    "settings",
    [
        {"look": {"axes": 3, "truth": "x", "words": [1]}},
        {"look": {"axes": ["sepal length", None]}},
        {"names": [*"abcdefgh"]},
        {"start": {}},
        {"start": {"strategy": "kmeans", "rows": [0, 1, 2]}},
        {"start": {"rows": [0, 0, 0]}},
        {"start": {"covariances": 1e-200}},
        {"start": {"covariances": 1e50}},
        {"start": {"means": [[1e50] * 4] * 3}},
        {"fixed": ["means", "means"]},
        {"stopping": {"max_iter": 0}},
        {"method": "kmeans", "fixed": ["x"], "stopping": {"stop": "q"}},
        {"method": "kmeans", "start": {"strategy": "best", "rows": [1]}},
        {"method": "kmeans", "start": {"means": [[1e50] * 4] * 3}},
        {"method": "kmodes", "source": "watermelon3", "start": {"modes": [[0] * 6] * 3}},
        {"method": "lvq", "options": {"k": 3}, "start": {"rows": [0, 50, 99], "labels": 7}},
    ],
    ids=brief,
)
def test_odd_links_give_a_result_or_a_message(settings):
    app = page_at(with_settings(**settings))
    assert app.metric
    assert app.session_state["fit recipe"].source != "watermelon" or app.warning
