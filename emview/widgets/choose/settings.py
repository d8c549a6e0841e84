"""What the Choose page asks, and the sidebar in which it is set."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from emview import changes
from emview.catalog import MIXTURES
from emview.catalog.entry import SEED
from emview.choosing import Question, as_mixture
from emview.options import Choice, Option, resolved
from emview.recipe import Recipe
from emview.widgets import navigation
from emview.widgets.controls import bound, control, controls, more
from emview.widgets.session import FIT


def value_of(option: Option) -> Any:
    """One of the page's own settings. The model's are in the Fit page's recipe."""
    return resolved([option], _own())[option.name]


def set_value(name: str, value: Any) -> None:
    _own()[name] = value


def _own() -> dict[str, Any]:
    own: dict[str, Any] = st.session_state.setdefault("choose settings", {})
    return own


def segments(option: Choice) -> Any:
    """One of the page's own settings as a row of buttons. Returns its value."""
    st.segmented_control(
        option.label,
        list(option.choices),
        format_func=option.choices.__getitem__,
        required=True,
        label_visibility="collapsed",
        **bound(f"choose-{option.name}", value_of(option), lambda new: set_value(option.name, new)),
    )
    return value_of(option)


def current_recipe() -> Recipe:
    return as_mixture(FIT.recipe, FIT.dataset())


def open_on_fit_page(recipe: Recipe) -> None:
    FIT.set(recipe)
    st.switch_page(navigation.path("fit"))


def method_control(question: Question) -> None:
    names = {key: row.name for key, row in MIXTURES.items()}
    hint = f"{question.entry.summary} Only mixtures have a likelihood to compare."
    chooser = Choice(name="method", label="**Model**", default=None, choices=names, help=hint)

    def set_method(method: str) -> None:
        FIT.set(changes.with_method(FIT.recipe, FIT.dataset(), method))

    control(chooser, question.recipe.method, set_method, "choose")


def option_controls(question: Question, own: Sequence[Option], hidden: Sequence[str] = ()) -> None:
    """The model's options that are not hidden, the page's own, and the rare ones under "More"."""

    def set_option(name: str, value: Any) -> None:
        FIT.set(changes.with_option(current_recipe(), name, value))

    def set_seed(seed: int) -> None:
        FIT.change(lambda recipe: replace(recipe, seed=seed))

    options = [o for o in question.entry.options(question.dataset) if o.name not in hidden]
    values = dict(question.options)
    # Where every structure is tried, an option applies if it does to the one that compares columns.
    if "covariance" in hidden and "covariance" in values:
        values["covariance"] = "spherical"
    controls([o for o in options if not o.more], values, set_option, "choose-model")
    controls(own, values | resolved(own, _own()), set_value, "choose")
    with more("choose"):
        controls([o for o in options if o.more], values, set_option, "choose-model")
        control(SEED, question.recipe.seed, set_seed, "choose")
