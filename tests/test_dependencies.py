"""The declared dependencies are exactly those that the source imports."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from sklearn_compdist.datasets import load_ratings

ROOT = Path(__file__).parents[1]
RUNTIME_EXTRAS = ("dask", "excel", "neural", "plot", "spacy")


def imported_packages():
    for path in (ROOT / "sklearn_compdist").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def normalised(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


def test_declared_dependencies_are_the_imported_ones():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [line for extra in RUNTIME_EXTRAS for line in project["optional-dependencies"][extra]]
    declared = {normalised(line) for line in project["dependencies"] + extras}

    packages = set(imported_packages()) - {"sklearn_compdist", *sys.stdlib_module_names}
    distributions = packages_distributions()
    assert {normalised(distributions.get(name, [name])[0]) for name in packages} == declared


@pytest.mark.parametrize("name, package", [("a.xlsx", "openpyxl"), ("a.ods", "python_calamine")])
def test_a_workbook_names_the_extra_that_it_needs(tmp_path, monkeypatch, name, package):
    (tmp_path / name).write_bytes(b"PK")
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(ImportError, match=rf"needs {package}.*sklearn-compdist\[excel\]"):
        load_ratings(tmp_path / name)
