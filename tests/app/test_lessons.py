import re

import pytest
from latex_arithmetic import evaluated
from sklearn.cluster import KMeans
from streamlit.testing.v1 import AppTest

from emcore import metrics
from emcore.coins import equally_likely
from emview import links
from emview.lessons import LESSONS, baum_welch, coins, kmeans, pitfalls, watermelon
from emview.lessons.lesson import Formula
from emview.options import Number, Several, resolved
from emview.sources.source import SITE


def slide(key, **values):
    return LESSONS[key].slide(resolved(LESSONS[key].options, values))


def words(found):
    blocks = (block.latex if isinstance(block, Formula) else block for block in found.beside)
    return " ".join(block for block in blocks if isinstance(block, str))


def settings(lesson):
    """Every part, with each control at its default and at both ends."""
    options = {option.name: option for option in lesson.options}
    for part in options.pop("part").choices if "part" in options else [None]:
        usual = resolved(lesson.options, {"part": part})
        yield usual
        for name, option in options.items():
            ends = [True]
            if isinstance(option, Number):
                ends = [option.low, option.high]
            elif isinstance(option, Several):
                ends = [[], list(option.choices)[:1], list(option.choices)]
            yield from (usual | {name: end} for end in ends if option.applies(usual))


@pytest.mark.parametrize("key", LESSONS)
def test_every_setting_gives_a_slide_with_a_formula_and_a_link(key):
    for values in settings(LESSONS[key]):
        found = LESSONS[key].slide(values)
        assert len(found.picture.packed) < 3_000_000
        assert any(isinstance(block, Formula) for block in found.beside)
        assert not re.search(r"\bnan\b", words(found))
        assert links.from_link(links.to_link(found.recipe)) == found.recipe


def sides(formula):
    """The last two sides of each line."""
    body = re.sub(r"\\(begin|end){aligned}|&", "", formula.latex)
    return [line.split(" = ")[-2:] for line in re.split(r"\\\\\[.*?\]", body)]


@pytest.mark.parametrize(
    ("start", "end"),
    [((0.4, 0.6, 0.7), (0.4064, 0.5368, 0.6432)), ((0.46, 0.55, 0.67), (0.4619, 0.5346, 0.6561))],
)
def test_the_coins_formulas_evaluate_to_the_books_answers(start, end):
    found = slide("coins", **dict(zip(("pi", "p", "q"), start, strict=True)))
    e_step, m_step = map(sides, coins.first_step(found.worked))
    for filled, result in e_step + m_step:
        assert evaluated(filled) == pytest.approx(float(result), abs=1e-4)
    assert tuple(float(result) for _, result in m_step) == end


def test_the_surface_holds_equally_likely_answers():
    pi, p, q = surface = equally_likely(0.6)
    assert pi * p + (1 - pi) * q == pytest.approx(0.6)
    assert (surface.min(), surface.max()) == pytest.approx((0, 1))


def test_the_drawn_bound_touches_after_each_e_step_and_stays_under_the_likelihood():
    scene = slide("bound", part="climb").picture.scene
    plot = scene.panels["main"]
    tracks = {(track.trace, track.attribute): track.values for track in plot.tracks}
    places, likelihood = plot.data[1]["x"], plot.data[1]["y"]
    for label, bound, (place,) in zip(
        scene.timeline.labels, tracks[2, "y"], tracks[5, "x"], strict=True
    ):
        assert (bound <= likelihood + 1e-9).all()
        closest = (likelihood - bound).argmin() if "E-step" in label else bound.argmax()
        assert places[closest] == place
        assert (likelihood - bound).min() == pytest.approx(0, abs=1e-9)


def test_the_watermelons_printed_values_are_the_computed_ones_rounded():
    computed = watermelon.first_round(slide("watermelon").worked.trace)
    for name, printed in watermelon.PRINTED.items():
        assert computed[name].round(3).tolist() == printed
    after = words(slide("watermelon", part="after"))
    assert all(fact in after for fact in ("melons 5, 7 and 23", "40.6038", "41.6020"))


def test_a_small_variance_follows_k_means_step_by_step():
    soft, hard = kmeans.both(1e-6)
    x = soft.inputs.x
    for step in range(1, kmeans.STEPS + 1):
        peer = KMeans(3, init=x[kmeans.ROWS], max_iter=step, tol=0).fit(x)
        for run in (soft, hard):
            assert run.trace.state(step)["means"] == pytest.approx(peer.cluster_centers_, abs=1e-9)
    assert soft.responsibilities == pytest.approx(hard.responsibilities, abs=1e-9)
    assert kmeans.both(1e-2)[0].responsibilities.max(axis=1).mean() < 0.9


@pytest.mark.parametrize("key", ["optimum", "symmetry", "shape"])
def test_a_remedy_finds_the_clusters_that_the_pitfall_misses(key):
    wrong, repaired = map(pitfalls.PITFALLS[key].run, (False, True))
    assert wrong.trace.converged
    assert wrong.trace.log_likelihood < repaired.trace.log_likelihood - 50
    before, after = (metrics.adjusted_rand(r.inputs.labels, r.labels) for r in (wrong, repaired))
    assert before < 0.6 < after


@pytest.mark.parametrize("part", ["optimum", "shape"])
def test_a_pitfall_that_speaks_of_circles_draws_them_round(part):
    layout = slide("pitfalls", part=part).picture.scene.panels["main"].layout
    assert layout["yaxis"]["scaleanchor"] == "x"


def test_the_collapse_and_the_plateau_are_as_the_text_says():
    wrong, repaired = map(pitfalls.PITFALLS["collapse"].run, (False, True))
    assert wrong.trace.troubles == (("collapse", 3),) and (wrong.labels == 3).sum() == 2
    assert not repaired.trace.events
    wrong, repaired = map(pitfalls.PITFALLS["plateau"].run, (False, True))
    assert wrong.trace.n_steps == 2
    assert repaired.trace.log_likelihood == pytest.approx(41.601998)


def test_boxes_and_balls_match_the_book():
    assert "0.130218" in words(slide("baum-welch"))
    path = words(slide("baum-welch", part="viterbi"))
    assert all(fact in path for fact in ("**3, 3, 3**", "0.0147", "**3, 2, 3**"))
    lines = sides(baum_welch.first_update(baum_welch.boxes()))
    assert [float(result) for _, result in lines] == [0.1882, 0.4955, 0.6149]
    for filled, result in lines[1:]:
        assert evaluated(filled) == pytest.approx(float(result), abs=2e-4)


def test_the_listed_pairs_add_up_to_the_counts():
    found = slide("judging")
    kinds = [row[-1] for row in found.picture.scene.panels["numbers"].rows[-1]]
    assert [kinds.count(kind) for kind in "abcd"] == [4, 3, 2, 6]
    assert r"a = 4, \quad b = 3, \quad c = 2, \quad d = 6" in words(found)
    assert "undefined" in words(slide("judging", part="shapes", first=[]))


def opened(**address):
    app = AppTest.from_file(str(SITE / "app.py"), default_timeout=120)
    app.query_params.update(address)
    return app.switch_page("pages/lessons.py").run()


def test_the_address_follows_the_controls_and_opens_the_same_slide():
    app = opened(lesson="pitfalls", part="collapse")
    app.toggle(key="lesson-pitfalls-remedy").set_value(True).run()
    again = opened(**app.query_params)
    assert again.toggle(key="lesson-pitfalls-remedy").value
    assert any("two melons" in block.value for block in again.markdown)


def test_the_next_pitfall_opens_without_its_remedy():
    app = opened(lesson="pitfalls")
    app.toggle(key="lesson-pitfalls-remedy").set_value(True).run()
    app.button_group(key="lesson-pitfalls-part").set_value("collapse").run()
    assert not app.toggle(key="lesson-pitfalls-remedy").value


@pytest.mark.parametrize(
    "address",
    [
        {"lesson": "nothing"},
        {"lesson": "coins", "settings": "1.AAAA"},
        {"lesson": "coins", "settings": links.encode([1])},
    ],
)
def test_a_wrong_link_is_explained(address):
    app = opened(**address)
    assert not app.exception and len(app.warning) == 1
    assert app.subheader[0].value == "Three coins"
