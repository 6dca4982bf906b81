"""The senses of some words as one HTML page that needs no other file, and runs no script."""

from typing import Any

import numpy as np

from sklearn_compdist import __version__
from sklearn_compdist.cli._page import render
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.inventory import Senses
from sklearn_compdist.plotting import SENSE_COLORS, map_points

_LINES_PER_SENSE = 200
_MAP_POINTS = 500
_MAP_SIZE = 480, 300
_MARGIN = 14


def to_html(senses: Senses, shares: dict[str, Any], by: str | None) -> str:
    """`shares` has each word with its table from `sense_shares`, or with None."""
    sections = [_section(senses, word, table) for word, table in shares.items()]
    return render(
        "_senses_report.html",
        sections=sections,
        by=by,
        most_senses=max(len(section["inventory"].names) for section in sections),
        colors=SENSE_COLORS,
        map_size=_MAP_SIZE,
        lines_per_sense=_LINES_PER_SENSE,
        version=__version__,
    )


def _section(senses: Senses, word: str, shares: Any) -> dict[str, Any]:
    parts = [] if shares is None else [part.to_dicts() for part in shares.partition_by("part")]
    section: dict[str, Any] = {"inventory": senses[word], "lines": [], "map": None, "parts": parts}
    if isinstance(senses.corpus_, Corpus):
        table = senses.concordance(word, per_sense=_LINES_PER_SENSE)
        section |= {"lines": table.to_dicts(), "map": _map(senses, word)}
    return section


def _map(senses: Senses, word: str) -> dict[str, Any] | None:
    """The dots of a word's map, and the middle of each sense, in pixels."""
    vectors, labels, words = senses.sample_contexts(word, _MAP_POINTS)
    if (points := map_points(vectors)) is None:
        return None
    points = (points - points.min(axis=0)) / np.ptp(points, axis=0).clip(1e-9)
    points = np.rint(_MARGIN + points * np.subtract(_MAP_SIZE, 2 * _MARGIN)).astype(int)
    middles = {
        sense: np.median(points[labels == sense], axis=0).tolist()
        for sense in np.unique(labels[labels >= 0]).tolist()
    }
    return {"dots": zip(points.tolist(), labels.tolist(), words, strict=True), "middles": middles}
