"""The one loop that drives every iterative method. It owns stopping, progress and recording."""

import numpy as np

from emcore.arrays import Parameters
from emcore.memory import unbuffered
from emcore.method import Method, Trouble
from emcore.progress import report
from emcore.stopping import Stopping
from emcore.trace import Event, StopReason, Trace

HISTORY_BYTES = 32_000_000  # Past this a trace keeps every 2nd, 4th, ... step and replays the rest.


@unbuffered()
def run(method: Method, start: Parameters, stopping: Stopping, activity: str = "Step") -> Trace:
    """Iterate from start, recording each step's parameters beside their own objective."""
    max_iter = method.default_max_iter if stopping.max_iter is None else stopping.max_iter
    capacity = max(2, HISTORY_BYTES // sum(value.nbytes for value in start.values()))
    parameters, evaluation = start, method.evaluate(start)
    kept, stride, objective = {0: start}, 1, [evaluation.objective]
    events = [Event(0, "redundant", column) for column in method.redundant_columns]
    seen: set[Trouble] = set()
    troubles: tuple[Trouble, ...] = ()
    reason: StopReason = "count" if stopping.tol == 0 else "max_iter"

    for step in range(1, max_iter + 1):
        report(f"{activity} {step}")
        before = parameters
        parameters, troubles = evaluation.update()
        evaluation = method.evaluate(parameters)
        objective.append(evaluation.objective)
        if troubles:
            events += [Event(step, *trouble) for trouble in troubles if trouble not in seen]
            seen.update(troubles)
        if step % stride == 0:
            kept[step] = parameters
        if len(kept) > capacity:
            stride *= 2
            kept = {at: value for at, value in kept.items() if at % stride == 0}
        if stopping.is_met(method, objective, before, parameters):
            reason = stopping.rule
            break

    kept[len(objective) - 1] = parameters
    return Trace(method, kept, np.array(objective), tuple(events), troubles, reason)
