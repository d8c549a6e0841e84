"""Which lesson is open and how its controls are set. The address holds both."""

from typing import Any

import streamlit as st

from emview import links
from emview.lessons import LESSONS
from emview.options import Choice, Number, Option, Several, resolved
from emview.widgets import text
from emview.widgets.controls import bound, control

PARAMETERS = ("lesson", "part", "settings")


def _state() -> dict[str, Any]:
    state: dict[str, Any] = st.session_state.setdefault(
        "lessons", {"open": next(iter(LESSONS)), "values": {key: {} for key in LESSONS}}
    )
    return state


def values_of(key: str) -> dict[str, Any]:
    return resolved(LESSONS[key].options, _state()["values"][key])


def follow_address() -> str:
    """Open what the address names if that is new, and otherwise write it there. Gives the key."""
    state = _state()
    asked = {name: st.query_params[name] for name in PARAMETERS if name in st.query_params}
    if "lesson" in asked and asked != state.get("address"):
        try:
            state["values"][asked["lesson"]] = _settings_in(asked)
            state["open"] = asked["lesson"]
        except ValueError as problem:
            text.warning(problem)
    key: str = state["open"]
    values, usual = values_of(key), resolved(LESSONS[key].options, {})
    changed = {name: value for name, value in values.items() if value != usual[name]}
    address = {"lesson": key, "part": changed.pop("part", None)}
    address["settings"] = links.encode(changed) if changed else None
    state["address"] = {name: value for name, value in address.items() if value}
    if state["address"] != st.query_params.to_dict():
        st.query_params.from_dict(state["address"])
    return key


def _settings_in(asked: dict[str, str]) -> dict[str, Any]:
    if asked["lesson"] not in LESSONS:
        raise ValueError("This link names a lesson that this app does not have. Pick one below.")
    settings = links.decode(asked["settings"]) if "settings" in asked else {}
    if not isinstance(settings, dict):
        raise ValueError(links.DAMAGED)
    return settings | {"part": asked.get("part")}


def lesson_row(key: str) -> None:
    names = {key: f"{n} · {lesson.name}" for n, (key, lesson) in enumerate(LESSONS.items(), 1)}
    st.pills(
        "Lesson",
        list(names),
        format_func=names.__getitem__,
        required=True,
        wrap=True,
        label_visibility="collapsed",
        **bound("lesson-row", key, lambda chosen: _state().update(open=chosen)),
    )


def lesson_controls(key: str) -> None:
    values = values_of(key)
    for option in LESSONS[key].options:
        if option.applies(values):
            _control(key, option, values[option.name])


def _control(key: str, option: Option, value: Any) -> None:
    """Choices are all in view, so that an audience sees what else there is."""

    def change(new: Any) -> None:
        values = _state()["values"][key]
        values[option.name] = new
        if option.name == "part":  # A remedy left on would hide the next pitfall.
            values.pop("remedy", None)

    if not isinstance(option, Choice | Several):
        width = "stretch" if isinstance(option, Number) else "content"
        control(option, value, change, f"lesson-{key}", width=width)
        return
    common = {"label": option.label, "options": list(option.choices)}
    common |= {"format_func": option.choices.__getitem__}  # type: ignore[dict-item]
    shown: dict[str, Any] = common | bound(f"lesson-{key}-{option.name}", value, change)
    if isinstance(option, Several):
        st.pills(selection_mode="multi", **shown)
    else:
        st.segmented_control(required=True, wrap=True, label_visibility="collapsed", **shown)
