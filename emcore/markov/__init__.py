"""Hidden Markov models: a family of emissions, with a Markov chain for the hidden states."""

from emcore.markov.model import HMM, SequenceScores
from emcore.markov.summaries import Episodes, durations, episodes, filtered, next_state_odds
from emcore.markov.tables import HandTables, hand_tables

__all__ = [
    "HMM",
    "Episodes",
    "HandTables",
    "SequenceScores",
    "durations",
    "episodes",
    "filtered",
    "hand_tables",
    "next_state_odds",
]
