import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from emcore.clustering.codes import as_classes
from emcore.distances import VDM, Mahalanobis, Minkowski, pairwise

ORDERS = [1, 1.5, 2, 3, np.inf]


def between(distance, x, labels=None):
    space = distance.space(x, labels)
    return pairwise(space.points, space.points, space.p)


@pytest.mark.parametrize("p", ORDERS)
@pytest.mark.parametrize("shape", [(1, 1, 1), (3, 5000, 2), (300, 4, 3), (90, 700, 9)])
def test_pairwise_agrees_with_scipy(p, shape):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(shape[0], shape[2])), rng.normal(size=shape[1:])
    np.testing.assert_allclose(pairwise(a, b, p), cdist(a, b, "minkowski", p=p), rtol=1e-11)


@pytest.mark.parametrize("d", [2, 12])
@pytest.mark.parametrize("groups", [2, 50])
def test_near_equal_points_keep_their_digits(d, groups):
    rng = np.random.default_rng(0)
    x = rng.normal(0, 1e6, (groups, d)).repeat(200 // groups, 0) + rng.normal(0, 1e-6, (200, d))
    np.testing.assert_allclose(pairwise(x, x), cdist(x, x), rtol=1e-11, atol=0)


def test_a_high_order_neither_overflows_nor_vanishes():
    gaps = np.array([[3e9, 4e9], [3e-9, 4e-9]])
    np.testing.assert_allclose(pairwise(np.zeros((1, 2)), gaps, 500), [[4e9, 4e-9]])


@pytest.mark.parametrize("p", [2, 3])
def test_pairwise_needs_little_more_memory_than_its_result(p):
    x = np.random.default_rng(0).normal(size=(700, 40))
    tracemalloc.start()
    result = pairwise(x, x, p)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * result.nbytes


@pytest.mark.parametrize("p", ORDERS)
def test_weighted_minkowski_agrees_with_scipy(iris, p):
    x, weights = iris[0], [0.5, 0, 2, 1]
    expected = cdist(x, x, "minkowski", p=p, w=weights)
    np.testing.assert_allclose(between(Minkowski(p, weights), x), expected, atol=1e-12)


def test_standardising_agrees_with_scipy_and_ignores_a_constant_column(iris):
    x = iris[0]
    padded = np.column_stack([x, np.full(len(x), 0.1)])
    expected = cdist(x, x, "seuclidean", V=x.var(axis=0))
    np.testing.assert_allclose(between(Minkowski(standardise=True), padded), expected, atol=1e-12)


def test_mahalanobis_uses_the_pooled_covariance_of_the_labelled_rows(iris):
    x, labels = iris
    labels = np.where(np.arange(150) % 5 == 0, -1, labels)
    pooled = np.mean([np.cov(x[labels == j].T) for j in range(3)], axis=0)
    expected = cdist(x, x, "mahalanobis", VI=np.linalg.inv(pooled))
    redundant = np.column_stack([x * [1e-6, 1, 1e6, 1], x.sum(axis=1), np.ones(150)])
    for rows in (x, redundant):
        np.testing.assert_allclose(between(Mahalanobis(), rows, labels), expected, atol=1e-9)


@pytest.mark.parametrize("distance", [Minkowski(3, (1, 2, 3, 4), True), Mahalanobis()])
def test_embed_and_restore_undo_each_other(iris, distance):
    space = distance.space(*iris)
    np.testing.assert_allclose(space.embed(iris[0][:7]), space.points[:7], atol=1e-12)
    np.testing.assert_allclose(space.restore(space.points), iris[0])


@pytest.mark.parametrize("p", [1, 2])
def test_vdm_and_minkovdm_on_the_watermelons(data, p):
    # Rows 1 and 2 are green (3 good of 6) and dark (4 good of 6).
    frame, vdm = data("watermelon3"), 2 * (1 / 6) ** p
    assert between(VDM(p), frame[["色泽"]], frame["好瓜"])[0, 1] ** p == pytest.approx(vdm)
    mixed = between(VDM(p, [1]), frame[["密度", "色泽", "含糖率"]], frame["好瓜"])
    assert mixed[0, 1] ** p == pytest.approx(0.077**p + vdm + 0.084**p)


def test_a_category_never_seen_with_a_label_lies_at_the_overall_shares():
    space = VDM(1).space([["a"], ["a"], ["a"], ["b"], ["c"]], ["x", "x", "x", "y", None])
    np.testing.assert_allclose(
        pairwise(space.embed([["new"]]), space.points[2:], 1), [[0.5, 1.5, 0]]
    )


@pytest.mark.parametrize("blank", [None, np.nan, pd.NA, pd.NaT, -1])
def test_blank_labels_are_unknown(blank):
    codes, levels = as_classes(["b", blank, 7, "b"], 4, "It")
    assert (codes.tolist(), levels) == ([0, -1, 1, 0], ["b", 7])


def test_distances_are_plain_values():
    assert {Minkowski(1, np.array([1, 2])), VDM(categorical=[2, 0])} == {
        Minkowski(1, (1.0, 2.0)),
        VDM(categorical=(0, 2)),
    }


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Minkowski(0.5), "1 or more"),
        (lambda: Minkowski("2"), "1 or more"),
        (lambda: Minkowski(weights=[0, 0]), "above zero"),
        (lambda: Minkowski(weights=[1, 2, 3]).space([[1, 2]]), "shape"),
        (lambda: Minkowski().space([[1, 2], [3, np.nan]]), "Row 2, column 2 is blank.*mixture"),
        (lambda: Minkowski().space([[1, 2]]).embed([[1, 2, 3]]), "2 columns"),
        (lambda: VDM().space([["a", "b"], [np.nan, "c"]], [0, 1]), "Row 2, column 1 is blank"),
        (lambda: VDM().space(["a", "b"]), "Choose a label column"),
        (lambda: VDM().space(["a", "b"], [1, 1]), "different labels"),
        (lambda: VDM().space(["a", "b"], [1]), "each of the 2 rows"),
        (lambda: VDM(categorical=[3]).space(["a", "b"], [0, 1]), "no column 4"),
        (lambda: VDM().space(["a", "b"], [0, 1]).restore(np.zeros((1, 2))), "between categories"),
        (lambda: Mahalanobis().space([1, 2], [None, None]), "every label is blank"),
        (lambda: Mahalanobis().space([1, 1, 2, 2], [0, 0, 1, 1]), "never differ"),
    ],
)
def test_bad_input_is_explained(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()
