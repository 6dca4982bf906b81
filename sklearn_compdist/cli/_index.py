"""Read a corpus and save it."""

from argparse import ArgumentParser, Namespace

from sklearn_compdist.corpus import Corpus
from sklearn_compdist.corpus._formats import NAMES
from sklearn_compdist.corpus._selection import select_files
from sklearn_compdist.corpus._tokeniser import LAYOUTS

_TEXT_OPTIONS = {"nlp": "--spacy", "layout": "--layout", "pretokenized": "--pretokenized"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", help="files, folders or globs, plain or compressed"
    )
    parser.add_argument("--output", "-o", required=True, help="the folder to write")
    parser.add_argument("--format", choices=NAMES, help="default: what the files hold")
    parser.add_argument("--encoding", help="default: utf-8, or latin-1 for the WaCky format")
    text = parser.add_argument_group("plain text")
    text.add_argument(
        "--spacy", dest="nlp", metavar="MODEL", help="parse with a pipeline such as en_core_web_sm"
    )
    text.add_argument(
        "--layout",
        choices=LAYOUTS,
        help="a line is a sentence, a paragraph or part of one (default: judge each file)",
    )
    text.add_argument("--pretokenized", action="store_true", help="split at whitespace only")


def run(arguments: Namespace) -> None:
    given = vars(arguments)
    options = {name: given[name] for name in ("encoding", *_TEXT_OPTIONS) if given[name]}
    text_flags = [flag for name, flag in _TEXT_OPTIONS.items() if name in options]
    format, paths = arguments.format or ("text" if text_flags else None), arguments.paths
    if format is None:
        format, paths, *_ = select_files(paths, None, arguments.encoding)
    if text_flags and format != "text":
        raise ValueError(f"{text_flags[0]} is for plain text, not for {NAMES[format]}.")

    read = getattr(Corpus, f"from_{format}")
    corpus = read(paths, output=arguments.output, n_jobs=arguments.n_jobs, **options)
    print(
        f"Saved {corpus.n_tokens:,} tokens in {corpus.n_sentences:,} sentences "
        f"to {arguments.output}"
    )
    print(f"Read as {NAMES[format]}.")
    if not corpus.is_parsed:
        print("Models that use a verb's arguments need a parse: index text with --spacy MODEL.")
