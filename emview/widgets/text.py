"""Messages on the page. Streamlit reads most strings as Markdown, in which a column's name could
fetch an image or make a link, so whatever may hold users' text goes through `escaped`."""

import re

import streamlit as st

_MARKUP = re.compile(r"([!-/:-@\[-`{-~])")
# Streamlit makes links, emoji and icons of some text even when its punctuation is escaped.
_AUTOMATIC = re.compile(r"(?<=[:@])(?=\S)|(?<=www)(?=\.)|(?<=[-<>])(?=[->=])", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def escaped(text: object) -> str:
    return _MARKUP.sub(r"\\\1", _AUTOMATIC.sub(_WORD_JOINER, " ".join(str(text).split())))


def error(message: object) -> None:
    st.error(escaped(message), icon=":material/error:")


def warning(message: object) -> None:
    st.warning(escaped(message), icon=":material/warning:")


def info(message: object) -> None:
    st.info(escaped(message), icon=":material/info:")


def caption(message: object, help: str | None = None) -> None:
    st.caption(escaped(message), help=help)


def sentence(message: object) -> None:
    st.markdown(escaped(message))
