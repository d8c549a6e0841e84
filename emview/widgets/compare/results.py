"""The Compare page's pictures, its buttons and its table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import pandas as pd
import streamlit as st

from emcore.clustering.result import NOISE
from emview import wording
from emview.catalog import CATALOG
from emview.comparing import scores
from emview.comparing.entrant import MOST_DRAWN, Entrant
from emview.comparing.plan import MOST, Contender, Plan
from emview.figures.side_by_side import side_by_side
from emview.inputs import Inputs
from emview.measures import Judge, Measure, Reading
from emview.player.payload import pack
from emview.recipe import fingerprint
from emview.widgets import navigation, text
from emview.widgets.compare.settings import keep_values, result_of
from emview.widgets.memory import remembered
from emview.widgets.player import play
from emview.widgets.session import FIT

FACTS = {
    "Clusters": "How many clusters hold at least one row.",
    "Noise": "Rows that the method puts in no cluster.",
    "Steps": "“Stopped” means at a set number of steps, and not because nothing changed any more.",
    "Time": "The whole fit, with its search for a start or for automatic settings.",
}
OBJECTIVE = "What the method itself improves. “Inflated” means that a component collapsed."
SHADE = {"background-color": "#1a7fc12e"}
NOISE_RULE = (
    "Values with * leave noise out, which flatters a method that calls many rows noise. Metrics "
    "against labels count noise as one more cluster."
)


@dataclass(frozen=True)
class Comparison:
    plan: Plan
    contenders: Sequence[Contender]
    results: Mapping[str, Entrant | str]
    inputs: Inputs | None  # The rows that all fitted, if any method could run.

    @cached_property
    def entrants(self) -> dict[str, Entrant]:
        return {title: e for title, e in self.results.items() if isinstance(e, Entrant)}

    @cached_property
    def key(self) -> str:
        return fingerprint([(t, getattr(e, "key", e)) for t, e in self.results.items()])


def compare(plan: Plan) -> Comparison:
    """Raises a ValueError if there is nothing to compare."""
    if not (contenders := plan.contenders()):
        raise ValueError("Choose something to compare in the sidebar.")
    results = {contender.title: result_of(contender.recipe) for contender in contenders}
    entrants = [result for result in results.values() if isinstance(result, Entrant)]
    inputs = scores.common_inputs(plan.dataset.table, entrants) if entrants else None
    return Comparison(plan, contenders, results, inputs)


def pictures(comparison: Comparison) -> None:
    axes = FIT.recipe.look.get("axes")
    packed = remembered(
        "compare scenes",
        (comparison.key, fingerprint(axes)),
        lambda: pack(side_by_side(comparison.results, comparison.inputs, axes)),
    )
    play(packed, "compare-player")


def open_buttons(comparison: Comparison) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.caption("Open on the Fit page:", width="content")
        for place, contender in enumerate(comparison.contenders):
            if st.button(text.escaped(contender.title), key=f"compare-open-{place}", size="small"):
                keep_values(comparison.plan)
                FIT.set(contender.recipe)
                st.switch_page(navigation.path("fit"))


def measured(comparison: Comparison) -> dict[str, scores.Readings]:
    inputs, standardise = comparison.inputs, comparison.plan.standardise
    if inputs is None:
        return {}
    judge, rows = Judge(inputs, standardise), hash(inputs.table_rows.tobytes())
    return {
        title: remembered(
            "compare readings",
            (entrant.key, rows, standardise),
            partial(scores.readings, judge, entrant),
            keep=3 * MOST,
        )
        for title, entrant in comparison.entrants.items()
    }


def score_table(comparison: Comparison, readings: Mapping[str, scores.Readings]) -> None:
    facts = scores.facts(comparison.entrants, comparison.plan.mode == "starts")
    numbers, lines = scores.values(readings), list(readings.values())
    shown = numbers.map(lambda v: "undefined" if pd.isna(v) else wording.number(v, 4, 1))
    for title, entrant in comparison.entrants.items():
        if entrant.labels.min() == NOISE:
            for name in (m.name for m, r in readings[title].items() if _without_noise(m, r)):
                shown.loc[title, [name]] += "*"
    column = partial(st.column_config.TextColumn, alignment="right")
    config = {name: column(help=FACTS.get(name, OBJECTIVE)) for name in facts.columns}
    styled = facts.join(shown).style
    for measure in lines[0]:
        sampled = any(line[measure].sampled for line in lines)
        note = next((line[measure].note for line in lines if pd.notna(line[measure].value)), "")
        config[measure.name] = column(
            measure.name + " (sample)" * sampled, help=f"{measure.help} {text.escaped(note)}"
        )
        best = numbers.index[scores.best(measure, numbers[measure.name])]
        styled.set_properties(pd.IndexSlice[best, measure.name], **SHADE)
    if comparison.plan.mode == "starts":
        objective = facts.columns[-1]
        styled.set_properties(pd.IndexSlice[best_starts(comparison), objective], **SHADE)
    st.dataframe(styled, column_config=config, row_height=28, height="content")


def best_starts(comparison: Comparison) -> list[str]:
    """The starts that end at the best objective as the table shows it, unless they all do."""
    ends = pd.Series(
        {title: e.iterations.objective for title, e in comparison.entrants.items() if e.iterations}
    )
    climbs = CATALOG[comparison.contenders[0].recipe.method].has_likelihood
    shown = ends.map(wording.score)
    best = shown == wording.score(ends.max() if climbs else ends.min())
    return [] if best.all() else list(ends.index[best])


def _without_noise(measure: Measure, reading: Reading) -> bool:
    return measure.kind != "external" and not pd.isna(reading.value)


def footnotes(comparison: Comparison, readings: Mapping[str, scores.Readings]) -> None:
    assert comparison.inputs is not None
    common, n = len(comparison.inputs.x), len(comparison.plan.dataset.table.frame)
    said = ["The best value of each metric is shaded."] * any(readings.values())
    if comparison.inputs.numeric:
        columns = "standardised" if comparison.plan.standardise else "numeric"
        said.append(f"All are measured by Euclidean distance on the {columns} columns.")
    if common < n:
        said.append(f"Pictures and metrics use the {common:,} of {n:,} rows that all fitted.")
    if n > MOST_DRAWN:
        said.append(f"At most {MOST_DRAWN:,} rows are drawn.")
    if any(entrant.labels.min() == NOISE for entrant in comparison.entrants.values()):
        said.append(NOISE_RULE)
    text.caption(" ".join(said))
    titles: dict[str, list[str]] = {}
    for title, entrant in comparison.entrants.items():
        for remark in entrant.remarks:
            titles.setdefault(remark, []).append(title)
    for remark, names in titles.items():
        text.caption(remark if len(names) == len(readings) else f"{', '.join(names)}: {remark}")
    for reason in scores.reasons(readings):
        text.caption(reason)
