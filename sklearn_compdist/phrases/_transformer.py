"""Vectors of words in context, and of whole texts, from a pretrained transformer."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, pairwise
from numbers import Integral
from os import PathLike
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from sklearn_compdist._fingerprint import fingerprint
from sklearn_compdist._validation import check_option
from sklearn_compdist.lexicon import Lexicon
from sklearn_compdist.phrases._embedder import Embedder
from sklearn_compdist.phrases._input import distinct_items
from sklearn_compdist.phrases._network import Network, load_network
from sklearn_compdist.phrases._passes import Reader, Request
from sklearn_compdist.phrases._phrase import Phrase
from sklearn_compdist.phrases._trees import Trees
from sklearn_compdist.phrases._writing import write_phrase


class TransformerEmbedder(Embedder):
    """Give words vectors in their context, and texts vectors, from a Hugging Face model.

    It needs the extra `neural`. The model is loaded on first use, once in each process, and is
    no part of a pickle. Vectors are cached. A text that is too long for the model is read in
    overlapping parts, so nothing is cut off. A `Phrase` is written out as English, such as "The
    table shows the result." or "to draw the crowd".

    Parameters
    ----------
    name : str or path-like, default="sentence-transformers/all-mpnet-base-v2"
        A model on the Hugging Face Hub, or a folder that holds one.
    layers : int, sequence of int or "middle", default=None
        A word's vector is the mean of its pieces' hidden states in these layers. 0 is the input
        and -1 the last layer, which None means too. "middle" is layers 7 to 10 of 12, and in
        proportion for other depths. Layers after the last one needed are not computed.
    window : int, default=None
        Show the model only this many pieces on each side of a word. None shows the whole text.
    device : str, default=None
        A PyTorch device, such as "cpu" or "cuda". None takes a GPU if there is one.
    dtype : {"float32", "bfloat16", "float16"}, default="float32"
        What the model computes in. The short types are faster where the hardware has them, but
        their rounding is coarse and can depend on the other texts. Results are always float32.

    Examples
    --------
    >>> from sklearn_compdist import TransformerEmbedder
    >>> embedder = TransformerEmbedder("sentence-transformers/all-MiniLM-L6-v2")
    >>> embedder.encode(["The show drew a crowd."]).shape  # doctest: +SKIP
    (1, 384)
    """

    def __init__(
        self,
        name: str | PathLike[str] = "sentence-transformers/all-mpnet-base-v2",
        *,
        layers: int | Sequence[int] | str | None = None,
        window: int | None = None,
        device: str | None = None,
        dtype: str = "float32",
    ) -> None:
        self.name = name
        self.layers = layers
        self.window = window
        self.device = device
        self.dtype = dtype

    def encode(self, texts: Any) -> np.ndarray:
        """Compute a vector for each text.

        A sentence-transformers model pools in its own way. Another encoder gives the mean of its
        last layer. `layers` and `window` play no part.

        Parameters
        ----------
        texts : array-like of shape (n,) or (n, 2)
            Strings or Phrases.

        Returns
        -------
        ndarray of shape (n, d) or (n, 2, d)
        """
        items, index = distinct_items(texts)
        requests = [
            Request(write_phrase(item)[0] if isinstance(item, Phrase) else str(item))
            for item in items
        ]
        return Reader(self._network(), (), None, pool=True).read(requests)[0][index]

    def embed_spans(self, texts: Sequence[str], spans: Any) -> np.ndarray:
        """Compute the vector of one stretch of characters in each text.

        A text may be repeated with several spans, and is then read once.

        Parameters
        ----------
        texts : sequence of str
        spans : array-like of int, shape (n, 2)
            Where each stretch starts and stops, as in ``text[start:stop]``.

        Returns
        -------
        ndarray of shape (n, d)
            The mean over the pieces that overlap the span; zero if there are only spaces.
        """
        texts, spans = _check_spans(texts, spans)
        reader = self._reader(pool=False)
        vectors = np.empty((len(texts), reader.network.word_dimensions), np.float32)
        rows = defaultdict(list)
        for row, text in enumerate(texts):
            rows[text].append(row)
        if rows:
            requests = [_request(text, spans[own]) for text, own in rows.items()]
            vectors[list(chain(*rows.values()))] = reader.read(requests)[1]
        return vectors

    def embed(self, words: Trees, lexicon: Lexicon | None = None) -> np.ndarray:
        """Compute the vector of each word of some trees, in its text.

        Parameters
        ----------
        words : Trees
        lexicon : Lexicon, default=None
            If it is not English, the words of a `Phrase` are read as they stand.

        Returns
        -------
        ndarray of shape (n_words, d)
        """
        return self._reader(pool=False).read(_requests(words, lexicon))[1]

    def encode_and_embed(
        self, words: Trees, lexicon: Lexicon | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Compute what `encode` and `embed` give, in one pass through the model.

        Parameters
        ----------
        words : Trees
        lexicon : Lexicon, default=None

        Returns
        -------
        text_vectors : ndarray of shape (n_texts, d)
        word_vectors : ndarray of shape (n_words, d)
        """
        return self._reader(pool=True).read(_requests(words, lexicon))

    def model_fingerprint(self) -> str:
        """Return a hash of the weights and the settings, for the keys of caches."""
        reader = self._reader(pool=False)
        return fingerprint(reader.network.fingerprint, reader.layers, reader.window)

    def _network(self) -> Network:
        check_scalar(self.name, "name", (str, PathLike))
        if not self.name:
            raise ValueError("name must be a model's name or folder, got ''.")
        check_option(self.dtype, "dtype", ("float32", "bfloat16", "float16"))
        return load_network(self.name, self.device, self.dtype)

    def _reader(self, pool: bool) -> Reader:
        if self.window is not None:
            check_scalar(self.window, "window", Integral, min_val=0)
        network = self._network()
        layers = _check_layers(self.layers, network.n_layers)
        return Reader(network, layers, None if self.window is None else int(self.window), pool)


def _request(text: str, spans: np.ndarray) -> Request:
    return Request(text, tuple(map(tuple, spans.tolist())))


def _requests(words: Trees, lexicon: Lexicon | None) -> list[Request]:
    requests = []
    for text, (start, stop) in zip(words.texts, pairwise(words.starts), strict=True):
        spans = words.spans[start:stop]
        if isinstance(text, Phrase):
            stops = np.cumsum([len(word) + 1 for word in text.words])
            text, written = write_phrase(text, lexicon is None or lexicon.is_english)
            spans = written[np.searchsorted(stops, spans[:, 0], side="right")]
        requests.append(_request(str(text), spans))
    return requests


def _check_layers(layers: Any, depth: int) -> tuple[int, ...]:
    if isinstance(layers, str) and layers == "middle":
        return tuple(range(round(depth * 7 / 12), round(depth * 10 / 12) + 1))
    chosen = np.atleast_1d(-1 if layers is None else layers)
    is_numbers = chosen.dtype.kind in "iu" and chosen.ndim == 1 and len(chosen)
    if not is_numbers or chosen.max() > depth or chosen.min() < -depth - 1:
        raise ValueError(
            f"layers must be 'middle', or integers from 0 to {depth} for this model, where -1 is "
            f"the last; got {layers!r}."
        )
    return tuple(sorted((chosen % (depth + 1)).tolist()))


def _check_spans(texts: Sequence[str], spans: Any) -> tuple[list[str], np.ndarray]:
    if isinstance(texts, str):
        raise ValueError("texts must be a list of strings, got a single string. Write [texts].")
    texts = list(texts)
    spans = np.asarray(spans) if len(spans) else np.empty((0, 2), int)
    if spans.shape != (len(texts), 2) or spans.dtype.kind not in "iu":
        raise ValueError(
            f"spans must hold a start and a stop for each of the {len(texts)} texts, as integers; "
            f"got {spans.dtype} in the shape {spans.shape}."
        )
    for row, (text, (start, stop)) in enumerate(zip(texts, spans.tolist(), strict=True)):
        if not isinstance(text, str):
            raise ValueError(f"Row {row} of texts: expected a string, got {text!r:.200}.")
        if not 0 <= start < stop <= len(text):
            raise ValueError(
                f"Row {row} of spans: ({start}, {stop}) is empty or outside the text, which has "
                f"{len(text)} characters."
            )
    return list(map(str, texts)), spans
