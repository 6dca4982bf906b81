"""Open bundles of format 1: ZIP archives that record the answers of a lexicon for a few words."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from io import BytesIO
from math import prod
from pathlib import Path
from typing import Any, Self
from zipfile import BadZipFile, ZipFile

import numpy as np
from scipy import sparse
from xxhash import xxh3_64_intdigest, xxh3_128_hexdigest

from sklearn_compdist._cache import Arrays
from sklearn_compdist._output import first_bytes
from sklearn_compdist._validation import check_dense_size
from sklearn_compdist.lexicon import Lexicon, RecordedSenses, Uses, check_rows, not_stored
from sklearn_compdist.senses import mean_vectors
from sklearn_compdist.space import Space
from sklearn_compdist.text import fold

ZIP_FAULTS = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
_MANIFEST = "compdist-bundle.json"
_NAME_OFFSET = 30  # Where the name of a ZIP file's first member stands.
_FIT_ROLES = ("subject", "object", "indirect_object", "adjective", "modifier")


def is_format_1(path: Path) -> bool:
    start = first_bytes(path, _NAME_OFFSET + len(_MANIFEST))
    return start.startswith(b"PK\3\4") and start[_NAME_OFFSET:] == _MANIFEST.encode()


def read_format_1(path: Path) -> tuple[dict[str, Any], Arrays, Lexicon]:
    """The encoder and the steps as today's bundles describe them, the arrays and the lexicon."""
    content = path.read_bytes()
    with ZipFile(BytesIO(content)) as archive:
        document = json.loads(archive.read(_MANIFEST))
        arrays = {name: _unpack(archive, name, *kind) for name, kind in document["arrays"].items()}
    record, settings = document["lexicon"], document["encoder"]
    settings |= settings.pop("rule") | {
        name: record[name] for name in ("active_only", "tensor_share")
    }
    settings["senses"] = record["senses"] and "auto"
    space = _Space(record, arrays, xxh3_128_hexdigest(content))
    return document, arrays, _Lexicon(None, {"default": space}, space, record=record, arrays=arrays)


def _unpack(archive: ZipFile, name: str, dtype: Any, shape: list[int]) -> np.ndarray:
    """A mask has a bit for each element that is not zero, and those have a row for each byte."""
    if (dtype := np.dtype(dtype)).kind not in "biuf":
        raise ValueError(f"{name} does not hold numbers")
    check_dense_size(tuple(shape), dtype, "An array", "")
    mask, planes = (
        np.load(BytesIO(archive.read(f"{name}.{part}.npy")), allow_pickle=False)
        for part in ("mask", "bytes")
    )
    values = np.zeros(prod(shape), dtype.newbyteorder("="))
    values[np.unpackbits(mask)[: len(values)].view(bool)] = planes.T.copy().reshape(-1).view(dtype)
    return values.reshape(shape)


class _Space(Space):
    """`found` has a row for each spelling and a column for each query: "", "NOUN" or "/NOUN"."""

    def __init__(self, record: dict[str, Any], arrays: Arrays, key: str) -> None:
        self.record, self.arrays, self.key = record, arrays, key
        self.vectors_, self.fingerprint_ = arrays["vectors"], key
        for name, rows in arrays.items():
            if name.startswith(
                ("found", "own_rows", "use_arg", "neighbors", "copied", "context_rows")
            ):
                check_rows(rows, len(self.vectors_), -2)
        names = dict(zip(arrays["own_rows"].tolist(), record["words"], strict=True))
        self.words_ = [names.get(row, "") for row in range(len(self.vectors_))]
        self.spellings = {text: number for number, text in enumerate(record["spellings"])}

    def fit(self, X: Any = None, y: Any = None) -> Self:
        return self

    def find(self, word: str, tag: str | None = None) -> int:
        return self._find(word, tag)

    def _find(self, text: str, tag: str | None) -> int:
        queries, query = self.record["queries"], (tag or "").upper()
        stem, _, own_tag = text.rpartition("/")
        if stem and f"/{own_tag.upper()}" in queries and fold(text) not in self.spellings:
            text, query = stem, f"/{own_tag.upper()}"
        number = self.spellings.get(text, self.spellings.get(fold(text)))
        return (
            -1
            if number is None
            else max(int(self.arrays["found"][number, queries.index(query)]), -1)
        )

    @property
    def mean_vector(self) -> np.ndarray:
        return self.arrays["mean_vector"]

    def _copied_rows(self) -> np.ndarray:
        return self.arrays["copied_rows"]


@dataclass(frozen=True, eq=False, repr=False)
class _Lexicon(Lexicon):
    record: dict[str, Any] = field(default_factory=dict)
    arrays: Arrays = field(default_factory=dict)

    @cached_property
    def is_english(self) -> bool:
        return self.record["is_english"]

    def find_form(self, form: str, tag: str | None = None) -> int:
        if (number := self.space.spellings.get(fold(form))) is None:
            return self.find(form, tag)
        shares, words = self.record["tokens"][number]
        usual = words.get(tag, words.get(max(shares, key=shares.get, default=None)))
        return self.find(form, tag) if usual is None else self.find(usual)

    def uses(self, row: int, roles: tuple[str, ...]) -> Uses:
        if (row, roles) not in self._use_bounds:
            raise not_stored(f"the arguments of {self.words[row]!r}")
        positions = np.arange(*self._use_bounds[row, roles])
        arguments = self.arrays["use_arguments"][: len(roles), positions].T
        return Uses(positions, arguments, self.arrays["use_senses"][positions].astype(np.intp))

    def role_fit(
        self, role: str, heads: np.ndarray, fillers: np.ndarray, sharpness: float = 7.0
    ) -> np.ndarray:
        if sharpness not in self.record["sharpnesses"]:
            raise not_stored(f"substitution tests of sharpness {sharpness}")
        fits = self.arrays[f"fits-{self.record['sharpnesses'].index(sharpness)}"]
        return fits[_FIT_ROLES.index(role), *self.arrays["own_rows"].searchsorted([heads, fillers])]

    def neighbors(self, rows: np.ndarray, n_neighbors: int) -> np.ndarray:
        if (table := self.arrays.get(f"neighbors-{n_neighbors}")) is None:
            raise not_stored("these neighbourhoods")
        return np.where(rows[:, None] < 0, -1, table[self.arrays["own_rows"].searchsorted(rows)])

    def _phrase_vectors(
        self, row: int, roles: tuple[str, ...], phrases: Sequence[Uses]
    ) -> np.ndarray:
        numbers = {key: number for number, key in enumerate(self.arrays["phrase_keys"].tolist())}
        keys = [xxh3_64_intdigest(np.sort(p.positions).astype("<i8").tobytes()) for p in phrases]
        if not numbers.keys() >= set(keys):
            raise not_stored("the vectors of these phrases")
        return self.arrays["phrase_vectors"][[numbers[key] for key in keys]]

    @cached_property
    def inventory(self) -> Any:
        if self.sense_settings is None:
            return None
        if (senses := self.record["senses"]) is None:
            raise not_stored("senses")
        background = {"mean": self.arrays["mean_context"], "signed": np.array([senses["signed"]])}
        settings = (senses[name] for name in ("context", "window", "unit_words"))
        return RecordedSenses(self.space.fingerprint_, self._centroids, background, *settings)

    def _centroids(self, word: str) -> np.ndarray:
        arrays, senses, number = (
            self.arrays,
            self.record["senses"],
            self.record["words"].index(word),
        )
        own = slice(*np.cumsum([0, *senses["n_senses"]])[number : number + 2])
        if "centroids" in arrays:
            return arrays["centroids"][own]
        # The senses are runs of contexts, and the contexts are runs of words.
        members = _runs(arrays["sense_sizes"], np.arange(len(arrays["context_sizes"])))[own]
        words = _runs(arrays["context_sizes"], arrays["context_rows"])[members.indices]
        contexts = mean_vectors(words, self.vectors, unit=senses["unit_words"])
        return mean_vectors(members[:, members.indices], contexts)

    @cached_property
    def _use_bounds(self) -> dict[tuple[int, tuple[str, ...]], tuple[int, int]]:
        stops = np.cumsum([n_uses for *_, n_uses in self.record["uses"]]).tolist()
        entries = zip(self.record["uses"], stops, strict=True)
        return {(row, tuple(roles)): (stop - n, stop) for (row, roles, n), stop in entries}

    def _with_space(self, space: Any) -> Self:
        if space.get_params().get("key") != self.space.fingerprint_:
            raise not_stored(f"the space {space!r}")
        return replace(self)

    def _not_recorded(self, *arguments: Any, **options: Any) -> Any:
        raise not_stored("all that a new file needs")

    _arguments = _linked_words = _label = _cached = _not_recorded


def _runs(sizes: np.ndarray, columns: np.ndarray) -> sparse.csr_array:
    entries = np.ones(len(columns), np.float32), columns, np.append(0, np.cumsum(sizes))
    runs = sparse.csr_array(entries, shape=(len(sizes), columns.max(initial=0) + 1))
    runs.check_format()
    return runs
