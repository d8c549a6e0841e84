"""What mixtures and hidden Markov models share: a family, and hidden labels with parameters."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import Floats, Ints, Parameters, as_row_weights, as_rows, as_shaped
from emcore.families.base import EMPTY_SHARE, Family, Observations
from emcore.method import Method, Trouble, Update


class EM(Method):
    """Expectation-maximisation over a family. Subclasses say how the hidden labels arise."""

    hidden_names: tuple[str, ...]  # The parameters of the hidden labels, such as ("weights",).
    known: Ints | None = None  # (n,): the component that each row is pinned to, or -1.

    def __init__(self, model: Any, observations: Observations, fixed: frozenset[str]) -> None:
        self.model, self.observations, self.fixed = model, observations, fixed
        self.n, self.k = observations.n, model.k
        self.names = self.hidden_names + observations.family.names
        if unknown := fixed - set(self.names):
            raise ValueError(
                f"Cannot fix {', '.join(sorted(map(str, unknown)))}: this model's parameters are "
                f"{', '.join(self.names)}."
            )

    @abstractmethod
    def even(self) -> Parameters:
        """Hidden-label parameters that favour no component."""

    @abstractmethod
    def hidden_from(self, responsibilities: Floats) -> Parameters:
        """Hidden-label parameters to start from, given rough (k, n) responsibilities."""

    @abstractmethod
    def checked_hidden(self, values: Mapping[str, ArrayLike]) -> Parameters:
        """Those of the hidden-label parameters that values holds, checked."""

    @abstractmethod
    def sampled(self, size: int, rng: np.random.Generator) -> Self:
        """The same method on about `size` of the rows."""

    def shares(self, parameters: Parameters) -> Floats:
        """(k,): about what share of the rows each component holds."""
        shares: Floats = self.responsibilities(parameters).mean(axis=0)
        return shares

    def reordered(self, parameters: Parameters, order: Ints) -> Parameters:
        """The same model with its components renumbered."""
        return {name: value[order] for name, value in parameters.items()}

    def checked(self, values: Mapping[str, ArrayLike]) -> Parameters:
        if unknown := set(values) - set(self.names):
            raise ValueError(
                f"The start has {', '.join(sorted(map(str, unknown)))}, but this model's "
                f"parameters are {', '.join(self.names)}."
            )
        return self.checked_hidden(values) | self.observations.checked(values, self.k, self.fixed)

    def admitting(self, parameters: Parameters) -> Parameters:
        """Parameters fitted to a sample of the rows, made a valid start for all of them."""
        return self.checked(parameters | self.observations.admitting(parameters))

    def require_enough_rows(self, given: frozenset[str] = frozenset()) -> None:
        if advice := self.observations.shortage(self.k, self.fixed | given):
            raise ValueError(
                f"{self.n} rows cannot support {self.n_parameters} parameters. {advice}"
            )

    def with_empties(self, update: Update, hidden: Parameters, sizes: Floats) -> Update:
        """Join the family's update to the hidden-label parameters, and note empty components."""
        troubles = update.troubles
        if sizes.min() < EMPTY_SHARE * self.total_weight:
            empty = np.flatnonzero(sizes < EMPTY_SHARE * self.total_weight).tolist()
            troubles = tuple(trouble for trouble in troubles if trouble.component not in empty)
            troubles += tuple(Trouble("empty", component) for component in empty)
        return Update(hidden | update.parameters, troubles)

    @property
    def total_weight(self) -> float:
        return self.observations.total_weight

    @property
    def redundant_columns(self) -> tuple[int, ...]:
        return self.observations.redundant_columns

    @property
    def negligible_change(self) -> float:
        # Small data is cheap to polish to a textbook's digits. On large data a hundredth of a nat
        # is enough: it is far inside the estimates' own uncertainty.
        return min(0.01, max(1e-8, (self.n / 1e5) ** 3)) * self.total_weight / self.n


def observed(
    family: Family,
    x: ArrayLike,
    sample_weight: ArrayLike | None,
    fixed: Iterable[str],
    start: object = None,
) -> tuple[Observations, frozenset[str]]:
    """Check the arguments of a `fit`, and tie the family to its training data."""
    if not isinstance(family, Family):
        raise ValueError(f"The family must be one such as Gaussian(), not {family!r}.")
    rows = as_rows(x)
    weights = as_row_weights(sample_weight, len(rows))
    if not isinstance(fixed, Iterable):
        raise ValueError('fixed must hold the names of parameters, such as {"weights"}.')
    held = frozenset([fixed] if isinstance(fixed, str) else fixed)
    if isinstance(start, Mapping):
        family = family.expecting(rows, start)
    observations = family.learn(rows, weights, held).observe(rows, weights)
    if len(observations.redundant_columns) == rows.shape[1]:
        raise ValueError(
            "Every column is constant or blank, so the data has only 1 distinct row and no "
            "spread to fit. Choose a column that varies."
        )
    return observations, held


def as_known(known: ArrayLike | None, n: int, k: int) -> Ints | None:
    if known is None:
        return None
    labels = as_shaped(known, (n,), "The known labels")
    if not np.isin(labels, np.arange(-1, k)).all():
        raise ValueError(f"Known labels must be components 0 to {k - 1}, or -1 for unknown rows.")
    return labels.astype(np.intp)
