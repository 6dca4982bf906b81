"""Rank words, or given texts, by their similarity to a text."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sklearn_compdist._decoding import decode
from sklearn_compdist.cli._questions import add_question_options, fit_model, nonblank, print_ranking
from sklearn_compdist.exceptions import FormatError
from sklearn_compdist.inspection import nearest


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", type=nonblank, metavar="TEXT", help="in quotation marks")
    among = parser.add_mutually_exclusive_group()
    among.add_argument("--among", nargs="+", metavar="TEXT", help="rank these, and not all words")
    among.add_argument("--file", type=Path, help="rank the lines of this text file")
    add_question_options(parser, senses=True, n=True)


def run(arguments: Namespace) -> None:
    candidates = _read_lines(arguments.file) if arguments.file else arguments.among
    model = fit_model(arguments, arguments.text)
    ranking = nearest(model, arguments.text, candidates, n=arguments.n)
    print_ranking(ranking, ("text", "similarity"), arguments.json)


def _read_lines(path: Path) -> list[str]:
    text = decode(path.expanduser().read_bytes())
    if "\0" in text:
        raise FormatError("this is not plain text; save it as UTF-8, with one text a line", path)
    if not (lines := [line.strip() for line in text.splitlines() if line.strip()]):
        raise FormatError("the file holds no text", path)
    return lines
