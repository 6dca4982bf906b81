"""Arguments and errors of the command line."""

import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from sklearn_compdist import __version__
from sklearn_compdist.cli._cluster import add_worker_options, on_cluster
from sklearn_compdist.cli._console import escape_missing_letters

# Each command's module, which has `add_arguments` and `run`, and its line of help.
_COMMANDS = {
    "demo": ("_demo", "Show senses and composition on the built-in English, offline."),
    "similarity": ("_similarity", "Compare two texts, and say why."),
    "nearest": ("_nearest", "Rank words, or given texts, by their similarity to a text."),
    "substitutes": ("_substitutes", "Find words that could replace a word in its phrase."),
    "plausibility": ("_plausibility", "Judge how well the words of a clause go together."),
    "index": ("_index", "Read a corpus and save it."),
    "lexicon": ("_lexicon", "Build a compact lexicon from a corpus."),
    "evaluate": ("_evaluate", "Score models against human ratings."),
    "senses": ("_senses", "Show the senses of words."),
}


class _CommandParser(ArgumentParser):
    """Imports its command's module only if that command is chosen, which keeps `--help` quick."""

    def __init__(self, module: str, **options: Any) -> None:
        super().__init__(**options)
        self._module = module

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if self.get_default("run") is None:
            module = import_module(f"sklearn_compdist.cli.{self._module}")
            module.add_arguments(self)
            add_worker_options(self)
            self.set_defaults(run=module.run)
        return super().parse_known_args(args, namespace)


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="compdist", description="Compositional distributional semantics with word senses."
    )
    parser.add_argument("--version", action="version", version=__version__)
    add_worker_options(parser)
    parser.set_defaults(n_jobs=-1, scheduler=None)
    commands = parser.add_subparsers(required=True, metavar="COMMAND", parser_class=_CommandParser)
    for name, (module, summary) in _COMMANDS.items():
        commands.add_parser(name, help=summary, description=summary, module=module)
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
