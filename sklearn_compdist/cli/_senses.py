"""Show the senses of words."""

from argparse import ArgumentParser, Namespace

from sklearn.utils import check_scalar

from sklearn_compdist import experiments
from sklearn_compdist.cli._console import print_json
from sklearn_compdist.cli._options import add_model_options, open_corpus
from sklearn_compdist.cli._tables import format_senses
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.lexicon import Lexicon
from sklearn_compdist.senses import Sense, WardPearsonSenseInducer


def add_arguments(parser: ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument("words", nargs="+", metavar="WORD", help="as in draw or draw/VERB")
    parser.add_argument(
        "--n-senses", type=int, metavar="N", help="default: the best number from 2 to 10"
    )


def run(arguments: Namespace) -> None:
    corpus = open_corpus(arguments.corpus)
    found = describe(
        corpus, arguments.words, arguments.preset, arguments.n_jobs, arguments.n_senses
    )
    if arguments.json:
        print_json([sense._asdict() for word in found for sense in word])
    else:
        print("\n\n".join(map(format_senses, found)))


def describe(
    corpus: Corpus | Lexicon,
    words: list[str],
    preset: str,
    n_jobs: int,
    n_senses: int | None = None,
) -> list[list[Sense]]:
    inducer = WardPearsonSenseInducer()
    if n_senses is not None:
        check_scalar(n_senses, "--n-senses", int, min_val=1)
        inducer.set_params(min_senses=n_senses, max_senses=n_senses)
    model = experiments.make_model(corpus, "verb-only", preset=preset, n_jobs=n_jobs)
    encoder = model["words"].set_params(senses=inducer).fit()
    return [encoder.describe_senses(word) for word in words]
