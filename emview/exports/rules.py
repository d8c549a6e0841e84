"""How a fitted model places new rows, without the data that it was fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from emcore import Binomial, KMeans, Mixture, Poisson, Product
from emcore.arrays import LARGEST_VALUE, Bools, Floats, Parameters
from emcore.clustering.kmeans import Lloyd
from emcore.distances import Linear, Space
from emcore.families.counts import LARGEST_COUNT
from emview.results import NO_CLUSTER, anomaly_scores, likeliest, memberships
from emview.runs import Run


@dataclass(frozen=True, eq=False)
class MixtureRule:
    """The likeliest component. The family is always a Product, if only of one part."""

    model: Mixture
    parameters: Parameters

    unplaced = "the model gives each of them probability 0"

    @property
    def family(self) -> Product:
        assert isinstance(self.model.family, Product)
        return self.model.family

    def unusable(self, x: Floats) -> Bools:
        """The cells that their column's distribution cannot produce."""
        wrong = np.abs(x) > LARGEST_VALUE
        for family, columns in self.family.parts:
            if isinstance(family, Binomial | Poisson):
                counts = x[:, columns]
                most = family.trials if isinstance(family, Binomial) else LARGEST_COUNT
                wrong[:, columns] = (counts < 0) | (counts > np.floor(counts)) | (counts > most)
        return wrong

    def results(self, x: Floats, names: Sequence[str]) -> pd.DataFrame:
        labels = likeliest(self.model, self.parameters, x)
        shares, placed = np.full((len(x), self.model.k), np.nan), labels != NO_CLUSTER
        if placed.any():
            shares[placed] = self.model.score(self.parameters, x[placed]).responsibilities
        frame = memberships(labels, shares, names)
        frame["anomaly score"] = anomaly_scores(self.model, self.parameters, x, labels)
        return frame


@dataclass(frozen=True, eq=False)
class NearestMean:
    """k-means, in the coordinates that its distance learnt."""

    transform: Linear
    parameters: Parameters

    unplaced = "k-means needs a value in every column"

    def unusable(self, x: Floats) -> Bools:
        return np.abs(x) > LARGEST_VALUE

    def results(self, x: Floats, names: Sequence[str]) -> pd.DataFrame:
        labels, complete = np.full(len(x), NO_CLUSTER), ~np.isnan(x).any(axis=1)
        if complete.any():
            space = Space(x[complete], self.transform(x[complete]), 2, self.transform)
            labels[complete] = Lloyd(KMeans(len(names)), space, None).labels(self.parameters)
        return memberships(labels, None, names)


Rule = MixtureRule | NearestMean


def rule_of(run: Run) -> Rule | None:
    """None for a method that only describes the rows that it saw."""
    if not run.iterates:
        return None
    method, model, parameters = run.trace.method, run.trace.model, run.trace.parameters()
    if isinstance(method, Lloyd):
        return NearestMean(method.linear, parameters)
    if not isinstance(model, Mixture):
        return None
    family = model.family
    if not isinstance(family, Product):
        family = Product([(family, range(len(run.inputs.columns)))])
    return MixtureRule(Mixture(family, model.k), parameters)
