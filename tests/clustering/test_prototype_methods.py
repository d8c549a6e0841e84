"""k-medoids, k-modes, fuzzy c-means and kernel k-means against their published definitions."""

import itertools

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import rbf_kernel

from emcore import synthesis
from emcore.clustering.fuzzy import FuzzyCMeans
from emcore.clustering.kernel_kmeans import KernelKMeans
from emcore.clustering.kmeans import KMeans
from emcore.clustering.kmedoids import KMedoids
from emcore.clustering.kmodes import KModes
from emcore.distances import VDM, Minkowski, pairwise


def best_swap(distances, medoids):
    others = [np.delete(distances[medoids], j, axis=0).min(axis=0) for j in range(len(medoids))]
    return min(np.minimum(distances, rest).sum(axis=1).min() for rest in others)


def optimum(distances, k):
    choices = itertools.combinations(range(len(distances)), k)
    return min(distances[list(rows)].min(axis=0).sum() for rows in choices)


@pytest.mark.parametrize("p", [1, 2, 3, np.inf])
def test_medoids_make_pams_swaps_and_reach_the_optimum(watermelon, p):
    distances, model = cdist(watermelon, watermelon, "minkowski", p=p), KMedoids(3, Minkowski(p))
    trace = model.fit(watermelon, start={"rows": [0, 1, 2]})
    for step in range(trace.n_steps):
        medoids = cdist(trace.parameters(step)["means"], watermelon).argmin(axis=1)
        assert trace.objective[step + 1] == pytest.approx(best_swap(distances, medoids))
    assert model.fit(watermelon).objective[-1] == pytest.approx(optimum(distances, 3))


def test_medoids_swapped_in_batches_end_where_no_swap_helps():
    x = synthesis.blobs(900, 3, 5, overlap=0.8).x
    trace = KMedoids(5).fit(x)
    to_rows = cdist(trace.parameters()["means"], x)
    assert not to_rows.min(axis=1).any()
    assert trace.objective[-1] == pytest.approx(best_swap(cdist(x, x), to_rows.argmin(axis=1)))


def test_medoids_take_mixed_columns(data):
    frame, distance = data("watermelon3"), VDM(categorical=range(6))
    x, labels = frame.iloc[:, 1:9], frame["好瓜"]
    trace, points = KMedoids(2, distance).fit(x, labels=labels), distance.space(x, labels).points
    assert trace.objective[-1] == pytest.approx(optimum(pairwise(points, points), 2))
    assert all(row in x.to_numpy().tolist() for row in trace.parameters()["means"].tolist())
    again = trace.model.fit(x, labels=labels, start=trace.parameters())
    assert again.objective[0] == trace.objective[-1]


def test_modes_on_a_worked_case():
    x = [list(word) for word in ("aap", "aaq", "abq", "ccr", "cdr", "ddr")]
    trace = KModes(2).fit(x, start={"rows": [0, 3]})
    assert trace.objective.tolist() == [6, 4, 4]  # 0+1+2 + 0+1+2, then 1+0+1 + 1+0+1
    assert trace.parameters()["modes"].tolist() == [list("aaq"), list("cdr")]
    assert trace.method.assign(trace.state(), [list("?d?")]).tolist() == [[0, 1]]
    with pytest.raises(ValueError, match=r"Mode 2 .* column 3"):
        KModes(2).fit(x, start={"modes": [list("aap"), list("aa?")]})


@pytest.mark.parametrize("n", [300, 6000])
def test_modes_are_recovered_from_noisy_copies_beside_a_column_of_names(n):
    rng = np.random.default_rng(0)
    modes, labels = rng.integers(4, size=(4, 14)), rng.integers(4, size=n)
    x = np.where(rng.random((n, 14)) < 0.2, rng.integers(4, size=(n, 14)), modes[labels])
    found = KModes(4).fit(np.column_stack([x, np.arange(n)])).parameters()["modes"]
    assert sorted(found[:, :-1].tolist()) == sorted(modes.tolist())


@pytest.mark.parametrize("m", [1.3, 2, 4])
def test_fuzzy_steps_follow_bezdeks_formulas(iris, m):
    x = iris[0]
    trace = FuzzyCMeans(3, m).fit(x, start={"means": x[[0, 50, 100]] + 0.05}, max_iter=4, tol=0)
    for step in range(4):
        d = cdist(x, trace.parameters(step)["means"])
        u = 1 / ((d[:, :, None] / d[:, None, :]) ** (2 / (m - 1))).sum(axis=2)
        np.testing.assert_allclose(trace.responsibilities(step), u, rtol=1e-9)
        assert trace.objective[step] == pytest.approx((u**m * d**2).sum())
        means = (u**m).T @ x / (u**m).sum(axis=0)[:, None]
        np.testing.assert_allclose(trace.parameters(step + 1)["means"], means)


def test_fuzzy_c_means_nears_k_means(watermelon):
    start = {"rows": [5, 11, 23]}
    fuzzy = FuzzyCMeans(3, 1.0001).fit(watermelon, start=start)
    assert fuzzy.objective[-1] == pytest.approx(0.412567, abs=1e-6)
    assert fuzzy.responsibilities(0)[5].tolist() == [1, 0, 0]


def test_kernel_steps_follow_the_definition(iris):
    x = iris[0]
    trace = KernelKMeans(3, width=1.5).fit(x, start={"rows": [0, 1, 2]})
    kernel, members = rbf_kernel(x, gamma=1 / (2 * 1.5**2)), np.eye(150)[:3]
    assert trace.n_steps > 3
    for step in range(trace.n_steps + 1):
        members /= members.sum(axis=1, keepdims=True)
        costs = 1 - 2 * members @ kernel + np.diag(members @ kernel @ members.T)[:, None]
        assert trace.objective[step] == pytest.approx(costs.min(axis=0).sum())
        np.testing.assert_array_equal(trace.labels(step), costs.argmin(axis=0))
        members = np.eye(3)[costs.argmin(axis=0)].T


def test_a_very_wide_kernel_gives_k_means(watermelon):
    start = {"rows": [5, 11, 23]}
    wide, plain = (m.fit(watermelon, start=start) for m in (KernelKMeans(3, 100), KMeans(3)))
    np.testing.assert_allclose(wide.parameters()["means"], plain.parameters()["means"])


@pytest.mark.parametrize(("n", "seed"), [*((300, seed) for seed in range(5)), (1500, 0)])
def test_kernel_k_means_separates_rings_untouched(n, seed):
    rings = synthesis.rings(n, seed=seed)
    trace = KernelKMeans(2).fit(rings.x * 1000, seed=seed)
    assert adjusted_rand_score(rings.labels, trace.labels()) == 1
    assert 300 < trace.model.width < 700
