"""A saved model as JSON, and back. docs/formats.md describes the file."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, get_args

import numpy as np

from emcore import Binomial, Categorical, Gaussian, Mixture, NegativeBinomial, Poisson, Product
from emcore.arrays import LARGEST_VALUE, Floats
from emcore.distances import Linear
from emcore.families.base import Family
from emview.exports.matching import Column, Holds
from emview.exports.rules import MixtureRule, NearestMean
from emview.exports.saved import SavedModel
from emview.limits import LIMITS
from emview.plain_json import is_array, read_json
from emview.recipe import as_lists
from emview.tables.phrases import listed, quoted

FORMAT, VERSION = "EM Explorer model", 1
MOST_BYTES = 20 * 2**20
MOST_VALUES = 500_000  # Of the parameters. They take under 30 bytes each.

NUMBER = (int, float)
# Each family's name in the file, with the settings that are stored and their JSON types.
FAMILIES: dict[str, tuple[type[Family], dict[str, Any]]] = {
    "gaussian": (
        Gaussian,
        {"covariance": (str,), "standardise": (bool,), "prior": NUMBER, "redundant": (list,)},
    ),
    "binomial": (Binomial, {"trials": (int,), "prior": NUMBER}),
    "poisson": (Poisson, {"prior": NUMBER}),
    "negative_binomial": (NegativeBinomial, {"prior": NUMBER}),
    "categorical": (Categorical, {"prior": NUMBER}),
}


def fits_a_file(model: SavedModel) -> bool:
    values = sum(value.size for value in model.rule.parameters.values())
    texts = json.dumps([vars(column) for column in model.columns] + [model.names])
    return values <= MOST_VALUES and 30 * values + len(texts) < 0.9 * MOST_BYTES


def to_json(model: SavedModel) -> bytes:
    """One line for each field. Numbers keep every digit, so predictions come back the same."""
    rule = model.rule
    fields: dict[str, Any] = {
        "format": FORMAT,
        "version": VERSION,
        "clusters": model.names,
        "columns": [vars(column) for column in model.columns],
    }
    if isinstance(rule, MixtureRule):
        fields |= {"model": "mixture", "parts": [_written(*part) for part in rule.family.parts]}
    else:
        fields |= {"model": "k-means", "distance": as_lists(_linear_fields(rule.transform))}
    fields["parameters"] = as_lists(rule.parameters)
    lines = [f'  "{name}": {json.dumps(v, ensure_ascii=False)}' for name, v in fields.items()]
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def _written(family: Family, columns: Sequence[int]) -> dict[str, Any]:
    name = next(name for name, (kind, _) in FAMILIES.items() if type(family) is kind)
    settings = {setting: getattr(family, setting) for setting in FAMILIES[name][1]}
    return {"family": name, "columns": columns, **settings}


def _linear_fields(transform: Linear) -> dict[str, Any]:
    return {"origin": transform.origin, "scales": transform.scales, "matrix": transform.matrix}


def load_model(raw: bytes | str) -> SavedModel:
    """Read the contents of a saved model's file. Any fault in it raises a ValueError."""
    raw = raw.encode(errors="surrogatepass") if isinstance(raw, str) else raw
    # Parsed JSON takes far more memory than its text, so its items are counted first.
    if len(raw) > MOST_BYTES or sum(map(raw.count, (b",", b"[", b"{"))) > 3 * MOST_VALUES:
        raise ValueError(
            f"This file is too large for a saved model: {MOST_BYTES >> 20} MB at most."
        )
    try:
        fields = read_json(raw)
    except ValueError as problem:
        raise ValueError(f"This file is not a saved model. {problem}") from None
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise ValueError("This file is not a saved model. Save one from the Export tab.")
    version = fields.get("version")
    if type(version) is int and version > VERSION:
        raise ValueError(f"This model has format {version}. Update EM Explorer to read it.")
    try:
        _require(type(version) is int and version == VERSION, "It has no valid version.")
        return _model(fields)
    except ValueError as problem:
        raise ValueError(f"This saved model is damaged. {problem}") from None


def _model(fields: dict[str, Any]) -> SavedModel:
    kind = fields.get("model")
    _require(kind in ("mixture", "k-means"), 'Its "model" must be "mixture" or "k-means".')
    own = "parts" if kind == "mixture" else "distance"
    common = "format", "version", "clusters", "columns", "model", "parameters"
    _require_fields(fields, [*common, own], "The file")
    names = _texts(fields["clusters"], "The clusters' names")
    columns = tuple(map(_column, _items(fields["columns"], "The columns", LIMITS.columns)))
    _require(len(names) <= LIMITS.k, f"It has more than {LIMITS.k} clusters.")
    _require(len({column.name for column in columns}) == len(columns), "Two columns share a name.")
    read = _mixture if kind == "mixture" else _nearest_mean
    return SavedModel(columns, names, read(fields[own], fields["parameters"], len(names), columns))


def _column(fields: Any) -> Column:
    _require_fields(fields, ["name", "holds", "symbols"], "Each column")
    (name,), holds = _texts([fields["name"]], "The columns' names"), fields["holds"]
    _require(holds in get_args(Holds), f"Column {quoted(name)} holds nothing that is known.")
    if holds != "symbols":
        _require(fields["symbols"] == [], f"Column {quoted(name)} cannot have symbols.")
        return Column(name, holds)
    symbols = _texts(fields["symbols"], f"The symbols of {quoted(name)}")
    _require(len(set(symbols)) == len(symbols), f"Column {quoted(name)} repeats a symbol.")
    return Column(name, holds, symbols)


def _mixture(parts: Any, given: Any, k: int, columns: Sequence[Column]) -> MixtureRule:
    family = Product([_part(part, columns) for part in _items(parts, "The parts", len(FAMILIES))])
    _require(family.n_columns == len(columns), "Some column is in none of the parts.")
    _require_fields(given, ["weights", *family.names], "The parameters")
    parameters = {name: _array(value, name) for name, value in given.items()}
    weights = _shaped(parameters["weights"], (k,), "weights")
    _require(weights.min() >= 0 and abs(weights.sum() - 1) < 1e-9, "The weights must sum to 1.")
    for (part, own), values in zip(family.parts, family.split(parameters), strict=True):
        if isinstance(part, Gaussian):  # Before the family could make one number into k matrices.
            covariances = _shaped(values["covariances"], (k, len(own), len(own)), "covariances")
            _require(covariances.diagonal(0, 1, 2).min() >= 0, "A variance is negative.")
    model = Mixture(family, k)
    try:
        with np.errstate(over="raise", invalid="raise"):
            blank = np.full((1, len(columns)), np.nan)
            checked = family.observe(blank).checked(parameters, k, frozenset(parameters))
            for name, value in checked.items():
                # The family forgives the rounding of typed values. A file has none.
                gaps = np.abs(_shaped(parameters[name], value.shape, name) - value)
                _require(gaps.max() <= 1e-9 * np.abs(value).max(), f"The {name} do not add up.")
            model.score(parameters, model.sample(parameters, 100)[0])
    except (FloatingPointError, np.linalg.LinAlgError):
        raise ValueError("Its parameters are too extreme to compute with.") from None
    return MixtureRule(model, parameters)


def _part(fields: Any, columns: Sequence[Column]) -> tuple[Family, list[int]]:
    name = fields.get("family") if isinstance(fields, dict) else None
    _require(name in list(FAMILIES), f"Each part's family must be one of {', '.join(FAMILIES)}.")
    kind, types = FAMILIES[str(name)]
    _require_fields(fields, ["family", "columns", *types], f"The {name} part")
    for setting, allowed in types.items():
        _require(type(fields[setting]) in allowed, f"The {name} part's {setting} is not valid.")
    settings = {setting: fields[setting] for setting in types}
    own = _positions(_items(fields["columns"], "A part's columns", len(columns)), len(columns))
    for column in (columns[c] for c in own):
        suits = (column.holds == "symbols") == (kind is Categorical)
        _require(suits, f"The {name} part cannot take column {quoted(column.name)}.")
    if kind is Categorical:
        settings["symbols"] = tuple(tuple(range(len(columns[c].symbols))) for c in own)
    if kind is Gaussian:
        settings["redundant"] = tuple(sorted(_positions(settings["redundant"], len(own))))
    return kind(**settings), own


def _nearest_mean(distance: Any, given: Any, k: int, columns: Sequence[Column]) -> NearestMean:
    _require(all(column.holds != "symbols" for column in columns), "k-means takes no symbols.")
    _require_fields(distance, ["origin", "scales", "matrix"], "The distance")
    _require_fields(given, ["means"], "The parameters")
    d, matrix = len(columns), distance["matrix"]
    origin, scales = (_shaped(_array(distance[n], n), (d,), n) for n in ("origin", "scales"))
    _require(scales.min() >= 0 and scales.max() > 0, "The scales must be zero or more.")
    if matrix is not None:
        matrix = _array(matrix, "matrix")
        _require(matrix.ndim == 2 and 0 < matrix.shape[1] <= d == len(matrix), "Its matrix is bad.")
    means = _shaped(_array(given["means"], "means"), (k, d), "means")
    transform = Linear(origin, scales, matrix)
    with np.errstate(over="ignore", invalid="ignore"):
        usable = np.abs(transform(means)).max() <= LARGEST_VALUE >= np.abs(origin).max()
    _require(usable, "Its parameters are too extreme to compute with.")
    return NearestMean(transform, {"means": means})


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise ValueError(problem)


def _require_fields(fields: Any, names: Iterable[str], what: str) -> None:
    names, found = list(names), list(fields) if isinstance(fields, dict) else []
    missing = [quoted(name) for name in names if name not in found]
    unknown = [quoted(name) for name in found if name not in names]
    _require(not missing, f"{what} must have {listed(missing)}.")
    _require(not unknown, f"{what} must not have {listed(unknown)}.")


def _items(value: Any, what: str, most: int = MOST_VALUES) -> list[Any]:
    _require(type(value) is list and 0 < len(value) <= most, f"{what} must list 1 to {most:,}.")
    return list(value)


def _texts(value: Any, what: str) -> tuple[str, ...]:
    _require(
        all(type(text) is str and text for text in _items(value, what)), f"{what} must be text."
    )
    return tuple(value)


def _positions(value: list[Any], count: int) -> list[int]:
    valid = all(type(position) is int and 0 <= position < count for position in value)
    _require(valid and len(set(value)) == len(value), "A part names a column that is not there.")
    return value


def _array(value: Any, name: str) -> Floats:
    _require(is_array(value), f"The {name} must be numbers.")
    try:
        return np.array(value, dtype=np.float64)
    except ValueError:
        raise ValueError(f"The rows of the {name} differ in length.") from None


def _shaped(array: Floats, shape: tuple[int, ...], name: str) -> Floats:
    _require(array.shape == shape, f"The {name} must have the shape {shape}, not {array.shape}.")
    return array
