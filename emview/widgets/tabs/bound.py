"""The lower bound that one step of this run climbed."""

import numpy as np
import streamlit as st

from emview.figures.bound import step_scene, telling_step
from emview.figures.gaussians import gaussian_columns
from emview.player.payload import pack
from emview.runs import Run
from emview.widgets import text
from emview.widgets.memory import remembered, showing_progress
from emview.widgets.player import play
from emview.widgets.tabs import working

TITLE = "Bound"
ABOUT = (
    "EM never climbs the log-likelihood itself, but a simpler curve that lies under it and touches "
    "it at the current parameters. This is a slice through both, in the direction of one step."
)
# Averages of such covariances have the same structure, so the whole line is open to the M-step.
STRAIGHT_STRUCTURES = ("full", "tied", "diag", "spherical", "EII", "EEI")
CURVED = (
    "Away from the two steps, this line leaves the chosen covariance structure. The bound may "
    "peak there, where the M-step is not allowed to go."
)
BLANKS = (
    "With blank cells the M-step climbs a still lower bound, which treats the blanks as hidden "
    "too. It raises the bound drawn here, but may stop short of its peak."
)


def applies(run: Run) -> bool:
    return working.applies(run) and run.trace.n_steps > 0


def show(run: Run) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        step = working.picked(working.step_option(run, telling_step(run.trace)), "bound")
        st.caption(ABOUT, wrap=True)
    try:
        with st.container(), showing_progress():
            scene = remembered("bounds", (run.key, step), lambda: pack(step_scene(run.trace, step)))
    except ValueError as problem:
        text.info(problem)
        return
    play(scene, "bound-player")
    if run.options.get("covariance", "full") not in STRAIGHT_STRUCTURES:
        st.caption(CURVED)
    if np.isnan(run.inputs.x[:, gaussian_columns(run)]).any():
        st.caption(BLANKS)
