"""Run the whole experiment on synthetic data, offline."""

from argparse import ArgumentParser, Namespace

from sklearn_compdist import experiments
from sklearn_compdist.cli._evaluate import run_and_print
from sklearn_compdist.cli._senses import describe
from sklearn_compdist.cli._tables import format_senses
from sklearn_compdist.datasets import make_corpus, make_ratings


def add_arguments(parser: ArgumentParser) -> None:
    """The demo takes none of its own."""


def run(arguments: Namespace) -> None:
    world = make_corpus()
    print(
        f"This demo runs on synthetic data: {world.corpus.n_sentences:,} generated sentences with "
        "planted senses,\nand simulated ratings. Its scores say nothing about real language.\n"
    )
    for word in list(world.senses)[:3]:
        print(format_senses(describe(world.corpus, word, arguments.n_jobs)))
        print(f"  Planted: {', '.join(world.senses[word])}\n")
    rated = make_ratings(per_rater=True)
    run_and_print(world.corpus, [rated], experiments.PAPER_MODELS, "paper", arguments.n_jobs)
