"""Read a corpus and save it."""

from argparse import ArgumentParser, Namespace

from sklearn_compdist.corpus import Corpus


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", metavar="PARSED", help="CoNLL-U files, folders or globs"
    )
    parser.add_argument("--output", "-o", required=True, help="the folder to write")


def run(arguments: Namespace) -> None:
    corpus = Corpus.from_conllu(arguments.paths, output=arguments.output, n_jobs=arguments.n_jobs)
    print(
        f"Saved {corpus.n_tokens:,} tokens in {corpus.n_sentences:,} sentences "
        f"to {arguments.output}"
    )
