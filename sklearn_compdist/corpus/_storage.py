"""The stored form: a JSON manifest that names a data folder of raw little-endian arrays.

A save writes a new data folder and then replaces the manifest, which is one atomic step.
"""

import hashlib
import json
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout
from xxhash import xxh3_128, xxh3_128_hexdigest

from sklearn_compdist._pages import release_pages
from sklearn_compdist.corpus._writer import (
    DTYPES,
    JOURNAL,
    LAYOUT_DTYPES,
    PIECE_BYTES,
    Writer,
    array_file,
)
from sklearn_compdist.exceptions import CorpusError

FORMAT = 2  # Format 1 has no layout, and its spellings were only put in lower case.
_KIND = "sklearn-compdist corpus"
_MANIFEST = "manifest.json"
_LOCK = "compdist.lock"
_DATA_FOLDER = re.compile(r"columns-[0-9a-f]{16}")


@dataclass(frozen=True)
class Store:
    """The content of a corpus."""

    arrays: dict[str, np.ndarray]
    annotation: dict[str, Any]
    fingerprint: str
    key: str  # the name of the data folder, which is new for every save
    format: int


def write_store(
    path: Path, fill: Callable[[Writer], dict[str, Any]], *, durable: bool, format: int = FORMAT
) -> Store:
    """Put a corpus at `path`, all or nothing.

    `fill` writes the arrays and returns the annotation. Its folder may hold the checkpoints of
    an interrupted write. `durable` waits until the arrays are on the disk before an earlier
    corpus is given up.
    """
    with _claim(path):
        unfinished = _remove_unused_data(path)
        writer = Writer(unfinished or path / f"columns-{secrets.token_hex(8)}")
        try:
            writer.folder.mkdir(exist_ok=True)
            manifest = _describe(writer, fill(writer)) | {"format": format}
            draft = writer.folder / _MANIFEST
            draft.write_text(json.dumps(manifest, indent=1), encoding="utf-8")
            if durable:
                for file in (draft, *(array_file(writer.folder, name) for name in DTYPES)):
                    with file.open("r+b") as stream:
                        os.fsync(stream.fileno())
            (writer.folder / JOURNAL).unlink()
            draft.replace(path / _MANIFEST)
        except OSError as error:
            if error.errno and error.filename is None:
                error.filename = str(path)  # a failed write names no file
            raise
        finally:
            _remove_unused_data(path)
        return open_store(path)


def copy_store(store: Store, writer: Writer) -> dict[str, Any]:
    """Write the arrays of a store again, in bounded memory, and return its annotation."""
    writer.truncate()
    for name, array in store.arrays.items():
        step = PIECE_BYTES // array.itemsize
        for start in range(0, len(array), step):
            writer.append(**{name: array[start : start + step]})
            release_pages(array)
    return store.annotation


def open_store(path: Path) -> Store:
    """Check the corpus at `path` and map its arrays."""
    manifest = _read_manifest(path)
    if manifest.get("format") not in (1, FORMAT):
        raise CorpusError(
            f"The corpus at {path} has format {manifest.get('format')!r}, and this version of "
            f"sklearn-compdist reads formats 1 and {FORMAT}. Upgrade, or index the text again."
        )
    try:
        folder, files = path / manifest["data"], manifest["files"]
        if not _DATA_FOLDER.fullmatch(manifest["data"]) or manifest["fingerprint"] != _fingerprint(
            files, manifest["annotation"]
        ):
            raise _damaged(path, f"{_MANIFEST} has changed")
        stored = [name for name in DTYPES if name in files or name not in LAYOUT_DTYPES]
        for name in stored:
            if fault := _fault(array_file(folder, name), files[name]):
                raise _damaged(path, f"{name}.bin {fault}")
    except (KeyError, TypeError) as error:
        raise _damaged(path, f"{_MANIFEST} has changed") from error
    arrays = {name: np.zeros(0, dtype) for name, dtype in DTYPES.items()}
    arrays |= {name: _map(folder, name) for name in stored if files[name]["size"]}
    return Store(
        arrays, manifest["annotation"], manifest["fingerprint"], folder.name, manifest["format"]
    )


def _map(folder: Path, name: str) -> np.ndarray:
    return np.memmap(array_file(folder, name), DTYPES[name], mode="r")


def _damaged(path: Path, cause: str) -> CorpusError:
    return CorpusError(
        f"The corpus at {path} is damaged: {cause}. Restore it, or index the text again."
    )


def _describe(writer: Writer, annotation: dict[str, Any]) -> dict[str, Any]:
    files = {}
    for name, checksum in writer.checksums.items():
        status = array_file(writer.folder, name).stat()
        files[name] = {
            "dtype": DTYPES[name],
            "size": status.st_size,
            "mtime_ns": status.st_mtime_ns,
            "xxh3": checksum.hexdigest(),
        }
    return {
        "kind": _KIND,
        "fingerprint": _fingerprint(files, annotation),
        "data": writer.folder.name,
        "annotation": annotation,
        "files": files,
    }


def _fingerprint(files: dict[str, Any], annotation: dict[str, Any]) -> str:
    # The index follows from the rest, and depends on the block size. The layout is left out so
    # that a renamed file keeps its cached spaces.
    names = [name for name in DTYPES if not name.startswith("index_") and name not in LAYOUT_DTYPES]
    content = [files[name]["xxh3"] for name in names]
    return xxh3_128_hexdigest(json.dumps([content, annotation], sort_keys=True).encode())


def _fault(file: Path, record: dict[str, Any]) -> str | None:
    """Say how a file differs from its record. Only a file with another mtime is read."""
    if not file.is_file():
        return "is missing"
    status = file.stat()
    if status.st_size != record["size"]:
        return f"has {status.st_size} bytes instead of {record['size']}"
    if status.st_mtime_ns == record["mtime_ns"]:
        return None
    checksum = _checksum(file, status.st_mtime_ns, status.st_ctime_ns)
    return None if checksum == record["xxh3"] else "has changed"


@lru_cache(maxsize=256)
def _checksum(file: Path, *times: int) -> str:
    """Hash a file, once per process for as long as its times stay the same."""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, xxh3_128).hexdigest()


def _read_manifest(path: Path) -> dict[str, Any]:
    if not path.exists():
        raise CorpusError(f"There is no corpus at {path}. Was it moved or deleted?")
    if not (path / _MANIFEST).is_file():
        raise CorpusError(
            f"{path} is not a saved corpus, or its save did not finish: it holds no {_MANIFEST}. "
            "Make one with `compdist index`, Corpus.from_text or Corpus.from_conllu."
        )
    try:
        manifest = json.loads((path / _MANIFEST).read_bytes())
    except ValueError as error:
        raise _damaged(path, f"{_MANIFEST} is not valid JSON") from error
    if not isinstance(manifest, dict) or manifest.get("kind") != _KIND:
        raise CorpusError(
            f"{path} is not a saved corpus: its {_MANIFEST} describes something else."
        )
    return manifest


def _is_ours(path: Path) -> bool:
    """Tell whether a path holds a corpus, the remains of one, or nothing."""
    with suppress(CorpusError):
        return bool(_read_manifest(path))
    if not path.is_dir():
        return False
    names = {entry.name for entry in path.iterdir()} - {_LOCK}
    others = {name for name in names if not _DATA_FOLDER.fullmatch(name)}
    return not others or (others == {_MANIFEST} and others != names)


@contextmanager
def _claim(path: Path) -> Iterator[None]:
    """Be the only writer of a corpus folder; if the write fails, leave no new folder behind."""
    is_new = not path.exists()
    if not is_new and not _is_ours(path):
        raise CorpusError(f"{path} exists and is not a saved corpus. Choose another path.")
    path.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(path / _LOCK, blocking=False):
            yield
    except Timeout:
        raise CorpusError(f"Another process is writing a corpus to {path}.") from None
    except BaseException:
        if is_new:
            with suppress(OSError):
                (path / _LOCK).unlink(missing_ok=True)
                path.rmdir()
        raise


def _remove_unused_data(path: Path) -> Path | None:
    """Remove the data folders of replaced and failed saves, but return one that can resume."""
    in_use = unfinished = None
    if (path / _MANIFEST).exists():
        with suppress(CorpusError):
            in_use = _read_manifest(path).get("data")
    for entry in path.iterdir():
        if _DATA_FOLDER.fullmatch(entry.name) and entry.name != in_use:
            journal = entry / JOURNAL
            if unfinished is None and journal.is_file() and journal.stat().st_size:
                unfinished = entry
            else:
                shutil.rmtree(entry, ignore_errors=True)
    return unfinished
