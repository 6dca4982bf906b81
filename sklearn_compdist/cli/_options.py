"""Options that several commands share."""

from argparse import ArgumentParser
from pathlib import Path

from sklearn_compdist.corpus import Corpus
from sklearn_compdist.experiments import PRESETS
from sklearn_compdist.lexicon import Lexicon


def user_path(text: str) -> Path:
    return Path(text).expanduser()


def open_corpus(path: str) -> Corpus | Lexicon:
    """Open what `--corpus` names."""
    is_lexicon = path == "english" or user_path(path).is_file()
    return Lexicon.load(path) if is_lexicon else Corpus.load(path)


def add_model_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--corpus",
        default="english",
        help="a folder written by `compdist index`, or a lexicon's file (default: english)",
    )
    parser.add_argument(
        "--preset", choices=PRESETS, default="default", help="settings of the space and the senses"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
