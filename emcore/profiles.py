"""What each cluster is like in the data's own units, and what sets it apart from the rest."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import Floats, Ints, as_distribution, as_numbers, as_row_weights, as_rows
from emcore.clustering.result import NOISE

NO_REST = 1e-9  # A smaller share of the rows outside a cluster is rounding.
MOST_SHARES = 5_000_000  # Clusters times categories, in one column.


class NumberTrait(NamedTuple):
    column: int  # Among the numeric columns.
    effect: float
    mean: float
    mean_elsewhere: float


class CategoryTrait(NamedTuple):
    column: int  # Among the coded columns.
    effect: float
    category: int  # The one that tells most.
    share: float
    share_elsewhere: float


@dataclass(frozen=True, eq=False)
class Profiles:
    """Means, spreads and shares are of filled cells, and NaN where a cluster has none."""

    sizes: Floats  # (k,): rows, counted by their weights and responsibilities.
    shares: Floats  # (k,): of all rows. What is short of 1 is noise.
    means: Floats  # (k, numeric columns)
    spreads: Floats  # (k, numeric columns): standard deviations.
    overall_means: Floats
    overall_spreads: Floats
    category_shares: tuple[Floats, ...]  # (k, categories) for each coded column.
    traits: tuple[tuple[NumberTrait | CategoryTrait, ...], ...]  # By cluster, strongest first.


class _Members(NamedTuple):
    """Labels and responsibilities alike: one entry for each row's part in a cluster."""

    rows: Ints | slice  # A slice if it is every row once, which copies no column.
    clusters: Ints
    weights: Floats
    k: int

    def sums(self, values: Floats) -> Floats:
        return np.bincount(self.clusters, values, self.k).astype(np.float64)


def profiles(
    memberships: ArrayLike,
    numbers: ArrayLike | None = None,
    codes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    k: int = 1,
) -> Profiles:
    """Describe clusters by any columns, fitted or not.

    memberships: (n,) labels from 0 with -1 for noise, or (n, k) responsibilities.
    numbers: (n, columns) with NaN for blanks.
    codes: (n, columns), categories counted from 0, with -1 or NaN for blanks.
    k: at least this many clusters are described, even if the last have no rows.
    """
    n = len(as_rows(memberships))
    weights = as_row_weights(sample_weight, n)
    weights = np.ones(n) if weights is None else weights
    members = _members(memberships, weights, k)
    numeric, coded = _columns(numbers, n), _columns(codes, n)
    traits: list[list[NumberTrait | CategoryTrait]] = [[] for _ in range(members.k)]
    means, spreads = np.empty((2, members.k, len(numeric)))
    overall, tables = np.empty((2, len(numeric))), []
    for u, column in enumerate(numeric):
        means[:, u], spreads[:, u], overall[:, u], others, effects = _numeric(
            column, members, weights
        )
        for j in np.flatnonzero(np.abs(effects) > 0):
            traits[j].append(
                NumberTrait(u, effects[j].item(), means[j, u].item(), others[j].item())
            )
    for u, column in enumerate(coded):
        shares, others = _categories(_whole(column, "Category codes"), members, weights)
        tables.append(shares)
        effects = _effect(shares - others, shares * (1 - shares), others * (1 - others))
        for j in np.flatnonzero((np.abs(effects) > 0).any(axis=1)):
            # Two categories tell equally much; name the one that the cluster has more of.
            c = int((np.abs(effects[j]) + NO_REST * effects[j]).argmax())
            values = shares[j, c].item(), others[j, c].item()
            traits[j].append(CategoryTrait(u, effects[j, c].item(), c, *values))
    ranked = tuple(tuple(sorted(own, key=lambda trait: -abs(trait.effect))) for own in traits)
    sizes = members.sums(members.weights)
    shares = sizes / weights.sum()
    return Profiles(sizes, shares, means, spreads, overall[0], overall[1], tuple(tables), ranked)


def uncertainty(responsibilities: ArrayLike) -> Floats:
    """(n,): the probability that a row is not from the cluster that it was given."""
    doubt: Floats = 1 - _as_responsibilities(responsibilities).max(axis=1)
    return doubt


def _as_responsibilities(value: ArrayLike) -> Floats:
    shares = as_numbers(value)
    return as_distribution(shares, shares.shape, "Each row's responsibilities")


def _members(memberships: ArrayLike, weights: Floats, k: int) -> _Members:
    if np.ndim(memberships) == 2:
        shares = _as_responsibilities(memberships)
        rows, clusters = np.nonzero(shares)
        return _Members(rows, clusters, shares[rows, clusters] * weights[rows], shares.shape[1])
    labels = _whole(as_numbers(memberships)[:, 0], "Labels")
    inside = np.flatnonzero(labels != NOISE) if labels.min() == NOISE else slice(None)
    return _Members(inside, labels[inside], weights[inside], max(k, int(labels.max()) + 1))


def _columns(table: ArrayLike | None, n: int) -> list[Floats]:
    if table is None or np.size(table) == 0:
        return []
    values = as_numbers(table)
    if len(values) != n:
        raise ValueError(f"The columns have {len(values)} rows, but the clustering has {n}.")
    return list(values.T)


def _whole(values: Floats, what: str) -> Ints:
    values = np.nan_to_num(values, nan=-1)
    if (values != values.round()).any() or values.min() < -1 or values.max() >= MOST_SHARES:
        raise ValueError(f"{what} must be whole numbers that count from 0, with -1 for none.")
    return values.astype(np.intp)


def _over(totals: Floats, sizes: Floats, least: float = 0) -> Floats:
    quotients: Floats = totals / np.where(sizes > least, sizes, np.nan)
    return quotients


def _effect(gap: Floats, variance: Floats, variance_elsewhere: Floats) -> Floats:
    """gap / √(gap² + 2 var + 2 var elsewhere): the correlation between a column and being in the
    cluster, were the cluster and the rest equally large. It ranks as Cohen's d does, but stays
    within ±1 when a column separates them perfectly, as categories often do."""
    return _over(gap, np.sqrt(gap**2 + 2 * np.maximum(variance + variance_elsewhere, 0)))


def _numeric(column: Floats, members: _Members, weights: Floats) -> tuple[Floats, ...]:
    """Clusters' means and spreads, those of all rows, the means elsewhere, and the effects."""
    filled = ~np.isnan(column) & (weights > 0)
    origin = column[filled.argmax()]  # Leaves a constant column exactly 0, and a timestamp small.
    values, weights = np.where(filled, column - origin, 0), weights * filled
    total = weights.sum()
    centre = _over(weights @ values, total)
    all_squares = weights @ (values - centre) ** 2
    own, parts = values[members.rows], members.weights * filled[members.rows]
    sizes = members.sums(parts)
    means = _over(members.sums(parts * own), sizes)
    squares = members.sums(parts * (own - means[members.clusters]) ** 2)
    # The rest by subtraction: all squares = those within each side + those between the two.
    rest, least = total - sizes, NO_REST * total
    gaps = _over((means - centre) * total, rest, least)
    rest_squares = all_squares - squares - _over(gaps**2 * rest * sizes, total)
    variances = _over(squares, sizes)
    effects = _effect(gaps, variances, _over(rest_squares, rest, least))
    overall = np.array([origin + centre, np.sqrt(_over(all_squares, total))])
    return origin + means, np.sqrt(variances), overall, origin + (means - gaps), effects


def _categories(codes: Ints, members: _Members, weights: Floats) -> tuple[Floats, Floats]:
    """(k, categories) twice: each category's share in a cluster, and outside it."""
    width = int(codes.max()) + 2  # The first place is for blanks.
    if members.k * width > MOST_SHARES:
        raise ValueError(f"A column with {width - 1:,} categories is too varied to profile.")
    cells = members.clusters * width + codes[members.rows] + 1
    inside = np.bincount(cells, members.weights, members.k * width).reshape(-1, width)[:, 1:]
    outside = np.maximum(np.bincount(codes + 1, weights, width)[1:] - inside, 0.0)
    return (
        _over(inside.astype(np.float64), inside.sum(axis=1, keepdims=True)),
        _over(outside, outside.sum(axis=1, keepdims=True), NO_REST * weights.sum()),
    )
