"""Times as even ticks, so that a missing step can be told from a weekend or a long month."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from emcore.arrays import Floats, Ints
from emview.tables.table import as_floats

PERIOD = r"^(\d{4}) ?(?:[-/.年M](\d{1,2})月?|[- ]?Q([1-4]))$"  # 2024-03, 2024年3月, 2024Q1
SLACK = 0.05  # Of a step. A day is 4% longer when the clocks go back.
FEWEST_WEEKDAYS = 10  # Fewer dates may miss the weekends by chance.


class Clock(NamedTuple):
    ticks: Floats
    times: Callable[[Floats], Any]  # The times that other ticks stand for.
    unit: str = "step"


def as_times(cells: pd.Series) -> pd.Series | None:
    """Numbers or dates, or None for text whose order cannot be known."""
    if cells.dtype.kind in "biufM":
        return cells
    if not cells.dropna().head(100).str.match(PERIOD).all():
        return None
    year, month, quarter = (part for _, part in cells.str.extract(PERIOD).astype(float).items())
    parts = pd.DataFrame({"year": year, "month": month.fillna(3 * quarter - 2), "day": 1})
    dates: pd.Series = pd.to_datetime(parts, errors="coerce")
    return dates if dates.count() == cells.count() else None


def clock_of(times: pd.Series) -> Clock:
    """For numbers or dates without blanks."""
    if times.dtype.kind != "M":
        return Clock(as_floats(times), lambda ticks: ticks.round(12).astype(times.to_numpy().dtype))
    zone, days = times.dt.tz, times.dt.tz_localize(None).to_numpy().astype("M8[D]")
    distinct = np.unique(days)

    def local(dates: NDArray[Any]) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(dates).tz_localize(zone, ambiguous="NaT", nonexistent="NaT")

    def on_weekdays(ticks: Floats) -> pd.DatetimeIndex:
        return local(np.busday_offset(distinct[0], ticks.round().astype(int)))

    def in_months(ticks: Floats) -> pd.DatetimeIndex:
        return local(ticks.round().astype(int).astype("M8[M]"))

    def exactly(ticks: Floats) -> pd.DatetimeIndex:
        return pd.to_datetime(ticks, unit="D", utc=True).round("ms").tz_convert(zone)

    apart = np.diff(distinct).astype(int)
    if len(apart) and len(distinct) == times.nunique():
        if apart.min() >= 26 and len(set(apart)) > 1:
            return Clock(days.astype("M8[M]").astype(float), in_months)
        if apart.min() == 1 and len(distinct) >= FEWEST_WEEKDAYS and np.is_busday(distinct).all():
            return Clock(np.busday_count(distinct[0], days).astype(float), on_weekdays, "weekday")
    return Clock(as_floats(times), exactly)


def strides(intervals: Floats) -> Ints | None:
    """How many usual steps each interval spans, or None if the times are not evenly spaced."""
    usual = np.quantile(intervals, 0.5, method="lower")
    if not np.isfinite(intervals).all() or intervals.min() <= 0:
        return None
    # More holes than rows is no even series: 20240131 to 20240201 is one day, not 70.
    if intervals.sum() > 2 * usual * (len(intervals) + 1):
        return None
    whole = np.maximum(1, np.round(intervals / usual))
    return whole.astype(np.intp) if np.abs(intervals / usual - whole).max() <= SLACK else None
