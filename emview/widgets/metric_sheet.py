"""Every metric of one clustering, for any page that shows one."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import streamlit as st

from emcore import Trace, metrics
from emcore.arrays import Ints
from emview import wording
from emview.figures import metric_plots, style
from emview.measures import (
    EXTERNAL,
    INTERNAL,
    MEASURES,
    MOST_EXACT_ROWS,
    SILHOUETTE,
    Judge,
    Measure,
    Reading,
)
from emview.options import Choice, Switch
from emview.player.payload import pack
from emview.widgets import text
from emview.widgets.controls import control
from emview.widgets.memory import remembered, showing_progress
from emview.widgets.outcome import show_reading
from emview.widgets.player import play

NO_LABELS = (
    "Comparing the clusters with known groups (adjusted Rand, NMI and others) needs a label "
    "column. Give a column that role on the Data page."
)


def metric_sheet(judge: Judge, labels: Ints, names: Sequence[str], key: str, prefix: str) -> None:
    """key: equal only for equal judges and labels. prefix: tells the sheets of a page apart."""
    labelled, wish = judge.inputs.labels is not None, f"{prefix} exact metrics"
    groups = st.columns(2, gap="medium") if labelled else [st.container()]
    sampled = judge.samples(SILHOUETTE) and bool(judge.inputs.numeric)
    can_be_exact = sampled and judge.n_rows <= MOST_EXACT_ROWS
    exact = can_be_exact and st.session_state.get(wish) == key
    if can_be_exact:  # Drawn before the work begins, so that switching it off stops the work.
        hint = "These compare every pair of rows, so ten times the rows take 100 times as long."
        label = f"Use all {judge.n_rows:,.0f} rows in place of a sample"
        control(
            Switch(name="exact", label=label, default=False, help=hint),
            exact,
            lambda on: st.session_state.update({wish: key if on else None}),
            prefix,
        )
    elif sampled:
        text.caption(
            "Metrics that compare every pair of rows can be had without sampling for up to "
            f"{MOST_EXACT_ROWS:,} rows, and for weights that are whole counts."
        )
    if exact:
        judge = Judge(judge.inputs, judge.standardise, MOST_EXACT_ROWS)

    def measure_all() -> dict[Measure, Reading]:
        return {measure: judge.measure(measure, labels) for measure in MEASURES}

    def draw() -> bytes | None:
        scene = metric_plots.details(judge, labels, names)
        return None if scene is None else pack(scene)

    weights = " A row of weight w counts as w rows." * (judge.inputs.weights is not None)
    with showing_progress():
        readings = remembered(f"{prefix} metrics", (key, exact), measure_all, keep=4)
        if labelled:
            with groups[0]:
                _group("Against the labels", EXTERNAL, readings, metrics.EXTERNAL_ROWS + weights)
        with groups[-1]:
            rows = f"{_distances(judge)} {metrics.INTERNAL_ROWS}{weights}"
            _group("From the data alone", INTERNAL, readings, rows)
            if not labelled:
                text.caption(NO_LABELS)
        packed = remembered(f"{prefix} metric plots", (key, exact, *names), draw, keep=2)
    if packed:
        play(packed, f"{prefix}-metric-plots")


def _distances(judge: Judge) -> str:
    columns = "numeric columns" if judge.inputs.symbols else "columns"
    scaling = "standardised" if judge.standardise else "unscaled"
    return f"Distances are Euclidean, on the {scaling} {columns}."


def _group(
    title: str, measures: Sequence[Measure], readings: Mapping[Measure, Reading], rows: str
) -> None:
    st.markdown(f"**{title}**")
    undefined = {m.name: readings[m].note for m in measures if math.isnan(readings[m].value)}
    reasons = list(dict.fromkeys(undefined.values()))
    if len(undefined) == len(measures) and len(reasons) == 1:
        text.sentence(f"{', '.join(undefined)}: each is undefined. {reasons[0]}")
        return
    with st.container(horizontal=True, gap="medium"):
        for measure in measures:
            reading = readings[measure]
            if measure.name not in undefined:
                digits = wording.number(reading.value, 7, 1)
                reading = replace(reading, note=f"More precisely, {digits}. {reading.note}")
            show_reading(measure, reading)
    for reason in reasons:
        which = [name for name, note in undefined.items() if note == reason]
        text.sentence(f"{', '.join(which)}: undefined. {reason}")
    text.caption(rows)


def metric_by_step(judge: Judge, trace: Trace, key: str, prefix: str) -> None:
    """A metric of the user's choice, followed over the iterations."""
    offered = [
        *EXTERNAL * (judge.inputs.labels is not None),
        *INTERNAL * bool(judge.inputs.numeric),
    ]
    if not offered or not trace.n_steps:
        return
    by_name = {measure.name: measure for measure in offered}
    measure = by_name.get(st.session_state.get("followed metric", ""), offered[0])
    option = Choice(
        name="followed",
        label="Follow over the steps",
        default=None,
        choices={name: name for name in by_name},
        help="The method improves its own objective, not this metric, so the curve may turn back.",
    )
    control(
        option,
        measure.name,
        lambda name: st.session_state.update({"followed metric": name}),
        prefix,
        width=240,
    )

    def draw() -> bytes:
        return pack(style.single(metric_plots.followed(judge, measure, trace), 240))

    try:
        with showing_progress():
            packed = remembered(f"{prefix} metric curves", (key, measure.name), draw, keep=12)
    except metrics.Undefined as reason:
        text.sentence(f"{measure.name} is undefined at every step. {reason}")
    else:
        play(packed, f"{prefix}-metric-curve")
