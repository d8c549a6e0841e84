"""The rows that the fitted mixture would rarely give."""

import math

import streamlit as st

from emview.anomalies import MOST_LISTED, Anomalies
from emview.figures.anomalies import anomaly_scene
from emview.options import Choice, resolved
from emview.player.payload import pack
from emview.portraits import portraits_of
from emview.recipe import fingerprint
from emview.runs import Run
from emview.widgets import text
from emview.widgets.controls import control
from emview.widgets.memory import remembered, showing_progress
from emview.widgets.player import play
from emview.widgets.row_table import plain_dates
from emview.widgets.session import FIT

TITLE = "Anomalies"
ODDS = (10, 20, 100, 1000, 10_000, 100_000, 1_000_000)
SCORE_HELP = (
    "A score of 2 means that the model gives a row of so low a density once in 100, and 3 once in "
    "1,000. Read scores far above 3 as an order, not as exact odds. Blank cells count neither "
    "way. Skewed columns give more rare rows than chance, so look for a gap in the scores. "
    "Outliers that are alike can win a cluster of their own, and then score low."
)


def applies(run: Run) -> bool:
    return run.entry.has_likelihood


def show(run: Run) -> None:
    try:
        with st.container(), showing_progress():
            found = remembered("anomalies", run.key, lambda: Anomalies(run))
        _show(found)
    except ValueError as problem:
        text.error(problem)


def _show(found: Anomalies) -> None:
    run, recipe = found.run, FIT.recipe
    with st.container(horizontal=True, vertical_alignment="center"):
        threshold = _threshold(len(found.ranked))
        st.markdown(text.escaped(found.summary(threshold)), help=SCORE_HELP)
    names = run.names(recipe.names)
    key = run.key, fingerprint([threshold, recipe.look, names])
    scene = remembered(
        "anomaly scenes", key, lambda: pack(anomaly_scene(found, threshold, recipe.look, names))
    )
    play(scene, "anomalies")
    portraits = remembered("portraits", run.key, lambda: portraits_of(run))
    st.markdown("**The rarest rows**")
    rows = plain_dates(found.table(threshold, names, portraits))
    st.dataframe(rows, hide_index=True, placeholder="")
    if len(found.flagged(threshold)) > MOST_LISTED:
        text.caption(
            f"The first {MOST_LISTED:,} are listed and ringed. The exported table has every score."
        )


def _threshold(n: int) -> float:
    """The score above which a row is flagged. It is part of the look, and so of a share link."""
    option = Choice(
        name="rarity",
        label="Threshold",
        default=20 if n <= 100 else 100 if n <= 2000 else 1000 if n <= 20_000 else 10_000,
        choices={odds: f"Flag rarer than 1 in {odds:,}" for odds in ODDS},
    )
    odds = resolved([option], FIT.recipe.look)[option.name]

    def choose(odds: int) -> None:
        FIT.change(lambda recipe: recipe.with_look(rarity=odds))

    control(option, odds, choose, "anomalies", label_visibility="collapsed", width=250)
    return math.log10(odds)
