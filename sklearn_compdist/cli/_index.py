"""Read a corpus and save it."""

from argparse import ArgumentParser, Namespace

from sklearn_compdist.corpus import NAMES, TEXT_FORMATS, Corpus, recognise_file, select_files
from sklearn_compdist.text import LAYOUTS

_TEXT_OPTIONS = {
    "nlp": "--spacy",
    "column": "--column",
    "layout": "--layout",
    "pretokenized": "--pretokenized",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", help="files, folders or globs, plain or compressed"
    )
    parser.add_argument("--output", "-o", required=True, help="the folder to write")
    parser.add_argument("--format", choices=NAMES, help="default: what the files hold")
    parser.add_argument("--encoding", help="default: UTF-8, UTF-16, Windows-1252 or Latin-1")
    text = parser.add_argument_group("running text")
    text.add_argument("--column", help="the name of a table's text column, or its number from 0")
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
    format = arguments.format or ("table" if "column" in options else None)
    format = format or ("text" if text_flags else None)
    selection = select_files(arguments.paths, format, arguments.encoding)
    format = selection.format
    if format in TEXT_FORMATS:
        read, options["format"] = Corpus.from_text, format
    else:
        read = getattr(Corpus, f"from_{format}")
        if text_flags and format != "text":
            raise ValueError(f"{text_flags[0]} is for running text, not for {NAMES[format]}.")

    if selection.left_out:
        print(selection.describe_left_out())
    corpus = read(selection.files, output=arguments.output, n_jobs=arguments.n_jobs, **options)
    print(
        f"Saved {corpus.n_tokens:,} tokens in {corpus.n_sentences:,} sentences "
        f"to {arguments.output}"
    )
    formats = {format}
    if format == "text":
        formats = {recognise_file(file, arguments.encoding) or "plain" for file in selection.files}
    print(f"Read as {' and '.join(sorted(NAMES[name] for name in formats))}.")
    if not corpus.is_parsed:
        print("Models that use a verb's arguments need a parse: index text with --spacy MODEL.")
