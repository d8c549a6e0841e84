"""A product of families, so that numbers, counts and words are clustered together."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from emcore.arrays import CellError, Floats, Ints, Parameters, as_count, as_rows
from emcore.families.base import Family, Observations, Replay, Sweep
from emcore.method import Update

T = TypeVar("T")


class Part(NamedTuple):
    family: Family
    columns: tuple[int, ...]  # Positions in the whole table, counted from 0.

    def of(self, x: NDArray[Any]) -> NDArray[Any]:
        own = np.asfortranarray(x[:, self.columns])
        own.flags.writeable = False  # It is a copy already, so the family need not make another.
        return own

    @contextmanager
    def naming_cells(self) -> Iterator[None]:
        """Make the family's errors count columns in the whole table."""
        try:
            yield
        except CellError as error:
            raise CellError(error.row, self.columns[error.column], error.problem) from None


class Names(dict[str, str]):
    """One part's parameter names, each with its name in the product."""

    def own(self, values: Mapping[str, T]) -> dict[str, T]:
        return {own: values[name] for own, name in self.items() if name in values}

    def held(self, fixed: frozenset[str]) -> frozenset[str]:
        return frozenset(own for own, name in self.items() if name in fixed)


@dataclass(frozen=True)
class Product(Family):
    """p(x | j) = Π p(the part's columns | j): blocks of columns, independent within a component.

    parts: pairs (family, columns), with every column in exactly one. Priors are the families' own.

    Parameters keep the names that their families give them. Where parts share a name, each adds its
    number, counted from 1: `probabilities_2` belongs to the second part.
    """

    parts: tuple[Part, ...]

    def __init__(self, parts: Iterable[tuple[Family, Iterable[int]]]) -> None:
        object.__setattr__(self, "parts", _as_parts(parts))

    @property
    def always_positive(self) -> bool:  # type: ignore[override]
        return all(family.always_positive for family, _ in self.parts)

    @cached_property
    def part_names(self) -> tuple[Names, ...]:
        uses = Counter(name for family, _ in self.parts for name in family.names)
        return tuple(
            Names({own: own if uses[own] == 1 else f"{own}_{number}" for own in family.names})
            for number, (family, _) in enumerate(self.parts, start=1)
        )

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for names in self.part_names for name in names.values())

    @property
    def locations(self) -> tuple[str, ...]:
        return tuple(names[own] for part, names in self._named() for own in part.family.locations)

    def split(self, parameters: Parameters) -> list[Parameters]:
        """Each part's parameters under its family's own names, in the order of `parts`."""
        return [names.own(parameters) for names in self.part_names]

    def joined(self, pieces: Iterable[Parameters]) -> Parameters:
        """The reverse of `split`."""
        pairs = zip(self.part_names, pieces, strict=True)
        return {names[own]: value for names, piece in pairs for own, value in piece.items()}

    @property
    def n_columns(self) -> int:
        return sum(len(columns) for _, columns in self.parts)

    def _named(self) -> Iterator[tuple[Part, Names]]:
        return zip(self.parts, self.part_names, strict=True)

    def _require_columns(self, x: NDArray[Any]) -> None:
        if x.shape[1] != self.n_columns:
            raise ValueError(
                f"The data has {x.shape[1]} columns, but the product's parts cover "
                f"{self.n_columns}. Give each column to exactly one part."
            )

    def expecting(self, x: NDArray[Any], start: Mapping[str, Any]) -> Self:
        self._require_columns(x)
        parts = (
            part._replace(family=part.family.expecting(part.of(x), names.own(start)))
            for part, names in self._named()
        )
        return replace(self, parts=tuple(parts))

    def learn(self, x: NDArray[Any], weights: Floats | None, fixed: frozenset[str]) -> Self:
        self._require_columns(x)
        parts = []
        for part, names in self._named():
            with part.naming_cells():
                family = part.family.learn(part.of(x), weights, names.held(fixed))
            parts.append(part._replace(family=family))
        return replace(self, parts=tuple(parts))

    def observe(self, x: ArrayLike, weights: Floats | None = None) -> "ProductObservations":
        rows, pieces = as_rows(x), []
        self._require_columns(rows)
        for part in self.parts:
            with part.naming_cells():
                pieces.append(part.family.observe(part.of(rows), weights))
        return ProductObservations(self, rows, weights, pieces)

    def sample(
        self, parameters: Parameters, labels: Ints, rng: np.random.Generator
    ) -> NDArray[Any]:
        pairs = zip(self.parts, self.split(parameters), strict=True)
        blocks = [part.family.sample(own, labels, rng) for part, own in pairs]
        numeric = all(block.dtype.kind in "biuf" for block in blocks)
        rows = np.empty((len(labels), self.n_columns), dtype=np.float64 if numeric else object)
        for part, block in zip(self.parts, blocks, strict=True):
            rows[:, part.columns] = block
        return rows


class ProductObservations(Observations):
    family: Product

    def __init__(
        self, family: Product, x: NDArray[Any], weights: Floats | None, pieces: list[Observations]
    ) -> None:
        super().__init__(family, x, weights)
        self.pieces = pieces
        self.named = list(zip(pieces, family.part_names, strict=True))

    def sweep(self, parameters: Parameters) -> "ProductSweep":
        sweeps = [piece.sweep(names.own(parameters)) for piece, names in self.named]
        return ProductSweep(self.family, sweeps)

    @property
    def values_per_row(self) -> int:
        return sum(piece.values_per_row for piece in self.pieces)

    def points(self, rows: slice) -> Floats:
        return np.hstack([piece.points(rows) for piece in self.pieces])

    def around(self, rows: Ints) -> Parameters:
        return self.family.joined(piece.around(rows) for piece in self.pieces)

    def admitting(self, parameters: Parameters) -> Parameters:
        return self.family.joined(
            piece.admitting(names.own(parameters)) for piece, names in self.named
        )

    def checked(self, values: Mapping[str, ArrayLike], k: int, fixed: frozenset[str]) -> Parameters:
        return self.family.joined(
            piece.checked(names.own(values), k, names.held(fixed)) for piece, names in self.named
        )

    def n_parameters(self, k: int, fixed: frozenset[str]) -> int:
        return sum(piece.n_parameters(k, names.held(fixed)) for piece, names in self.named)

    def log_prior(self, parameters: Parameters) -> float:
        return sum(piece.log_prior(names.own(parameters)) for piece, names in self.named)

    def optimism(self, sizes: Floats, fixed: frozenset[str]) -> float:
        return sum(piece.optimism(sizes, names.held(fixed)) for piece, names in self.named)

    def shortage(self, k: int, fixed: frozenset[str]) -> str | None:
        advice = (piece.shortage(k, names.held(fixed)) for piece, names in self.named)
        return next(filter(None, advice), None)

    @property
    def redundant_columns(self) -> tuple[int, ...]:
        pairs = zip(self.family.parts, self.pieces, strict=True)
        return tuple(sorted(part.columns[j] for part, own in pairs for j in own.redundant_columns))

    @property
    def softness(self) -> float:
        """The least that any part asks for: any amount keeps probabilities off 0."""
        asked = [super().softness, *(piece.softness for piece in self.pieces)]
        return min(filter(None, asked), default=0.0)

    def release(self) -> None:
        for piece in self.pieces:
            piece.release()


class ProductSweep(Sweep):
    def __init__(self, family: Product, sweeps: list[Sweep]) -> None:
        self.family, self.sweeps = family, sweeps
        self.ceiling = sum(sweep.ceiling for sweep in sweeps)

    def log_density(self, rows: slice) -> Floats:
        return self._with_the_rest(self.sweeps[0].log_density(rows), rows)

    def log_joint(self, rows: slice, offsets: Floats) -> Floats:
        return self._with_the_rest(self.sweeps[0].log_joint(rows, offsets), rows)

    def _with_the_rest(self, total: Floats, rows: slice) -> Floats:
        for sweep in self.sweeps[1:]:
            total += sweep.log_density(rows)
        return total

    def absorb(self, rows: slice, responsibilities: Floats) -> None:
        for sweep in self.sweeps:
            sweep.absorb(rows, responsibilities)

    def estimate(self, fixed: frozenset[str], replay: Replay) -> Update:
        pairs = zip(self.sweeps, self.family.part_names, strict=True)
        updates = [sweep.estimate(names.held(fixed), replay) for sweep, names in pairs]
        troubles = sorted({trouble for update in updates for trouble in update.troubles})
        return Update(self.family.joined(update.parameters for update in updates), tuple(troubles))


def _as_parts(given: Iterable[tuple[Family, Iterable[int]]]) -> tuple[Part, ...]:

    try:
        pairs = [(family, list(columns)) for family, columns in given]
    except (TypeError, ValueError):
        pairs = []
    if not pairs or not all(isinstance(family, Family) and own for family, own in pairs):
        raise ValueError(
            "A product needs pairs of a family and its columns' positions, such as "
            "[(Gaussian(), [0, 1]), (Categorical(), [2])]."
        )
    parts = [
        Part(family, tuple(as_count(column, "A column's position", least=0) for column in columns))
        for family, columns in pairs
    ]
    if any(isinstance(family, Product) for family, _ in parts):
        raise ValueError("A product cannot be a part of another. List all the parts in one.")
    uses = Counter(column for _, columns in parts for column in columns)
    for column in range(len(uses)):
        if uses[column] != 1:
            raise ValueError(
                f"Column {column + 1} is in {uses[column]} of the product's parts. Give each "
                "column to exactly one part."
            )
    return tuple(parts)
