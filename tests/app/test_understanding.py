"""The Clusters, How sure and Anomalies tabs without a browser."""

import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2, multivariate_normal
from streamlit.testing.v1 import AppTest

from emview import changes, runs
from emview.anomalies import Anomalies
from emview.catalog import CATALOG
from emview.doubts import Doubts
from emview.figures.anomalies import anomaly_scene, level_in_view
from emview.figures.gaussians import gaussian_stage
from emview.figures.profiles import profile_scene
from emview.player.payload import pack
from emview.portraits import portraits_of, shares_of
from emview.recipe import OWN, Recipe
from emview.sources import Dataset
from emview.tables import from_frame

ROOT = Path(__file__).parents[2]


def opened(source):
    return changes.opened(Recipe(source), runs.load(Recipe(source)))


def example(source, method=None):
    recipe = opened(source)
    dataset = runs.load(recipe)
    return runs.fit(changes.with_method(recipe, dataset, method) if method else recipe, dataset)


def own(frame, k, method="gaussian", roles=None):
    table = from_frame(frame, "own").with_roles(roles or {})
    return runs.fit(Recipe(OWN, method=method, options={"k": k}), Dataset(table))


class Page:
    """The Fit page with one tab open."""

    def __init__(self, tab, recipe=None):
        self.tab, self.app = tab, AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
        if recipe:
            self.app.session_state["fit recipe"] = recipe
        self.run()

    def run(self):
        self.app.session_state["tab"] = self.tab
        assert not self.app.run().exception

    def press(self, label):
        next(button for button in self.app.button if button.label == label).click()
        self.run()

    def rename(self, cluster, name):
        self.app.text_input(key=f"name-{cluster}").set_value(name)
        self.run()
        return self.app.session_state["fit recipe"].names

    @property
    def text(self):
        parts = [*self.app.markdown, *self.app.caption, *self.app.info]
        return " ".join(part.value for part in parts).replace("\\", "")


@pytest.mark.parametrize("method", CATALOG)
def test_profiles_agree_with_pandas_for_every_method(method):
    source = "two_coins" if method.endswith(("binomial", "poisson")) else "watermelon3"
    run = example(source, method)
    portraits, frame = portraits_of(run), run.dataset.table.frame.iloc[run.inputs.table_rows]
    means = frame[portraits.numbers].groupby(run.labels).mean().reindex(range(run.k))
    np.testing.assert_allclose(portraits.profiles.means, means)
    assert portraits.profiles.sizes.sum() == (run.labels >= 0).sum()
    assert pack(profile_scene(portraits, range(run.k), run.names([])))


def test_profiles_follow_a_sample_of_rows_with_blanks_and_columns_that_were_not_fitted():
    run = example("penguins", "gaussian")
    rows = np.arange(0, len(run.labels), 3)
    part = replace(run, inputs=run.inputs.taken(rows))
    vars(part)["labels"] = run.labels[rows]
    portraits, frame = portraits_of(part), run.dataset.table.frame.iloc[rows]
    shares = pd.crosstab(part.labels, frame["island"].to_numpy(), normalize="index")
    island = portraits.words.index("island")
    np.testing.assert_allclose(portraits.profiles.category_shares[island], shares)
    assert portraits.heading("island") == "island (not fitted)"
    assert not any("island" in trait for j in range(run.k) for trait in portraits.traits(j))


def test_traits_are_in_the_datas_units():
    run = example("iris")
    assert portraits_of(run).traits(run.labels[0])[0] == "lower petal length (1.46 vs 4.91)"


def test_users_text_stays_text_in_the_profile_plots():
    name = "<a href='x'>%{y}</a>"
    frame = pd.DataFrame({name: np.arange(40) / 3, "<i>": ["<b>", "<u>"] * 20})
    scene = profile_scene(portraits_of(own(frame, 2, "mixed")), range(2), [name, name])
    for plot in scene.panels["numbers"], scene.panels["words"]:
        drawn = repr([plot.data, plot.layout])
        assert "&lt;" in drawn
        assert not any(markup in drawn for markup in ("<a ", "<i>", "<u>", "%{"))


def test_names_are_kept_told_apart_and_cleared():
    page = Page("Clusters")
    assert page.rename(1, "  甜  瓜 ") == ["", "甜 瓜"]
    assert page.rename(0, "甜 瓜") == ["甜 瓜 (2)", "甜 瓜"]
    assert page.rename(0, "noise") == ["noise (2)", "甜 瓜"]
    assert page.rename(1, "") == ["noise (2)"]
    assert [box.value for box in page.app.main.text_input] == [
        "noise (2)",
        "Cluster 2",
        "Cluster 3",
    ]


def test_names_follow_their_rows_into_another_fit():
    page = Page("Clusters", opened("iris"))
    setosa = int(example("iris").labels[0])
    page.rename(setosa, "setosa")
    page.rename((setosa + 1) % 3, "one of the others")
    page.app.number_input(key="fit-model-k").set_value(2)
    page.run()
    names = [box.value for box in page.app.main.text_input]
    now = runs.fit(page.app.session_state["fit recipe"], example("iris").dataset).labels[0]
    assert (names[now], names[1 - now]) == ("setosa", f"Cluster {2 - now}")
    assert page.rename(now, "") == []
    page.app.number_input(key="fit-model-k").set_value(3)
    page.run()
    assert "one of the others" in page.app.session_state["fit recipe"].names


def test_many_clusters_come_a_page_at_a_time():
    recipe = replace(opened("faithful").restarted(), method="kmeans", options={"k": 14})
    page = Page("Clusters", recipe)
    page.app.selectbox(key="clusters-page").set_value(1)
    page.run()
    assert [box.value for box in page.app.main.text_input] == ["Cluster 13", "Cluster 14"]


def test_the_rows_in_doubt_are_those_between_two_clusters():
    run = example("iris")
    table = Doubts(run).least_sure(["a", "b", "c"])
    row = run.responsibilities.max(axis=1).argmin()
    first = table.iloc[0]
    assert first["row"] == row + 1
    assert {first["cluster"], first["runner-up"]} == {"b", "c"}
    assert first["petal length"] == run.dataset.table.frame["petal length"][row]
    assert table["probability"].is_monotonic_increasing


def test_one_click_leads_from_the_textbook_fit_to_intervals():
    page = Page("How sure")
    assert "still improving" in page.text
    page.press("Run to convergence, then the bootstrap")
    assert "From 200 refits" in page.text
    assert page.app.dataframe[0].value["parameter"].tolist()[:2] == ["weight", "mean density"]
    page.run()
    assert "From 200 refits" in page.text


def test_a_collapsed_fit_is_offered_ways_on():
    start = {"rows": [0, 1, 2], "covariances": 1e-9}
    page = Page("How sure", replace(opened("watermelon"), start=start, stopping={}))
    assert "collapses or is empty" in page.text
    page.press("Add a prior, then the bootstrap")
    assert "95% intervals" in page.text


@pytest.mark.parametrize("source", ["faithful", "crabs"])
def test_the_threshold_parts_exactly_the_flagged_rows_when_all_columns_are_in_view(source):
    run = example(source)
    parts = zip(
        *(run.trace.parameters()[n] for n in ("weights", "means", "covariances")), strict=True
    )
    density = sum(w * multivariate_normal(m, c).pdf(run.inputs.x) for w, m, c in parts)
    beyond = np.flatnonzero(np.log(density) < level_in_view(run, gaussian_stage(run, {}), 1.3))
    found = Anomalies(run)
    assert len(beyond) > 2
    assert set(found.flagged(1.3)) == set(beyond[found.weights[beyond] > 0])
    assert "beyond the dashed" in anomaly_scene(found, 1.3, {}, []).panels["map"].caption


def test_a_projected_threshold_is_that_of_the_marginal_and_says_so():
    run = own(pd.DataFrame(np.random.default_rng(0).normal(size=(300, 4))).add_prefix("x"), 1)
    stage = gaussian_stage(run, {})
    covariance = stage.projection.marginal(run.trace.parameters())["covariances"][0]
    level = multivariate_normal(cov=covariance).logpdf([0, 0]) - chi2(2).isf(0.01) / 2
    assert level_in_view(run, stage, 2) == pytest.approx(level, abs=0.15)
    assert "can disagree" in anomaly_scene(Anomalies(run), 2, {}, []).panels["map"].caption


def test_a_planted_outlier_leads_and_is_drawn_though_not_in_the_sample():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20_000, 2)), columns=["row", "b"])
    frame["id"] = [f"C{number}" for number in range(len(frame))]
    run = own(frame, 1, roles={"row": "feature"})
    hidden = np.setdiff1d(np.arange(100), gaussian_stage(run, {}).rows)[0]
    frame.loc[hidden, "b"] = 9
    found = Anomalies(run := own(frame, 1, roles={"row": "feature"}))
    first = found.table(4, ["all"], portraits_of(run)).iloc[0]
    assert (first["row (2)"], first["id"]) == (hidden + 1, f"C{hidden}")
    assert first["stands out for"] == "high b"
    plot = anomaly_scene(found, 4, {}, ["all"]).panels["map"]
    assert plot.marks[1].rows[0] == hidden
    assert plot.layout["yaxis"]["range"][1] > 9


@pytest.mark.parametrize("sampled", [False, True])
def test_an_absurd_row_is_drawn_at_the_edge_and_leaves_room_for_the_rest(sampled):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20_000, 2)), columns=["a", "b"])
    drawn = gaussian_stage(own(frame, 1), {}).rows
    row = drawn[0] if sampled else np.setdiff1d(np.arange(100), drawn)[0]
    frame.loc[row, "b"] = 100
    plot = anomaly_scene(Anomalies(own(frame, 1)), 4, {}, ["all"]).panels["map"]
    assert plot.marks[1].rows[0] == row
    assert 10 < plot.marks[1].places[0, 1, 0] < plot.layout["yaxis"]["range"][1] < 20
    assert plot.caption.startswith("1 far row at the edge")


def test_the_threshold_can_be_changed_and_a_wrong_one_from_a_link_is_ignored():
    page = Page("Anomalies", opened("faithful").with_look(rarity=[0]))
    assert "rarer than 1 in 100." in page.text
    page.app.selectbox(key="anomalies-rarity").set_value(10)
    page.run()
    assert "Chance alone would give about 27." in page.text
    assert 15 < page.app.dataframe[0].value["flagged"].sum() < 40


def test_portraits_make_no_copy_of_the_fitted_columns():
    x = np.random.default_rng(0).normal(size=(20_000, 24))
    run = own(pd.DataFrame(x).add_prefix("v"), 1)
    assert len(run.labels) == len(x)
    tracemalloc.start()
    portraits = portraits_of(run)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 2
    np.testing.assert_allclose(portraits.profiles.means[0], x.mean(axis=0))


def test_shares_name_the_largest_clusters_and_unplaced_rows():
    told = shares_of(pd.Series(["b", None, "a", "a", "a", "a", "a", "b"]))
    assert told == "8 rows: 5 in a (62.5%), 2 in b (25.0%), 1 in no cluster (12.5%)."
    assert shares_of(pd.Series(list("abcdefghijk"))).endswith(", 3 in 3 others.")
