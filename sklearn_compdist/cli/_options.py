"""Options that several commands share."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from pathlib import Path

from sklearn_compdist.corpus import Corpus
from sklearn_compdist.experiments import PRESETS
from sklearn_compdist.lexicon import Lexicon


def open_corpus(path: str) -> Corpus | Lexicon:
    """Open what `--corpus` names."""
    return Lexicon.load(path) if Path(path).expanduser().is_file() else Corpus.load(path)


def _job_count(text: str) -> int:
    if not text.removeprefix("-").isdecimal() or int(text) == 0:
        raise ArgumentTypeError(f"expected a number of workers, or -1 for all cores, got {text!r}")
    return int(text)


def add_worker_options(parser: ArgumentParser) -> None:
    """Add the options without defaults, so that they may stand before or after a command."""
    parser.add_argument(
        "--n-jobs",
        type=_job_count,
        default=SUPPRESS,
        metavar="N",
        help="workers (default: all cores)",
    )
    parser.add_argument(
        "--scheduler",
        default=SUPPRESS,
        metavar="ADDRESS",
        help="run on the Dask cluster at this address, such as tcp://HOST:8786",
    )


def add_model_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--corpus", required=True, help="a folder written by `compdist index`, or a lexicon's file"
    )
    parser.add_argument(
        "--preset", choices=PRESETS, default="default", help="settings of the space and the senses"
    )
    parser.add_argument("--json", action="store_true", help="print a list of records")
