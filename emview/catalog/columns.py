"""Which of a table's columns suit which family."""

from collections.abc import Sequence

from emview.inputs import Inputs, gather
from emview.tables import Table

MOST_SYMBOLS = 100  # Whole numbers with more values than this are amounts, not answers.


def count_columns(table: Table, large_too: bool = False) -> list[str]:
    """Whole numbers that behave like tallies: small, reaching towards 0, and at least as spread as
    a Poisson's. Ages, prices and ratings are whole numbers too, and fail one of these.

    large_too: also large ones with a long upper tail, which only a fit can tell from measures.
    """

    def is_tally(name: str) -> bool:
        column = table.frame[name].head(20_000)
        mean = column.mean()
        suits = 0 < mean <= 30 or (large_too and column.astype(float).agg("skew") > 0.5)
        return bool(suits and column.min() <= mean / 3 and column.var() >= 0.8 * mean)

    return [n for n in table.columns("feature") if table.kind(n) == "count" and is_tally(n)]


def most_successes(table: Table) -> int:
    whole = [name for name in table.columns("feature") if table.kind(name) == "count"]
    return min(10**9, max((int(table.frame[name].max()) for name in whole), default=1))


def mixed_inputs(table: Table, counts: Sequence[str]) -> Inputs:
    """Every fitted column. A column of 0 and 1 counts as words: a Gaussian would collapse on it."""
    numbers = [n for n in table.columns("feature") if table.kind(n) != "binary" or n in counts]
    words = [name for name in table.features if name not in numbers]
    if not table.features:
        raise ValueError("No column is marked to be fitted. Change the roles on the Data page.")
    return gather(table, numbers, words)


def word_inputs(table: Table) -> Inputs:
    """Categories, and whole numbers with few enough values to be answers."""
    words = [
        name
        for name in table.features
        if table.roles[name] == "category"
        or (table.kind(name) in ("count", "binary") and table.frame[name].nunique() <= MOST_SYMBOLS)
    ]
    if not words:
        raise ValueError(
            "This method needs columns of words or a few whole numbers, and this table has none. "
            "Choose a method for numbers, or change the columns' roles on the Data page."
        )
    return gather(table, [], words)
