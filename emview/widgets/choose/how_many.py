"""How many clusters, and of what shape?"""

from collections.abc import Sequence
from contextlib import suppress

import pandas as pd
import streamlit as st

from emcore.outcome import Outcome
from emcore.selection import Cell, Criterion, latest, recommend
from emview import verdicts
from emview.catalog.entry import K
from emview.choosing import VARIED, Grid, Question
from emview.figures.criteria import criteria_scene
from emview.options import Choice, Number, Switch
from emview.verdicts import Verdict
from emview.widgets import text
from emview.widgets.choose import settings
from emview.widgets.choose.arrivals import show_verdict, so_far
from emview.widgets.memory import remembered, room_for
from emview.widgets.player import play

TITLE = "How many clusters?"

MOST_K = Number(
    name="most_k",
    label="Try k from 1 to",
    default=min(9, K.high),
    low=min(2, K.high),
    high=K.high,
    half=True,
)
ALL_STRUCTURES = Switch(
    name="all_structures",
    label="All 14 covariance structures",
    default=False,
    applies=lambda values: "covariance" in values,
    help="Besides the four common ones, ten in which clusters share their size, shape or tilt. "
    "In a code such as VEV, the letters say whether each of those three is Equal, Varies, or is "
    "the Identity.",
)
CRITERION = Choice(
    name="criterion",
    label="Judge by",
    default="bic",
    half=True,
    choices={criterion: criterion.upper() for criterion in verdicts.CRITERIA},
    help="Each is the misfit plus a charge for every parameter, so lower is better. BIC is the "
    "usual choice. ICL also charges for overlap, and so favours well separated clusters. AIC "
    "charges least, and favours more clusters.",
)


def controls(question: Question) -> None:
    settings.option_controls(question, [MOST_K, CRITERION, ALL_STRUCTURES], hidden=VARIED)


def show(question: Question) -> bool:
    """Returns whether the answer is complete."""
    size = settings.value_of(MOST_K), settings.value_of(ALL_STRUCTURES)
    key, criterion = question.key(size, without=VARIED), settings.value_of(CRITERION)
    keep = room_for(question.dataset.table.frame.size // 10, 3)
    grid = remembered("grids", key, lambda: question.grid(*size), keep)
    news, done = so_far("grid jobs", key, grid.cells, keep)
    cells = latest(news)
    verdict = verdicts.on_grid(grid, cells, criterion) if done else _progress(grid, news, criterion)
    show_verdict(verdict, done)
    if done:
        with st.container(horizontal=True):
            _offers(grid, cells, criterion)
    else:
        st.button("Open on the Fit page", disabled=True)
    play(criteria_scene(grid, cells, criterion), "choose-criteria")
    if done:
        with st.container():
            _all_fits(grid, cells, criterion)
    return done


def _progress(grid: Grid, news: Sequence[Cell], criterion: Criterion) -> Verdict:
    cells, total = latest(news), len(grid.ks) * len(grid.variants)
    if len(cells) < total:
        return Verdict(f"Fitting: {len(cells)} of {total} models so far.", "")
    details = f"All {total} models have a first score."
    with suppress(ValueError):  # The search may yet find a sound fit.
        details += f" So far the choice is {grid.name(verdicts.offered(cells, criterion)[0])}."
    return Verdict(
        "Searching harder where it could change the choice.",
        f"{details} Last improved: {grid.name(news[-1])}.",
    )


def _open(grid: Grid, cell: Cell) -> None:
    settings.open_on_fit_page(grid.recipe_of(cell, settings.current_recipe()))


def _offers(grid: Grid, cells: Sequence[Cell], criterion: Criterion) -> None:
    first, *others = verdicts.offered(cells, criterion)
    label = text.escaped(f"Open {grid.name(first)} on the Fit page")
    if st.button(label, type="primary", icon=":material/play_circle:"):
        _open(grid, first)
    for cell in others:
        if st.button(text.escaped(f"Open {grid.name(cell)}")):
            _open(grid, cell)
    if recommend(cells, criterion).at_edge and grid.ks[-1] < K.high:
        wider = min(int(K.high), grid.ks[-1] + 6)
        st.button(f"Try k up to {wider}", on_click=settings.set_value, args=[MOST_K.name, wider])


def _all_fits(grid: Grid, cells: Sequence[Cell], criterion: Criterion) -> None:
    def rank(cell: Cell) -> tuple[int, float]:
        if isinstance(cell.result, Outcome):
            return bool(cell.result.flaws), getattr(cell.result, criterion)
        return 2, cell.k

    def line(cell: Cell) -> dict[str, object]:
        fit = cell.result
        return {
            "open": "Open" if isinstance(fit, Outcome) else None,
            "k": cell.k,
            "model": grid.variants[cell.family].name,
            **{name.upper(): getattr(fit, name, None) for name in verdicts.CRITERIA},
            "log-likelihood": getattr(fit, "log_likelihood", None),
            "parameters": getattr(fit, "n_parameters", None),
            "state": verdicts.status(fit),
        }

    ranked = sorted(cells, key=rank)
    score = st.column_config.NumberColumn(format="%,.2f")
    button = st.column_config.ButtonColumn("", key="choose-opened", type="tertiary")
    st.markdown(f"**All fits**, the best by {criterion.upper()} first")
    st.dataframe(
        pd.DataFrame(map(line, ranked)),
        hide_index=True,
        placeholder="",
        column_config={"open": button}
        | dict.fromkeys(["BIC", "ICL", "AIC", "log-likelihood"], score),
    )
    if click := st.session_state.get("choose-opened"):
        _open(grid, ranked[click["row"]])
