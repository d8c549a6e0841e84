"""The working is tested as it is printed: its LaTeX is read back and evaluated."""

import itertools
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from latex_arithmetic import evaluated
from streamlit.testing.v1 import AppTest

from emview import changes, runs
from emview.catalog.mixtures import COVARIANCES
from emview.figures.bound import step_scene
from emview.player.payload import pack
from emview.recipe import Recipe
from emview.sources import Dataset
from emview.sources.source import SITE, with_roles
from emview.working.notation import Notation
from emview.working.step import StepWorking

IN_FULL = Notation(digits=10, most_terms=1000)


def table(blanks=False):
    rng = np.random.default_rng(1)
    group = rng.integers(0, 2, 24)
    frame = pd.DataFrame(
        {
            "a": rng.normal(2.0 * group),
            "b": rng.normal(-30.0 * group, 20),
            "tally": rng.binomial(6, 0.2 + 0.5 * group),
            "more": rng.binomial(6, 0.5, 24),
            "word": rng.choice(["x", "y", "z"], 24),
            "wide": rng.negative_binomial(2, 0.2, 24),
        }
    )
    frame = frame.mask(rng.random(frame.shape) < 0.15 * blanks)
    return frame.assign(w=rng.integers(1, 4, 24), tag=["p", "q"] + [None] * 22, same=1.5)


def fitted(columns, method="gaussian", blanks=False, fixed=(), **options):
    roles = {"w": "weight", "tag": "label", "word": "category"}
    frame = table(blanks)[columns.split()]
    dataset = Dataset(with_roles(frame, "t", {c: roles[c] for c in frame if c in roles}))
    recipe = Recipe("own", method=method, options={"k": 2} | options, fixed=list(fixed))
    return runs.fit(
        replace(recipe, start={"rows": [2, 5]}, stopping={"tol": 0, "max_iter": 2}), dataset
    )


CASES = [
    *({"columns": "a b", "covariance": code} for code in COVARIANCES),
    *(
        {"columns": "a b w", "covariance": code, "prior": 1.5, "blanks": True, "standardise": True}
        for code in ("full", "tied", "diag", "spherical", "EII", "EEI")
    ),
    *({"columns": "a", "covariance": code} for code in ("full", "EVV", "VEI")),
    *({"columns": "a b", "fixed": [name]} for name in ("weights", "means", "covariances")),
    {"columns": "same a b tag", "pin": True},
    *(
        {"columns": columns, "method": method, "blanks": blanks, "prior": prior}
        for blanks, prior in ((False, 0.0), (True, 2.0))
        for columns, method in (
            ("tally more w", "binomial"),
            ("tally more", "poisson"),
            ("tally wide w", "negative_binomial"),
            ("word tally", "categorical"),
        )
    ),
    {"columns": "a b tally word w", "method": "mixed", "counts": ["tally"], "blanks": True},
    {"columns": "same word tally", "method": "mixed", "counts": ["tally"]},
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: " ".join(map(str, case.values())))
def test_every_filled_in_formula_evaluates_to_the_traces_value(case):
    run = fitted(**case)
    trace, worked = run.trace, StepWorking(run, 2, IN_FULL)
    answers = trace.parameters(2) | {"responsibility": trace.responsibilities(1).T}
    if "same" in case["columns"] and "method" not in case:
        answers |= {"means": answers["means"][:, 1:]}
        answers |= {"covariances": answers["covariances"][:, 1:, 1:]}
    answers["likelihood"] = np.full(2, trace.objective[1] - trace.method.log_prior(trace.state(1)))
    for name, quantity in worked.quantities().items():
        ranges = [range(min(len(choices), 8)) for _, choices in quantity.axes]
        for position in itertools.product(range(2), *ranges):
            working = quantity.work(*position)
            for equation in working.equations:
                for filled in equation.filled:
                    assert evaluated(filled) == pytest.approx(evaluated(equation.result), rel=1e-6)
            last = working.equations[-1]
            assert evaluated(last.result) == pytest.approx(answers[name][position].item(), rel=1e-8)
            assert last.filled or working.notes or "pinned" in last.caption


def test_numbers_are_written_as_by_hand():
    written = [Notation().number(value) for value in (0.5, 1 / 3, -0.0, 123456.7, -2.5e-9)]
    assert written == ["0.5", "0.3333", "0", "123457", r"-2.5 \times 10^{-9}"]
    assert Notation(10).number(1 / 3) == "0.3333333333"
    assert Notation().number(1_700_000_000.12345, scale=2) == "1700000000.123"


def watermelon(**settings):
    recipe = Recipe("watermelon")
    dataset = runs.load(recipe)
    return runs.fit(replace(changes.opened(recipe, dataset), **settings), dataset)


def test_the_first_round_reads_as_in_the_book():
    worked = StepWorking(watermelon(), 1, Notation(3))
    quantities = worked.quantities()

    def results(name, *position):
        return [quantities[name].work(j, *position).equations[-1].result for j in range(3)]

    assert results("responsibility", 0) == ["0.219", "0.404", "0.377"]
    assert results("weights") == ["0.361", "0.323", "0.316"]
    assert results("means", 0) == ["0.491", "0.571", "0.534"]
    terms = quantities["means"].work(0, 0).terms
    assert terms["sum so far"].iloc[-1] / terms["responsibility r"].sum() == pytest.approx(
        0.491, abs=5e-4
    )
    assert worked.e_table()["log of the row's total"].sum() == pytest.approx(3.811006)
    assert worked.m_table()["weight"].round(3).tolist() == [0.333] * 3 + [0.361, 0.323, 0.316]


def test_empty_and_collapsed_components_are_explained():
    means = [[0.5, 0.3], [0.697, 0.46], [90, 90]]
    covariances = [(variance * np.eye(2)).tolist() for variance in (0.1, 1e-6, 0.1)]
    run = watermelon(start={"means": means, "covariances": covariances})
    quantities = StepWorking(run, 1).quantities()
    assert "collapsed" in quantities["covariances"].work(1, 0, 0).notes[0]
    assert "empty" in quantities["means"].work(2, 0).notes[0]
    density = quantities["responsibility"].work(2, 0).equations[1]
    assert re.search(r"10\^{-3\d{4}}", density.result)  # Far too small for a float.
    assert pack(step_scene(run.trace, 1))


def test_large_data_is_refused_and_a_settled_step_is_not_drawn():
    recipe = Recipe("synthetic", data={"n": 2001}, start={"rows": [0, 1, 2]})
    run = runs.fit(replace(recipe, stopping={"tol": 0, "max_iter": 300}), runs.load(recipe))
    with pytest.raises(ValueError, match="up to 2,000 rows"):
        StepWorking(run, 1)
    with pytest.raises(ValueError, match="earlier step"):
        step_scene(run.trace, 300)


def opened(tab):
    app = AppTest.from_file(str(SITE / "app.py"), default_timeout=120)
    app.session_state["tab"] = tab
    return app.run()


def test_the_working_tab_follows_its_controls():
    app = opened("Working")
    assert any(block.value.endswith("= 0.2188$") for block in app.markdown)
    app.session_state["tab"] = "Working"
    app.selectbox(key="working-quantity").select("weights").run()
    assert any(block.value.endswith("{30} = 0.361$") for block in app.markdown)
    assert not app.exception


def test_the_bound_tab_opens():
    app = opened("Bound")
    assert app.number_input(key="bound-step").max == 50
    assert not app.exception and not app.info
