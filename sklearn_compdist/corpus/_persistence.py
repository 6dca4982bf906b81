"""How a corpus is saved, opened, copied and pickled."""

import multiprocessing
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from sklearn_compdist.corpus._columns import Columns
from sklearn_compdist.corpus._paths import StrPath
from sklearn_compdist.corpus._storage import Store, copy_store, open_store, write_store
from sklearn_compdist.corpus._writer import Writer
from sklearn_compdist.exceptions import CorpusError

# The corpora that are open in this process, by saved path and data folder.
_OPEN: "weakref.WeakValueDictionary[tuple[Path | None, str], Any]" = weakref.WeakValueDictionary()


class PersistenceMixin(Columns):
    """Tie a corpus to its folder, saved or temporary."""

    def __init__(self, store: Store, path: Path | None = None) -> None:
        if not isinstance(store, Store):
            raise TypeError(
                "Make a corpus with Corpus.from_text(paths), Corpus.from_conllu(paths) "
                "or Corpus.load(path)."
            )
        self._owns_files = False
        self._attach(store, path)

    def _attach(self, store: Store, path: Path | None) -> None:
        super()._attach(store, path)
        _OPEN[path, store.key] = self

    @classmethod
    def _create(cls, fill: Callable[[Writer], dict[str, Any]], output: StrPath | None) -> Self:
        if output is not None:
            path = _absolute(output)
            return cls(write_store(path, fill, durable=True), path)
        folder = Path(tempfile.mkdtemp(prefix="compdist-corpus-"))
        try:
            store = write_store(folder, fill, durable=False)
        except BaseException:
            _remove_folder(folder, os.getpid())
            raise
        weakref.finalize(store, _remove_folder, folder, os.getpid())
        corpus = cls(store)
        corpus._owns_files = True
        return corpus

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Open a saved corpus, memory-mapped.

        Parameters
        ----------
        path : path-like
            The folder that :meth:`save` wrote.

        Returns
        -------
        corpus : Corpus

        Raises
        ------
        CorpusError
            If there is no corpus, or a file of it is missing, truncated or changed.
        """
        path = _absolute(path)
        return cls._reuse(open_store(path), path)

    def save(self, path: StrPath) -> None:
        """Write the corpus to a folder, all or nothing. From then on it pickles as that path.

        Parameters
        ----------
        path : path-like
            A new or empty folder, or a saved corpus to replace.

        Raises
        ------
        CorpusError
            If `path` holds something other than a corpus.
        """
        path = _absolute(path)
        copy = partial(copy_store, self._store)
        self._attach(write_store(path, copy, durable=True, format=self._store.format), path)

    def __sklearn_clone__(self) -> Self:
        return self

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        if self._path is not None:
            return _restore, (type(self), "_reopen", str(self._path), self.fingerprint)
        # joblib sends a worker an np.memmap's file name, while a dump holds its data.
        store = self._store
        if self._owns_files and multiprocessing.parent_process() is not None:
            # A worker's own temporary files may be gone before its result is unpickled.
            store = replace(store, arrays={k: np.array(v) for k, v in store.arrays.items()})
        return _restore, (type(self), "_reuse", store, None)

    @classmethod
    def _reuse(cls, store: Store, path: Path | None) -> Self:
        known = _OPEN.get((path, store.key))
        return known if type(known) is cls and known._store.key == store.key else cls(store, path)

    @classmethod
    def _reopen(cls, path: str, fingerprint: str) -> Self:
        """Open the corpus where it was, or else where this process has loaded the same one."""
        try:
            return cls._load_unchanged(path, fingerprint)
        except CorpusError as error:
            for known in list(_OPEN.values()):
                if known.fingerprint == fingerprint and known.path is not None:
                    with suppress(CorpusError):
                        return cls._load_unchanged(known.path, fingerprint)
            raise CorpusError(
                f"{error} If it is now elsewhere, run `corpus = Corpus.load(new_path)` first."
            ) from None

    @classmethod
    def _load_unchanged(cls, path: StrPath, fingerprint: str) -> Self:
        corpus = cls.load(path)
        if corpus.fingerprint != fingerprint:
            raise CorpusError(
                f"The corpus at {path} has changed since this object was pickled. "
                "Restore the earlier corpus, or fit again on the new one."
            )
        return corpus


def _absolute(path: StrPath) -> Path:
    return Path(path).expanduser().resolve()


def _remove_folder(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # not in a forked child
        shutil.rmtree(folder, ignore_errors=True)


def _restore(cls: type, method: str, *arguments: Any) -> Any:
    """Call a class method. cloudpickle would pickle the method itself by value, with `_OPEN`."""
    return getattr(cls, method)(*arguments)
