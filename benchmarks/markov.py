"""Hidden Markov models: a whole fit of 20 steps from the same start."""

import logging
from collections.abc import Iterator
from functools import partial

import numpy as np
from hmmlearn.hmm import GaussianHMM

from benchmarks.timing import Result, duration, fastest, peak_megabytes, race
from emcore import Gaussian
from emcore.arrays import Floats, Ints, Parameters
from emcore.markov import HMM

STEPS = 20
PEERS = {"log": "hmmlearn", "scaling": "hmmlearn scaling"}
# Rows, k, sequences, hmmlearn's mode, and the target against it.
CASES = [
    (100, 2, 1, "log", None),
    (1000, 2, 1, "log", 2),
    (1000, 4, 1, "log", 2),
    (1000, 8, 1, "log", 2),
    (10_000, 4, 1, "log", 2),
    (10_000, 4, 1, "scaling", None),
    (100_000, 2, 1, "scaling", 2),
    (100_000, 4, 1, "scaling", 2),
    (100_000, 8, 1, "scaling", 2),
    (1_000_000, 4, 1, "scaling", 2),
    (20_000, 32, 1, "scaling", None),
    (20_000, 4, 2000, "scaling", 2),
    (100_000, 4, 500, "scaling", 2),
]


def problem(n: int, k: int, sequences: int = 1) -> tuple[Floats, Ints, Parameters]:
    """Rows from lasting, overlapping states, cut into ragged sequences, and a rough start."""
    rng = np.random.default_rng(n + k)
    truth: Parameters = {
        "initial": np.full(k, 1 / k),
        "transitions": 0.9 * np.eye(k) + 0.1 / k,
        "means": 2.0 * np.arange(k)[:, None],
        "covariances": np.ones((k, 1, 1)),
    }
    x, _ = HMM(Gaussian(), k).sample(truth, n)
    cuts = np.sort(rng.choice(n - 1, sequences - 1, replace=False)) + 1
    rough = {
        "transitions": 0.5 * np.eye(k) + 0.5 / k,
        "means": truth["means"] + rng.normal(0, 0.5, (k, 1)),
    }
    return x, np.diff(cuts, prepend=0, append=n), truth | rough


def ours(x: Floats, lengths: Ints, start: Parameters) -> float:
    model = HMM(Gaussian("diag"), len(start["initial"]))
    return model.fit(x, lengths=lengths, start=start, max_iter=STEPS, tol=0).log_likelihood


def peer(start: Parameters, mode: str = "log") -> GaussianHMM:
    model = GaussianHMM(
        len(start["initial"]),
        covars_prior=0,
        n_iter=STEPS,
        tol=-np.inf,
        init_params="",
        implementation=mode,
    )
    model.startprob_, model.transmat_ = start["initial"], start["transitions"]
    model.means_, model.covars_ = start["means"], start["covariances"][:, 0]
    return model


def hmmlearn(x: Floats, lengths: Ints, start: Parameters, mode: str) -> None:
    peer(start, mode).fit(x, lengths)


def run() -> Iterator[Result]:
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    for n, k, sequences, mode, target in CASES:
        job = problem(n, k, sequences)
        case = f"{n:,} steps, k={k}" + (f", {sequences:,} ragged sequences" * (sequences > 1))
        yield race(case, partial(ours, *job), partial(hmmlearn, *job, mode), PEERS[mode], target)

    for n, k in [(100_000, 2), (100_000, 8), (1_000_000, 4)]:
        x, _, start = problem(n, k)
        trace = HMM(Gaussian(), k).fit(x, start=start, max_iter=0)
        theirs = partial(peer(start).decode, x)
        yield race(f"Viterbi, {n:,} steps, k={k}", trace.labels, theirs, "hmmlearn")

    for n in (100, 1000, 100_000):
        search = partial(HMM(Gaussian(), 3).fit, problem(n, 3)[0])
        yield Result(f"Default start to convergence, {n:,} steps, k=3", duration(*fastest(search)))

    small, large = (peak_megabytes(partial(ours, *problem(n, 4))) for n in (100_000, 1_000_000))
    measured = f"{small:.0f} MB; {large:.0f} MB"
    yield Result("Memory, 100,000 and 1,000,000 steps, k=4", measured, "linear", large < 11 * small)
