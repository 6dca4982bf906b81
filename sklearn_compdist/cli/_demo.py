"""Show senses and composition on the built-in English, offline."""

from argparse import ArgumentParser, Namespace
from itertools import product

from sklearn_compdist.cli._tables import format_word
from sklearn_compdist.experiments import make_model
from sklearn_compdist.inventory import Senses
from sklearn_compdist.lexicon import Lexicon
from sklearn_compdist.phrases import Phrase

_WORDS = ("plant/NOUN", "mouse/NOUN", "bright/ADJ")
_VERB, _READINGS = "draw", ("attract", "paint")
_CONTEXTS = (("show", "crowd"), ("artist", "picture"))
# Each model, and whether it chooses senses.
_MODELS = (
    ("verb-only", False),
    ("verb-only", True),
    ("additive", False),
    ("multiplicative", False),
    ("kronecker", False),
    ("copy-object", False),
    ("copy-object", True),
    ("best", False),
)
_NEXT = """\
Ask your own questions:
  compdist similarity "The show drew a crowd." "The show attracted a crowd."
  compdist substitutes "The company runs a hotel."
  compdist plausibility "The soup is hot."
  compdist senses charge"""


def add_arguments(parser: ArgumentParser) -> None:
    """The demo takes none of its own."""


def run(arguments: Namespace) -> None:
    english = Lexicon.load("english")
    print("Senses that were induced from English text, with no dictionary:\n")
    senses = Senses(english)
    for word in _WORDS:
        no_examples: dict[int, list] = {sense: [] for sense in range(-1, len(senses[word].names))}
        print(format_word(senses[word], no_examples), end="\n\n", flush=True)
    print(
        f'How each model reads "{_VERB}": the similarity of a clause to the same clause with '
        "another verb.\nA star marks the higher of the two.\n"
    )
    print(_readings_table(english), _NEXT, sep="\n\n")


def _readings_table(english: Lexicon) -> str:
    pairs = [
        [Phrase(subject=subject, verb=verb, object=object_) for verb in (_VERB, reading)]
        for (subject, object_), reading in product(_CONTEXTS, _READINGS)
    ]
    rows = [
        ["", *(f"{subject} {_VERB} {object_} " for subject, object_ in _CONTEXTS)],
        ["model", *["".join(f"{reading:>9} " for reading in _READINGS)] * len(_CONTEXTS)],
    ]
    for name, senses in _MODELS:
        similarities = make_model(english, name, senses=senses).fit(pairs).predict(pairs)
        cells = [
            "".join(f"{value:9.3f}{'*' if value == own.max() else ' '}" for value in own)
            for own in similarities.reshape(len(_CONTEXTS), -1)
        ]
        rows.append([name + " with senses" * senses, *cells])
    return "\n".join("{:23}{:>22}{:>25}".format(*row).rstrip() for row in rows)
