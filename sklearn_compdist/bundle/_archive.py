"""The file of a bundle: a ZIP archive of one JSON document and of arrays, with no pickle."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from math import prod
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

import numpy as np
from xxhash import xxh3_128_hexdigest

from sklearn_compdist._cache import Arrays
from sklearn_compdist._output import FileKind, atomic_write, first_bytes
from sklearn_compdist._validation import check_dense_size
from sklearn_compdist.exceptions import FormatError

FORMAT = 1
_MANIFEST = "compdist-bundle.json"
_NAME_OFFSET = 30  # Where the name of a ZIP file's first member stands.
# What zipfile, numpy and our own readers raise for content that makes no sense.
_FAULTS = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
_SYMPTOMS = (*_FAULTS, AttributeError, LookupError, TypeError, ValueError)


def _is_bundle(path: Path) -> bool:
    """Go by the first bytes, which a truncated bundle has too."""
    start = first_bytes(path, _NAME_OFFSET + len(_MANIFEST)) if path.is_file() else b""
    return start.startswith(b"PK\3\4") and start[_NAME_OFFSET:] == _MANIFEST.encode()


BUNDLE = FileKind("a bundle", _is_bundle)


def write_archive(
    path: Path, document: dict[str, Any], arrays: Arrays, overwrite: bool = False
) -> None:
    """Write a bundle, all or nothing."""
    _check_size(sum(array.nbytes for array in arrays.values()))
    layout = {name: [a.dtype.newbyteorder("<").str, a.shape] for name, a in arrays.items()}
    manifest = json.dumps({"format": FORMAT, **document, "arrays": layout}, separators=(",", ":"))
    with atomic_write(path, BUNDLE, overwrite=overwrite) as file, ZipFile(file, "w") as archive:
        # A bare ZipInfo has a fixed date, so equal models give equal files.
        archive.writestr(ZipInfo(_MANIFEST), manifest, ZIP_DEFLATED)
        for name, array in arrays.items():
            for part, packed in _pack(array).items():
                np.save(buffer := BytesIO(), packed, allow_pickle=False)
                archive.writestr(ZipInfo(f"{name}.{part}.npy"), buffer.getbuffer(), ZIP_DEFLATED)


def read_archive(path: Path) -> tuple[dict[str, Any], Arrays, str]:
    """The document and the arrays of a bundle, and a hash of its content."""
    if not path.exists():
        raise FileNotFoundError(f"No such bundle: {path}")
    if not _is_bundle(path):
        raise FormatError("this is not a bundle; save_bundle writes one", path)
    content = path.read_bytes()
    with report_damage(path), ZipFile(BytesIO(content)) as archive:
        _check_size(sum(member.file_size for member in archive.infolist()) // 2)
        document = json.loads(archive.read(_MANIFEST))
        if document["format"] != FORMAT:
            raise FormatError(
                f"the bundle has format {document['format']!r}, and this version of "
                f"sklearn-compdist reads format {FORMAT}; upgrade sklearn-compdist",
                path,
            )
        layout = {name: (np.dtype(kind), s) for name, (kind, s) in document["arrays"].items()}
        _check_size(sum(dtype.itemsize * prod(shape) for dtype, shape in layout.values()))
        arrays = {name: _unpack(archive, name, *layout[name]) for name in layout}
    return document, arrays, xxh3_128_hexdigest(content)


@contextmanager
def report_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except FormatError as error:
        raise FormatError(error.cause, path) from None
    except _SYMPTOMS as error:
        raise FormatError(
            f"the bundle is damaged or truncated ({type(error).__name__}: {error!s:.200}); "
            "copy it again, or export it again with save_bundle",
            path,
        ) from error


def _check_size(n_bytes: int) -> None:
    check_dense_size((n_bytes,), np.uint8, "A bundle", "Choose a smaller vocabulary.")


def _pack(array: np.ndarray) -> Arrays:
    """Leave out the zeros and sort the other elements' bytes by rank, so that they compress."""
    values = np.ascontiguousarray(array, array.dtype.newbyteorder("<")).reshape(-1)
    is_set = values.view(f"u{values.itemsize}") != 0
    planes = values[is_set].view(np.uint8).reshape(-1, values.itemsize).T
    return {"mask": np.packbits(is_set), "bytes": np.ascontiguousarray(planes)}


def _unpack(archive: ZipFile, name: str, dtype: np.dtype, shape: list[int]) -> np.ndarray:
    if dtype.kind not in "biuf":
        raise ValueError(f"{name} does not hold numbers")
    mask, planes = (
        np.load(BytesIO(archive.read(f"{name}.{part}.npy")), allow_pickle=False)
        for part in ("mask", "bytes")
    )
    values = np.zeros(prod(shape), dtype.newbyteorder("="))
    is_set = np.unpackbits(mask)[: len(values)].view(bool)
    values[is_set] = np.ascontiguousarray(planes.T).reshape(-1).view(dtype)
    values.setflags(write=False)
    return values.reshape(shape)
