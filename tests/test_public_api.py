"""Every public name is documented, with an example."""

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
def test_class_or_function_has_an_example(name):
    assert examples(DEFINITIONS[name])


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
