"""What a visitor has chosen and brought. Widgets only show this state; they never store it."""

import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import streamlit as st

from emview import changes, links, runs
from emview.catalog import CATALOG, Entry
from emview.naming import Named
from emview.recipe import OWN, Recipe, fingerprint
from emview.runs import Run
from emview.sources import SOURCES, Dataset, Source, watermelon
from emview.tables import Table
from emview.widgets.memory import remembered, room_for, showing_progress


@dataclass(frozen=True, eq=False)
class OwnData:
    """The table that the visitor uploaded, pasted, drew or edited. It is only ever in memory."""

    table: Table
    raw: bytes | None = None  # The file, so that it can be read another way.
    key: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def dataset(self) -> Dataset:
        presets = watermelon.presets_for(self.table)
        return Dataset(self.table, presets=presets, scaled=True, key=self.key)


def own_data() -> OwnData | None:
    own: OwnData | None = st.session_state.get("own")
    return own


def keep_own_data(own: OwnData) -> None:
    st.session_state["own"] = own


def tell(message: str, good_news: bool = False) -> None:
    """Leave a message for the top of the page, such as from a callback."""
    st.session_state["news" if good_news else "message"] = message


@dataclass(frozen=True)
class Workspace:
    """One recipe that follows the visitor from page to page, and its part of the address."""

    name: str  # Also the query parameter.
    sources: Mapping[str, Source]  # The first is the default.
    catalog: Mapping[str, Entry]

    @property
    def recipe(self) -> Recipe:
        if f"{self.name} recipe" not in st.session_state:
            self.open(next(iter(self.sources)))
        recipe: Recipe = st.session_state[f"{self.name} recipe"]
        return recipe

    def set(self, recipe: Recipe) -> None:
        """Cluster names belong to one result: they leave with it and come back with it."""
        before = st.session_state.get(f"{self.name} recipe")
        if before is not None and before.fit_key != recipe.fit_key and before.names == recipe.names:
            named = st.session_state.setdefault(f"{self.name} names", {})
            named.pop(before.fit_key, None)
            if before.names:
                named[before.fit_key] = before.names
            recipe = replace(recipe, names=named.get(recipe.fit_key, []))
        st.session_state[f"{self.name} recipe"] = recipe

    def change(self, edit: Callable[[Recipe], Recipe]) -> None:
        self.set(edit(self.recipe))

    def open(self, source: str) -> None:
        """Switch to a source, as the visitor last had it or else as it first appears."""
        left = st.session_state.setdefault(f"{self.name} left", {})
        if (before := st.session_state.get(f"{self.name} recipe")) is not None:
            left[before.source] = before
        recipe = left.get(source) or Recipe(source)
        if source not in left and source != OWN:
            recipe = changes.opened(recipe, self.dataset(recipe))
        st.session_state[f"{self.name} recipe"] = recipe

    def dataset(self, recipe: Recipe | None = None) -> Dataset:
        """Raises a ValueError if the source's settings are wrong."""
        recipe = recipe or self.recipe
        if recipe.source != OWN:
            key = fingerprint([self.name, recipe.source, recipe.data, recipe.roles])
            return remembered("datasets", key, lambda: runs.load(recipe, self.sources), keep=2)
        own = own_data()
        assert own is not None
        key = fingerprint([own.key, recipe.roles])
        return remembered("own datasets", key, lambda: runs.with_roles(own.dataset, recipe), keep=2)

    def run(self, recipe: Recipe | None = None) -> Run:
        """Raises a ValueError if the recipe does not suit the data."""
        recipe = recipe or self.recipe
        dataset, entry = self.dataset(recipe), self.catalog[recipe.method]
        return remembered(
            f"{self.name} runs",
            runs.run_key(recipe, dataset),
            lambda: runs.fit(recipe, dataset, entry),
            keep=room_for(20 * dataset.table.frame.size, 3),
        )

    def keep_names(self, run: Run) -> None:
        """Give the current result the names of the last named one, where clusters are the same."""
        last: Named | None = st.session_state.get(f"{self.name} named")
        if names := self.recipe.names:
            st.session_state[f"{self.name} named"] = Named.of(run, names)
        elif last and last.key == run.key:  # The names were cleared.
            del st.session_state[f"{self.name} named"]
        elif last and (names := last.carried_to(run)):
            self.set(replace(self.recipe, names=names))
            st.rerun()  # So that the address has them too.

    def follow_address(self) -> None:
        """Take the recipe from the address if that is new, and otherwise put it there."""
        link, written = st.query_params.get(self.name), f"{self.name} link"
        if link and link != st.session_state.get(written):
            try:
                st.session_state[f"{self.name} recipe"] = self._opened(link)
            except ValueError as problem:
                tell(f"{problem} Its settings were not applied.")
        st.session_state[written] = current = self.link()
        if current is None:
            st.query_params.pop(self.name, None)
        elif current != link:
            st.query_params[self.name] = current

    def link(self) -> str | None:
        """The query parameter's value, or None where the plain address will have to do."""
        recipe, first = self.recipe, Recipe(next(iter(self.sources)))
        if recipe.source == first.source and recipe == changes.opened(first, self.dataset(first)):
            return None
        if recipe.source == OWN:
            return None
        return links.shared(recipe, self.dataset(), self.catalog[recipe.method])

    def _opened(self, link: str) -> Recipe:
        recipe = links.opened(link, self.sources, self.catalog, self.dataset)
        try:
            with showing_progress():
                self.run(recipe)
        except ValueError as problem:
            raise ValueError(f"This link's settings cannot be fitted. {problem}") from None
        return recipe


FIT = Workspace("fit", SOURCES, CATALOG)
