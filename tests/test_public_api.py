"""Every public name is documented, and subpackages use only each other's public names."""

import ast
import doctest
import inspect
import re
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import pytest

import sklearn_compdist

REFERENCE = (Path(__file__).parents[1] / "docs" / "api.md").read_text(encoding="utf-8")
SUBMODULES = [
    module.name
    for module in iter_modules(sklearn_compdist.__path__)
    if not module.name.startswith("_")
]
MODULES = [sklearn_compdist, *(import_module(f"sklearn_compdist.{name}") for name in SUBMODULES)]
PUBLIC = {name: getattr(module, name) for module in MODULES for name in module.__all__}
DEFINITIONS = {name: value for name, value in PUBLIC.items() if hasattr(value, "__qualname__")}


def examples(value):
    return doctest.DocTestParser().get_examples(value.__doc__ or "")


@pytest.mark.parametrize("name", DEFINITIONS)
def test_class_or_function_is_documented(name):
    value = DEFINITIONS[name]
    assert value.__doc__
    is_estimator = inspect.isclass(value) and callable(getattr(value, "fit", None))
    assert examples(value) or not is_estimator or name in ("Space", "TensorBuilder")


def private_imports(source, subpackage):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for name in (prefix + alias.name for alias in node.names):
                found = re.match(r"sklearn_compdist\.([a-z]\w*)\.(.+\.)?_", name)
                if getattr(node, "level", 0) or (found and found[1] != subpackage):
                    yield name


def test_no_subpackage_imports_what_is_private_to_another():
    offence = "from sklearn_compdist.space._base import Space\nimport sklearn_compdist.cli._main"
    assert len(list(private_imports(offence, "phrases"))) == 2
    root = Path(sklearn_compdist.__file__).parent
    for path in root.rglob("*.py"):
        assert not list(private_imports(path.read_bytes(), path.relative_to(root).parts[0])), path


@pytest.mark.parametrize("name", sorted(PUBLIC.keys() - DEFINITIONS.keys()))
def test_constant_has_an_example(name):
    """A constant cannot have a docstring, so the API reference describes it and uses it."""
    assert f"{name}` |" in REFERENCE
    assert name in "".join(re.findall("```python(.*?)```", REFERENCE, re.DOTALL))


@pytest.mark.parametrize("name", [name for name in PUBLIC if inspect.isclass(PUBLIC[name])])
def test_public_methods_have_docstrings(name):
    methods = inspect.getmembers(
        PUBLIC[name], lambda m: inspect.isfunction(m) or inspect.ismethod(m)
    )
    assert not [key for key, method in methods if key[0] != "_" and not inspect.getdoc(method)]


@pytest.mark.parametrize("name", SUBMODULES)
def test_module_is_in_the_api_reference(name):
    assert re.search(rf"^ +{name}$", REFERENCE, re.MULTILINE)
