"""How sure the fit is: of each row's cluster and, on request, of the clusters themselves."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from emcore.bootstrap import OBSTACLE_MESSAGES, Bootstrap, Obstacle, bootstrap, obstacle
from emview import changes, doubts
from emview.player.scene import Scene, Table
from emview.portraits import shortened
from emview.recipe import BEST, Recipe
from emview.runs import Run
from emview.widgets import text
from emview.widgets.memory import remembered, showing_progress
from emview.widgets.player import play
from emview.widgets.row_table import plain_dates
from emview.widgets.session import FIT

TITLE = "How sure"
MOST_STEPS = 10_000
REQUEST = "bootstrap requested"  # Holds for one run of the script, so that any control stops it.


def applies(run: Run) -> bool:
    return run.entry.has_likelihood


def show(run: Run) -> None:
    names = run.names(FIT.recipe.names)
    found = remembered("doubts", run.key, lambda: doubts.Doubts(run))
    text.sentence(found.summary())
    table = st.container()
    with st.container():
        result = _resampled(run)
    with table:
        play(_by_cluster(found, names, result), "certainty")
    if result:
        st.markdown(f"**Parameters with {result.level:.0%} intervals**")
        st.dataframe(doubts.intervals(run, result, names), hide_index=True)
        text.caption(doubts.on_bootstrap(result))
    if run.k > 1:
        st.markdown("**The rows that are most in doubt**")
        rows = plain_dates(found.least_sure(names))
        st.dataframe(rows, hide_index=True, height=300, placeholder="")


def _by_cluster(found: doubts.Doubts, names: Sequence[str], result: Bootstrap | None) -> Scene:
    columns = ["", "mean probability of its rows", "overlaps most with"]
    lines, caption = found.by_cluster([shortened(name) for name in names]), ""
    if result:
        columns.append("stability")
        caption = "stability, from 0 to 1, is how well a cluster keeps its rows when refitted"
        for line, jaccard in zip(lines, result.stability, strict=True):
            line.append(doubts.stability(jaccard))
    table = Table("By cluster", columns, [lines], caption=caption)
    return Scene({"table": table}, ["table"], height=58 + 23 * min(len(lines), 12))


def _resampled(run: Run) -> Bootstrap | None:
    """The bootstrap if it has been asked for; otherwise the button that asks."""
    requested = st.session_state.pop(REQUEST, None) == FIT.recipe.fit_key
    known: dict[str, Any] = remembered("bootstraps", run.key, dict, keep=3)
    with showing_progress():
        if "obstacle" not in known:
            known["obstacle"] = obstacle(run.trace)
        if requested and not known["obstacle"] and "result" not in known:
            try:
                known["result"] = bootstrap(run.trace, seed=run.recipe.seed)
            except ValueError as problem:
                known |= {"obstacle": "collapse", "message": str(problem)}
    result: Bootstrap | None = known.get("result")
    if result is None:
        usual = "Would other rows like these give the same clusters? Refitting to resampled rows "
        usual += "gives each cluster’s stability, and an interval for every parameter."
        text.caption(known.get("message") or OBSTACLE_MESSAGES.get(known["obstacle"], usual))
        with st.container(horizontal=True):
            for at, (label, recipe) in enumerate(_ways_on(run, known["obstacle"]).items()):
                kind: Any = "secondary" if at else "primary"
                st.button(label, type=kind, on_click=_request, args=[recipe])
    return result


def _ways_on(run: Run, blocked: Obstacle | None) -> dict[str, Recipe]:
    """Buttons' labels, each with the recipe to resample."""
    recipe = FIT.recipe
    if blocked is None:
        return {"Run the bootstrap": recipe}
    if blocked == "climbing":
        capped = run.trace.stop_reason == "max_iter" and run.trace.n_steps >= 200
        onward = replace(recipe, stopping={"max_iter": MOST_STEPS} if capped else {})
        if onward == recipe:  # The most steps were not enough, so go on from where they led.
            onward = onward.with_start(run.trace.parameters())
        return {"Run to convergence, then the bootstrap": onward}
    recipe, ways = replace(recipe, stopping={}), {}
    if recipe.start_kind != "best" and not recipe.fixed:
        ways["Use the best of several starts, then the bootstrap"] = replace(recipe, start=BEST)
    if run.options["prior"] == 0:
        ways["Add a prior, then the bootstrap"] = recipe.with_options(prior=1.0)
    if run.k > 1:
        ways[f"Use k = {run.k - 1}, then the bootstrap"] = changes.with_option(
            recipe, "k", run.k - 1
        )
    return ways


def _request(recipe: Recipe) -> None:
    FIT.set(recipe)
    st.session_state[REQUEST] = recipe.fit_key
