"""The Choose page without a browser: what it says, what it draws and what it opens."""

import threading
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from emcore import optima
from emcore.progress import report
from emcore.selection import Cell, Outcome, latest
from emview import background, changes, runs, verdicts, wording
from emview.background import Job
from emview.catalog.mixtures import COVARIANCES
from emview.choosing import Question, as_mixture, replaying
from emview.figures.criteria import criteria_scene
from emview.figures.optima import optima_scene
from emview.recipe import OWN, Recipe
from emview.sources import Dataset
from emview.tables import from_frame
from emview.widgets.choose.how_many import _progress

ROOT = Path(__file__).parents[2]


def example(source, **options):
    dataset = runs.load(Recipe(source))
    return Question(changes.opened(Recipe(source), dataset).with_options(**options), dataset)


def own(frame, method="gaussian"):
    return Question(Recipe(OWN, method=method), Dataset(from_frame(frame, "own"), scaled=True))


def searched(question, most_k):
    grid = question.grid(most_k, all_structures=False)
    return grid, latest(grid.cells())


def page(recipe=None, **query):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    if recipe:
        app.session_state["fit recipe"] = recipe
    app.session_state["choose settings"] = {"most_k": 4, "count": 8}
    app.run().switch_page("pages/choose.py")
    app.query_params.update(query)
    return app.run()


def said(app):
    assert not app.exception
    parts = [*app.markdown, *app.warning, *app.error, *app.caption]
    return " ".join(part.value for part in parts).replace("\\", "").replace("\u2060", "")


def press(app, label):
    return next(b for b in app.button if label in b.label.replace("\\", "")).click().run()


@pytest.mark.parametrize(
    "question",
    [
        example("iris", prior=2.0, pin=True),
        example("crabs"),
        example("penguins"),
        example("two_coins"),
    ],
    ids=["prior and pins", "weights", "mixed with blanks", "fixed weights"],
)
def test_every_cell_opens_as_the_very_fit_that_was_scored(question):
    grid, cells = searched(question, 3)
    fitted = [cell for cell in cells if isinstance(cell.result, Outcome)]
    assert len(fitted) >= 3
    for cell in fitted:
        run = runs.fit(grid.recipe_of(cell, question.recipe), question.dataset)
        assert run.k == cell.k
        assert run.trace.bic == pytest.approx(cell.result.bic, abs=5e-4)


def test_the_structures_that_are_tried():
    def names(question, every):
        return [variant.name for variant in question.grid(2, every).variants.values()]

    assert names(example("iris"), True) == list(COVARIANCES.values())
    assert names(example("iris"), False) == list(COVARIANCES.values())[:4]
    assert names(example("crabs"), True) == ["Full (VVV)", "Tied (EEE)"]
    assert names(example("two_coins"), True) == ["Binomial mixture"]


def test_one_bell_shows_no_sign_of_clusters():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 2)), columns=["a", "b"])
    verdict = verdicts.on_grid(*searched(own(frame), 3), "bic")
    assert verdict.headline.startswith("No sign of clusters")


def test_near_ties_are_admitted():
    verdict = verdicts.on_grid(*searched(example("watermelon"), 3), "bic")
    assert "k = 2 is a near tie" in verdict.headline
    assert "Left out" in verdict.details


def test_skewed_segments_are_counted_by_the_elbow_when_bic_never_turns():
    rng = np.random.default_rng(0)
    centres = np.array([[0, 0], [30, 0], [0, 30]])[rng.integers(3, size=3000)]
    frame = pd.DataFrame(centres + rng.gamma(4, size=(3000, 2)), columns=["a", "b"])
    grid, cells = searched(own(frame), 6)
    assert verdicts.on_grid(grid, cells, "bic").headline.startswith("About 3 clusters")
    assert [cell.k for cell in verdicts.offered(cells, "bic")] == [3, 6]


def test_a_fall_that_only_a_collapse_ends_is_not_taken_at_its_word():
    grid, cells = searched(example("faithful"), 1)
    first, scores = cells[0], [1000, 500, 200, 100, 75, 50, 0]

    def cell(k, flaws=()):
        score = dict.fromkeys(verdicts.CRITERIA, scores[k - 1])
        return Cell(first.family, k, replace(first.result, flaws=flaws, **score))

    cells = [*map(cell, range(1, 7)), cell(7, ("collapse",))]
    headline = verdicts.on_grid(grid, cells, "bic").headline
    assert headline == "BIC favours 6 clusters, but 4 may be enough."
    assert [cell.k for cell in verdicts.offered(cells, "bic")] == [6, 4]
    scores[6] = 90
    cells[6] = cell(7)
    assert verdicts.on_grid(grid, cells, "bic").headline == "BIC favours 6 clusters."


def test_collapsed_fits_are_marked_and_kept_off_the_axis(hard):
    grid, cells = searched(own(hard("ratings_repeated_values")), 5)
    flawed = [c.result.bic for c in cells if c.result.flaws]
    sound = [c.result.bic for c in cells if not c.result.flaws]
    plot = criteria_scene(grid, cells, "bic").panels["main"]
    assert min(flawed) < plot.layout["yaxis"]["range"][0] < min(sound)
    assert sum(len(t["x"]) for t in plot.data if t.get("yaxis") == "y2") == len(flawed)
    assert not any(cell.result.flaws for cell in verdicts.offered(cells, "bic"))


def test_starts_are_counted_and_each_replays():
    question = example("iris")
    found = optima.distinct(question.starts(8))
    assert f"{len(found[0].runs)} of 8 starts" in verdicts.on_starts(found).headline
    curves, bars = optima_scene(found, "Log-likelihood").panels.values()
    assert (len(curves.data), sum(bars.data[0]["x"])) == (8, 8)
    for one in found:
        run = runs.fit(replaying(question.recipe, one.runs[0].outcome), question.dataset)
        assert run.trace.objective[-1] == pytest.approx(one.height, abs=1e-6)


def test_a_method_without_a_likelihood_gives_way_to_the_proposed_mixture():
    question = example("penguins")
    assert as_mixture(replace(question.recipe, method="dbscan"), question.dataset).method == "mixed"


def test_the_page_recommends_and_opens_that_fit():
    app = page(replace(example("faithful").recipe.restarted(), method="kmeans"))
    assert "BIC favours 3 clusters" in said(app)
    best = app.dataframe[0].value.iloc[0]
    assert best["BIC"] <= 2314.316  # mclust's choice.
    press(app, "Open k = 3, Tied (EEE) on the Fit page")
    assert next(m.value for m in app.metric if m.label == "BIC") == wording.score(best["BIC"])


def test_the_choice_so_far_is_named_once_every_model_has_a_score():
    grid, cells = searched(example("faithful"), 4)
    assert "So far the choice is k = 3, Tied (EEE)." in _progress(grid, cells, "bic").details
    assert _progress(grid, cells[:-1], "bic") == ("Fitting: 15 of 16 models so far.", "")


def test_the_grid_is_remembered_when_only_the_criterion_changes(monkeypatch):
    app = page(example("faithful").recipe)
    monkeypatch.setattr("emcore.selection.grid", None)
    app.selectbox(key="choose-criterion").set_value("icl").run()
    assert "ICL favours 2 clusters" in said(app)


def test_a_replayed_start_opens_on_the_fit_page():
    app = page(example("iris").recipe)
    app.session_state["choose settings"]["part"] = "Does the start matter?"
    chooser = app.run().selectbox(key="choose-replay")
    label = chooser.options[-1]
    press(chooser.set_value(7).run(), "Open on the Fit page")
    height = next(m.value for m in app.metric if m.label.startswith("Log-likelihood"))
    assert f"at {height}:" in label


def test_a_model_that_does_not_suit_gets_a_message():
    app = page(example("iris").recipe)
    app.selectbox(key="choose-method").set_value("poisson").run()
    assert "No model gave a sound fit" in said(app)


def test_a_warning_outlasts_the_redraws(monkeypatch):
    monkeypatch.setattr("emview.widgets.choose.arrivals.REDRAW_SECONDS", 0.001)
    assert "This link is damaged" in said(page(fit="1.broken"))


def test_a_job_pauses_when_unwatched_and_ends_when_dropped(monkeypatch):
    monkeypatch.setattr(background, "LEASE_SECONDS", 0)
    ended = threading.Event()

    def endless():
        try:
            for number in count():
                report("Counting")
                yield number
        finally:
            ended.set()

    job = Job(endless)
    while not (first := job.wait(0.01)[0]):
        pass
    assert not ended.wait(0.05)
    paused, done = job.wait(0)
    assert (paused[: len(first)], done) == (first, False)
    assert not ended.wait(0.05)
    assert len(job.wait(0)[0]) <= len(paused) + 1
    del job
    assert ended.wait(30)
