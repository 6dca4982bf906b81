"""Compact forms of the arrays in a lexicon's file. Each has a name, and several arrays under it."""

import numpy as np
from scipy import sparse

from sklearn_compdist._arrays import slices
from sklearn_compdist._cache import Arrays
from sklearn_compdist._validation import check_dense_size


def narrow(values: np.ndarray) -> np.ndarray:
    """Integers from 0 up, in the smallest type that holds them."""
    return values.astype(np.min_scalar_type(values.max(initial=0)))


def pack_matrix(name: str, matrix: np.ndarray, rows: np.ndarray, quantize: bool = False) -> Arrays:
    """Some rows of a matrix: sparse if that is smaller, and in bytes with a scale for each row."""
    blocks, scales = [sparse.csr_array((0, matrix.shape[1]), dtype=np.int8)], [np.empty(0, "f4")]
    for batch in slices(len(rows), 4096):
        block = matrix[rows[batch]]
        if quantize:
            peaks = np.abs(block).max(axis=1)
            scales.append(np.where(peaks > 0, peaks / 127, 1).astype(np.float32))
            block = np.rint(block / scales[-1][:, None]).astype(np.int8)
        blocks.append(sparse.csr_array(block))
    packed = sparse.vstack(blocks, format="csr")
    arrays = {"shape": np.array(packed.shape), "scales": np.concatenate(scales)}
    if packed.nnz * (packed.dtype.itemsize + 2) < np.prod(packed.shape) * packed.dtype.itemsize:
        columns, starts = narrow(packed.indices), narrow(packed.indptr)
        arrays |= {"values": packed.data, "columns": columns, "starts": starts}
    else:
        arrays["values"] = packed.toarray()
    return {f"{name}.{part}": array for part, array in arrays.items()}


def unpack_matrix(name: str, arrays: Arrays) -> np.ndarray:
    matrix, scales = arrays[f"{name}.values"], arrays[f"{name}.scales"]
    if f"{name}.columns" in arrays:
        shape = tuple(arrays[f"{name}.shape"].tolist())
        check_dense_size(shape, np.float32, "A space", "Save fewer words.")
        packed = sparse.csr_array(
            (matrix, arrays[f"{name}.columns"], arrays[f"{name}.starts"]), shape
        )
        packed.check_format()
        matrix = packed.toarray()
    if len(scales):
        matrix = matrix * scales[:, None]
    matrix.flags.writeable = False
    return matrix


def pack_by_word(name: str, word_ids: np.ndarray, **columns: np.ndarray) -> Arrays:
    """A table whose entries each belong to a word. `word_ids` is sorted."""
    words, starts = np.unique(word_ids, return_index=True)
    columns |= {"words": words, "starts": np.append(starts, len(word_ids))}
    return {f"{name}.{part}": narrow(array) for part, array in columns.items()}


def entries_of_word(name: str, arrays: Arrays, word_id: int) -> slice:
    """Where a word's entries stand in the columns of `pack_by_word`."""
    words = arrays.get(f"{name}.words", np.empty(0))
    if not len(words) or not 0 <= word_id <= words[-1]:
        return slice(0, 0)
    number = words.searchsorted(words.dtype.type(word_id))
    if words[number] != word_id:
        return slice(0, 0)
    return slice(*arrays[f"{name}.starts"][number : number + 2].tolist())
