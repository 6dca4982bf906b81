"""Arguments and errors of the command line."""

import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Sequence

from sklearn_compdist import __version__
from sklearn_compdist.cli import _commands
from sklearn_compdist.experiments import MODELS, PRESETS


def _job_count(text: str) -> int:
    if not text.removeprefix("-").isdecimal() or int(text) == 0:
        raise ArgumentTypeError(f"expected a number of workers, or -1 for all cores, got {text!r}")
    return int(text)


def _parser() -> ArgumentParser:
    common = ArgumentParser(add_help=False)
    common.add_argument(
        "--n-jobs", type=_job_count, default=-1, metavar="N", help="workers (default: all cores)"
    )
    modelling = ArgumentParser(add_help=False)
    modelling.add_argument("--corpus", required=True, help="a folder written by `compdist index`")
    modelling.add_argument(
        "--preset", choices=PRESETS, default="default", help="settings of the space and the senses"
    )
    modelling.add_argument("--json", action="store_true", help="print a list of records")

    parser = ArgumentParser(
        prog="compdist", description="Compositional distributional semantics with word senses."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    demo = commands.add_parser(
        "demo", parents=[common], help="run the whole experiment on synthetic data, offline"
    )
    demo.set_defaults(run=_commands.demo)

    index = commands.add_parser("index", parents=[common], help="read a corpus and save it")
    index.add_argument("paths", nargs="+", metavar="PARSED", help="CoNLL-U files, folders or globs")
    index.add_argument("--output", "-o", required=True, help="the folder to write")
    index.set_defaults(run=_commands.index)

    evaluate = commands.add_parser(
        "evaluate", parents=[modelling, common], help="score models against human ratings"
    )
    evaluate.add_argument("ratings", nargs="+", metavar="RATINGS", help="files of rated pairs")
    evaluate.add_argument(
        "--models",
        nargs="+",
        metavar="MODEL",
        help=f"all, or any of {', '.join(MODELS)} (default: the first seven)",
    )
    evaluate.add_argument(
        "--pattern", help="the roles of the words in plain phrases, as in 'subject verb object'"
    )
    evaluate.set_defaults(run=_commands.evaluate)

    senses = commands.add_parser(
        "senses", parents=[modelling, common], help="show the senses of words"
    )
    senses.add_argument("words", nargs="+", metavar="WORD", help="as in draw or draw/VERB")
    senses.set_defaults(run=_commands.senses)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line and return its exit status.

    Parameters
    ----------
    argv : sequence of str, default=None
        The arguments. None takes those of the process.

    Examples
    --------
    >>> from sklearn_compdist.cli import main
    >>> main(["senses", "draw", "--corpus", "missing.corpus"])
    1
    """
    arguments = _parser().parse_args(argv)
    try:
        arguments.run(arguments)
    except (ValueError, OSError, ImportError) as error:
        print(f"compdist: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
