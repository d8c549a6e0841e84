"""A hidden Markov fit as tables, in the terms of the user's own rows and times."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from emcore.markov import Episodes, durations, episodes, filtered, next_state_odds
from emview import parameter_table
from emview.runs import Run
from emview.sequences.inputs import order_of
from emview.sequences.order import MISSING, sequences_of, splitting_column

# For a state that the data never leaves, EM takes the chance of leaving ever closer to 0. A stay
# this many times the length of the data only tells how long EM ran.
ENDLESS = 1000


def state_names(run: Run) -> list[str]:
    """Each state's label if rows are pinned, or else its number."""
    pinned = run.inputs.label_names if run.options.get("pin") else []
    return [pinned[j] if j < len(pinned) else f"State {j + 1}" for j in range(run.k)]


def episodes_of(run: Run) -> Episodes:
    return episodes(run.labels, order_of(run.inputs).lengths)


def state_table(run: Run) -> pd.DataFrame:
    """How much of the time each state holds, how long it lasts, and where it leads."""
    names, transitions = state_names(run), run.trace.state()["transitions"]
    stays = durations(transitions)
    stays[stays > ENDLESS * len(run.labels)] = np.inf
    columns = {
        "state": names,
        "share of steps": np.bincount(run.labels, minlength=run.k) / len(run.labels),
        "episodes": np.bincount(episodes_of(run).state, minlength=run.k),
        "typical duration": stays,
    }
    odds = next_state_odds(transitions)
    odds[np.isinf(stays)] = np.nan  # A state that never ends leads nowhere.
    np.fill_diagonal(odds, np.nan)
    return pd.DataFrame(columns | {f"then {name}": odds[:, j] for j, name in enumerate(names)})


def parameter_frame(run: Run) -> pd.DataFrame:
    frame = parameter_table.to_frame(run.trace.parameters(), run.parameter_labels)
    frame.insert(0, "state", state_names(run))
    return frame


def episode_table(run: Run, most: int | None = None) -> pd.DataFrame:
    order, found = order_of(run.inputs), episodes_of(run)
    sequence, state, first, last = (values[:most] for values in found)
    chances = np.append(0, run.responsibilities[np.arange(len(run.labels)), run.labels].cumsum())
    frame = pd.DataFrame(
        {
            "sequence": _named(order.names, sequence),
            "state": _named(state_names(run), state),
            "from": order.times.array[first],
            "to": order.times.array[last],
            "steps": last - first + 1,
            "mean probability": ((chances[last + 1] - chances[first]) / (last - first + 1)).clip(
                0, 1
            ),
        }
    )
    return frame if len(order.lengths) > 1 else frame.drop(columns="sequence")


def step_table(run: Run, hindsight: bool = True, most: int | None = None) -> pd.DataFrame:
    """Each step in time order: its row of the table with every column, and its state."""
    order, table, names = order_of(run.inputs), run.dataset.table, state_names(run)
    rows = order.rows[:most]
    skipped, own = rows == MISSING, table.original()
    if skipped.any():  # Blanks would turn whole numbers, such as long ids, into floats.
        own = own.astype({name: "Int64" for name in own if own[name].dtype.kind == "i"})
    own = own.reindex(rows).reset_index(drop=True)
    if skipped.any():
        own[order.time_name] = order.times.iloc[:most]
    place = {"row": pd.Series(rows + 1, dtype="Int64").mask(skipped)}
    if len(order.lengths) > 1:
        split = splitting_column(table)
        if split is not None:  # Or a filter on the id would lose the skipped steps.
            own[split] = own[split].mask(skipped, own[split].ffill())
        named_by_id = split is not None and order.names == sequences_of(table)[1]
        if not named_by_id or table.frame[split].hasnans:
            place["in sequence"] = _named(order.names, order.sequences_at(np.arange(len(rows))))
    shares = run.responsibilities if hindsight else filtered(run.trace)
    found = {"state": _named(names, run.labels[:most])} | {
        f"{'P' if hindsight else 'filtered P'}({name})": shares[:most, j]
        for j, name in enumerate(names)
    }

    def apart(columns: dict[str, Any]) -> pd.DataFrame:
        frame = pd.DataFrame(columns)
        while clashes := set(frame.columns) & set(own.columns):
            frame = frame.rename(columns={name: f"{name} (HMM)" for name in clashes})
        return frame

    return pd.concat([apart(place), own, apart(found)], axis=1)


def _named(names: Sequence[str], codes: np.ndarray) -> pd.Series:
    return pd.Series(pd.array(list(names), dtype="str").take(codes))
