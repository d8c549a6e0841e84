"""The examples, the hard inputs, the pictures and scoring, without Streamlit."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hmmlearn.hmm import PoissonHMM

from emcore import metrics
from emview import changes, runs
from emview.catalog import MIXTURES
from emview.catalog.sequences import CHAINS
from emview.figures.sequences.trellis import LETTERS, Worked, trellis_scene
from emview.figures.sequences.view import SequenceView
from emview.player.payload import pack
from emview.recipe import Recipe
from emview.sequences import results, scoring
from emview.sequences.suggestions import first_recipe
from emview.sources import Dataset
from emview.sources.sequences import CHAIN, SEQUENCE_SOURCES
from emview.tables import read_table

HARD = Path(__file__).parent.parent / "hard_inputs"


def example(source, **data):
    dataset = runs.load(Recipe(source, data), SEQUENCE_SOURCES)
    recipe = changes.opened(Recipe(source, data), dataset)
    return runs.fit(recipe, dataset, CHAINS[recipe.method])


def upload(content, edit=lambda recipe: recipe):
    raw = (HARD / f"{content}.csv").read_bytes() if isinstance(content, str) else content
    dataset = Dataset(read_table(raw, "mine.csv"))
    recipe = edit(first_recipe(dataset, {}))
    return runs.fit(recipe, runs.with_roles(dataset, recipe), CHAINS[recipe.method])


def scene(run, **look):
    return SequenceView(run, look, results.state_names(run)).scene()


def track(plot, attribute):
    return next(t.values for t in plot.tracks if t.attribute == attribute)


@pytest.mark.parametrize("source", SEQUENCE_SOURCES)
def test_every_example_converges_or_follows_its_book(source):
    run = example(source)
    assert not run.trace.troubles
    assert run.trace.converged or source == "boxes"
    assert np.array_equal(track(scene(run).panels["series"], "z")[-1, 0], run.labels)
    for recursion in LETTERS:
        worked = trellis_scene(Worked.of(run), recursion, results.state_names(run))
        assert len(worked.timeline.labels) == min(12, len(run.labels))


def test_the_published_figures():
    quakes = example("earthquakes")
    assert quakes.trace.log_likelihood == pytest.approx(-328.5275, abs=1e-4)
    rates = results.parameter_frame(quakes)["rate earthquakes"]
    assert rates.tolist() == pytest.approx([13.134, 19.713, 29.710], abs=2e-3)
    nile = example("nile")
    assert results.episode_table(nile)["from"].tolist() == [1871, 1899]
    assert results.state_table(nile)["typical duration"][1] == np.inf
    red = example("boxes").trace.parameters()["probabilities"][:, 0]
    assert red == pytest.approx([0.614857, 0.588811, 0.771448], abs=1e-6)


def test_the_boxes_are_worked_as_in_the_book():
    worked = Worked.of(example("boxes"))
    assert worked.seen == ["red", "white", "red"]
    assert worked.formula("forward", 1, 0) == "(0.1 × 0.5 + 0.16 × 0.3 + 0.28 × 0.2) × 0.5"
    assert worked.conclusion("forward").endswith("0.04187 + 0.03551 + 0.05284 = 0.130218")
    assert worked.conclusion("viterbi") == "The best path is 3 → 3 → 3, with probability 0.0147."
    for recursion in LETTERS:
        for t, j in np.ndindex(2, 3):
            value = eval(worked.formula(recursion, t, j).replace("×", "*"))
            assert value == pytest.approx(worked.values(recursion)[t, j])


def test_what_was_known_then_ignores_the_future():
    run = example("earthquakes")
    fitted, peer = run.trace.parameters(), PoissonHMM(3)
    peer.startprob_, peer.transmat_ = fitted["initial"], fitted["transitions"]
    peer.lambdas_, counts = fitted["rates"], run.inputs.x.astype(int)
    for known, seen in ((True, counts[:21]), (False, counts)):
        drawn = track(scene(run, filtered=known).panels["series"], "y").values[-1, 20]
        assert drawn == pytest.approx(peer.predict_proba(seen)[20, 0])
        assert results.step_table(run, not known).iloc[20, -3] == pytest.approx(drawn)
    scored = scoring.scores(run, scoring.typed_table(run, "10 30 31\n10 2.5"))
    assert scored["log-likelihood"][0] == pytest.approx(peer.score([[10], [30], [31]]))
    assert scored["problem"][1].startswith("Step 2, column “earthquakes”")


@pytest.mark.parametrize("method", MIXTURES)
def test_every_family_is_drawn_for_each_of_its_columns(method):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.binomial(9, np.repeat([0.1, 0.7], 40)), "b": rng.poisson(2, 80)})
    frame["<b>weather</b>"] = rng.choice(["<i>晴", "雨"], 80)
    run = upload(frame.to_csv(index=False).encode(), lambda recipe: replace(recipe, method=method))
    for column in run.inputs.columns:
        drawn = scene(run, column=column, sequence="wrong")
        assert drawn.panels["series"].title == column
        assert "<i>" not in repr([(p.data, p.layout) for p in drawn.panels.values()])


def test_small_returns_and_gaps():
    run = upload("hmm_small_returns")
    assert metrics.adjusted_rand(run.inputs.labels, run.labels) >= 0.8
    run = upload("hmm_gaps")
    steps = results.step_table(run)
    assert steps["x"].isna().any() and steps["state"].notna().all()
    assert steps["row"].tolist() == list(range(1, 401))
    assert metrics.adjusted_rand(run.inputs.labels, run.labels) >= 0.8


def test_a_state_that_comes_only_at_the_end_is_reported():
    run = upload("hmm_state_only_at_end", lambda recipe: recipe.with_options(k=3))
    assert run.trace.parameters()["transitions"].sum(axis=1) == pytest.approx(1)
    assert [trouble.component for trouble in run.trace.troubles] == [run.labels[-1]]
    assert scene(run).timeline.notes


def test_a_spike_neither_underflows_nor_flattens_the_picture():
    held = {"means": [[0], [4]], "covariances": 1}
    run = upload(
        "hmm_long_with_spike",
        lambda recipe: replace(recipe, start=held, fixed=list(held)).with_options(k=2),
    )
    assert np.isfinite(run.trace.log_likelihood)
    assert run.responsibilities.sum(axis=1) == pytest.approx(1)
    series = scene(run).panels["series"]
    assert series.layout["yaxis"]["range"][1] < 12 and "1 far value" in series.caption


def test_a_spike_gets_a_state_of_its_own_beside_the_regimes():
    run = upload("hmm_long_with_spike")
    assert metrics.adjusted_rand(run.inputs.labels, run.labels) > 0.95


@pytest.mark.parametrize("rates", [[[-1], [1], [1]], [[], [], []], [[1]], None])
def test_a_wrong_model_is_refused_by_name(rates):
    with pytest.raises(ValueError, match="rates"):
        example("sampled", emissions="poisson", poisson=CHAIN | {"rates": rates})


def test_an_unseen_symbol_is_named():
    others = ["new_inside", "new_above"]
    run = upload("hmm_unseen_symbol", lambda recipe: recipe.with_options(left_out=others))
    assert results.step_table(run)["sequence"].tolist() == ["train"] * 120
    scored = scoring.scores(run, scoring.left_out_table(run))
    assert scored.columns.tolist() == ["sequence", "steps", "problem"]
    assert "Step 2 is “3”" in scored["problem"][0] and "Step 2 is “9”" in scored["problem"][1]
    whole = scoring.scores(run, scoring.like_the_fit(run, run.dataset.table))
    assert whole["log-likelihood"][0] == pytest.approx(run.trace.log_likelihood)


def test_a_long_series_is_thinned_and_keeps_every_episode():
    x = np.random.default_rng(0).normal(size=100_000).round(2)
    x[[5, 77_777, 77_778]] += 9
    dataset = Dataset(read_table(pd.DataFrame({"x": x}).to_csv(index=False).encode(), "long.csv"))
    start, stopping = {"means": [[0], [9]], "covariances": 1}, {"max_iter": 2}
    run = runs.fit(Recipe("own", start=start, stopping=stopping), dataset, CHAINS["gaussian"])
    drawn = scene(run)
    assert len(pack(drawn)) < 3e6 and "thinned" in drawn.panels["series"].caption
    assert np.flatnonzero(track(drawn.panels["series"], "z")[-1, 1] == 1).tolist() == [0, 622]
    part = scene(run, window=[77_701, 77_800]).panels["series"]
    assert np.flatnonzero(track(part, "z")[-1, 0]).tolist() == [77, 78]


def test_one_column_can_share_its_variance():
    run = upload("hmm_gaps", lambda recipe: recipe.with_options(variance="tied"))
    assert np.ptp(run.trace.parameters()["covariances"]) == 0


def test_left_to_right_also_holds_for_a_typed_start():
    dataset = runs.load(Recipe("boxes"), SEQUENCE_SOURCES)
    recipe = changes.opened(Recipe("boxes"), dataset).with_options(one_way=True)
    moves = runs.fit(recipe, dataset, CHAINS["categorical"]).trace.parameters(0)["transitions"]
    np.testing.assert_allclose(moves, [[0.5, 0.2, 0.3], [0, 0.8, 0.2], [0, 0, 1]])
