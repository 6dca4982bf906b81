"""Score models against human ratings."""

import csv
import sys
import warnings
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from sklearn.exceptions import UndefinedMetricWarning
from sklearn.utils import Bunch

from sklearn_compdist import experiments
from sklearn_compdist._validation import check_option
from sklearn_compdist._wording import printable
from sklearn_compdist.cli._console import print_json
from sklearn_compdist.cli._options import add_model_options, open_corpus, user_path
from sklearn_compdist.cli._outputs import check_outputs, write_output
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.datasets import Task, load_tasks
from sklearn_compdist.experiments import Evaluation
from sklearn_compdist.lexicon import Lexicon

_OUTPUTS = {
    "csv": "write the records as CSV",
    "latex": "write the tables as LaTeX",
    "report": "write one HTML page with the tables, plots, settings and words not covered",
}


def add_arguments(parser: ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument(
        "ratings", nargs="+", metavar="RATINGS", help="files of rated pairs or other tasks"
    )
    parser.add_argument(
        "--models",
        nargs="+",
        metavar="MODEL",
        help=f"all, any of {', '.join(experiments.MODEL_NAMES)}, or a sentence transformer's "
        "name or folder (default: those of the preset)",
    )
    parser.add_argument(
        "--pattern", help="the roles of the words in plain phrases, as in 'subject verb object'"
    )
    parser.add_argument(
        "--parser",
        metavar="NAME",
        help="the spaCy pipeline that parses texts, such as en_core_web_sm",
    )
    parser.add_argument(
        "--columns",
        type=_columns,
        metavar="NAME=COLUMN,...",
        help="the columns that are not recognised, by header or by number from 1, as in "
        "word1=cue,word2=target,rating=5",
    )
    for name, purpose in _OUTPUTS.items():
        parser.add_argument(f"--{name}", type=user_path, metavar="FILE", help=purpose)
    parser.add_argument(
        "--overwrite", action="store_true", help="replace files that this command did not write"
    )


def run(arguments: Namespace) -> None:
    # All that can be refused is refused before the long work starts.
    models = _models(arguments.models, arguments.preset)
    outputs = {f"--{name}": path for name in _OUTPUTS if (path := getattr(arguments, name))}
    inputs = list(map(user_path, arguments.ratings))
    check_outputs(outputs, inputs, user_path(arguments.corpus), arguments.overwrite)
    corpus = open_corpus(arguments.corpus)
    load = partial(load_tasks, pattern=arguments.pattern, columns=arguments.columns)
    tasks = [task for path in arguments.ratings for task in load(path).values()]
    formats: dict[str, Callable[[list[Evaluation]], str]] = {
        "--csv": experiments.to_csv,
        "--latex": experiments.to_latex,
    }
    if arguments.report:
        from sklearn_compdist.cli._report import to_html

        formats["--report"] = partial(to_html, corpus=corpus, preset=arguments.preset)

    # The tables name the undefined scores themselves.
    with warnings.catch_warnings(action="ignore", category=UndefinedMetricWarning):
        evaluations = run_and_print(
            corpus,
            tasks,
            models,
            arguments.preset,
            arguments.n_jobs,
            parser=arguments.parser,
            as_json=arguments.json,
        )
        for option, path in outputs.items():
            write_output(option, path, formats[option](evaluations), arguments.overwrite)


def _columns(text: str) -> dict[str, Any]:
    """The `columns` of `load_ratings`. A name that is repeated gets a list."""
    named: dict[str, list[str | int | None]] = {}
    for item in next(csv.reader([text], skipinitialspace=True)) or [""]:
        name, equals, column = map(str.strip, item.partition("="))
        if not (name and equals):
            raise ArgumentTypeError(f"expected NAME=COLUMN, as in rating=score, got {item!r}")
        named.setdefault(name, []).append(int(column) if column.isdecimal() else column or None)
    return {name: found[0] if len(found) == 1 else found for name, found in named.items()}


def _models(names: list[str] | None, preset: str) -> list[str] | None:
    if names is None:
        return None
    models: list[str] = []
    listed = [[text] if Path(text).is_dir() else text.replace(",", " ").split() for text in names]
    for name in list(chain.from_iterable(listed)) or [""]:
        if not experiments.names_peer(name):
            name = name.lower()
            check_option(name, "--models", ("all", *experiments.MODEL_NAMES))
        every = *experiments.MODELS, *experiments.default_models(preset)
        models += every if name == "all" else [name]
    return list(dict.fromkeys(models))


def run_and_print(
    corpus: Corpus | Lexicon,
    tasks: Sequence[Task | Bunch],
    models: Sequence[str] | None,
    preset: str,
    n_jobs: int,
    *,
    parser: str | None = None,
    as_json: bool = False,
) -> list[Evaluation]:
    """Print each task's tables as soon as they are ready, or all records at the end."""
    evaluations = []
    for task in tasks:
        result = experiments.evaluate(
            corpus, task, models=models, preset=preset, parser=parser, n_jobs=n_jobs
        )
        evaluations.append(result)
        if as_json:
            for note in result.notes():
                print(f"{printable(result.name)}: {note}", file=sys.stderr)
        else:
            print(experiments.to_text(result), end="\n\n", flush=True)
    if as_json:
        print_json(experiments.to_records(evaluations))
    else:
        print("\n".join(experiments.legend(evaluations)))
    return evaluations
