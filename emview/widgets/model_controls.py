"""The sidebar's Model and Start sections."""

from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from emview import changes
from emview.catalog.entry import SEED, STARTS, STOP_RULES, STOPPING, K
from emview.options import Choice, Several, Text, resolved
from emview.recipe import Recipe
from emview.runs import Run
from emview.sources import Preset
from emview.widgets.controls import control, controls, controls_with_more, more
from emview.widgets.parameter_editor import parameter_editor
from emview.widgets.session import FIT, Workspace
from emview.widgets.text import escaped

RANDOM_STARTS = ("kmeans", "kmeans++", "random_rows", "random_responsibilities")


def model_controls(workspace: Workspace = FIT) -> None:
    recipe, dataset = workspace.recipe, workspace.dataset()
    entry = workspace.catalog[recipe.method]
    names = {key: row.name for key, row in workspace.catalog.items()}
    chooser = Choice(
        name="method", label="**Model**", default=None, choices=names, help=entry.summary
    )

    def set_method(method: str) -> None:
        workspace.change(lambda recipe: changes.with_method(recipe, dataset, method))

    def set_option(name: str, value: Any) -> None:
        workspace.change(lambda recipe: changes.with_option(recipe, name, value))

    control(chooser, recipe.method, set_method, workspace.name)
    values = entry.settings(dataset, recipe)
    controls_with_more(entry.options(dataset), values, set_option, f"{workspace.name}-model")


def start_controls(run: Run | None, workspace: Workspace = FIT) -> None:
    """run: the current result, or None if the settings could not be fitted."""
    recipe, dataset = workspace.recipe, workspace.dataset()
    entry, prefix = workspace.catalog[recipe.method], f"{workspace.name}-start"
    presets = {p.name: p for p in dataset.presets_for(recipe.method) if p.name}
    active = changes.active_preset(recipe, dataset, workspace.catalog)
    if entry.starts:
        listed = [
            kind for kind in entry.starts if run or kind != "values" or recipe.start_kind == kind
        ]
        names = {name: name for name in presets} | {kind: STARTS[kind] for kind in listed}
        shown = active.name if active and active.name else recipe.start_kind
        # Values that are still a preset's would otherwise flip the list back to its name.
        if st.session_state.get(f"{prefix} typing") == (recipe.source, recipe.start):
            shown = "values"
        else:
            st.session_state[f"{prefix} typing"] = None

        def choose(name: str) -> None:
            preset = presets.get(name)
            workspace.change(
                preset.applied if preset else lambda old: _started(old, name, run, workspace)
            )
            typing = workspace.recipe.source, workspace.recipe.start
            st.session_state[f"{prefix} typing"] = typing if name == "values" else None

        chooser = Choice(
            name="kind",
            label="**Start**",
            default=None,
            choices=names,
            help="Where the fit begins. “Best of several” tries many starts briefly and "
            "plays the winner from its step 0. It passes over a slightly likelier fit that rests "
            "on a cluster of very few rows. “Given values” are typed, dragged or from Choose.",
        )
        control(chooser, shown, choose, prefix)
        if shown == "rows":
            _row_picker(workspace, prefix)
        if shown in RANDOM_STARTS:
            _seed(workspace, prefix)
        if shown == "values" and run:
            _typed_values(run, workspace, prefix)
        with more(prefix):
            _stopping_and_more(run, workspace, prefix, shown)
    # A method with no start has no list to pick a preset from, so each gets a button.
    offered = list(presets.values())[: 1 if entry.starts else None]
    for preset in offered if active is None and (dataset.about or not entry.starts) else []:
        _preset_button(preset, workspace)


def _preset_button(preset: Preset, workspace: Workspace) -> None:
    st.button(
        escaped(preset.name),
        icon=":material/restart_alt:",
        on_click=workspace.change,
        args=[preset.applied],
        width="stretch",
        help="Go back to this example's own settings.",
    )


def _started(recipe: Recipe, kind: str, run: Run | None, workspace: Workspace) -> Recipe:
    if kind == "values" and run:
        return recipe.with_start(run.trace.parameters(0))
    # Values that are held fixed, such as a known covariance, go along to the new start.
    held = {name: value for name, value in recipe.start.items() if name in recipe.fixed}
    if any(p.stopping == recipe.stopping for p in workspace.dataset().presets):
        recipe = replace(recipe, stopping={})  # A preset's set count belongs to its start.
    if kind != "rows":
        return replace(recipe, start={"strategy": kind} | held)
    fitted = run.inputs.table_rows if run else np.arange(len(workspace.dataset().table.frame))
    k = run.k if run else recipe.options.get("k", K.default)
    rows = fitted[np.linspace(0, len(fitted) - 1, k).round().astype(int)].tolist()
    return replace(recipe, start={"rows": recipe.start.get("rows", rows)} | held)


def _row_picker(workspace: Workspace, prefix: str) -> None:
    def set_rows(typed: str) -> None:
        workspace.change(lambda recipe: changes.with_rows(recipe, typed))

    typed = ", ".join(str(int(row) + 1) for row in np.ravel(workspace.recipe.start["rows"]))
    option = Text(name="rows", label="Rows, one for each cluster", default="", longest=500, lines=1)
    control(option, typed, set_rows, prefix)


def _seed(workspace: Workspace, prefix: str) -> None:
    def set_seed(seed: int) -> None:
        workspace.change(lambda recipe: replace(recipe, seed=seed))

    control(SEED, workspace.recipe.seed, set_seed, prefix)


def _typed_values(run: Run, workspace: Workspace, prefix: str) -> None:
    def apply(values: dict[str, Any]) -> None:
        recipe = workspace.recipe.with_start(values)
        workspace.run(recipe)  # Wrong values are refused while they can still be corrected.
        workspace.set(recipe)

    start, labels = run.trace.parameters(0), run.parameter_labels
    parameter_editor("Starting values", start, apply, f"{prefix}-values", labels=labels)


def _stopping_and_more(run: Run | None, workspace: Workspace, prefix: str, shown: str) -> None:
    recipe = workspace.recipe
    entry = workspace.catalog[recipe.method]
    if shown != "values" and run and "values" in entry.starts:
        _typed_values(run, workspace, prefix)
    if entry.has_likelihood:
        names = list(run.trace.parameters(0)) if run else recipe.fixed
        hold = Several(
            name="fixed",
            label="Hold fixed",
            default=[],
            choices={name: name.replace("_", " ").capitalize() for name in names},
            help="These keep their starting values, and EM estimates only the others.",
        )

        def set_fixed(fixed: list[str]) -> None:
            workspace.change(lambda recipe: replace(recipe, fixed=fixed))

        control(hold, recipe.fixed, set_fixed, prefix, placeholder="Nothing")

    def set_stopping(name: str, value: Any) -> None:
        workspace.change(lambda recipe: replace(recipe, stopping=recipe.stopping | {name: value}))

    rules = {rule: STOP_RULES[rule] for rule in entry.stop_rules}
    options = [replace(STOPPING[0], choices=rules)] * (len(rules) > 1) + list(STOPPING[1:])
    controls(options, resolved(options, recipe.stopping), set_stopping, prefix)
    if shown == "best":
        _seed(workspace, prefix)
