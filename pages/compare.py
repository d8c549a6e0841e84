"""How do other methods see the same data?"""

import streamlit as st

from emview.widgets import navigation, text
from emview.widgets.compare import results
from emview.widgets.compare.settings import current_plan, plan_controls
from emview.widgets.data_controls import about_data, data_controls
from emview.widgets.memory import showing_progress
from emview.widgets.session import FIT
from emview.widgets.stage import axis_controls

navigation.begin(FIT)

with st.container():
    plan = current_plan()

with st.sidebar:
    data_controls()
    with showing_progress():
        plan_controls(plan)

with st.container(horizontal=True, vertical_alignment="center", key="heading"):
    about_data()
    axis_controls(plan.dataset.table.columns("feature"))

with st.container(), showing_progress():
    try:
        comparison = results.compare(plan)
    except ValueError as problem:
        text.error(problem)
        st.stop()

results.pictures(comparison)
results.open_buttons(comparison)

with st.container(), showing_progress():
    readings = results.measured(comparison)
if readings:
    results.score_table(comparison, readings)
    results.footnotes(comparison, readings)
