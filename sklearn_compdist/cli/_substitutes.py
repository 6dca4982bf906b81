"""Find words that could replace a word in its phrase."""

from argparse import ArgumentParser, Namespace

from sklearn_compdist.cli._questions import add_question_options, fit_model, nonblank, print_ranking
from sklearn_compdist.inspection import substitutes


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", type=nonblank, metavar="TEXT", help="in quotation marks")
    parser.add_argument(
        "word", nargs="?", metavar="WORD", help="the word to replace (default: the text's head)"
    )
    add_question_options(parser, n=True)


def run(arguments: Namespace) -> None:
    model = fit_model(arguments, arguments.text)
    ranking = substitutes(model, arguments.text, arguments.word, n=arguments.n)
    print_ranking(ranking, ("word", "score"), arguments.json)
