"""Does the start matter?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from emcore import optima
from emview import verdicts, wording
from emview.catalog.entry import STARTS
from emview.choosing import Question, replaying
from emview.figures.optima import optima_scene
from emview.figures.views import view_of
from emview.options import Choice, Number
from emview.player.payload import pack
from emview.recipe import Recipe, fingerprint
from emview.verdicts import Verdict
from emview.widgets import text
from emview.widgets.choose import settings
from emview.widgets.choose.arrivals import show_verdict, so_far
from emview.widgets.controls import control
from emview.widgets.memory import remembered, room_for, showing_progress
from emview.widgets.player import play
from emview.widgets.session import FIT

TITLE = "Does the start matter?"

COUNT = Number(
    name="count",
    label="Starts",
    default=20,
    low=2,
    high=optima.MOST_STARTS,
    step=4,
    help="They take turns: k-means, k-means++, random rows and random responsibilities.",
)


def controls(question: Question) -> None:
    settings.option_controls(question, [COUNT])


def show(question: Question) -> bool:
    """Returns whether the answer is complete."""
    count = settings.value_of(COUNT)
    key = question.key(count, question.recipe.fixed, question.held)
    keep = room_for(question.dataset.table.frame.size // 10, 3)
    runs, done = so_far("start jobs", key, lambda: question.starts(count), keep)
    found = optima.distinct(runs)
    waiting = Verdict(f"Climbing: {len(runs)} of {count} starts have ended.", "")
    show_verdict(verdicts.on_starts(found) if done else waiting, done)
    # Which run is replayed, and where its start was dragged to, hold for these runs only.
    replay: dict[str, Any] = remembered("replays", key, dict)
    ranked = [run for one in found for run in one.runs]
    shown = ranked[replay.setdefault("rank", 0)] if done else None
    objective = "Log-posterior" if question.options["prior"] else "Log-likelihood"
    play(optima_scene(found, objective, shown), "choose-optima")
    if shown:
        recipe = replaying(question.recipe, shown.outcome)
        if "dragged" in replay:
            recipe = recipe.with_start(replay["dragged"])
        with st.container():
            _replay_controls(found, replay, recipe)
            _replay(recipe, replay)
    return done


def _replay_controls(
    found: Sequence[optima.Optimum], replay: dict[str, Any], recipe: Recipe
) -> None:
    labels = [
        f"Optimum {name} at {wording.score(run.height)}: start {run.seed % optima.MOST_STARTS + 1}"
        f", {STARTS[run.strategy]}, {wording.counted(run.outcome.n_steps, 'step')}"
        for one, name in zip(found, verdicts.optimum_names(found), strict=True)
        for run in one.runs
    ]
    choices = dict(enumerate(labels)) | ({-1: "Your dragged start"} if "dragged" in replay else {})

    def choose(rank: int) -> None:
        replay.pop("dragged", None)
        replay["rank"] = rank

    option = Choice(name="replay", label="**Replay a start**", default=0, choices=choices)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        control(option, -1 if "dragged" in replay else replay["rank"], choose, "choose")
        if st.button("Open on the Fit page", type="primary", icon=":material/play_circle:"):
            settings.open_on_fit_page(recipe)


def _replay(recipe: Recipe, replay: dict[str, Any]) -> None:
    with st.container(), showing_progress():
        run = FIT.run(recipe)

    def drag(event: Mapping[str, Any]) -> None:
        replay["dragged"] = view_of(run, recipe).dragged(event)

    unnamed = replace(recipe, names=[])  # The names belong to the Fit page's result.
    key = run.key, fingerprint(recipe.look)
    scene = remembered("replay scenes", key, lambda: pack(view_of(run, unnamed).scene()))
    play(scene, "choose-replay-player", drag)
    text.caption(wording.ending(run.trace))
