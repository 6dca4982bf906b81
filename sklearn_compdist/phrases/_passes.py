"""Turn texts and spans of characters into vectors: cut long texts, batch by length, and cache."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sklearn_compdist._arrays import cuts, unit_rows
from sklearn_compdist._cache import Arrays, cached, recall, remember
from sklearn_compdist._fingerprint import fingerprint
from sklearn_compdist._progress import progress
from sklearn_compdist.phrases._network import Network

_CHARACTERS_PER_ENTRY = 1 << 15  # The texts that share one file of the cache.
_TEXT_OVERHEAD = 10  # What the special pieces around a text cost, in characters.
_MAX_PADDING = 32  # In pieces. A batch ends where it is cheaper to start another.


class Request(NamedTuple):
    """A text, and the spans of characters in it that need vectors."""

    text: str
    spans: tuple[tuple[int, int], ...] = ()


class _Segment(NamedTuple):
    """One input of the model."""

    pieces: list[int]
    text: int
    share: float  # Its weight in the text's vector.
    # A span's row in the result, where it starts and stops in `pieces`, and its number of pieces.
    targets: list[tuple[int, int, int, int]]


@dataclass(frozen=True)
class Reader:
    """Computes a vector for each span of some requests and, with `pool`, for each text."""

    network: Network
    layers: tuple[int, ...]
    window: int | None
    pool: bool

    def read(self, requests: Sequence[Request]) -> tuple[np.ndarray, np.ndarray]:
        """The vectors of the texts, and those of all the spans.

        This process remembers each request, and the disk holds them in the groups that were
        computed together.
        """
        key = fingerprint(self.network.fingerprint, self.layers, self.window, self.pool)
        found = {request: recall((key, request)) for request in requests}
        missing = sorted((r for r in found if found[r] is None), key=lambda r: (len(r.text), r))
        sizes = np.array([len(request.text) + _TEXT_OVERHEAD for request in missing])
        bounds = cuts(sizes, _CHARACTERS_PER_ENTRY) if missing else []
        for start, stop in progress(list(pairwise(bounds)), "Encoding texts", unit="batch"):
            group = missing[start:stop]
            arrays = cached(("transformer", key, fingerprint(group)), partial(self._compute, group))
            by_text = np.split(arrays["spans"], np.cumsum([len(r.spans) for r in group])[:-1])
            for request, text, spans in zip(group, arrays["texts"], by_text, strict=True):
                n_bytes = text.nbytes + spans.nbytes + len(request.text) + 512
                found[request] = remember((key, request), (text.copy(), spans.copy()), n_bytes)
        text_vectors, span_vectors = zip(*(found[request] for request in requests), strict=True)
        return np.array(text_vectors), np.concatenate(span_vectors)

    def _compute(self, requests: Sequence[Request]) -> Arrays:
        segments = sorted(self._segments(requests), key=lambda segment: -len(segment.pieces))
        n_spans = sum(len(request.spans) for request in requests)
        spans = np.zeros((n_spans, self.network.word_dimensions), np.float32)
        parts = defaultdict(list)
        for batch in progress(list(self._batches(segments)), "Running the model", unit="batch"):
            inputs = [segment.pieces for segment in batch]
            states, pooled = self.network.run(inputs, self.layers, self.pool)
            for segment, own_states, vector in zip(batch, states, pooled, strict=True):
                for row, start, stop, n_pieces in segment.targets:
                    spans[row] += own_states[start:stop].sum(axis=0) / n_pieces
                if segment.share:
                    parts[segment.text].append((segment.share, vector))
        texts = [_join(parts[text]) if self.pool else () for text in range(len(requests))]
        return {"texts": np.array(texts, np.float32), "spans": spans}

    def _segments(self, requests: Sequence[Request]) -> Iterator[_Segment]:
        tokenized, first_row = self.network.tokenize([request.text for request in requests]), 0
        for text, (request, (pieces, offsets)) in enumerate(zip(requests, tokenized, strict=True)):
            spans = np.array(request.spans, np.int64).reshape(-1, 2)
            # Each span's row, its first piece, and the piece after its last.
            targets = np.column_stack(
                [
                    np.arange(first_row, first_row := first_row + len(spans)),
                    np.searchsorted(offsets[:, 1], spans[:, 0], side="right"),
                    np.searchsorted(offsets[:, 0], spans[:, 1]),
                ]
            )
            targets = targets[(targets[:, 1] < targets[:, 2]) & (spans[:, 0] < spans[:, 1])]
            cut = partial(self._cut, pieces, text)
            if self.window is None:
                yield from cut(0, len(pieces), targets, self.pool)
                continue
            yield from cut(0, len(pieces), targets[:0], self.pool)
            for target in targets:
                start, stop = target[1] - self.window, target[2] + self.window
                yield from cut(max(start, 0), min(stop, len(pieces)), target[None], False)

    def _cut(
        self, pieces: list[int], text: int, start: int, stop: int, targets: np.ndarray, pool: bool
    ) -> Iterator[_Segment]:
        """Cover some pieces with inputs that fit the model.

        Where one input is too short, each has a part to itself and a margin of context around it.
        """
        room = self.network.max_pieces
        margin = 0 if stop - start <= room else room // 8
        n_parts = max(1, -(-(stop - start) // (room - 2 * margin)))
        for low, high in pairwise(
            start + (stop - start) * i // n_parts for i in range(n_parts + 1)
        ):
            left, right = max(low - margin, start), min(high + margin, stop)
            inside = targets[(targets[:, 1] < high) & (targets[:, 2] > low)].tolist()
            own = [(row, max(a, low) - left, min(b, high) - left, b - a) for row, a, b in inside]
            if own or pool:
                yield _Segment(pieces[left:right], text, max(high - low, 1) * pool, own)

    def _batches(self, segments: Sequence[_Segment]) -> Iterator[list[_Segment]]:
        """Group segments, which come longest first, so that little of a batch is padding."""
        batch: list[_Segment] = []
        padding = 0
        for segment in segments:
            width = len((batch[0] if batch else segment).pieces)
            padding += width - len(segment.pieces)
            is_full = (len(batch) + 1) * (width + 2) > self.network.pieces_per_batch
            if batch and (is_full or padding > _MAX_PADDING * self.network.pieces_per_batch / 1024):
                yield batch
                batch, padding = [], 0
            batch.append(segment)
        if batch:
            yield batch


def _join(parts: Sequence[tuple[float, np.ndarray]]) -> np.ndarray:
    """The weighted mean of the vectors of a text's segments, at their mean length."""
    if len(parts) == 1:
        return parts[0][1]
    weights, vectors = map(np.array, zip(*parts, strict=True))
    return unit_rows(weights @ vectors) * np.average(np.linalg.norm(vectors, axis=1), None, weights)
