"""Export a fitted pipeline for a vocabulary, and open it again."""

from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from sklearn_compdist._cache import Arrays
from sklearn_compdist._fingerprint import fingerprint
from sklearn_compdist._output import check_output
from sklearn_compdist.bundle._archive import (
    BUNDLE,
    read_archive,
    report_damage,
    write_archive,
)
from sklearn_compdist.bundle._encoder import BundledEncoder
from sklearn_compdist.bundle._lexicon import restore_lexicon
from sklearn_compdist.bundle._recording import record_lexicon
from sklearn_compdist.bundle._space import BundledSpace
from sklearn_compdist.bundle._steps import describe, fitted_parts, flat_steps, rebuild
from sklearn_compdist.bundle._vocabulary import record_spellings
from sklearn_compdist.phrases import PhraseEncoder
from sklearn_compdist.phrases._sense_vectors import SenseRule
from sklearn_compdist.space import CountSpace, JoinedSpace, PretrainedSpace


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
    parts = [part for _, step in others for part in fitted_parts(step)]
    for _, step in others:
        if hasattr(step, "fit"):
            check_is_fitted(step)

    rows, spellings, found = record_spellings(encoder, vocabulary)
    lexicon, recorded = record_lexicon(encoder.lexicon_, rows, found, parts)
    parser = encoder.parser
    settings = {
        "name": name,
        "pattern": encoder.pattern,
        "parser": parser if parser is None or isinstance(parser, str) else "a spaCy pipeline",
        "handle_unknown": encoder.handle_unknown,
        "rule": asdict(encoder._rule),
    }
    document = {"encoder": settings, "steps": steps, "lexicon": spellings | lexicon}
    write_archive(target, document, arrays | recorded, overwrite)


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
        Fitted. A word outside the vocabulary raises `UnknownWordError`, whatever
        `handle_unknown` says.

    Raises
    ------
    FormatError
        If the file is no bundle, is damaged, or needs a later version of this library.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from sklearn.pipeline import make_pipeline
    >>> import sklearn_compdist as cd
    >>> encoder = cd.PhraseEncoder(space=cd.PretrainedSpace([[3, 4], [4, 3]], ["dog", "cat"]))
    >>> pipe = make_pipeline(encoder, cd.AdditiveComposer(), cd.CosineSimilarity())
    >>> X = [["dog", "cat"]]
    >>> with TemporaryDirectory() as folder:
    ...     cd.save_bundle(pipe.fit(X), Path(folder, "pets.bundle"), X)
    ...     cd.load_bundle(Path(folder, "pets.bundle")).predict(X)
    array([0.96])
    """
    source = Path(path).expanduser()
    document, arrays, digest = read_archive(source)
    # The key of all that is cached for this bundle. The file holds no such hash.
    key = fingerprint(digest)
    with report_damage(source):
        steps = [(name, rebuild(step, arrays)) for name, step in document["steps"]]
        settings, record = document["encoder"], document["lexicon"]
        lexicon = restore_lexicon(record, arrays, BundledSpace().restore(record, arrays, key))
        encoder = BundledEncoder(
            pattern=settings["pattern"], parser=parser, handle_unknown=settings["handle_unknown"]
        )
        steps.insert(
            0, (settings["name"], encoder._restore(lexicon, SenseRule(**settings["rule"])))
        )
        own_parser = settings["parser"]
    if own_parser is not None and parser is None:
        raise ValueError(
            f"The encoder in {source} parses with {own_parser!r:.80}, which a bundle does not "
            "hold. Pass the same one, as in load_bundle(path, parser=...)."
        )
    return Pipeline(steps)


def _checked_steps(pipeline: Any) -> list[tuple[str, Any]]:
    pipeline = getattr(pipeline, "best_estimator_", pipeline)
    steps = list(flat_steps(pipeline)) if isinstance(pipeline, Pipeline) else [("words", pipeline)]
    encoder = steps[0][1]
    if isinstance(encoder, BundledEncoder):
        raise TypeError("This pipeline is a bundle already. Copy its file, or export the original.")
    if type(encoder) is not PhraseEncoder:
        raise TypeError(
            "A bundle is made of a fitted pipeline that starts with a PhraseEncoder, not with a "
            f"{type(encoder).__name__}. Use joblib.dump for others."
        )
    check_is_fitted(encoder)
    if type(encoder.space_) not in (CountSpace, JoinedSpace, PretrainedSpace):
        raise TypeError(
            f"A bundle cannot tell how a {type(encoder.space_).__name__} finds words. Put its "
            "vectors into a PretrainedSpace, or use joblib.dump."
        )
    return steps
