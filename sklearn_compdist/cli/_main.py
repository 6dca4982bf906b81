"""Arguments and errors of the command line."""

import sys
from argparse import ArgumentParser
from collections.abc import Sequence

from sklearn_compdist import __version__
from sklearn_compdist.cli import _demo, _evaluate, _index, _senses
from sklearn_compdist.cli._cluster import on_cluster
from sklearn_compdist.cli._console import escape_missing_letters
from sklearn_compdist.cli._options import add_worker_options

_COMMANDS = {"demo": _demo, "index": _index, "evaluate": _evaluate, "senses": _senses}


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="compdist", description="Compositional distributional semantics with word senses."
    )
    parser.add_argument("--version", action="version", version=__version__)
    add_worker_options(parser)
    parser.set_defaults(n_jobs=-1, scheduler=None)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module in _COMMANDS.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        add_worker_options(command)
        command.set_defaults(run=module.run)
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
    escape_missing_letters()
    arguments = _parser().parse_args(argv)
    try:
        with on_cluster(arguments.scheduler):
            arguments.run(arguments)
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        sys.stdout = None
        return 141
    except (ValueError, OSError, ImportError) as error:
        print(f"compdist: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
