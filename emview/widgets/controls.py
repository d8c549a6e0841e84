"""Draws any option as a widget that shows a given value and reports changes."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from emview.options import Choice, Number, Option, ParameterTable, Several, Switch, Text, Values
from emview.widgets.parameter_editor import parameter_editor
from emview.widgets.session import tell

_UNSET = object()


def bound(
    key: str, value: Any, on_change: Callable[[Any], None], keeps_typing: bool = False
) -> dict[str, Any]:
    """Arguments that make any Streamlit widget show this value and pass on a new one.

    If on_change raises a ValueError, its message is shown and the widget goes back to the value,
    unless it is to keep what was typed for correcting.
    """
    refused = st.session_state.get("refused") == (key, value) and key in st.session_state
    if not refused and st.session_state.get(key, _UNSET) != value:
        st.session_state[key] = value

    def changed() -> None:
        st.session_state["refused"] = None
        try:
            on_change(st.session_state[key])
        except ValueError as problem:
            tell(f"{problem} The last change was not applied.")
            if keeps_typing:
                st.session_state["refused"] = key, value

    return {"key": key, "on_change": changed}


def control(
    option: Option, value: Any, on_change: Callable[[Any], None], prefix: str, **extra: Any
) -> None:
    """One option. Its label and help are Markdown; its choices' labels are plain text."""
    key = f"{prefix}-{option.name}"
    if isinstance(option, ParameterTable):
        parameter_editor(option.label, value, on_change, key, resizable=True)
        return
    if isinstance(option, Number) and value is not None and not option.whole:
        value = float(value)
    if isinstance(option, Choice | Several):
        # A selectbox goes on showing the old label of its value until the value is set again.
        if st.session_state.get(f"{key} labels") != option.choices:
            st.session_state[key] = value
        st.session_state[f"{key} labels"] = option.choices
    common: dict[str, Any] = (
        {"label": option.label, "help": option.help}
        | bound(key, value, on_change, isinstance(option, Text))
        | extra
    )
    if isinstance(option, Choice):
        st.selectbox(options=list(option.choices), format_func=option.choices.__getitem__, **common)
    elif isinstance(option, Several):
        st.multiselect(
            options=list(option.choices), format_func=option.choices.__getitem__, **common
        )
    elif isinstance(option, Switch):
        st.toggle(**common)
    elif isinstance(option, Text):
        if option.lines == 1:
            st.text_input(max_chars=option.longest, **common)
        else:
            st.text_area(height=20 + 24 * option.lines, max_chars=option.longest, **common)
    elif isinstance(option, Number):
        kind = int if option.whole else float
        common |= {"min_value": option.low, "max_value": kind(option.high)}
        common |= {"step": option.step and kind(option.step)}
        if option.slider:
            st.slider(**common)
        else:
            empty: dict[str, Any] = (
                {"value": None, "placeholder": "auto"} if option.default is None else {}
            )
            st.number_input(format=None if option.whole else "%g", **common | empty)


def controls(
    options: Sequence[Option], values: Values, on_change: Callable[[str, Any], None], prefix: str
) -> None:
    """The options that apply, with half-width ones side by side."""
    waiting = [option for option in options if option.applies(values)]
    while waiting:
        line = [waiting.pop(0)]
        if line[0].half and waiting and waiting[0].half:
            line.append(waiting.pop(0))
        widths = [1.08 if isinstance(option, Choice) else 1 for option in line]
        places = st.columns(widths, gap="xsmall", wrap=False) if line[1:] else [st.container()]
        for option, place in zip(line, places, strict=True):
            with place:
                control(option, values[option.name], _naming(on_change, option.name), prefix)


def controls_with_more(
    options: Sequence[Option], values: Values, on_change: Callable[[str, Any], None], prefix: str
) -> None:
    """Common options in view, and the rest under "More"."""
    controls([option for option in options if not option.more], values, on_change, prefix)
    if rare := [option for option in options if option.more and option.applies(values)]:
        with more(prefix):
            controls(rare, values, on_change, prefix)


def more(prefix: str, label: str = "More") -> Any:
    return st.expander(label, key=f"{prefix}-more", type="compact")


def _naming(on_change: Callable[[str, Any], None], name: str) -> Callable[[Any], None]:
    return lambda value: on_change(name, value)
