"""Write a user's output file: all or nothing, and never over a file that is not ours."""

import errno
import os
import secrets
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple


class FileKind(NamedTuple):
    """What we write: a name for messages, and a test of whether a file is of this kind."""

    name: str
    recognizes: Callable[[Path], bool]


def first_bytes(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def check_output(path: Path, kind: FileKind, *, overwrite: bool = False) -> None:
    """Raise what `atomic_write` would, so that a caller can refuse before its long work."""
    if path.is_dir():
        raise FileExistsError(f"{path} is a folder, and so is not {kind.name}. Name a file.")
    if _is_stream(path):
        return
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: there is no folder {target.parent}.")
    if target.exists() and not overwrite and not kind.recognizes(target):
        raise FileExistsError(
            f"{path} exists and is not {kind.name}. Choose another path, or pass overwrite=True."
        )
    for place in (target.parent, target):
        if place.exists() and not os.access(place, os.W_OK):
            raise PermissionError(errno.EACCES, "There is no permission to write", str(place))


@contextmanager
def atomic_write(path: Path, kind: FileKind, *, overwrite: bool = False) -> Iterator[BinaryIO]:
    """Open a draft that takes the place of `path` once the block has ended without an error.

    A symbolic link stays and its target is replaced, with the same permissions. A pipe, a device
    or the process's own output cannot be replaced, and is written to directly.
    """
    check_output(path, kind, overwrite=overwrite)
    if _is_stream(path):
        with _open_stream(path) as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".compdist-{secrets.token_hex(8)}.draft")
    try:
        with draft.open("xb") as file:
            if target.exists():
                _copy_permissions(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())  # Some file systems report a full disk only now.
        check_output(path, kind, overwrite=overwrite)  # A file may have appeared meanwhile.
        draft.replace(target)
    except OSError as error:
        if error.errno:
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def _copy_permissions(source: Path, draft: Path) -> None:
    status = source.stat()
    if hasattr(os, "chown"):
        # Only root can give a file away, but a member of the group can keep the group.
        with suppress(OSError):
            os.chown(draft, -1, status.st_gid)
            os.chown(draft, status.st_uid, -1)
    with suppress(PermissionError):  # Some file systems have no modes.
        shutil.copymode(source, draft)


def _is_stream(path: Path) -> bool:
    return path.exists() and (not path.is_file() or _own_descriptor(path) is not None)


def _own_descriptor(path: Path) -> int | None:
    """The descriptor of standard output or error if `path` is it, even when that is a file."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def _open_stream(path: Path) -> BinaryIO:
    if (descriptor := _own_descriptor(path)) is None:
        return path.open("wb")
    # Opening the name anew would truncate what has been printed to a file so far.
    (sys.stdout if descriptor == 1 else sys.stderr).flush()
    return open(descriptor, "wb", closefd=False)
