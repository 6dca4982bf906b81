"""Judge how well the words of a clause go together."""

from argparse import ArgumentParser, Namespace

from sklearn_compdist.cli._questions import add_question_options, fit_model, nonblank, print_answer
from sklearn_compdist.inspection import plausibility


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", type=nonblank, metavar="TEXT", help="in quotation marks")
    add_question_options(parser)


def run(arguments: Namespace) -> None:
    model = fit_model(arguments, arguments.text)
    print_answer(plausibility(model, arguments.text), arguments.json)
