"""What does EM do to this data?"""

import streamlit as st

from emview.widgets import navigation, outcome, text
from emview.widgets.data_controls import about_data, data_controls
from emview.widgets.memory import showing_progress
from emview.widgets.model_controls import model_controls, start_controls
from emview.widgets.session import FIT
from emview.widgets.stage import look_controls, run_player
from emview.widgets.tabs import result_tabs

navigation.begin(FIT)

with st.sidebar:
    data_controls()
    model_controls()

heading = st.container(horizontal=True, vertical_alignment="center", key="heading")
with heading:
    about_data()

run = None
with st.container(), showing_progress():
    try:
        run = FIT.run()
        FIT.keep_names(run)
    except ValueError as problem:
        text.error(problem)

with st.sidebar:
    start_controls(run)

if run is not None:
    with heading:
        look_controls(run)
    run_player(run)
    outcome.ending(run)
    with st.container():
        outcome.troubles(run)
        if run.dataset.remark and run.recipe.method == run.dataset.presets[0].method:
            text.caption(run.dataset.remark)
    outcome.headline_metrics(run)
    result_tabs(run)
