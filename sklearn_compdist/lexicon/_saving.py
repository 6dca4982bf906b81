"""Turn any lexicon into the document and the arrays of a stored one."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import check_scalar

from sklearn_compdist._arrays import distinct_rows
from sklearn_compdist._cache import Arrays
from sklearn_compdist._fingerprint import fingerprint, is_transient
from sklearn_compdist._output import check_output
from sklearn_compdist._progress import progress
from sklearn_compdist.corpus import WordIndex
from sklearn_compdist.exceptions import UnknownWordError
from sklearn_compdist.lexicon._anchors import add_anchored_space
from sklearn_compdist.lexicon._base import Lexicon, SenseSettings
from sklearn_compdist.lexicon._file import LEXICON, write_arrays
from sklearn_compdist.lexicon._fit import background_rows
from sklearn_compdist.lexicon._packing import pack_by_word, pack_matrix
from sklearn_compdist.lexicon._stored import phrase_key
from sklearn_compdist.text import CONTENT_TAGS, TAGS, StringTable, without_tag

_FUNCTION_WORDS_AMONG = 2000  # The most frequent words.
_NEIGHBORS = 21


@dataclass(frozen=True)
class Needs:
    """What a stored lexicon must hold besides vectors. A step of a pipeline states its own.

    Attributes
    ----------
    uses, fillers, spreads : bool
    neighbors : int
        How many of each word's nearest neighbours.
    phrases : set of (roles, min_uses, max_examples)
        The counted phrases that regressions learn from.
    """

    uses: bool = False
    fillers: bool = False
    neighbors: int = 0
    phrases: frozenset[tuple[tuple[str, ...], int, int]] = frozenset()
    spreads: bool = False

    def __or__(self, other: "Needs") -> "Needs":
        return Needs(
            self.uses or other.uses,
            self.fillers or other.fillers,
            max(self.neighbors, other.neighbors),
            self.phrases | other.phrases,
            self.spreads or other.spreads,
        )


class Limits(NamedTuple):
    """How much is saved. `Lexicon.save` describes the fields."""

    size: int | None
    anchors: int | None
    min_uses: int
    max_uses: int | None
    sense_words: int | None
    max_contexts: int


def save_lexicon(
    lexicon: Lexicon,
    path: str | PathLike[str],
    vocabulary: Collection[str] | None,
    quantize: bool | int,
    limits: Limits,
    overwrite: bool,
) -> None:
    if vocabulary is not None and (limits.size is not None or isinstance(vocabulary, str)):
        raise ValueError("vocabulary must be a list of words, and cannot go together with size.")
    if quantize not in (False, True, 4, 8):
        raise ValueError(f"quantize must be True, False, 8 or 4, got {quantize!r}.")
    for name, value in limits._asdict().items():
        if value is not None:
            check_scalar(value, name, Integral, min_val=int(name != "sense_words"))
    target = Path(path).expanduser()
    check_output(target, LEXICON, overwrite=overwrite)
    views = {
        name: lexicon.select(name, active_only=lexicon.active_only, n_jobs=lexicon.n_jobs)
        for name in (["best"] if limits.anchors else lexicon.spaces)
    }
    if vocabulary is None:
        rows = {name: frequent_rows(view, limits.size) for name, view in views.items()}
    else:
        rows = {name: rows_of_words(view, vocabulary) for name, view in views.items()}
    needs = Needs(uses=True, fillers=True, neighbors=_NEIGHBORS, spreads=True)
    export = Export(views, rows, needs, vocabulary is None, limits.min_uses, limits.max_uses)
    export.add_contexts(limits.sense_words, limits.max_contexts)
    document, arrays = export.finish(bits=8 if quantize == 1 else int(quantize))
    if limits.anchors:
        add_anchored_space(document, arrays, limits.anchors)
    write_arrays(target, document, arrays, LEXICON, overwrite)


def frequent_rows(lexicon: Lexicon, size: int | None) -> np.ndarray:
    if lexicon.index is None or size is None:
        return np.arange(len(lexicon.vectors))[:size]
    rows = lexicon.space.corpus_rows(lexicon.index)
    return np.unique(rows[rows >= 0][:size])


def rows_of_words(lexicon: Lexicon, words: Iterable[str], rows: Iterable[int] = ()) -> np.ndarray:
    """`rows`, the words in all their readings, and the function words that sentences need."""
    kept, any_tag = set(rows), set[int]()
    for word in words:
        # Pretrained vectors may have another for a word at the start of a sentence.
        found = [lexicon.find(word.capitalize()), *(lexicon.find(word, t) for t in (None, *TAGS))]
        (kept if without_tag(word) != word else any_tag).update(found)
    kept = (kept | any_tag) - {-1}
    if not kept:
        raise UnknownWordError("No word of the vocabulary has a vector.")
    if (index := lexicon.index) is not None:
        # A form of one word may be read as another, as "spelling" is the noun or the verb.
        word_rows = lexicon.space.corpus_rows(index)
        for form, word_id in index.forms(np.isin(word_rows, list(kept))):
            tag = None if word_rows[word_id] in any_tag else index.word_tags[word_id]
            kept.update(word_rows[index.word_ids[word]] for word in index.find(form, tag))
        tags = index.word_tags[:_FUNCTION_WORDS_AMONG]
        kept.update(word_rows[: len(tags)][~np.isin(tags, (*CONTENT_TAGS, "X"))])
    return np.array(sorted(kept - {-1}), np.intp)


@dataclass
class Export:
    """Gathers what a lexicon knows of some words, and numbers the words anew at the end.

    `own_rows` are the words that can be looked up, in each of `views`. In a *closed* export they
    know only of each other. Otherwise the vectors of all the words that they refer to come along.
    """

    views: Mapping[str, Lexicon]
    own_rows: Mapping[str, np.ndarray]
    needs: Needs
    is_closed: bool = False
    min_uses: int = 1
    max_uses: int | None = None
    _document: dict[str, Any] = field(default_factory=dict)
    _contexts: list[tuple[int, np.ndarray, np.ndarray]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.lexicon = next(iter(self.views.values()))
        self.index = self.lexicon.index or WordIndex.empty()
        self.is_own, self.may_be_kept = np.zeros((2, len(self.index.words)), bool)
        for name, view in self.views.items():
            word_rows = view.space.corpus_rows(self.index)
            self.is_own |= np.isin(word_rows, self.own_rows[name])
            self.may_be_kept |= self.is_own if self.is_closed else word_rows >= 0
        self.own_ids = np.flatnonzero(self.is_own).tolist()

    def add_contexts(self, n_words: int | None, max_contexts: int) -> None:
        """Keep the sample of each frequent word's contexts that `senses="auto"` would cluster."""
        if self.lexicon.index is None:
            return
        settings = SenseSettings(max_contexts=max_contexts)
        inventory = self.lexicon.select(self.lexicon.space, senses=settings).inventory
        assert inventory is not None
        is_context = self.lexicon.space.corpus_rows(self.index, contexts_only=True) >= 0
        ids = np.flatnonzero(is_context & self.may_be_kept)
        columns = np.full(len(is_context), -1, np.int32)
        columns[ids] = ids
        options: dict[str, Any] = {"kind": inventory.context, "window": inventory.window}
        for word_id in progress([i for i in self.own_ids if is_context[i]][:n_words], "Contexts"):
            positions = inventory.sample(self.index.words[word_id])
            counts = self.index.count_contexts(positions, columns, len(columns), **options)
            sizes = np.diff(counts.indptr)
            self._contexts.append((word_id, sizes[sizes > 0], counts.indices))
        self._document["contexts"] = list(options.values())

    def finish(self, bits: int = 0) -> tuple[dict[str, Any], Arrays]:
        needs, index = self.needs, self.index
        has_uses = (needs.uses or needs.fillers) and index.is_parsed and index.is_tagged
        uses, links = self._uses(has_uses), self._links()
        members = _joined((members for *_, members in self._contexts), 1)[:, 0]
        is_kept = np.append(self.is_own, False)  # The last entry serves -1.
        for word_ids in (uses[:, 1:-1], links[:, 1], members):
            is_kept[word_ids] = True
        kept_rows = {name: self._rows_to_keep(name, is_kept[:-1]) for name in self.views}
        for name, view in self.views.items():
            is_kept[:-1] |= np.isin(view.space.corpus_rows(index), kept_rows[name])
        kept = np.flatnonzero(is_kept[:-1])
        new_ids = np.full(len(is_kept), -1)
        new_ids[kept] = np.arange(len(kept))

        parts: dict[str, Any] = {"uses": has_uses, "fillers": needs.fillers}
        parts |= {"neighbors": needs.neighbors}
        parts |= {"phrases": needs.phrases, "contexts": self._document.get("contexts")}
        annotation, arrays = index.subset(kept, self.is_own)
        document: dict[str, Any] = {
            "annotation": annotation,
            "is_english": self.lexicon.is_english,
            "active_only": bool(self.lexicon.active_only),
            "parts": [part for part, is_held in parts.items() if is_held],
            "neighbors": None if self.is_closed else needs.neighbors,
            "contexts": self._document.get("contexts"),
            "spaces": {},
        }
        for name in self.views:
            document["spaces"][name], own = self._space(name, kept_rows[name], kept, bits)
            arrays |= own
        uses[:, :-1] = new_ids[uses[:, :-1]]
        document["uses"], use_arrays = _pack_uses(uses, self.min_uses, self.max_uses)
        document["senses"], sense_arrays = self._senses(new_ids)
        owners = _joined((np.full(len(sizes), id_) for id_, sizes, _ in self._contexts), 1)[:, 0]
        sizes = _joined((sizes for _, sizes, _ in self._contexts), 1)[:, 0]
        arrays |= pack_by_word("contexts", new_ids[owners], sizes=sizes, members=new_ids[members])
        heads, linked = new_ids[links[:, :2].T]
        arrays |= pack_by_word("links", heads, values=linked, counts=links[:, 2])
        return document, arrays | use_arrays | sense_arrays | self._phrases()

    def _uses(self, is_needed: bool) -> np.ndarray:
        """A row for each use: its word, the word in each role or -1, and its sense."""
        tables = []
        for word_id in progress(self.own_ids if is_needed else [], "Uses"):
            word = self.index.words[word_id]
            positions, arguments = self.lexicon._arguments(word, None)
            arguments = np.where(self.may_be_kept[arguments], arguments, -1)
            has_any = (arguments >= 0).any(axis=1)
            senses = np.full(has_any.sum(), -1)
            if self.lexicon.inventory is not None and has_any.any():
                senses = self.lexicon._label(word, positions[has_any])
            own = np.full_like(senses, word_id)
            tables.append(np.column_stack([own, arguments[has_any], senses]))
        return _joined(tables, 6)

    def _links(self) -> np.ndarray:
        """A row for each word that may stand as a filler of a head: the head, it, and the count."""
        index, tables = self.index, []
        may_fill = self.may_be_kept & np.isin(index.word_tags, ("ADJ", "NOUN", "X"))
        min_count = max(self.min_uses, 2 if self.max_uses else 1)
        nouns_only = self.is_closed and index.is_parsed and index.is_tagged
        for word_id in progress(self.own_ids if self.needs.fillers else [], "Fillers"):
            if not nouns_only or index.word_tags[word_id] == "NOUN":
                ids, counts = self.lexicon._linked_words(index.words[word_id])
                table = np.column_stack([np.full(len(ids), word_id), ids, counts])
                table = table[may_fill[ids] & (counts >= min_count)]
                tables.append(table[_commonest(table[:, 0], table[:, 2], self.max_uses)])
        return _joined(tables, 3)

    def _rows_to_keep(self, name: str, is_kept: np.ndarray) -> np.ndarray:
        view, own = self.views[name], self.own_rows[name]
        rows = [own, view.space.corpus_rows(self.index)[is_kept]]
        if self.needs.neighbors and not self.is_closed:
            rows.append(view.neighbors(own, self.needs.neighbors).ravel())
        if self.needs.fillers and not self.is_closed and view.index is not None:
            rows += [background_rows(view, tag) for tag in ("ADJ", "NOUN")]
        kept = np.setdiff1d(np.concatenate(rows), [-1])
        return np.union1d(kept, view.space.original_rows(kept))

    def _space(
        self, name: str, rows: np.ndarray, word_ids: np.ndarray, bits: int
    ) -> tuple[dict[str, Any], Arrays]:
        space = self.views[name].space
        new_rows = np.full(len(space.vectors_) + 1, -1, np.int32)
        new_rows[rows] = np.arange(len(rows))
        all_words, originals = space.words_, space.original_rows(rows)
        words = [all_words[row] for row in rows]
        has_keys = words != [self.index.words[word_id] for word_id in word_ids[: len(rows)]]
        arrays = {
            "word_rows": new_rows[space.corpus_rows(self.index)[word_ids]],
            # A word that takes the vector of a pretrained key can be found by that key too.
            "is_own": np.isin(
                rows, [self.own_rows[name], space.original_rows(self.own_rows[name])]
            ),
            "copied_rows": new_rows[originals[originals != rows]],
            "mean": space.mean_vector,
            "weights": self.views[name].weights[rows],
        }
        if self.needs.spreads:
            arrays["spreads"] = self.views[name].spreads(rows).astype(np.float32)
        if has_keys:
            table = StringTable.from_strings(words)
            arrays |= {"text": table.text, "offsets": table.offsets}
        parameters = None if has_keys else fingerprint(space)
        record = {
            "description": type(space).__name__ if has_keys else _described(space),
            "parameters": None if is_transient(parameters) else parameters,
            "has_keys": has_keys,
            "word_length": space.word_length,
            "unknown_weight": self.views[name].unknown_weight,
            "stop_words": sorted(space._stop_list()),
        }
        arrays = {f"{name}.{part}": array for part, array in arrays.items()}
        return record, arrays | pack_matrix(f"{name}.vectors", space.vectors_, rows, bits)

    def _senses(self, new_ids: np.ndarray) -> tuple[dict[str, Any] | None, Arrays]:
        if (inventory := self.lexicon.inventory) is None:
            return None, {}
        words = [self.index.words[word_id] for word_id in self.own_ids]
        induced = inventory.senses_of_all(words, self.lexicon.n_jobs)
        centroids = np.concatenate([induced[word].centroids for word in words])
        owners = np.repeat(new_ids[self.own_ids], [len(induced[word].centroids) for word in words])
        record = {name: getattr(inventory, name) for name in ("context", "window", "unit_words")}
        arrays = pack_by_word("senses", owners) | {"senses.mean": inventory.background["mean"]}
        arrays |= pack_matrix("centroids", centroids, np.arange(len(centroids)))
        return record | {"signed": bool(inventory.background["signed"][0])}, arrays

    def _phrases(self) -> Arrays:
        """The phrases that any sense of any word learns from, which are smaller than its tensor."""
        lexicon, vectors = self.lexicon, dict[int, np.ndarray]()
        own_rows = next(iter(self.own_rows.values())).tolist() if self.needs.phrases else []
        for row in progress(own_rows, "Counting phrases"):
            for roles, min_uses, max_examples in self.needs.phrases:
                if not len(uses := lexicon.uses(row, roles)):
                    continue
                senses = lexicon.inventory and lexicon.inventory.senses(lexicon.words[row])
                phrases = {
                    phrase_key(lexicon, row, roles, phrase): phrase
                    for sense in range(-1, len(senses.centroids) if senses else 0)
                    for chosen in [lexicon.uses_for_sense(row, uses, sense, min_uses)]
                    for phrase in uses[chosen].frequent_phrases(max_examples)
                }
                counted = lexicon.phrase_vectors(row, roles, list(phrases.values()))
                vectors.update(zip(phrases, counted, strict=True))
        keys = np.array(list(vectors), np.uint64)
        table = np.array(list(vectors.values()), np.float32).reshape(-1, lexicon.vectors.shape[1])
        return {"phrases.keys": np.sort(keys)} | pack_matrix("phrases", table, np.argsort(keys))


def _described(space: Any) -> str:
    return " ".join(repr(space).split()).removeprefix("<stored ").removesuffix(">")


def _joined(tables: Iterable[np.ndarray], width: int) -> np.ndarray:
    empty = np.empty((0, width), np.int32)
    return np.concatenate([empty, *(t.reshape(-1, width) for t in tables)], dtype=np.int32)


def _commonest(owners: np.ndarray, counts: np.ndarray, limit: int | None) -> np.ndarray:
    """The indices of each owner's `limit` highest counts, in rising order. `owners` is sorted."""
    order = np.lexsort((-counts, owners))
    ranks = np.arange(len(owners)) - np.searchsorted(owners, owners)
    return np.sort(order[ranks < (limit or len(owners))])


def _pack_uses(
    uses: np.ndarray, min_uses: int, max_uses: int | None
) -> tuple[dict[str, list[int]], Arrays]:
    """Count the distinct uses, in a table for each set of roles that they fill."""
    layouts, arrays = {}, Arrays()
    patterns = (uses[:, 1:] >= 0) @ (1 << np.arange(uses.shape[1] - 1))
    for pattern in np.unique(patterns).tolist():
        own = uses[patterns == pattern]
        columns = np.flatnonzero(own[0, 1:] >= 0)
        distinct, inverse = distinct_rows(own[:, [0, *(columns + 1)]])
        counts = np.bincount(inverse)
        kept = _commonest(distinct[:, 0], counts, max_uses)
        kept = kept[counts[kept] >= min_uses]
        distinct, counts = distinct[kept], counts[kept]
        name = f"uses-{pattern}"
        layouts[name] = columns.tolist()
        arrays |= pack_by_word(name, distinct[:, 0], values=distinct[:, 1:], counts=counts)
    return layouts, arrays
