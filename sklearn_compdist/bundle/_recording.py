"""Ask the corpus all that some steps could ask about a vocabulary."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from sklearn_compdist._cache import Arrays
from sklearn_compdist._progress import progress
from sklearn_compdist._validation import check_dense_size
from sklearn_compdist.bundle._lexicon import group_key
from sklearn_compdist.bundle._senses import record_senses
from sklearn_compdist.bundle._space import LEFT_OUT
from sklearn_compdist.compose import KintschComposer, RegressionComposer
from sklearn_compdist.compose._functional import TensorComposer
from sklearn_compdist.compose._kintsch import neighbors_of_words
from sklearn_compdist.compose._phrase_vectors import frequent_phrases, phrase_vectors
from sklearn_compdist.metrics import SubstitutionSimilarity
from sklearn_compdist.metrics._fit import ROLES, RoleFit
from sklearn_compdist.phrases._lexicon import Lexicon, Uses
from sklearn_compdist.phrases._phrase import ARGUMENT_ROLES

WordUses = dict[tuple[int, tuple[str, ...]], Uses]
_REMEDY = "Choose a smaller vocabulary."


def record_lexicon(
    lexicon: Lexicon, rows: np.ndarray, found: np.ndarray, parts: Sequence[BaseEstimator]
) -> tuple[dict[str, Any], Arrays]:
    """A record for JSON, and arrays, for the words in `rows` and the fitted estimators `parts`.

    `found` holds rows too, and is stored under their new numbers.
    """
    space = lexicon.space
    uses = _all_uses(lexicon, rows, parts)
    arrays = _phrase_vectors(lexicon, uses, parts)
    sharpnesses = sorted(
        {float(part.sharpness) for part in parts if isinstance(part, SubstitutionSimilarity)}
    )
    for number, sharpness in enumerate(sharpnesses):
        arrays[f"fits-{number}"] = _all_fits(RoleFit(lexicon, sharpness), rows)

    # The arrays that hold rows, whose vectors must come along.
    sizes = sorted({int(p.n_neighbors) + 1 for p in parts if isinstance(p, KintschComposer)})
    tables = {f"neighbors-{n}": neighbors_of_words(space, rows, n) for n in sizes}
    tables["own_rows"] = rows
    is_kept = np.zeros(len(space.vectors_) + 1, bool)  # The last entry serves -1.
    for table in (*tables.values(), *(each.arguments for each in uses.values())):
        is_kept[table] = True
    senses, sense_arrays = record_senses(lexicon, rows, is_kept)
    if "context_rows" in sense_arrays:
        tables["context_rows"] = sense_arrays["context_rows"]
        is_kept[tables["context_rows"]] = True
    kept = np.flatnonzero(is_kept[:-1])
    numbers = np.full(len(is_kept), LEFT_OUT, np.int32)
    numbers[kept], numbers[-1] = np.arange(len(kept)), -1

    originals = space._copied_rows()
    copies = kept - (len(space.vectors_) - len(originals))
    arrays |= sense_arrays | {name: numbers[table] for name, table in tables.items()}
    arrays |= _use_arrays(list(uses.values()), numbers) | {
        "vectors": space.vectors_[kept],
        "mean_vector": space.vectors_.mean(axis=0, dtype=np.float64),
        "copied_rows": numbers[originals[copies[copies >= 0]]],
        "found": np.where(np.isin(found, [-1, *rows]), numbers[found], np.int32(LEFT_OUT)),
    }
    record = {
        "active_only": bool(lexicon.active_only),
        "tensor_share": lexicon.tensor_share,
        "senses": senses,
        "uses": [[int(numbers[row]), roles, len(u.senses)] for (row, roles), u in uses.items()],
        "neighbors": sizes,
        "sharpnesses": sharpnesses,
    }
    return record, arrays


def _tensor_roles(part: BaseEstimator) -> list[tuple[str, ...]]:
    """The axes of each tensor that an estimator may build from a word's uses."""
    if not isinstance(part, TensorComposer) or part.tensor_.learns_from == "vector":
        return []
    sizes = range(1, len(ARGUMENT_ROLES) + 1)
    filled = (roles for size in sizes for roles in combinations(ARGUMENT_ROLES, size))
    return [("noun",), *set(map(part._tensor_roles, filled))]


def _all_uses(lexicon: Lexicon, rows: np.ndarray, parts: Sequence[BaseEstimator]) -> WordUses:
    """Any word can be written into any role. Uses are sorted, so that they compress."""
    all_roles = sorted({roles for part in parts for roles in _tensor_roles(part)})
    found = {}
    for row in rows.tolist():
        for roles in all_roles:
            uses = lexicon.uses(row, roles)
            order = np.lexsort((uses.senses, *uses.arguments.T[::-1]))
            found[row, roles] = Uses(*(array[order] for array in vars(uses).values()))
    return found


def _use_arrays(uses: list[Uses], numbers: np.ndarray) -> Arrays:
    senses = np.concatenate([np.empty(0, np.int32), *(u.senses for u in uses)], dtype=np.int32)
    arguments, start = np.zeros((len(ARGUMENT_ROLES), len(senses)), np.int32), 0
    for each in uses:
        n_uses, arity = each.arguments.shape
        arguments[:arity, start : start + n_uses] = numbers[each.arguments].T
        start += n_uses
    return {"use_arguments": arguments, "use_senses": senses}


def _phrase_vectors(lexicon: Lexicon, uses: WordUses, parts: Sequence[BaseEstimator]) -> Arrays:
    """The counted phrases that regressions learn from, which are smaller than what they learn."""
    positions = np.concatenate([np.empty(0, np.int64), *(u.positions for u in uses.values())])
    groups = {
        group_key(group): positions[group]
        for part in parts
        if isinstance(part, RegressionComposer)
        for group in _examples(lexicon, uses, part)
    }
    shape = len(groups), lexicon.space.vectors_.shape[1]
    check_dense_size(shape, np.float32, "The corpus phrases of a bundle", _REMEDY)
    counted = list(groups.values())
    starts = progress(range(0, len(counted), 4096), "Counting phrases") if counted else ()
    batches = [phrase_vectors(lexicon, counted[start : start + 4096]) for start in starts]
    return {
        "phrase_keys": np.array(list(groups), np.uint64),
        "phrase_vectors": np.concatenate([np.empty((0, shape[1]), np.float32), *batches]),
    }


def _examples(lexicon: Lexicon, uses: WordUses, part: RegressionComposer) -> Iterator[np.ndarray]:
    """For each phrase that any sense learns from, the numbers of its uses among all uses."""
    start, all_roles = 0, _tensor_roles(part)
    for (row, roles), own in uses.items():
        numbers = np.arange(start, start := start + len(own.senses))
        if not len(numbers) or roles not in all_roles:
            continue
        word, inventory = lexicon.corpus_word(row), lexicon.inventory
        for sense in range(-1, len(inventory.senses(word).centroids) if inventory else 0):
            chosen = lexicon.uses_for_sense(row, own, sense, part.min_uses)
            if sense < 0 or not chosen.all():
                arguments = own.arguments[chosen]
                yield from frequent_phrases(numbers[chosen], arguments, part.max_examples)[1]


def _all_fits(role_fit: RoleFit, rows: np.ndarray) -> np.ndarray:
    """Each word's fit to each other word, which spares the vectors of all their fillers."""
    shape = len(ROLES), len(rows), len(rows)
    check_dense_size(shape, np.float64, "The substitution tests of a bundle", _REMEDY)
    heads, fillers = np.repeat(rows, len(rows)), np.tile(rows, len(rows))
    return np.stack([role_fit(role, heads, fillers) for role in ROLES]).reshape(shape)
