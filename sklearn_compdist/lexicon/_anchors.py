"""A space with no negative entries that takes no room: a word's cosines with frequent words."""

from typing import Any

import numpy as np

from sklearn_compdist._arrays import unit_rows
from sklearn_compdist._cache import Arrays
from sklearn_compdist.lexicon._packing import unpack_matrix
from sklearn_compdist.text import CONTENT_TAGS

_TYPICAL_ENTRY = 10  # As in the ratio weighting, for models that add a product to a sum.


def anchored_vectors(vectors: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """The products of unit `vectors` with `anchors`, with 0 in place of the negative ones."""
    products = unit_rows(vectors) @ anchors.T
    return np.maximum(products, 0, out=products)


def add_anchored_space(document: dict[str, Any], arrays: Arrays, n_anchors: int) -> None:
    """Describe a "default" space that is computed from the "best" one when it is first used."""
    vectors, rows = unpack_matrix("best.vectors", arrays), arrays["best.word_rows"]
    tags = np.array(document["annotation"]["tag_names"])[arrays["word_tags"]]
    anchors = rows[np.isin(tags, (*CONTENT_TAGS, "X")) & (rows >= 0)][:n_anchors]
    cosines = anchored_vectors(vectors, unit_rows(vectors[anchors]))
    scale = float(_TYPICAL_ENTRY * np.count_nonzero(cosines) / cosines.sum(dtype=np.float64))
    record = document["spaces"]["best"] | {
        "description": f"cosines with {len(anchors):,} words",
        "parameters": None,
        "word_length": scale * float(np.median(np.linalg.norm(cosines, axis=1))),
        "anchor_scale": scale,
    }
    document["spaces"] = {"default": record, "best": document["spaces"]["best"]}
    for part in ("word_rows", "is_own", "copied_rows", "text", "offsets", "weights"):
        if f"best.{part}" in arrays:
            arrays[f"default.{part}"] = arrays[f"best.{part}"]
    arrays["default.anchors"] = anchors
    arrays["default.mean"] = scale * cosines.mean(axis=0, dtype=np.float64)
