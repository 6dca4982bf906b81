"""The pairs of a head and its filler in a text, which a lexicon has evidence about."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from sklearn_compdist.lexicon import Lexicon
from sklearn_compdist.phrases import ARGUMENT_ROLES, ROLES, PhraseEncoder, Trees
from sklearn_compdist.text import TAGS

_GAPS = {"subject_relative": "subject", "object_relative": "object"}
_SHARPNESS = 7.0


def encoder_of(pipeline: Pipeline) -> PhraseEncoder:
    if not isinstance(pipeline, Pipeline) or not isinstance(pipeline[0], PhraseEncoder):
        raise TypeError(
            f"A question takes a Pipeline that starts with a PhraseEncoder, got {pipeline!r:.80}."
        )
    return pipeline[0]


def read_text(pipeline: Pipeline, text: Any) -> tuple[Trees, Lexicon]:
    """The composed words of one text as the pipeline reads them, and the pipeline's lexicon."""
    encoder = encoder_of(pipeline)
    return encoder.transform(np.fromiter([text], object)).trees.composed(), encoder.lexicon_


def find_links(words: Trees) -> Iterator[tuple[int, str, int]]:
    """Yield the index of a head, a role, and the index of the noun or adjective that fills it."""
    tags = [TAGS[tag].replace("PROPN", "NOUN") for tag in words.tags]
    for word in np.flatnonzero(words.heads).tolist():
        head, role, filler = word + int(words.heads[word]), ROLES[words.roles[word]], word
        if role in _GAPS:  # In "the cat that dogs chase", the verb hangs on its own object.
            head, role, filler = filler, _GAPS[role], head
        elif role == "subject" and tags[head] == "ADJ":  # "The soup is hot" is about hot soup.
            head, role, filler = filler, "adjective", head
        if (
            (role in ARGUMENT_ROLES and (tags[head], tags[filler]) == ("VERB", "NOUN"))
            or (role == "adjective" and (tags[head], tags[filler]) == ("NOUN", "ADJ"))
            or (role == "modifier" and tags[head] == tags[filler] == "NOUN")
        ):
            yield head, role, filler


def mutual_information(lexicon: Lexicon, role: str, heads: Any, fillers: Any) -> np.ndarray:
    """How much likelier each filler is in a role of its head than at large, as a logarithm."""
    heads, fillers = np.broadcast_arrays(np.atleast_1d(heads), fillers)
    return _SHARPNESS * lexicon.role_fit(role, heads, fillers, _SHARPNESS)
