"""Show the senses of words."""

import json
from argparse import ArgumentParser, Namespace

from sklearn_compdist import experiments
from sklearn_compdist.cli._options import add_model_options
from sklearn_compdist.cli._tables import format_senses
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.senses import Sense


def add_arguments(parser: ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument("words", nargs="+", metavar="WORD", help="as in draw or draw/VERB")


def run(arguments: Namespace) -> None:
    corpus = Corpus.load(arguments.corpus)
    found = describe(corpus, arguments.words, arguments.preset, arguments.n_jobs)
    if arguments.json:
        print(json.dumps([sense._asdict() for word in found for sense in word], indent=2))
    else:
        print("\n\n".join(map(format_senses, found)))


def describe(corpus: Corpus, words: list[str], preset: str, n_jobs: int) -> list[list[Sense]]:
    model = experiments.make_model(corpus, "verb-only", senses=True, preset=preset, n_jobs=n_jobs)
    encoder = model["words"].fit()
    return [encoder.describe_senses(word) for word in words]
