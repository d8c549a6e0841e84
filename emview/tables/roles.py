"""Propose a role for each column from its name and its values.

A name alone is never enough: "time" may be a reaction time, and "index" a price index.
"""

import re
from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from emcore.arrays import Floats
from emview.tables.phrases import quoted
from emview.tables.table import Kind, Role, as_floats

MOST_SYMBOLS = 100
FEWEST_ROWS_FOR_A_PATTERN = 5

# Matched against a whole name, in lower case with single spaces between its words.
UNNAMED = r"column \d+|unnamed \d+|"
ID = (
    r"(.* )?(id|uuid|guid|zip|zip ?code|post(al)? ?code|phone|phone number|ssn|sku|isbn)|id .*"
    r"|(user|customer|cust|patient|student|order|item|product|row|sample|subject)id|row ?names?"
    r"|.*(编号|編號|序号|序號|学号|學號|工号|账号|帐号|卡号|单号|证号|考号|行号|编码|代码"
    r"|会员号|會員號|户号|戶號|顾客号|流水号|病历号|住院号|邮编|电话|手机号|号码|[^a-z]id)"
)
ID_IF_UNIQUE = (
    r"(.* )?(no|nr|number|num|code|key)|index|idx|row|obs|observation|case|record|serial"
    r"|name|姓名|名称|样本|样本号|索引"
)
ID_IF_IN_RUNS = r"sequence|seq|series|session|subject|participant|sample|序列"
TIME = (
    r"t|(.* )?(time|date|datetime|timestamp|year|month|week|day)|time .*|hour|quarter|step|period"
    r"|yr|年|月|日|.*(时间|时刻|日期|年份|年度|月份|季度)"
)
YEAR = r"year|yr|年|年份|年度"
LABEL = (
    r"(.* )?(truth|labels?|species)|(true )?(class|cluster)( id)?|target|variety|cultivar"
    r"|diagnosis|好瓜|.*(标签|标记)|类别|類別|分类|品种|种类"
)
LABEL_IF_LAST = r"y|group|type|category|quality|outcome|result|component|state|类型|组别|结果"
SYMBOL = r"symbol|符号"
FREQUENCY = r"freq|frequency|frequencies|counts?|n|频数|頻數|频率|频次|次数|人数|个数|计数"
WEIGHT = r"(sample|row|case|sampling|survey) weights?|权重|权数"


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200])
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def names_an_id(name: str) -> bool:
    return re.fullmatch(ID, _words(name)) is not None


class Column:
    """What the rules below ask about a column, each worked out only if asked."""

    def __init__(self, name: str, cells: pd.Series, kind: Kind) -> None:
        self.name, self.cells, self.kind = name, cells, kind
        self.words = _words(name)
        self.filled = int(cells.count())
        self.numeric = kind not in ("text", "date")
        self.discrete = kind in ("text", "count", "binary")

    def named(self, pattern: str) -> bool:
        return re.fullmatch(pattern, self.words) is not None

    @cached_property
    def distinct(self) -> int:
        return int(self.cells.nunique())

    @property
    def unique(self) -> bool:
        return self.distinct == self.filled

    @property
    def repeats(self) -> bool:
        """Few enough different values to be classes."""
        return self.distinct <= min(MOST_SYMBOLS, max(self.filled / 2, min(self.filled - 1, 5)))

    @property
    def steps(self) -> Floats:
        with np.errstate(over="ignore"):
            return np.diff(as_floats(self.cells.dropna()))

    @property
    def in_runs(self) -> bool:
        """Equal values sit together."""
        codes = pd.factorize(self.cells.dropna())[0]
        return bool((np.diff(codes) >= 0).all())

    @property
    def ordered(self) -> bool:
        """Rises or falls throughout, or starts afresh from one value for each sequence."""
        values, steps = as_floats(self.cells.dropna()), self.steps
        restarts = values[1:][steps < 0]
        afresh = (restarts == values[0]).all() and 2 * (steps > 0).sum() > len(values)
        return bool((steps >= 0).all() or (steps <= 0).all() or afresh)

    @property
    def years(self) -> bool:
        return self.kind == "count" and 1500 <= self.cells.min() <= self.cells.max() <= 2200

    @property
    def row_numbers(self) -> bool:
        """Consecutive whole numbers: in order, shuffled, or with a few rows deleted."""
        if self.kind != "count" or self.filled < 3:
            return False
        low, span = self.cells.min(), self.cells.max() - self.cells.min() + 1
        if not self.filled <= span <= 1.25 * self.filled:
            return False
        if self.filled < FEWEST_ROWS_FOR_A_PATTERN:
            return bool(low <= 1 and (self.steps == 1).all())
        if span == self.filled and low <= 1 and self.filled >= 10:
            return self.unique
        return bool((self.steps > 0).all())

    @property
    def bins(self) -> bool:
        """Evenly spaced values, apart from open ends and bins left out for being empty."""
        if not self.numeric or self.filled < FEWEST_ROWS_FOR_A_PATTERN:
            return False
        steps = self.steps
        even = np.isclose(steps, np.median(steps), rtol=0.02, atol=0)
        return bool(((steps > 0).all() or (steps < 0).all()) and even.mean() >= 0.7)

    @property
    def weights(self) -> bool:
        complete = self.numeric and self.filled == len(self.cells)
        return bool(complete and self.cells.min() >= 0 and self.cells.max() > 0)


def propose(frame: pd.DataFrame, kinds: Mapping[str, Kind]) -> tuple[dict[str, Role], list[str]]:
    """A role for each column, and notes on the choices that a user might not expect."""
    columns = [Column(name, frame[name], kind) for name, kind in kinds.items()]
    roles = {column.name: _role(column, column is columns[0]) for column in columns}
    _find_index(columns, roles)
    notes = _find_weight(columns, roles)
    _find_label(columns, roles)
    for role in ("label", "time"):
        for name in [name for name in roles if roles[name] == role][1:]:
            roles[name] = "ignored"
    _keep_something_to_fit(columns, roles)
    notes += [
        f"Column {quoted(column.name)} is not fitted: its text has {column.distinct:,} "
        "different values, too many for a category."
        for column in columns
        if roles[column.name] == "ignored"
        and column.kind == "text"
        and not column.repeats
        and column.distinct > 1
    ]
    return roles, notes


def _role(column: Column, first: bool) -> Role:
    if not column.filled:
        return "ignored"
    if column.kind == "date":
        return "time" if column.ordered else "ignored"
    if column.named(LABEL) and (column.repeats or column.kind == "text") and not column.unique:
        return "label"
    if _is_id(column):
        return "id"
    if column.kind == "text":
        if column.repeats:
            return "category" if column.distinct > 1 else "ignored"
        if column.unique and column.named(TIME):
            return "time"
        return "id" if column.unique and first else "ignored"
    if column.named(TIME) and column.ordered:
        return "time"
    if column.named("timestamp") or (column.named(YEAR) and column.years):
        return "ignored"
    if column.row_numbers:
        return "time" if column.years else "id"
    return "category" if column.named(SYMBOL) and column.repeats else "feature"


def _is_id(column: Column) -> bool:
    return column.discrete and (
        column.named(ID)
        or (column.named(ID_IF_UNIQUE) and column.unique)
        or (column.named(ID_IF_IN_RUNS) and (column.unique or column.in_runs))
    )


def _find_index(columns: list[Column], roles: dict[str, Role]) -> None:
    """pandas and R save their row numbers first and with no name, even after rows are filtered."""
    first, *others = columns
    nameless = first.named(UNNAMED) and not all(column.named(UNNAMED) for column in others)
    if nameless and first.kind == "count" and roles[first.name] == "feature":
        roles[first.name] = "id"


def _find_weight(columns: list[Column], roles: dict[str, Role]) -> list[str]:
    """Binned data is a column of bins and a column of counts; elsewhere a count is a feature."""
    measured = [
        column
        for column in columns
        if column.numeric and roles[column.name] in ("feature", "id") and not _is_id(column)
    ]
    for column in measured:
        if not (column.named(f"{FREQUENCY}|{WEIGHT}") and column.weights):
            continue
        others = [other for other in measured if other is not column]
        values = [other for other in others if roles[other.name] == "feature"] or others
        if not values or roles[column.name] == "id":
            continue
        if column.named(WEIGHT) or (len(values) == 1 and values[0].bins):
            roles[column.name] = "weight"
            if len(values) == 1:
                roles[values[0].name] = "feature"
            return [
                f"Column {quoted(column.name)} is the row weight: each row counts that many times."
            ]
        if not column.named("n"):
            return [
                f"If {quoted(column.name)} says how many times each row occurred, "
                "give it the role of weight."
            ]
    return []


def _find_label(columns: list[Column], roles: dict[str, Role]) -> None:
    """By custom the class comes last, after the measurements."""
    last = columns[-1]
    fitted = [column for column in columns[:-1] if roles[column.name] in ("feature", "category")]
    if "label" in roles.values() or roles[last.name] not in ("feature", "category"):
        return
    signs = last.kind == "number" and last.cells.dropna().isin([-1, 1]).all()
    if not (fitted and (last.discrete or signs) and last.repeats and last.distinct > 1):
        return
    measurements = any(column.kind == "number" for column in fitted)
    if last.kind == "text":
        is_label = last.named(LABEL_IF_LAST) or (measurements and last.named(UNNAMED))
    else:
        classes = last.distinct == 2 or (last.distinct <= 10 and last.in_runs)
        is_label = measurements and classes and last.named(f"{LABEL_IF_LAST}|{UNNAMED}")
    if is_label:
        roles[last.name] = "label"


def _keep_something_to_fit(columns: list[Column], roles: dict[str, Role]) -> None:
    if {"feature", "category"} & set(roles.values()):
        return
    usable = [
        column
        for column in columns
        if column.filled and not _is_id(column) and (column.kind != "text" or column.repeats)
    ]
    if usable:
        order = ["ignored", "time", "id", "label", "weight"]
        best = min(reversed(usable), key=lambda column: order.index(roles[column.name]))
        roles[best.name] = "category" if best.kind == "text" else "feature"
