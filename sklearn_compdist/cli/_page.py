"""Fill the template of an HTML page, in which all values stay text."""

from importlib.resources import files
from typing import Any

from sklearn_compdist._plot_extra import plot_extra
from sklearn_compdist._wording import printable

with plot_extra():
    from jinja2 import Environment, StrictUndefined


def render(template: str, **values: Any) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["printable"] = printable
    environment.filters["lines"] = lambda text: "\n".join(map(printable, text.split("\n")))
    text = files(__package__).joinpath(template).read_text(encoding="utf-8")
    return environment.from_string(text).render(values)
