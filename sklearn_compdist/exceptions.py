"""Errors that callers may want to tell apart."""

from os import PathLike

__all__ = ["CorpusError", "FormatError", "PhraseShapeError", "UnknownWordError"]


class FormatError(ValueError):
    """A file does not hold what its reader expects.

    Parameters
    ----------
    cause : str
        What is wrong.
    path : path-like, default=None
        The file.
    line : int, default=None
        The line, counted from 1.

    Examples
    --------
    >>> from sklearn_compdist.exceptions import FormatError
    >>> print(FormatError("the rating is missing", "ratings.csv", 3))
    ratings.csv, line 3: the rating is missing
    """

    def __init__(
        self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        super().__init__(cause, path, line)
        self.cause = cause
        self.path = path
        self.line = line

    def __str__(self) -> str:
        if self.path is None:
            return self.cause
        place = f"{self.path}" if self.line is None else f"{self.path}, line {self.line}"
        return f"{place}: {self.cause}"


class CorpusError(ValueError):
    """A corpus is empty, moved, damaged, or lacks the annotation that a model needs."""


class UnknownWordError(ValueError):
    """A word has no vector, or does not occur in the corpus."""


class PhraseShapeError(ValueError):
    """A composer was given a kind of phrase for which it has no meaning."""
