"""The recipe of the Sequences page."""

import numpy as np
import streamlit as st

from emcore.markov.logspace import ImpossibleRows
from emview.catalog.sequences import CHAINS
from emview.recipe import OWN, Recipe
from emview.runs import Run
from emview.sequences.suggestions import first_recipe
from emview.sources.sequences import SEQUENCE_SOURCES
from emview.widgets.session import FIT, Workspace, own_data


class SequenceWorkspace(Workspace):
    """Takes up the visitor's table before anything reads or changes the recipe, so that a new
    table never meets the settings of the last one."""

    @property
    def recipe(self) -> Recipe:
        self._follow_own_data()
        return super().recipe

    def set(self, recipe: Recipe) -> None:
        self._follow_own_data()
        super().set(recipe)

    def open(self, source: str) -> None:
        self._follow_own_data()
        super().open(source)

    def run(self, recipe: Recipe | None = None) -> Run:
        try:
            return super().run(recipe)
        except ImpossibleRows as error:  # emcore counts steps in time, not the table's rows.
            recipe = recipe or self.recipe
            dataset, entry = self.dataset(recipe), self.catalog[recipe.method]
            inputs = entry.inputs(dataset.table, entry.settings(dataset, recipe))
            rows = np.zeros(len(dataset.table.frame), dtype=bool)
            rows[inputs.table_rows[error.rows.argmax()]] = True
            raise ImpossibleRows(rows) from None

    def _follow_own_data(self) -> None:
        if (own := own_data()) is None:
            return
        key, roles = seen = st.session_state.get(f"{self.name} own", (None, {}))
        if FIT.recipe.source == OWN:
            roles = FIT.recipe.roles
        elif key != own.key:
            roles = {}
        if seen != (own.key, roles):
            recipe = first_recipe(own.dataset, roles)
            st.session_state[f"{self.name} own"] = own.key, roles
            super().open(OWN)
            super().set(recipe)


SEQUENCES = SequenceWorkspace("sequences", SEQUENCE_SOURCES, CHAINS)
