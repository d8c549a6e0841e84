"""The Compare page."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_score
from streamlit.testing.v1 import AppTest
from valid_scene import check

from emview import changes, links, runs
from emview.catalog import CATALOG
from emview.comparing import scores
from emview.comparing.entrant import Entrant
from emview.comparing.plan import Plan, changed
from emview.figures.filming import entered
from emview.figures.side_by_side import matched, side_by_side
from emview.measures import ADJUSTED_RAND, SILHOUETTE, Judge
from emview.recipe import OWN, Recipe
from emview.sources import SOURCES, Dataset
from emview.sources.source import with_roles
from emview.widgets.compare.results import Comparison, best_starts
from emview.widgets.session import OwnData

APP = str(Path(__file__).parents[2] / "app.py")


def planned(source="watermelon", **chosen):
    dataset = runs.load(Recipe(source))
    recipe = changes.opened(Recipe(source), dataset)
    return Plan(chosen, recipe, dataset, lambda r: getattr(entered(r, dataset), "automatic", {}))


def compared(plan):
    results = {c.title: entered(c.recipe, plan.dataset) for c in plan.contenders()}
    entrants = [result for result in results.values() if isinstance(result, Entrant)]
    inputs = scores.common_inputs(plan.dataset.table, entrants) if entrants else None
    return results, inputs, side_by_side(results, inputs, None)


def opened(**query):
    app = AppTest.from_file(APP, default_timeout=120).switch_page("pages/compare.py")
    app.query_params.update(query)
    app.run()
    assert not app.exception
    return app


def address(app):
    return {name: np.ravel(value)[0].item() for name, value in app.query_params.items()}


@pytest.mark.parametrize("source", SOURCES)
def test_every_example_opens_with_methods_that_run(source):
    results, _, scene = compared(planned(source))
    assert len(results) > 1
    assert all(isinstance(result, Entrant) for result in results.values())
    check(scene)


@pytest.mark.parametrize("method", CATALOG)
def test_every_setting_of_every_method_can_be_varied(method):
    first = planned("watermelon3", mode="settings", method=method)
    for setting in first.options[1].choices:
        plan = replace(first, chosen=first.chosen | {"setting": setting})
        entry = CATALOG[method]
        used = [entry.settings(plan.dataset, c.recipe)[setting] for c in plan.contenders()]
        assert len(set(used)) == len(used) > 1
    check(compared(first)[2], by_plotly=False)


@pytest.mark.parametrize(("method", "best"), [("gaussian", max), ("kmeans", min)])
def test_the_starts_with_the_best_objective_are_singled_out(method, best):
    plan = planned(mode="starts", method=method)
    results, inputs, _ = compared(plan)
    ends = {title: round(e.iterations.objective, 3) for title, e in results.items()}
    winners = [title for title, end in ends.items() if end == best(ends.values())]
    assert best_starts(Comparison(plan, plan.contenders(), results, inputs)) == winners


def test_starts_differ_and_play_in_step():
    results, _, scene = compared(planned(mode="starts", method="kmeans"))
    counts = [entrant.iterations.count for entrant in results.values()]
    assert scene.timeline.labels == [f"Step {t} of {max(counts)}" for t in range(max(counts) + 1)]
    starts = {plot.marks[-1].places[0].tobytes() for plot in scene.panels.values()}
    assert len(starts) == 6


def test_long_and_short_runs_show_the_same_step():
    plan = planned(mode="starts", starts=["Watermelon defaults", "random_responsibilities 1"])
    _, _, scene = compared(plan)
    for contender, plot in zip(plan.contenders(), scene.panels.values(), strict=True):
        trace, places = runs.fit(contender.recipe, plan.dataset).trace, plot.marks[-1].places
        for slot, label in enumerate(scene.timeline.labels):
            step = min(int(label.split()[1].replace(",", "")), trace.n_steps)
            assert places[min(slot, len(places) - 1)] == pytest.approx(trace.state(step)["means"])


def test_colours_follow_the_first_method():
    _, _, scene = compared(planned("iris", methods=["gaussian", "kmeans", "agnes", "spectral"]))
    first, *others = (plot.marks[0].labels[-1] for plot in scene.panels.values())
    assert all((labels == first).mean() > 0.8 for labels in others)


def test_spare_and_empty_clusters_get_colours_of_their_own():
    numbers = matched(np.array([1, 1, 0, 0, 0, 1]), np.array([0, 0, 3, 3, 1, -1]), 4)
    assert numbers.tolist() == [1, 2, 3, 0, -1]


def test_all_are_measured_on_the_rows_that_all_fitted():
    results, inputs, _ = compared(planned("penguins", methods=["mixed", "kmeans"]))
    assert [len(entrant.rows) for entrant in results.values()] == [344, 342]
    for entrant in results.values():
        found = scores.readings(Judge(inputs, True), entrant)
        labels = entrant.labels[np.isin(entrant.rows, inputs.table_rows)]
        expected = silhouette_score(inputs.x / inputs.x.std(axis=0), labels)
        assert found[SILHOUETTE].value == pytest.approx(expected)
        assert found[ADJUSTED_RAND].value == pytest.approx(
            adjusted_rand_score(inputs.labels, labels)
        )


def test_large_data_is_compared_on_one_sample():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(12_000, 2)), columns=["a", "b"])
    frame.iloc[::7, 0] = np.nan
    recipe = Recipe(OWN, method="agnes", options={"linkage": "single", "k": 2})
    chosen = {"methods": ["kmeans", "agnes", "kmedoids"]}
    results, inputs, scene = compared(
        Plan(chosen, recipe, Dataset(with_roles(frame, "", {})), dict)
    )
    assert [len(entrant.rows) for entrant in results.values()] == [10_285, 5000, 10_000]
    assert len(inputs.x) == 5000
    check(scene, by_plotly=False)


@pytest.mark.parametrize("methods", [["lvq"], ["kmeans", "lvq"]])
def test_a_method_that_cannot_run_says_why_in_its_place(methods):
    *_, plot = compared(planned("faithful", methods=methods))[2].panels.values()
    assert (plot.title, plot.caption) == ("LVQ", "cannot run")
    assert "learns from labels" in plot.layout["annotations"][0]["text"]


@pytest.mark.parametrize("typed", ["2, x", "0", "2.5", "1 2 3 4 5 6 7", "nan"])
def test_wrong_values_are_refused(typed):
    with pytest.raises(ValueError, match="Type up to 6 whole numbers from 1 to 50"):
        planned(mode="settings", values=typed).contenders()


def test_new_data_keeps_the_methods_and_forgets_k():
    chosen = {"source": "iris", "methods": ["kmeans"], "k": 5}
    assert changed(chosen, "source", "iris") == chosen
    assert changed(chosen, "source", "crabs") == {"source": "crabs", "methods": ["kmeans"]}


def test_the_page_opens_on_a_finished_comparison():
    app = opened()
    table = app.dataframe[0].value
    assert len(table) == 6
    assert {"Time", "Silhouette", "Adjusted Rand", "Dunn"} <= set(table.columns)
    assert [value.endswith("*") for value in table["Dunn"]] == list(table["Noise"] != "0")
    assert "compare" not in app.query_params


def test_settings_survive_a_page_switch_and_travel_in_the_address():
    app = opened()
    app.multiselect(key="compare-Several-methods").set_value(["fuzzy", "optics"]).run()
    assert list(opened(**address(app)).dataframe[0].value.index) == ["Fuzzy c-means", "OPTICS"]
    app.switch_page("pages/fit.py").run().switch_page("pages/compare.py").run()
    assert list(app.dataframe[0].value.index) == ["Fuzzy c-means", "OPTICS"]


def test_own_data_stays_out_of_the_address():
    app = opened()
    app.session_state["own"] = OwnData(runs.load(Recipe("faithful")).table)
    app.session_state["fit recipe"] = Recipe(OWN)
    app.run().multiselect(key="compare-Several-methods").set_value(["kmeans"]).run()
    assert list(app.dataframe[0].value.index) == ["k-means"]
    assert address(app) == {}


@pytest.mark.parametrize(
    "link",
    [
        "1.cut",
        links.encode([1]),
        links.encode({"mode": [], "methods": [{}], "k": "x", "source": "watermelon"}),
        links.encode({"mode": "settings", "method": {}, "setting": 3, "values": [[]]}),
    ],
)
def test_a_damaged_link_still_gives_a_comparison(link):
    assert len(opened(compare=link).dataframe[0].value) == 6


def test_undefined_metrics_say_why():
    app = opened(compare=links.encode({"source": "watermelon", "methods": ["kmeans"], "k": 1}))
    assert app.dataframe[0].value["Silhouette"].tolist() == ["undefined"]
    assert any(caption.value.startswith("Undefined for") for caption in app.caption)


def test_a_button_opens_the_same_result_on_the_fit_page():
    app = opened(
        compare=links.encode({"source": "watermelon", "mode": "settings", "method": "agnes"})
    )
    before = app.dataframe[0].value
    app.button(key="compare-open-4").click().run()
    assert not app.exception
    shown = {metric.label: metric.value for metric in app.metric}
    assert shown["Silhouette"] == before.loc["k = 6", "Silhouette"]
    app.switch_page("pages/compare.py").run()
    assert list(app.dataframe[0].value.index) == list(before.index)
