"""What each cluster is like, and what the user calls it."""

from dataclasses import replace
from functools import partial

import streamlit as st

from emcore.clustering.result import NOISE
from emview.figures.profiles import profile_scene
from emview.options import Choice, Text
from emview.palette import PALETTE, colour
from emview.portraits import Portraits, portraits_of
from emview.results import NOISE_NAME
from emview.runs import Run
from emview.widgets import text
from emview.widgets.controls import control
from emview.widgets.memory import remembered
from emview.widgets.player import play
from emview.widgets.session import FIT
from emview.wording import capitalised, counted, distinct

TITLE = "Clusters"
LONGEST_NAME = 60
PAGE = len(PALETTE)  # So no two clusters in view share a colour.


def applies(run: Run) -> bool:
    return True


def show(run: Run) -> None:
    if run.k == 0:
        text.info("There are no clusters to describe: every row is noise.")
        return
    try:
        portraits = remembered("portraits", run.key, lambda: portraits_of(run))
    except ValueError as problem:
        text.error(problem)
        return
    names, clusters = run.names(FIT.recipe.names), _page(run)
    text.caption(_hint(run))
    with st.container():
        for j in clusters:
            _line(run, portraits, j, names[j])
    play(profile_scene(portraits, clusters, names), "profiles")


def _page(run: Run) -> range:
    pages = [range(first, min(first + PAGE, run.k)) for first in range(0, run.k, PAGE)]
    if len(pages) == 1:
        return pages[0]
    state: dict[str, int] = remembered("cluster pages", run.key, lambda: {"page": 0})
    choices = {at: f"{page.start + 1:,} to {page.stop:,}" for at, page in enumerate(pages)}
    option = Choice(name="page", label="Clusters shown", default=0, choices=choices)
    control(option, state["page"], lambda page: state.update(page=page), "clusters", width=200)
    return pages[state["page"]]


def _hint(run: Run) -> str:
    parts = ["Type a name to use it in every chart and export. “vs” compares with all other rows."]
    if run.inputs.weights is not None:
        parts.append("Rows count by their weights.")
    if noise := int((run.labels == NOISE).sum()):
        parts.append(f"Noise, in no cluster: {counted(noise, 'row')}.")
    if run.inputs.rows is not None:
        parts.append(f"This describes the {len(run.labels):,} rows that were clustered.")
    return " ".join(parts)


def _line(run: Run, portraits: Portraits, j: int, name: str) -> None:
    size, share = portraits.profiles.sizes[j], portraits.profiles.shares[j]
    traits = "; ".join(portraits.traits(j)) or "no single column sets it apart"
    if size == 0 or share == 1:
        traits = "it holds every row" if size else "no row is likeliest to be in it"
    amount = counted(round(size), "row") if run.inputs.weights is None else f"weight {size:,.6g}"
    option = Text(
        name=str(j), label=f"Name of cluster {j + 1}", default="", longest=LONGEST_NAME, lines=1
    )
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.html(f'<b style="color: {colour(j)}; font-size: 1.3rem">●</b>', width=14)
        control(
            option,
            name[:LONGEST_NAME],
            partial(_rename, j),
            "name",
            label_visibility="collapsed",
            width=170,
        )
        st.markdown(f"**{share:.{0 if share >= 0.1 else 1}%}** :gray[{amount}]", width=140)
        st.markdown(text.escaped(capitalised(traits)), width="stretch")


def _rename(cluster: int, typed: str) -> None:
    """An empty name goes back to the usual one, and a name that is in use gets a number."""
    run, recipe = FIT.run(), FIT.recipe
    usual, names = run.names([]), run.names(recipe.names)
    others = [*names[:cluster], *names[cluster + 1 :], NOISE_NAME]
    [names[cluster]] = distinct([" ".join(typed.split()) or usual[cluster]], others)
    given = ["" if name == default else name for name, default in zip(names, usual, strict=True)]
    while given and not given[-1]:
        given.pop()
    FIT.set(replace(recipe, names=given))
