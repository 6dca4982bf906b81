"""The spaCy reader."""

from os import PathLike
from typing import Any


def load_pipeline(name_or_nlp: Any) -> Any:
    """Return a spaCy pipeline, given itself, its package name or its folder.

    ``"blank:de"`` gives a language's tokeniser alone.
    """
    try:
        import spacy
    except ImportError as error:
        raise ImportError(
            f"Parsing needs spaCy, which could not be imported ({error}). "
            "Install it with `pip install 'sklearn-compdist[spacy]'`."
        ) from error
    if isinstance(name_or_nlp, spacy.Language):
        return name_or_nlp
    if not isinstance(name_or_nlp, str | PathLike):
        raise TypeError(
            "Expected a spaCy pipeline, or its name such as 'en_core_web_sm', "
            f"not {type(name_or_nlp).__name__}."
        )
    try:
        return spacy.load(str(name_or_nlp))
    except OSError as error:
        raise OSError(
            f"The spaCy pipeline {str(name_or_nlp)!r} is not installed, and is not a pipeline's "
            f"folder. Install it with `python -m spacy download {name_or_nlp}`."
        ) from error
