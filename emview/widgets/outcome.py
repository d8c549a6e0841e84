"""How a run ended, what went wrong in it, and its headline numbers."""

import math
from dataclasses import replace

import streamlit as st

from emview import remedies, wording
from emview.figures.views import view_of
from emview.measures import ADJUSTED_RAND, SILHOUETTE, Judge, Measure, Reading
from emview.parameter_table import row_noun
from emview.recipe import Recipe
from emview.runs import Run
from emview.widgets import text
from emview.widgets.memory import remembered, showing_progress
from emview.widgets.session import FIT, Workspace, tell

CRITERIA = {
    "AIC": "The misfit, −2 × log-likelihood, plus 2 for each parameter. Lower is better.",
    "BIC": "The misfit, −2 × log-likelihood, plus log(rows) for each parameter. Lower is better.",
}


def ending(run: Run, workspace: Workspace = FIT) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="ending"):
        if not run.iterates:
            text.sentence(view_of(run, workspace.recipe).summary())
            return
        text.sentence(wording.ending(run.trace))
        if not run.trace.converged and workspace.recipe.stopping:
            st.button(
                "Run to convergence", on_click=workspace.change, args=[_unlimited], size="small"
            )


def _unlimited(recipe: Recipe) -> Recipe:
    return replace(recipe, stopping={})


def troubles(run: Run, workspace: Workspace = FIT) -> None:
    """Events that still matter at the last step, each kind with its remedies."""
    if not run.iterates:
        return
    trace = run.trace
    if redundant := [f"“{run.inputs.columns[c]}”" for c in trace.method.redundant_columns]:
        text.info(
            f"Left out, as adding nothing: {', '.join(redundant)}. A column that is constant or "
            "follows from the others tells no rows apart."
        )
    if told := remedies.complaints(run):
        text.warning(_reworded(" ".join(told), run))
        hint = "Tries another start, then a prior, then fewer components, and keeps what works."
        if st.button("Fix this", icon=":material/healing:", help=_reworded(hint, run)):
            _fix(run, workspace)


def _reworded(message: str, run: Run) -> str:
    """Troubles are told in a mixture's words, but a hidden Markov model has states."""
    noun = row_noun(run.trace.parameters(0))
    return message.replace("component", noun).replace("Component", noun.capitalize())


def _fix(run: Run, workspace: Workspace) -> None:
    with showing_progress():
        try:
            recipe, change = remedies.remedy(run, workspace.run)
        except ValueError as problem:
            text.error(_reworded(str(problem), run))
            return
    workspace.set(replace(recipe, look=workspace.recipe.look))
    tell(_reworded(change, run), good_news=True)
    st.rerun()


def judge_of(run: Run) -> Judge:
    return Judge(run.inputs, run.options.get("standardise", run.dataset.scaled))


def reading_of(run: Run, measure: Measure) -> Reading:
    key = run.key, measure.name
    return remembered("readings", key, lambda: judge_of(run).measure(measure, run.labels), keep=40)


def show_reading(measure: Measure, reading: Reading) -> None:
    scale = reading.value if reading.value >= 100 else 1
    shown = "undefined" if math.isnan(reading.value) else wording.number(reading.value, 4, scale)
    label = measure.name + " (sample)" * ("sample of" in reading.note)
    st.metric(label, shown, help=f"{measure.help} {text.escaped(reading.note)}", width="content")


def likelihood_metrics(run: Run) -> None:
    trace = run.trace
    mark = " (inflated)" * remedies.inflated(run)
    hint = "How probable the model makes the data, on a log scale. Higher is better."
    st.metric(
        "Log-likelihood" + mark, wording.score(trace.log_likelihood), help=hint, width="content"
    )
    for (name, meaning), value in zip(CRITERIA.items(), (trace.aic, trace.bic), strict=True):
        hint = f"{meaning} This model has {wording.counted(trace.n_parameters, 'parameter')}."
        st.metric(
            name, "not comparable" if mark else wording.score(value), help=hint, width="content"
        )


def headline_metrics(run: Run) -> None:
    with st.container(horizontal=True, gap="medium", key="headline"):
        if run.entry.has_likelihood:
            likelihood_metrics(run)
        elif run.iterates:
            name = wording.capitalised(run.trace.method.objective_name)
            st.metric(name, wording.score(run.trace.objective[-1]), width="content")
        measures = [SILHOUETTE] * bool(run.inputs.numeric)
        for measure in measures + [ADJUSTED_RAND] * (run.inputs.labels is not None):
            show_reading(measure, reading_of(run, measure))
