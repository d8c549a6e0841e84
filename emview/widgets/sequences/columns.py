"""Which columns of the visitor's table are the series, the time and the sequence's id."""

from dataclasses import replace

from emview import changes
from emview.options import Choice, Several
from emview.sequences.order import repeats, splitting_column
from emview.sequences.suggestions import suitable_chains
from emview.tables import Role, Table
from emview.widgets.controls import controls
from emview.widgets.memory import remembered
from emview.widgets.sequences.workspace import SEQUENCES

NONE = ""
SAMPLE_ROWS = 200_000  # Enough to tell whether a column repeats.


def column_controls() -> None:
    dataset = SEQUENCES.dataset()
    table = dataset.table

    def survey() -> tuple[str, list[str]]:
        split, head = splitting_column(table) or NONE, table.frame.head(SAMPLE_ROWS)
        return split, [name for name in table.roles if name == split or repeats(head[name])]

    split, ids = remembered("sequence ids", dataset.key, survey)
    every = {name: name for name in table.roles}
    options = [
        Several(name="series", label="Series", default=[], choices=every),
        Choice(
            name="time",
            label="Order by",
            default=NONE,
            choices={NONE: "Row"} | every,
            half=True,
            help="The time column. Rows are sorted by it, earliest first.",
        ),
        Choice(
            name="id",
            label="Split by",
            default=NONE,
            choices={NONE: "Nothing"} | {name: name for name in ids},
            half=True,
            help="Each value of this column is a sequence of its own. All share one model.",
        ),
    ]
    values = {"series": table.features, "time": [*table.columns("time"), NONE][0], "id": split}
    controls(options, values, _choose, "sequences-columns")


def _choose(part: str, value: str | list[str]) -> None:
    recipe, before = SEQUENCES.recipe, SEQUENCES.dataset().table
    recipe = replace(recipe, roles=recipe.roles | _roles(before, part, value))
    after = SEQUENCES.dataset(recipe).table
    if before.features != after.features:
        recipe = changes.without_listed_start(recipe)
        recipe = changes.still_suitable(recipe, suitable_chains(before), suitable_chains(after))
    SEQUENCES.set(recipe.with_look(sequence=None).with_options(left_out=[]))


def _roles(table: Table, part: str, value: str | list[str]) -> dict[str, Role]:
    roles: dict[str, Role]
    if isinstance(value, list):
        roles = {name: "ignored" for name in table.features if name not in value}
        for name in set(value) - set(table.features):
            roles[name] = "category" if table.kind(name) == "text" else "feature"
        return roles
    role: Role = "time" if part == "time" else "id"
    roles = dict.fromkeys(table.columns(role), "ignored")
    return roles | {value: role} if value != NONE else roles
