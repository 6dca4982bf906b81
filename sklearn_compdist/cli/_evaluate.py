"""Score models against human ratings."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from sklearn.utils import Bunch

from sklearn_compdist import experiments
from sklearn_compdist._validation import check_option
from sklearn_compdist.cli._options import add_model_options
from sklearn_compdist.cli._tables import LEGEND, format_results
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.datasets import load_rating_sets


def add_arguments(parser: ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument("ratings", nargs="+", metavar="RATINGS", help="files of rated pairs")
    parser.add_argument(
        "--models",
        nargs="+",
        metavar="MODEL",
        help=f"all, or any of {', '.join(experiments.MODELS)} (default: the first seven)",
    )
    parser.add_argument(
        "--pattern", help="the roles of the words in plain phrases, as in 'subject verb object'"
    )


def run(arguments: Namespace) -> None:
    models = _models(arguments.models, arguments.preset)
    corpus = Corpus.load(arguments.corpus)
    # Every file is read before the long work starts.
    rated_sets = [
        rated
        for path in arguments.ratings
        for rated in load_rating_sets(path, per_rater=True, pattern=arguments.pattern).values()
    ]
    report(corpus, rated_sets, models, arguments.preset, arguments.n_jobs, arguments.json)


def _models(names: list[str] | None, preset: str) -> Sequence[str]:
    if names is None:
        return experiments.default_models(preset)
    names = " ".join(names).replace(",", " ").lower().split()
    for name in names:
        check_option(name, "--models", ("all", *experiments.MODELS))
    return experiments.MODELS if "all" in names else list(dict.fromkeys(names))


def report(
    corpus: Corpus,
    rated_sets: list[Bunch],
    models: Sequence[str],
    preset: str,
    n_jobs: int,
    as_json: bool,
) -> None:
    records = []
    for rated in rated_sets:
        results = experiments.evaluate(corpus, rated, models=models, preset=preset, n_jobs=n_jobs)
        records += results
        if not as_json:
            print(format_results(rated, results, models), end="\n\n", flush=True)
    print(json.dumps(records, indent=2, allow_nan=False) if as_json else LEGEND)
