"""A lesson's slide on the page."""

import json
from collections.abc import Sequence
from functools import lru_cache

import streamlit as st

from emview.lessons import LESSONS
from emview.lessons.lesson import Block, Formula, Picture, Slide
from emview.options import Values
from emview.widgets import navigation
from emview.widgets.player import play
from emview.widgets.sequences.workspace import SEQUENCES
from emview.widgets.session import FIT
from emview.widgets.tabs import working

WORKSPACES = {"fit": FIT, "sequences": SEQUENCES}
# Larger type than elsewhere, for the back of the room.
STYLE = """<style>
.st-key-lesson-text [data-testid=stMarkdownContainer] > p { font-size: 1.15rem; line-height: 1.4; }
.st-key-lesson-text p .katex { font-size: 1.08em; }
.st-key-lesson-text h3 { padding: 0.2rem 0 0.7rem; }
.st-key-lesson-text .katex-display { margin: 0 0 1.1rem; padding: 3px; overflow: auto hidden; }
@media (min-width: 1200px) { .st-key-lesson-text .katex-display { font-size: 1.12rem; } }
</style>"""


def slide_of(key: str, values: Values) -> Slide:
    return _built(key, json.dumps(values, sort_keys=True))


@lru_cache(maxsize=48)
def _built(key: str, values: str) -> Slide:
    """Lessons hold nothing of any visitor's, so one cache serves them all."""
    return LESSONS[key].slide(json.loads(values))


def blocks(items: Sequence[Block], place: str) -> None:
    for number, block in enumerate(items):
        if isinstance(block, str):
            st.markdown(block, anchors=False)
        elif isinstance(block, Formula):
            st.latex(block.latex)
        elif isinstance(block, Picture):
            play(block.packed, f"lesson-{place}-{number}")
        else:
            st.table(block, hide_index=True, width="content")


def open_button(page: str, slide: Slide) -> None:
    if st.button(f"Open on the {page.capitalize()} page", icon=navigation.PAGES[page]):
        workspace = WORKSPACES[page]
        workspace.open(slide.recipe.source)  # This keeps the settings of the data that it leaves.
        workspace.set(slide.recipe)
        st.switch_page(navigation.path(page))


def further(key: str, slide: Slide) -> None:
    """What is under the picture. The working is computed only while it is open."""
    if slide.worked is not None:
        box = st.expander("Show the working", key="lesson-working", on_change="rerun")
        if box.open:
            with box:
                working.show(slide.worked, f"lesson-{key}-working")
    places = st.columns(len(slide.below), gap="large") if slide.below else []
    for number, (place, column) in enumerate(zip(places, slide.below, strict=True)):
        with place:
            blocks(column, f"below-{number}")
