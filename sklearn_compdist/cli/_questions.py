"""What the commands that put a question to a model share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from sklearn_compdist._wording import printable
from sklearn_compdist.cli._console import print_json
from sklearn_compdist.cli._options import add_model_options, open_corpus
from sklearn_compdist.experiments import make_model


def add_question_options(parser: ArgumentParser, *, senses: bool = False, n: bool = False) -> None:
    add_model_options(parser)
    parser.add_argument("--model", default="best", help="such as additive (default: best)")
    parser.add_argument("--parser", help="a spaCy pipeline (default: the built-in English parser)")
    parser.set_defaults(senses=False)
    if senses:
        parser.add_argument("--senses", action="store_true", help="disambiguate the words")
    if n:
        parser.add_argument("-n", type=int, default=10, help="how many answers (default: 10)")


def nonblank(text: str) -> str:
    if not text.strip():
        raise ArgumentTypeError("the text is empty")
    return text


def fit_model(arguments: Namespace, text: str) -> Pipeline:
    """Named models learn nothing from the pairs, so any one pair fits them."""
    settings = {name: getattr(arguments, name) for name in ("senses", "preset", "n_jobs")}
    model = make_model(open_corpus(arguments.corpus), arguments.model, **settings)
    return model.set_params(words__parser=arguments.parser).fit([(text, text)])


def print_answer(answer: Any, as_json: bool) -> None:
    if as_json:
        print_json(_as_json(answer))
    else:
        print("\n".join(map(printable, str(answer).split("\n"))))


def print_ranking(ranking: list[tuple[str, float]], keys: tuple[str, str], as_json: bool) -> None:
    if as_json:
        print_json([dict(zip(keys, entry, strict=True)) for entry in ranking])
    else:
        print(*(f"{score:6.3f}  {printable(text)}" for text, score in ranking), sep="\n")


def _as_json(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        return {name: _as_json(item) for name, item in value._asdict().items()}
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value
