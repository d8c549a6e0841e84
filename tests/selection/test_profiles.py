import numpy as np
import pandas as pd
import pytest

from emcore.profiles import CategoryTrait, NumberTrait, profiles, uncertainty


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    labels = rng.integers(-1, 3, 300)
    numbers = rng.normal(size=(300, 3)) + np.outer(labels == 1, [0, -4, 1])
    numbers[rng.random(numbers.shape) < 0.1] = np.nan
    codes = np.column_stack([rng.integers(-1, 4, 300), labels == 2])
    return labels, numbers, codes


def test_agreement_with_pandas(table):
    labels, numbers, codes = table
    found, groups = profiles(*table), pd.DataFrame(numbers).groupby(labels)
    assert found.sizes.tolist() == groups.size().tolist()[1:]
    assert found.shares.sum() == pytest.approx(np.mean(labels >= 0))
    assert found.means == pytest.approx(groups.mean().to_numpy()[1:])
    assert found.spreads == pytest.approx(groups.std(ddof=0).to_numpy()[1:])
    assert found.overall_spreads == pytest.approx(np.nanstd(numbers, axis=0))
    filled = codes[:, 0] >= 0
    expected = pd.crosstab(labels[filled], codes[filled, 0], normalize="index").to_numpy()[1:]
    assert found.category_shares[0] == pytest.approx(expected)


def test_traits_are_ranked_by_effect_whatever_the_units(table):
    labels, numbers, codes = table
    inside, outside = numbers[labels == 1, 1], numbers[labels != 1, 1]
    gap = np.nanmean(inside) - np.nanmean(outside)
    effect = gap / np.sqrt(gap**2 + 2 * np.nanvar(inside) + 2 * np.nanvar(outside))
    traits = profiles(*table).traits
    assert type(traits[1][0]) is NumberTrait
    assert traits[1][0] == pytest.approx((1, effect, np.nanmean(inside), np.nanmean(outside)))
    assert traits[2][0] == CategoryTrait(1, 1.0, 1, 1.0, 0.0)
    rescaled = profiles(labels, numbers * [1e-9, 1, 1e6] + [0, 1.7e9, 0], codes).traits
    assert [t.effect for t in rescaled[1]] == pytest.approx([t.effect for t in traits[1]], abs=1e-6)


def test_weights_and_responsibilities_count_as_copies(table):
    _, numbers, codes = table
    copies = np.random.default_rng(1).integers(1, 4, (300, 2))
    weights = copies.sum(axis=1)
    soft = profiles(copies / weights[:, None], numbers, codes, weights)
    rows = np.arange(300).repeat(weights)
    hard = profiles(np.tile([0, 1], 300).repeat(copies.ravel()), numbers[rows], codes[rows])
    for name in ("sizes", "means", "spreads", "overall_means"):
        assert getattr(soft, name) == pytest.approx(getattr(hard, name))
    assert [t.effect for t in soft.traits[0]] == pytest.approx([t.effect for t in hard.traits[0]])


def test_nothing_to_compare_gives_no_traits():
    numbers, codes = [[0.1, np.nan, 1], [0.1, np.nan, 2], [0.1, np.nan, 4]], [[0, -1]] * 3
    assert profiles([0, 0, 0], numbers, codes).traits == ((),)
    assert profiles([-1, -1, -1], numbers, codes).sizes.tolist() == [0]
    found = profiles([0, 0, 2], numbers, codes, k=4)
    assert [[trait.column for trait in own] for own in found.traits] == [[2], [], [2], []]
    assert np.isnan(found.means[1]).all()


def test_uncertainty():
    assert uncertainty([[1, 0], [0.3, 0.7]]) == pytest.approx([0, 0.3])


@pytest.mark.parametrize("memberships", [[0, 1], [0.5, 1, 1], [[0.5, 0.2]] * 3, ["a", "b", "a"]])
def test_bad_memberships_are_refused(memberships):
    with pytest.raises(ValueError, match=r"rows|whole|sum to 1|numbers"):
        profiles(memberships, [1.0, 2.0, 3.0])
