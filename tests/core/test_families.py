"""Binomial, Poisson, Categorical and Product, against books, SciPy and sums done by hand."""

import json
import tracemalloc
from dataclasses import asdict
from decimal import Decimal, localcontext

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import logsumexp
from sklearn.metrics import adjusted_rand_score

from emcore import Gaussian, Mixture
from emcore.families.binomial import Binomial
from emcore.families.categorical import Categorical
from emcore.families.poisson import Poisson
from emcore.families.product import Product

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
TOSSES = [1, 1, 0, 1, 0, 0, 1, 0, 1, 1]


def steps(model, x, start, count=1, **options):
    return model.fit(x, start=start, max_iter=count, tol=0, **options)


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ((0.5, 0.5, 0.5), (0.5, 0.6, 0.6)),
        ((0.4, 0.6, 0.7), (0.4064, 0.5368, 0.6432)),
        ((0.46, 0.55, 0.67), (0.4619, 0.5346, 0.6561)),
    ],
)
def test_three_coins(start, end):
    values = {"weights": [start[0], 1 - start[0]], "probabilities": start[1:]}
    trace = Mixture(Binomial(), 2).fit(TOSSES, start=values)
    for step in (1, -1):
        found = trace.parameters(step)
        assert_allclose([found["weights"][0], *found["probabilities"][:, 0]], end, atol=5e-5)
    assert trace.converged
    assert trace.log_likelihood == pytest.approx(6 * np.log(0.6) + 4 * np.log(0.4))


def test_two_coins():
    start = {"probabilities": [0.6, 0.5]}
    trace = steps(Mixture(Binomial(10), 2), [5, 9, 8, 4, 7], start, 10, fixed={"weights"})
    assert_allclose(trace.responsibilities(0)[:, 0], [0.45, 0.80, 0.73, 0.35, 0.65], atol=0.005)
    assert_allclose(trace.parameters(1)["probabilities"][:, 0], [0.71, 0.58], atol=0.005)
    assert_allclose(trace.parameters(10)["probabilities"][:, 0], [0.80, 0.52], atol=0.005)
    assert_array_equal(trace.parameters()["weights"], [0.5, 0.5])
    assert trace.n_parameters == 2


@pytest.mark.parametrize("blanks", [0, 0.2])
@pytest.mark.parametrize("size", [1, 12, 9000, 20_000])  # Both sides of the switch to deviances.
@pytest.mark.parametrize("kind", ["binomial", "poisson"])
def test_counts_match_scipy_and_the_textbook_step(kind, size, blanks):
    rng = np.random.default_rng(size)
    values = 0.5 + rng.uniform(-0.4, 0.4, (3, 4)) / np.sqrt(size)
    if kind == "binomial":
        family, law = Binomial(size), stats.binom(size, values)
    else:
        family, values = Poisson(), values * size * 1.5
        law = stats.poisson(values)
    (name,) = family.names
    model, start = Mixture(family, 3), {"weights": np.array([0.2, 0.3, 0.5]), name: values}
    x, weights = model.sample(start, 200)[0], rng.uniform(0, 3, 200)
    x[rng.random(x.shape) < blanks] = np.nan
    joint = np.nansum(law.logpmf(x[:, None]), axis=2) + np.log(start["weights"])
    densities = logsumexp(joint, axis=1)
    assert_allclose(model.score(start, x).log_density, densities, atol=1e-9)

    shares = np.exp(joint - densities[:, None]).T * weights
    means = (shares @ np.nan_to_num(x)) / (shares @ ~np.isnan(x))
    trace = steps(model, x, start, sample_weight=weights)
    assert_allclose(trace.parameters()[name], means / (size if kind == "binomial" else 1))
    assert trace.objective[0] == pytest.approx(weights @ densities, rel=1e-10)
    assert trace.n_parameters == 2 + 12


@pytest.mark.parametrize("sizes", [(3,), (2, 5, 3), (40,), (2, 60)])  # Dense and coded features.
def test_symbols_match_the_textbook_step(sizes):
    rng = np.random.default_rng(1)
    blocks = [rng.dirichlet(np.ones(size), 2) for size in sizes]
    x = np.column_stack([rng.integers(size, size=900) for size in sizes]).astype(float)
    x[rng.random(x.shape) < 0.1] = np.nan
    hot = [x[:, [j]] == np.arange(size) for j, size in enumerate(sizes)]
    joint = np.log([0.4, 0.6]) + np.hstack(hot) @ np.log(np.hstack(blocks)).T
    shares = np.exp(joint - logsumexp(joint, axis=1, keepdims=True))
    counts = [shares.T @ own + 0.5 for own in hot]
    start = {"weights": [0.4, 0.6], "probabilities": np.hstack(blocks)}
    trace = steps(Mixture(Categorical(prior=0.5), 2), x, start)
    prior = 0.5 * sum(np.log(block * block.shape[1]).sum() for block in blocks)
    assert trace.objective[0] == pytest.approx(logsumexp(joint, axis=1).sum() + prior)
    expected = np.hstack([own / own.sum(axis=1, keepdims=True) for own in counts])
    assert_allclose(trace.parameters()["probabilities"], expected)
    assert trace.n_parameters == 1 + 2 * sum(size - 1 for size in sizes)


def exact_log_factorial(n):
    n = Decimal(n)
    return n * n.ln() - n + (Decimal(2 * np.pi) * n).ln() / 2 + 1 / (12 * n)


@pytest.mark.parametrize("size", [10**7, 10**11, 10**15])
def test_huge_counts_keep_their_accuracy(size):
    x = size // 4 + int(1.3 * size**0.5)
    with localcontext(prec=50):
        rate, p = Decimal(size // 4), Decimal("0.25")
        poisson = x * rate.ln() - rate - exact_log_factorial(x)
        orders = exact_log_factorial(size) - exact_log_factorial(x) - exact_log_factorial(size - x)
        binomial = orders + x * p.ln() + (size - x) * (1 - p).ln()
    for family, value, expected in [(Poisson(), rate, poisson), (Binomial(size), p, binomial)]:
        parameters = {"weights": np.ones(1), family.names[0]: np.array([[float(value)]])}
        found = Mixture(family, 1).score(parameters, [x]).log_density[0]
        assert found == pytest.approx(float(expected), abs=1e-15 * size**0.5)


@pytest.mark.parametrize("prior", [0, 1])
def test_rates_of_very_different_sizes_are_all_found(prior):
    rng, rates = np.random.default_rng(0), [2, 30, 1e6, 1e12]
    trace = Mixture(Poisson(prior), 4).fit(rng.poisson(rng.choice(rates, 1500)))
    assert_allclose(trace.parameters()["rates"][:, 0], rates, rtol=0.1)


@pytest.mark.parametrize(
    ("family", "values", "x"),
    [
        (Binomial(3), [[0.0], [1.0], [0.5]], [0, 3, 1, 2, 0, 3]),
        (Binomial(10**6), [[0.0], [1.0], [0.5]], [0, 10**6, 500_100, 499_000, 0]),
        (Poisson(), [[0.0], [1.0], [6.0]], [0, 0, 1, 7, 5, 0]),
        (Poisson(), [[0.0], [1.0], [1e9]], [0, 0, 1, 2, 10**9, 0]),
        (Categorical(), [[1, 0, 0], [0, 0.5, 0.5], [0.3, 0, 0.7]], list("abcabca")),
        (Categorical(), np.repeat(np.eye(3), 10, axis=1) / 10, range(30)),
    ],
)
def test_zeros_and_ones_stay_exact(family, values, x):
    (name,), values = family.names, np.array(values)
    trace = steps(Mixture(family, 3), [*x, None], {name: values}, 30)
    assert np.isfinite(trace.objective).all()
    assert np.diff(trace.objective).min() > -1e-9
    exact = (values == 0) | ((values == 1) & (name != "rates"))
    assert_array_equal(trace.parameters()[name][exact], values[exact])
    assert (trace.responsibilities() == 0).any()
    assert_allclose(trace.responsibilities().sum(axis=1), 1)
    assert np.isfinite(trace.method.q(trace.state(), trace.state(0)))


def test_a_row_that_no_component_allows_is_named_unless_its_weight_is_zero():
    model, start = Mixture(Binomial(2), 2), {"probabilities": [0, 1]}
    with pytest.raises(ValueError, match="Row 3 is impossible"):
        model.fit([0, 2, 1], start=start)
    trace = model.fit([0, 2, 1], start=start, sample_weight=[1, 3, 0])
    assert_allclose(trace.parameters()["weights"], [0.25, 0.75])


def test_a_prior_lifts_a_zero_in_the_start():
    trace = steps(Mixture(Binomial(prior=1), 2), TOSSES, {"probabilities": [0, 1]})
    assert np.isfinite(trace.objective).all()
    assert_allclose(trace.parameters()["probabilities"][:, 0], [1 / 6, 7 / 8])


@pytest.mark.parametrize(
    ("family", "x", "mode", "law"),
    [
        (Binomial(4, prior=2), [0, 1, 4], 0.5, stats.beta(3, 3)),
        (Poisson(prior=2), [1, 2, 9], 4, stats.gamma(3, scale=2)),
        (Poisson(prior=2), [0, 0, 0, 1], 0.25, stats.gamma(1.5, scale=0.5)),
    ],
)
def test_priors_are_conjugate_densities_that_peak_at_zero(family, x, mode, law):
    for value in (mode, 0.1, 0.9):
        found = family.observe(x).log_prior({family.names[0]: np.array([[value]])})
        assert found == pytest.approx(law.logpdf(value) - law.logpdf(mode), abs=1e-12)


@pytest.mark.parametrize("family", [Binomial(), Poisson(), Categorical()])
def test_what_the_search_sample_misses_is_still_possible(family):
    x = np.random.default_rng(0).integers(2, size=(12_000, 30)).astype(float)
    x[:, :20] = 0
    x[np.arange(20), np.arange(20)] = 1  # Each of these columns has one event.
    assert np.isfinite(Mixture(family, 2).fit(x, max_iter=2).objective).all()


@pytest.mark.parametrize("family", [Binomial(), Poisson(), Poisson(1), Categorical()])
def test_a_blank_column_changes_nothing(family):
    x = np.random.default_rng(0).integers(2, size=(50, 3)).astype(float)
    plain = steps(Mixture(family, 2), x, {"rows": [0, 1]}, 5)
    wide = steps(Mixture(family, 2), np.insert(x, 1, np.nan, axis=1), {"rows": [0, 1]}, 5)
    assert_allclose(wide.objective, plain.objective)
    assert wide.n_parameters == plain.n_parameters
    assert [(event.kind, event.index) for event in wide.events] == [("redundant", 1)]
    assert wide.model.sample(wide.parameters(), 3)[0].shape == (3, 4)
    assert Mixture(family, 2).fit(np.insert(x, 0, np.nan, axis=1)).objective[-1] < 0


@pytest.mark.parametrize(
    ("x", "symbols"),
    [
        (["b", None, "a", "b"], ("a", "b")),
        (["b", np.nan, "a", "b"], ("a", "b")),
        (pd.Series(["是", pd.NA, "否", "是"], dtype="string"), ("否", "是")),
        (pd.Series(["b", None, "a", "b"], dtype="category"), ("a", "b")),
        (pd.DataFrame({"n": pd.array([7, None, 2, 7], dtype="Int64")}), (2, 7)),
        (np.array([10.0, np.nan, 9.0, 10.0]), (9, 10)),
        (np.array(["b", "a", "b"]), ("a", "b")),
        (np.array([True, False, True]), (False, True)),
        (["x", 1.5, "x"], (1.5, "x")),
    ],
)
def test_symbols_are_learnt_from_any_kind_of_column(x, symbols):
    trace = Mixture(Categorical(), 1).fit(x)
    family = trace.model.family
    assert family.symbols == (symbols,)
    assert_allclose(trace.parameters()["probabilities"], [[1 / 3, 2 / 3]])
    assert Categorical(**json.loads(json.dumps(asdict(family)))) == family
    assert set(trace.model.sample(trace.parameters(), 50)[0][:, 0]) == set(symbols)


def test_given_symbols_keep_their_order_and_unseen_ones_their_place():
    trace = Mixture(Categorical(["white", "blue", "red"]), 1).fit(["red", "white", "red"])
    assert_allclose(trace.parameters()["probabilities"], [[1 / 3, 0, 2 / 3]])


@pytest.mark.parametrize(
    ("x", "symbols"), [([0, 2, 2], (0, 1, 2)), ([0, 1, 1], (0, 1, 2)), ([1, 3, 3], (1, 2, 3))]
)
def test_a_wide_start_implies_the_codes_that_do_not_occur(x, symbols):
    start = {"probabilities": [0.2, 0.3, 0.5]}
    for family in (Categorical(), Product([(Categorical(), [0])])):
        expected = sum(np.log(start["probabilities"][symbols.index(code)]) for code in x)
        assert steps(Mixture(family, 1), x, start).objective[0] == pytest.approx(expected)


def test_an_unseen_symbol_is_named():
    trace = Mixture(Categorical(), 2).fit([["a", "x"], ["b", "y"]])
    with pytest.raises(ValueError, match="Row 2, column 2 holds 'z'"):
        trace.model.score(trace.parameters(), [["a", "x"], ["a", "z"]])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("size", "d"), [(4, 8), (30, 5)])
def test_the_default_start_finds_latent_classes(size, d, seed):
    rng, model = np.random.default_rng(seed), Mixture(Categorical([range(size)] * d), 5)
    odds = rng.dirichlet(np.full(size, 3 / size), (5, d)).reshape(5, -1)
    truth = {"weights": rng.dirichlet(np.full(5, 3)), "probabilities": odds}
    x = model.sample(truth, 1000, seed)[0]
    found, best = (model.fit(x, start=start, max_iter=200) for start in ("best", truth))
    assert found.log_likelihood > best.log_likelihood - 5  # A lost class costs tens of nats.


def test_many_symbols_need_no_matrix_of_rows_by_symbols():
    tracemalloc.start()
    steps(Mixture(Categorical(), 2), np.arange(10_000) // 2, "kmeans", 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8e6  # Even 256 rows of that matrix would take 10 MB.


@pytest.mark.parametrize(
    ("family", "x", "message"),
    [
        (Poisson(), [[1, 2], [3, -1]], "Row 2, column 2 holds -1, .* negative"),
        (Poisson(), [1, 2.5], "Row 2, column 1 holds 2.5, .* whole"),
        (Poisson(), [1, 1e20], "Row 2, column 1 .* too large"),
        (Poisson(), [1, np.inf], "Row 2, column 1 holds inf"),
        (Poisson(), [1, "many"], "Row 2, column 1 holds 'many'"),
        (Binomial(5), [[6, 1], [0, 0]], "Row 1, column 1 holds 6, .* trials, 5"),
        (Categorical(["a"]), ["a", "b"], "Row 2, column 1 holds 'b'"),
        (Categorical(["a"]), [["a", "a"]], "one list for each column"),
        (Categorical(), [None, None], "constant or blank"),
        (Product([(Categorical(), [0]), (Poisson(), [1])]), [["a", 1], ["b", -1]], "2, column 2"),
        (Product([(Gaussian(), [1]), (Poisson(), [0])]), [[1, 1], [2, "?"]], "2, column 2"),
        (Product([(Poisson(), [0])]), [[1, 2], [3, 4]], "has 2 columns"),
    ],
)
def test_impossible_values_are_named(family, x, message):
    with pytest.raises(ValueError, match=message):
        Mixture(family, 1).fit(x)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Binomial(0), "trials"),
        (lambda: Binomial(2.5), "trials"),
        (lambda: Poisson(-1), "prior"),
        (lambda: Categorical(prior="1"), "prior"),
        (lambda: Categorical(["a", "a"]), "different"),
        (lambda: Categorical(3), "list"),
        (lambda: Product([]), "pairs"),
        (lambda: Product([Poisson()]), "pairs"),
        (lambda: Product([(Poisson(), ["a"])]), "position"),
        (lambda: Product([(Poisson(), [0, 1]), (Gaussian(), [1])]), "Column 2 is in 2"),
        (lambda: Product([(Poisson(), [0, 2])]), "Column 2 is in 0"),
        (lambda: steps(Mixture(Poisson(), 2), TOSSES, {"rates": [-1, 1]}), "zero or more"),
        (lambda: steps(Mixture(Binomial(), 2), TOSSES, {"probabilities": [0, 2]}), "between"),
        (lambda: steps(Mixture(Categorical(), 1), TOSSES, {"probabilities": [1, 1]}), "sum to 1"),
        (lambda: steps(Mixture(Categorical(), 1), TOSSES, {"probabilities": [1]}), "shape"),
    ],
)
def test_bad_settings_are_explained(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_watermelon_3_with_every_row_pinned_is_naive_bayes(data):
    frame = data("watermelon3")
    x, good = frame.iloc[:, 1:9], (frame["好瓜"] == "是").to_numpy().astype(int)
    family = Product([(Categorical(), range(6)), (Gaussian("diag"), [6, 7])])
    trace = Mixture(family, 2).fit(x, known=good)
    expected = 0
    for _, rows in x.groupby(good):
        expected += len(rows) * np.log(len(rows) / 17)
        for column in x.columns[:6]:
            counts = rows[column].value_counts()
            expected += counts @ np.log(counts / len(rows))
        numbers = rows.iloc[:, 6:]
        expected += stats.norm(numbers.mean(), numbers.std(ddof=0)).logpdf(numbers).sum()
    assert trace.log_likelihood == pytest.approx(expected)
    assert trace.n_parameters == 1 + 2 * (11 + 4)
    free = Mixture(family, 2).fit(x)
    assert free.converged
    assert not free.collapsed
    assert free.log_likelihood > expected


def test_penguins_are_clustered_as_they_are(data):
    frame = data("penguins")
    x = frame.iloc[:, 1:6]  # The island and four measurements, some blank.
    trace = Mixture(Product([(Gaussian(), [1, 2, 3, 4]), (Categorical(), [0])]), 3).fit(x)
    assert len(trace.labels()) == 344
    assert adjusted_rand_score(frame["species"], trace.labels()) > 0.95
    assert set(trace.parameters()) == {"weights", "means", "covariances", "probabilities"}
    scores = trace.model.score(trace.parameters(), x)
    assert scores.log_density.sum() == pytest.approx(trace.log_likelihood)


def test_shared_names_get_their_parts_numbers():
    family = Product([(Poisson(), [2]), (Binomial(), [0]), (Categorical(), [1])])
    assert family.names == ("rates", "probabilities_2", "probabilities_3")
    x = [[0, "a", 1], [1, "b", 9], [1, "c", 8], [0, "a", 0]]
    start = {"probabilities_2": [0.2, 0.7]}
    found = Mixture(family, 2).fit(x, start=start, fixed={"probabilities_2"}).parameters()
    counts, coins, words = family.split(found)
    assert_array_equal(coins["probabilities"], [[0.2], [0.7]])
    assert_allclose(counts["rates"], [[0.5], [8.5]], atol=0.01)
    assert words["probabilities"].shape == (2, 3)


def test_a_product_of_gaussians_is_a_diagonal_gaussian(watermelon):
    product = Product([(Gaussian(), [0]), (Gaussian(), [1])])
    means = watermelon[[5, 21]]
    start = {"means_1": means[:, 0], "means_2": means[:, 1], "covariances_1": 1, "covariances_2": 1}
    parts = steps(Mixture(product, 2), watermelon, start, 20)
    whole = steps(Mixture(Gaussian("diag"), 2), watermelon, {"means": means, "covariances": 1}, 20)
    assert_allclose(parts.objective, whole.objective)
    assert parts.bic == pytest.approx(whole.bic)


@pytest.mark.parametrize("n", [60, 7000])
def test_a_constant_numeric_part_is_left_out(n):
    counts = np.random.default_rng(0).poisson(np.resize([2, 20], n))
    x = np.column_stack([counts, np.full(n, 7.5), np.full(n, np.nan)])
    trace = Mixture(Product([(Gaussian(), [1, 2]), (Poisson(), [0])]), 2).fit(x)
    assert trace.bic == pytest.approx(Mixture(Poisson(), 2).fit(counts).bic, abs=0.01)
    assert [event.index for event in trace.events] == [1, 2]
    assert_array_equal(trace.model.sample(trace.parameters(), 5)[0][:, 1], 7.5)
    assert trace.model.fit(x, start=trace.parameters()).converged


def test_a_parts_collapse_and_shortage_reach_the_product():
    family = Product([(Poisson(), [0]), (Gaussian(), [1])])
    x = np.column_stack([np.arange(8), [1, 1, 1, 1, 5, 6, 7, 9]])
    assert Mixture(family, 2).fit(x, start={"rates": [1, 6], "means": [1, 7]}).collapsed
    with pytest.raises(ValueError, match="8 rows cannot support"):
        Mixture(family, 5).fit(x)
