"""Which hidden states lie behind this series?"""

import streamlit as st

from emview.recipe import OWN
from emview.runs import Run
from emview.widgets import navigation, outcome, text
from emview.widgets.data_controls import about_data, data_controls
from emview.widgets.memory import showing_progress
from emview.widgets.model_controls import model_controls, start_controls
from emview.widgets.sequences import stage
from emview.widgets.sequences.columns import column_controls
from emview.widgets.sequences.tabs import result_tabs
from emview.widgets.sequences.workspace import SEQUENCES

navigation.begin(SEQUENCES)

with st.sidebar:
    data_controls(SEQUENCES)
    if SEQUENCES.recipe.source == OWN:
        column_controls()
    model_controls(SEQUENCES)

heading = st.container(horizontal=True, vertical_alignment="center", key="heading")
with heading:
    about_data(SEQUENCES)

run: Run | None
with st.container(), showing_progress():
    try:
        run = SEQUENCES.run()
        stage.packed_scene(run)  # For a long series this takes as long as a fit.
    except ValueError as problem:
        run = None
        text.error(problem)

with st.sidebar:
    start_controls(run, SEQUENCES)

if run is not None:
    with heading:
        stage.look_controls(run)
    stage.run_player(run)
    with st.container():
        stage.window_control(run)
    outcome.ending(run, SEQUENCES)
    with st.container():
        outcome.troubles(run, SEQUENCES)
    stage.headline_metrics(run)
    result_tabs(run)
