"""Compact forms of the arrays in a lexicon's file. Each has a name, and several arrays under it."""

import numpy as np
from scipy import sparse

from sklearn_compdist._arrays import slices
from sklearn_compdist._cache import Arrays
from sklearn_compdist._validation import check_dense_size


def narrow(values: np.ndarray) -> np.ndarray:
    """Integers from 0 up, in the smallest type that holds them."""
    return values.astype(np.min_scalar_type(values.max(initial=0)))


def pack_matrix(name: str, matrix: np.ndarray, rows: np.ndarray, bits: int = 0) -> Arrays:
    """Some rows of a matrix, sparse if that is smaller.

    With 8 or 4 `bits`, the elements are integers, and each row has a scale.
    """
    blocks, scales = [sparse.csr_array((0, matrix.shape[1]), dtype=np.int8)], [np.empty(0, "f4")]
    for batch in slices(len(rows), 4096):
        block = matrix[rows[batch]]
        if bits:
            peaks = np.abs(block).max(axis=1)
            scales.append(np.where(peaks > 0, peaks / (2 ** (bits - 1) - 1), 1).astype(np.float32))
            block = np.rint(block / scales[-1][:, None]).astype(np.int8)
        blocks.append(sparse.csr_array(block))
    packed = sparse.vstack(blocks, format="csr")
    arrays = {"shape": np.array(packed.shape), "scales": np.concatenate(scales)}
    if bits == 4:
        halves = np.pad(packed.toarray() + 8, [(0, 0), (0, packed.shape[1] % 2)]).astype(np.uint8)
        arrays["pairs"] = halves[:, ::2] << 4 | halves[:, 1::2]
    elif packed.nnz * (packed.dtype.itemsize + 2) < np.prod(packed.shape) * packed.dtype.itemsize:
        columns, starts = narrow(packed.indices), narrow(packed.indptr)
        arrays |= {"values": packed.data, "columns": columns, "starts": starts}
    else:
        arrays["values"] = packed.toarray()
    return {f"{name}.{part}": array for part, array in arrays.items()}


def unpack_matrix(name: str, arrays: Arrays) -> np.ndarray:
    scales = arrays[f"{name}.scales"]
    if f"{name}.pairs" in arrays:
        pairs = arrays[f"{name}.pairs"]
        halves = np.stack([pairs >> 4, pairs & 15], axis=-1).reshape(len(pairs), -1)
        matrix = halves[:, : arrays[f"{name}.shape"][1]].view(np.int8) - 8
    else:
        matrix = arrays[f"{name}.values"]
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
