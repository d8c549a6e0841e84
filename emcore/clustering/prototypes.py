"""What the iterative methods share: each cluster is the rows nearest to one prototype."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from emcore.arrays import Floats, Ints, Parameters, as_shaped, as_start_rows, slices
from emcore.clustering.norms import TILE, pairwise_squared
from emcore.distances import Linear, Space, as_mixed_rows, complete_numbers
from emcore.method import Method, Trouble
from emcore.seeding import different_rows, draw, spread_rows
from emcore.stopping import Stopping


class Prototypes(Method):
    """A method that lowers its objective. Every parameter's first axis runs over the prototypes."""

    location = "means"  # The parameter that holds the prototypes, in the data's units.
    search_rows = 4000  # On more rows than this, starts are compared on a sample,
    search_starts = 10  # this many of them,
    search_steps = 30  # for at most this many steps each,
    search_patience = 5  # and then challengers until this many in a row have failed.

    def __init__(self, model: Any, space: Space, weights: Floats | None) -> None:
        self.model, self.space, self.n, self.k = model, space, len(space.x), model.k
        self.weighted = weights is not None
        self.weights = np.ones(self.n) if weights is None else weights

    @abstractmethod
    def costs(self, parameters: Parameters, points: Floats | None = None) -> Floats:
        """(k, points): what each point adds to the objective if it joins each cluster.

        The points are in the space's coordinates, and None stands for the data's own.
        """

    def nearest(self, parameters: Parameters, points: Floats | None = None) -> Ints:
        """Each point's cheapest cluster, or the first of several that tie."""
        labels: Ints = self.costs(parameters, points).argmin(axis=0)
        return labels

    def shares(self, parameters: Parameters, points: Floats | None = None) -> Floats:
        """(k, points): each point's share in each cluster."""
        members = self.nearest(parameters, points) == np.arange(self.k)[:, None]
        return members.astype(np.float64)

    def assign(self, parameters: Parameters, x: ArrayLike) -> Floats:
        """(rows, k): the share of any rows in each cluster. Pass `trace.state(step)`."""
        return self.shares(parameters, self.space.embed(x)).T

    def responsibilities(self, parameters: Parameters) -> Floats:
        return self.shares(parameters).T

    def labels(self, parameters: Parameters) -> Ints:
        return self.nearest(parameters)

    @property
    def total_weight(self) -> float:
        return float(self.weights.sum())

    def sizes(self, labels: Ints) -> Floats:
        """(k,): the weight of the rows in each cluster."""
        return np.bincount(labels, self.weights, self.k).astype(np.float64, copy=False)

    def members(self, labels: Ints, rows: slice = slice(None)) -> Floats:
        """(k, rows): each row's weight in its own cluster, and 0 in the others."""
        members: Floats = (labels == np.arange(self.k)[:, None]) * self.weights[rows]
        return members

    @cached_property
    def blocks(self) -> list[slice]:
        return list(slices(self.n, max(512, TILE // self.k)))

    def stopping(self, tol: float | None, max_iter: int | None) -> Stopping:
        return Stopping("objective", tol, max_iter)

    @abstractmethod
    def at(self, prototypes: ArrayLike) -> Parameters:
        """A start with these prototypes, which are checked."""

    def at_rows(self, rows: Ints) -> Parameters:
        return self.at(self.space.x[rows])

    def given(self, values: Mapping[str, Any]) -> Parameters:
        """The start that a caller described."""
        if set(values) == {self.location}:
            return self.at(values[self.location])
        if set(values) != {"rows"}:
            raise ValueError(
                f'The start must hold either "rows" or "{self.location}", not {list(values)}.'
            )
        return self.at_rows(as_start_rows(values["rows"], self.k, self.n))

    @property
    def seed_points(self) -> Floats:
        """Coordinates in which rows that are far apart make a good start."""
        return self.space.points

    def drawn(self, rng: np.random.Generator, spread: bool = True) -> Parameters:
        """A start at random rows, which k-means++ spreads out."""
        choose = spread_rows if spread else different_rows
        return self.at_rows(choose(self.seed_points, self.k, rng, self.weights))

    def rival_starts(self, rng: np.random.Generator) -> Iterator[Parameters]:
        """The starts that "best" compares with its first."""
        return (self.drawn(rng) for _ in range(self.search_starts - 1))

    def relocated(
        self, parameters: Parameters, spare: int, odds: Floats, rng: np.random.Generator
    ) -> Parameters:
        """A start in which one prototype has moved to a row drawn with these odds."""
        fresh = self.at_rows(draw(odds, 1, rng).repeat(self.k))
        start = {name: value.copy() for name, value in parameters.items()}
        for name, value in start.items():
            value[spare] = fresh[name][spare]
        return start

    def subset(self, rows: Ints, weights: Floats) -> Self:
        """The same method, in the same coordinates, on some of the rows."""
        points = np.asfortranarray(self.space.points[rows])
        space = replace(self.space, x=self.space.x[rows], points=points)
        return type(self)(self.model, space, weights)

    def adopted(self, subset: Self, parameters: Parameters) -> Parameters:
        """A start from where a run on a subset ended."""
        return self.at(parameters[self.location])

    def release(self) -> None:
        """Drop working memory that a finished trace does not need."""


class FreePrototypes(Prototypes):
    """Prototypes that may lie anywhere among numeric columns."""

    def __init__(self, model: Any, space: Space, weights: Floats | None) -> None:
        super().__init__(model, space, weights)
        assert isinstance(space.transform, Linear)
        self.linear = space.transform
        # Means are taken in the data's own columns, so a column of weight 0 gets them too.
        self.offsets: Floats = (
            space.points
            if self.linear.is_shift
            else np.subtract(space.x, self.linear.origin, order="F")
        )

    def centres(self, parameters: Parameters) -> Floats:
        """The prototypes in the space's coordinates."""
        return self.linear.stretched(parameters["means"] - self.linear.origin)

    def costs(self, parameters: Parameters, points: Floats | None = None) -> Floats:
        points = self.space.points if points is None else points
        return pairwise_squared(self.centres(parameters), points)

    def at(self, prototypes: ArrayLike) -> Parameters:
        means = as_shaped(prototypes, (self.k, self.offsets.shape[1]), "The means")
        complete_numbers(means)
        return {"means": means}

    def averaged(self, sums: Floats, sizes: Floats, parameters: Parameters) -> Floats:
        """Means from each cluster's summed offsets. An empty cluster stays where it was."""
        means: Floats = parameters["means"].copy()
        filled = sizes > 0
        means[filled] = self.linear.origin + sums[filled] / sizes[filled, None]
        return means


def as_prototypes(values: ArrayLike, k: int, d: int) -> NDArray[Any]:
    """Check the shape of prototypes that may hold categories."""
    rows = as_mixed_rows(values)
    if rows.squeeze().shape != tuple(size for size in (k, d) if size != 1):
        raise ValueError(f"The prototypes must have the shape {(k, d)}, not {rows.shape}.")
    return rows.reshape(k, d)


def empties(sizes: Floats) -> tuple[Trouble, ...]:
    return tuple(Trouble("empty", j) for j, size in enumerate(sizes.tolist()) if size == 0)


def two_least(costs: Floats) -> tuple[Ints, Floats, Floats]:
    """For each point: its cheapest cluster, that cost, and the next cost (infinite if k = 1)."""
    labels, others = costs.argmin(axis=0), costs.copy()
    others[labels, np.arange(len(labels))] = np.inf
    return labels, costs.min(axis=0), others.min(axis=0)
