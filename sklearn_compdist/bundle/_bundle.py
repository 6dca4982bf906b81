"""Export a fitted pipeline for a vocabulary, and open it again."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from sklearn_compdist._cache import Arrays
from sklearn_compdist._output import FileKind, check_output, first_bytes
from sklearn_compdist.bundle._format_1 import ZIP_FAULTS, is_format_1, read_format_1
from sklearn_compdist.bundle._steps import describe, flat_steps, rebuild
from sklearn_compdist.exceptions import FormatError, UnknownWordError
from sklearn_compdist.lexicon import (
    MAGIC,
    Export,
    Lexicon,
    Needs,
    StoredLexicon,
    report_damage,
    rows_of_words,
    write_arrays,
)
from sklearn_compdist.phrases import PhraseEncoder, distinct_items, read_trees

FORMAT = 2
# A bundle's document opens with this key, which tells it from a plain lexicon.
_START = b'"bundle": '
BUNDLE = FileKind(
    "a bundle",
    lambda path: (
        is_format_1(path)
        or ((start := first_bytes(path, 70)).startswith(MAGIC) and _START in start)
    ),
)
# The parameters of the encoder that still matter once the senses are induced.
_SETTINGS = (
    *("pattern", "handle_unknown", "active_only", "tensor_share"),
    *("sense_vectors", "temperature", "head_weight", "dependent_weight"),
)


def save_bundle(
    pipeline: Any, path: str | PathLike[str], vocabulary: Any, *, overwrite: bool = False
) -> None:
    """Export a fitted pipeline for some words, as one file that holds no pickle.

    The bundle gives the same results as the pipeline for any phrase of those words, in any of
    their forms, and needs neither the corpus nor the cache.

    Parameters
    ----------
    pipeline : Pipeline, or a fitted search over one
        A `PhraseEncoder`, then composers and similarities of this library.
    path : path-like
        A new file, or a bundle to replace. It is written all or nothing.
    vocabulary : array-like of shape (n,) or (n, 2), or set
        Words, phrases or pairs. A word such as "draw" is taken in all parts of speech, with
        whatever its forms may be read as; "draw/VERB", or a word of a phrase, in just that one.
    overwrite : bool, default=False
        Whether to replace a file that is not a bundle.

    Raises
    ------
    TypeError
        If a step is not of this library.
    UnknownWordError
        If a word has no vector and the encoder has ``handle_unknown="error"``.
    FileExistsError
        If `path` holds something other than a bundle, and `overwrite` is false.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_compdist import CopyObjectComposer, PhraseEncoder, load_bundle, save_bundle
    >>> from sklearn_compdist.datasets import make_corpus
    >>> pipe = make_pipeline(PhraseEncoder(make_corpus().corpus), CopyObjectComposer())
    >>> vectors = pipe.fit_transform(["The dogs chased a cat."])
    >>> with TemporaryDirectory() as folder:
    ...     save_bundle(pipe, Path(folder, "farm.bundle"), ["dog", "chase", "cat"])
    ...     loaded = load_bundle(Path(folder, "farm.bundle"))
    >>> bool(abs(loaded.transform(["A dog chases cats."]) - vectors).max() < 1e-9)
    True
    """
    target = Path(path).expanduser()
    (name, encoder), *others = _checked_steps(pipeline)
    target.resolve().parent.mkdir(parents=True, exist_ok=True)
    check_output(target, BUNDLE, overwrite=overwrite)
    arrays: Arrays = {}
    steps = [[step_name, describe(step, arrays, step_name)] for step_name, step in others]
    needs = Needs()
    for _, step in others:
        if hasattr(step, "needs"):
            check_is_fitted(step)
            needs |= step.needs()
    settings = {key: describe(getattr(encoder, key), arrays, name) for key in _SETTINGS}
    parser = encoder.parser
    settings |= {
        "name": name,
        "senses": None if encoder.senses is None else "auto",
        "parser": parser if parser is None or isinstance(parser, str) else "a spaCy pipeline",
    }
    rows = {"default": _vocabulary_rows(encoder, vocabulary)}
    document, stored = Export({"default": encoder.lexicon_}, rows, needs).finish()
    bundle = {"format": FORMAT, "encoder": settings, "steps": steps}
    write_arrays(target, {"bundle": bundle, **document}, arrays | stored, BUNDLE, overwrite)


def load_bundle(path: str | PathLike[str], *, parser: Any = None) -> Pipeline:
    """Open what `save_bundle` wrote. No code is run from the file, or imported by a name in it.

    Parameters
    ----------
    path : path-like
    parser : str or spaCy pipeline, default=None
        The encoder's parser, if it had one.

    Returns
    -------
    Pipeline
        Fitted, with a `PhraseEncoder` on a stored lexicon. A word outside the vocabulary
        follows `handle_unknown`.

    Raises
    ------
    FormatError
        If the file is no bundle, is damaged, or needs a later version of this library.
    """
    source = Path(path).expanduser()
    if not source.exists():
        raise FileNotFoundError(f"No such bundle: {source}")
    if not (source.is_file() and BUNDLE.recognizes(source)):
        raise FormatError("this is not a bundle; save_bundle writes one", source)
    with report_damage(source, *ZIP_FAULTS):
        if is_format_1(source):
            bundle, arrays, lexicon = read_format_1(source)
        else:
            lexicon = Lexicon.load(source)
            assert isinstance(lexicon, StoredLexicon)
            bundle, arrays = lexicon.file.document["bundle"], lexicon.file.arrays
        if bundle["format"] > FORMAT:
            raise FormatError(
                f"the bundle has format {bundle['format']}, and this version of sklearn-compdist "
                f"reads formats up to {FORMAT}; upgrade sklearn-compdist"
            )
        settings = bundle["encoder"]
        parameters = {key: settings[key] for key in (*_SETTINGS, "senses")}
        encoder = PhraseEncoder(lexicon, parser=parser, **parameters).fit()
        steps = [(name, rebuild(step, arrays)) for name, step in bundle["steps"]]
    if settings["parser"] is not None and parser is None:
        raise ValueError(
            f"The encoder in {source} parses with {settings['parser']!r:.80}, which a bundle does "
            "not hold. Pass the same one, as in load_bundle(path, parser=...)."
        )
    return Pipeline([(settings["name"], encoder), *steps])


def _checked_steps(pipeline: Any) -> list[tuple[str, Any]]:
    pipeline = getattr(pipeline, "best_estimator_", pipeline)
    steps = list(flat_steps(pipeline)) if isinstance(pipeline, Pipeline) else [("words", pipeline)]
    encoder = steps[0][1]
    if type(encoder) is not PhraseEncoder or encoder.embedder is not None:
        raise TypeError(
            "A bundle is made of a fitted pipeline that starts with a PhraseEncoder with no "
            f"embedder, not with {encoder!r:.80}. Use joblib.dump for others."
        )
    check_is_fitted(encoder)
    return steps


def _vocabulary_rows(encoder: PhraseEncoder, vocabulary: Any) -> np.ndarray:
    """A single word counts in all its readings, and a word of a phrase in the one that it has."""
    if isinstance(vocabulary, str):
        raise ValueError(f"vocabulary must be a list, got the string {vocabulary[:80]!r}.")
    try:
        items, _ = distinct_items(
            list(vocabulary) if isinstance(vocabulary, set | dict) else vocabulary
        )
    except ValueError as error:
        raise ValueError(f"vocabulary takes words, or an X of phrases or pairs. {error}") from None
    lexicon = encoder.lexicon_
    words = {item.strip() for item in items if isinstance(item, str) and len(item.split()) == 1}
    rows, unknown = [], {word for word in words if lexicon.find(word) < 0}
    if phrases := [
        item for item in items if not isinstance(item, str) or item.strip() not in words
    ]:
        trees = read_trees(phrases, lexicon, encoder.pattern, encoder.parser)[0].composed()
        rows = trees.rows.tolist()
        unknown |= {trees.forms[form] for form in trees.form_ids[trees.rows < 0]} - {""}
    kept = rows_of_words(lexicon, words, rows)
    if unknown and encoder.handle_unknown == "error":
        raise UnknownWordError(
            f"The vocabulary has words with no vector, such as {sorted(unknown)[:10]}. "
            "Leave them out, or set the encoder's handle_unknown to 'spelling' or 'ignore'."
        )
    return kept
