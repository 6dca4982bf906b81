"""Compare two texts, and say why."""

from argparse import ArgumentParser, Namespace

from sklearn_compdist.cli._questions import add_question_options, fit_model, nonblank, print_answer
from sklearn_compdist.inspection import explain


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("texts", nargs=2, type=nonblank, metavar="TEXT", help="in quotation marks")
    add_question_options(parser, senses=True)


def run(arguments: Namespace) -> None:
    model = fit_model(arguments, arguments.texts[0])
    print_answer(explain(model, *arguments.texts), arguments.json)
