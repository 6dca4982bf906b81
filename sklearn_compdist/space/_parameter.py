"""What estimators do with their `space` and `corpus` parameters."""

from typing import Any

from sklearn.base import clone

from sklearn_compdist.corpus import WordIndex
from sklearn_compdist.space._base import Space
from sklearn_compdist.space._pretrained import as_space


def fit_space(space: Any, corpus: WordIndex | None, n_jobs: int | None = None) -> tuple[Space, Any]:
    """Fit a clone, and give the corpus to work on: `corpus`, or else the space's own."""
    space = clone(as_space(space))
    if space.get_params().get("n_jobs", 0) is None:
        space.set_params(n_jobs=n_jobs)
    # A fitted space stays on its own corpus, where the cache makes refitting free.
    own = getattr(space, "corpus_", None)
    return space.fit(corpus if own is None else own, None), own if corpus is None else corpus
