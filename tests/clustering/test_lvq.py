import numpy as np
import pytest
from scipy.spatial.distance import cdist

from emcore.clustering.lvq import LVQ
from emcore.distances import Minkowski


def test_the_books_first_update(watermelon, data):
    rows, labels = [4, 11, 17, 22, 28], data("watermelon4")["quality"]
    model = LVQ(5, rate=0.1, order=range(30), updates_per_step=1)
    trace = model.fit(watermelon, labels=labels, start={"rows": rows}, max_iter=1)
    good = [label == "good" for label in trace.method.prototype_labels(trace.state())]
    assert good == [True, False, False, True, True]
    distances = trace.method.costs(trace.state(0))[:, 0]
    np.testing.assert_allclose(distances, [0.283, 0.506, 0.434, 0.260, 0.032], atol=5e-4)
    expected = [*watermelon[rows[:4]], [0.7222, 0.4465]]
    np.testing.assert_allclose(trace.parameters(1)["means"], expected, atol=1e-12)


@pytest.mark.parametrize(
    ("variant", "prototypes", "row", "expected"),
    [
        (1, "ab", 4, [0.4, 10]),
        (1, "ba", 4, [-0.4, 10]),
        (2, "ba", 4, [-0.4, 9.4]),
        (2, "ba", 3, [0, 10]),  # 3/7 is below 0.7/1.3: outside the window.
        (2, "ab", 4, [0, 10]),
        (2, "aa", 4, [0, 10]),
        (3, "ba", 4, [-0.4, 9.4]),
        (3, "ab", 4, [0.4, 10.6]),
        (3, "ab", 3, [0, 10]),
        (3, "aa", 3, [0.09, 9.79]),
        (3, "bb", 4, [0, 10]),
    ],
)
def test_each_rule_on_one_row_labelled_a(variant, prototypes, row, expected):
    start = {"means": [0, 10], "labels": list(prototypes)}
    trace = LVQ(2, variant, order=[0]).fit([row, 20], labels=["a", "b"], start=start, max_iter=1)
    np.testing.assert_allclose(trace.parameters()["means"].ravel(), expected)


@pytest.mark.parametrize("p", [1, 2])
def test_passes_at_a_constant_rate_follow_the_books_algorithm(iris, p):
    (x, labels), rows = iris, [0, 50, 100, 101]
    x = x + np.random.default_rng(0).normal(0, 0.01, x.shape)  # No ties.
    model = LVQ(4, decay=False, order=range(150), distance=Minkowski(p, (1, 0, 2, 3)))
    trace, prototypes = model.fit(x, labels=labels, start={"rows": rows}, max_iter=2), x[rows]
    for i in [*range(150)] * 2:
        j = cdist(x[[i]], prototypes, "minkowski", p=p, w=(1, 0, 2, 3)).argmin()
        prototypes[j] += (0.1 if labels[rows[j]] == labels[i] else -0.1) * (x[i] - prototypes[j])
    np.testing.assert_allclose(trace.parameters()["means"], prototypes)


@pytest.mark.parametrize("variant", [1, 2, 3])
@pytest.mark.parametrize("k", [3, 6])
def test_defaults_classify_iris_and_stay_near_the_data(iris, variant, k):
    x, labels = iris
    some = np.where(np.arange(150) % 4 == 0, -1, labels)
    trace = LVQ(k, variant).fit(x, labels=some, max_iter=100)
    wrong = np.take(trace.method.prototype_labels(trace.state()), trace.labels()) != labels
    assert trace.objective[-1] == pytest.approx(wrong[some >= 0].mean())
    assert wrong.mean() < 0.1
    assert np.abs((trace.parameters()["means"] - x.mean(axis=0)) / x.std(axis=0)).max() < 3
    assert trace.stop_reason == "count"


@pytest.mark.parametrize(
    ("settings", "arguments", "message"),
    [
        ({}, {"labels": None}, "LVQ learns from labels"),
        ({}, {"labels": list("abcc")}, "each of the 3 labels"),
        ({}, {"labels": ["a", None, None, None]}, "too few"),
        ({}, {"start": {"rows": [0, 3]}}, "Row 4 has no label"),
        ({}, {"start": {"means": [1, 2], "labels": ["a", "z"]}}, "some row has"),
        ({"order": [3]}, {}, "Row 4"),
        ({"order": [9]}, {}, "Row 10"),
        ({"variant": 4}, {}, "1, 2 or 3"),
        ({"rate": 2}, {}, "rate"),
    ],
)
def test_bad_input_is_explained(settings, arguments, message):
    with pytest.raises(ValueError, match=message):
        LVQ(2, **settings).fit([1, 2, 3, 4], **{"labels": ["a", "a", "b", None]} | arguments)


def test_prototypes_that_fly_apart_are_refused():
    model = LVQ(1, rate=1, decay=False, order=[1], updates_per_step=2000)
    with pytest.raises(ValueError, match="Lower the rate"):
        model.fit([0, 1], labels=["a", "b"], start={"rows": [0]})


def test_classes_may_be_minus_one_and_one():
    classes = np.repeat([0, 1], 20)
    x = np.random.default_rng(0).normal(6.0 * classes)
    signed, plain = (LVQ(2).fit(x, labels=labels) for labels in (2 * classes - 1, classes))
    np.testing.assert_array_equal(signed.parameters()["means"], plain.parameters()["means"])
