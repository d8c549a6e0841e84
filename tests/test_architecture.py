"""Data flows bytes → table → arrays and recipe → trace → figures → page. Imports point back."""

import ast
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# Earlier layers may not import later ones. Other modules of emview sit with the catalog.
LAYERS = [
    ["emcore"],
    ["emview.limits", "emview.palette", "emview.tables", "emview.player"],
    ["emview"],
    ["emview.figures"],
    ["emview.lessons", "emview.exports", "emview.working"],
    ["emview.widgets", "emview.launcher"],
]


def modules(package):
    for file in sorted((ROOT / package).rglob("*.py")):
        yield ".".join(file.relative_to(ROOT).with_suffix("").parts), file


def imports(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{file} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def layer(module):
    found = [
        (len(prefix), number)
        for number, prefixes in enumerate(LAYERS)
        for prefix in prefixes
        if f"{module}.".startswith(f"{prefix}.")
    ]
    return max(found)[1] if found else -1


def test_emcore_imports_only_numpy_and_the_standard_library():
    used = {name.split(".")[0] for _, file in modules("emcore") for name in imports(file)}
    assert used - sys.stdlib_module_names == {"numpy", "emcore"}


@pytest.mark.parametrize("package", ["emcore", "emview"])
def test_imports_point_against_the_flow_of_data(package):
    wrong = [
        (module, name)
        for module, file in modules(package)
        for name in imports(file)
        if layer(name) > layer(module)
    ]
    assert wrong == []


def test_only_widgets_and_the_launcher_import_streamlit():
    users = {
        layer(module)
        for module, file in modules("emview")
        if any(name.startswith("streamlit") for name in imports(file))
    }
    assert users == {len(LAYERS) - 1}
