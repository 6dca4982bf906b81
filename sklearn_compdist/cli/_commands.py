"""What each command does."""

import json
from argparse import Namespace
from collections.abc import Sequence

from sklearn.utils import Bunch

from sklearn_compdist import experiments
from sklearn_compdist._validation import check_option
from sklearn_compdist.cli._tables import LEGEND, format_results, format_senses
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.datasets import load_rating_sets, make_corpus, make_ratings
from sklearn_compdist.senses import Sense


def index(arguments: Namespace) -> None:
    corpus = Corpus.from_conllu(arguments.paths, output=arguments.output, n_jobs=arguments.n_jobs)
    print(
        f"Saved {corpus.n_tokens:,} tokens in {corpus.n_sentences:,} sentences "
        f"to {arguments.output}"
    )


def evaluate(arguments: Namespace) -> None:
    models = _models(arguments.models)
    corpus = Corpus.load(arguments.corpus)
    # Every file is read before the long work starts.
    rated_sets = [
        rated
        for path in arguments.ratings
        for rated in load_rating_sets(path, per_rater=True, pattern=arguments.pattern).values()
    ]
    _report(corpus, rated_sets, models, arguments.preset, arguments.n_jobs, arguments.json)


def senses(arguments: Namespace) -> None:
    corpus = Corpus.load(arguments.corpus)
    found = _describe(corpus, arguments.words, arguments.preset, arguments.n_jobs)
    if arguments.json:
        print(json.dumps([sense._asdict() for word in found for sense in word], indent=2))
    else:
        print("\n\n".join(map(format_senses, found)))


def demo(arguments: Namespace) -> None:
    world = make_corpus()
    print(
        f"This demo runs on synthetic data: {world.corpus.n_sentences:,} generated sentences with "
        "planted senses,\nand simulated ratings. Its scores say nothing about real language.\n"
    )
    words = list(world.senses)[:3]
    found = _describe(world.corpus, words, "paper", arguments.n_jobs)
    for word, word_senses in zip(words, found, strict=True):
        print(format_senses(word_senses))
        print(f"  Planted: {', '.join(world.senses[word])}\n")
    rated = make_ratings(per_rater=True)
    _report(world.corpus, [rated], experiments.PAPER_MODELS, "paper", arguments.n_jobs, False)


def _models(names: list[str] | None) -> Sequence[str]:
    if names is None:
        return experiments.PAPER_MODELS
    names = " ".join(names).replace(",", " ").lower().split()
    for name in names:
        check_option(name, "--models", ("all", *experiments.MODELS))
    return experiments.MODELS if "all" in names else list(dict.fromkeys(names))


def _describe(corpus: Corpus, words: list[str], preset: str, n_jobs: int) -> list[list[Sense]]:
    model = experiments.make_model(corpus, "verb-only", senses=True, preset=preset, n_jobs=n_jobs)
    encoder = model["words"].fit()
    return [encoder.describe_senses(word) for word in words]


def _report(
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
