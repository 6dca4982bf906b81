"""Raw text to vectors, beside model2vec at the same dimension."""

import random
import re
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.harness import Cost, Data, Row, isolated, stopwatch

_N_SENTENCES, _N_LARGE_BATCHES, _N_WARM_UP = 100_000, 3, 10_000
_SENTENCES_IN_DOCUMENT = 200
_SPACE_TO_CLOSE = re.compile(r" (?=[,.;:!?)%]|n't|'s\b)|(?<=[($]) | (?=- )|(?<= -) ")


def read_sentences(folder: Path, n_sentences: int) -> list[str]:
    """Distinct sentences as they were written, drawn from the first CoNLL-U files."""
    sentences: dict[str, None] = {}
    for path in sorted(folder.glob("*.conllu")):
        with path.open(encoding="utf-8") as file:
            for is_word, lines in groupby(file, lambda line: line[0].isdigit()):
                if is_word:
                    spaced = " ".join(line.split("\t")[1] for line in lines)
                    sentences[_SPACE_TO_CLOSE.sub("", spaced)] = None
        if len(sentences) >= n_sentences:
            break
    return random.Random(0).sample(list(sentences), min(n_sentences, len(sentences)))


def _vectorizer() -> Callable:
    from sklearn_compdist import TextVectorizer

    return TextVectorizer().fit().transform


def _encoder() -> Callable:
    from sklearn.pipeline import make_pipeline

    from sklearn_compdist import AdditiveComposer, Lexicon, PhraseEncoder

    encoder = PhraseEncoder(
        Lexicon.load("english"), space="best", handle_unknown="spelling", n_jobs=-1
    )
    return make_pipeline(encoder, AdditiveComposer()).fit(["a dog"]).transform


def _model2vec() -> Callable:
    """With MiniLM's tokeniser, as if distilled from it. The vectors' values do not affect speed."""
    from model2vec import StaticModel
    from tokenizers import Tokenizer

    from sklearn_compdist import Lexicon

    tokenizer = Tokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    tokenizer.no_padding()
    tokenizer.no_truncation()
    shape = tokenizer.get_vocab_size(), Lexicon.load("english").select("best").vectors.shape[1]
    model = StaticModel(
        np.random.default_rng(0).random(shape, np.float32), tokenizer, normalize=True
    )
    return lambda texts: model.encode(texts, max_length=None)


def _time(make: Callable[[], Callable], warm_up: list[str], batches: list[list[str]]) -> Cost:
    """The median over batches that the process has not seen."""
    encode, seconds = make(), []
    encode(warm_up)
    for batch in batches:
        with stopwatch() as cost:
            encode(batch)
        seconds.append(cost.seconds)
    return Cost(median(seconds))


def text_speed(data: Data) -> Iterator[Row]:
    sentences = read_sentences(data.parsed, _N_WARM_UP + _N_LARGE_BATCHES * _N_SENTENCES)
    warm_up, sentences = sentences[:_N_WARM_UP], sentences[_N_WARM_UP:]

    def cut(size: int, n_batches: int) -> list[list[str]]:
        starts = range(0, len(sentences), size)[:n_batches]
        return [sentences[start : start + size] for start in starts]

    jobs = {f"a batch of {size:,}": cut(size, 51) for size in (1, 100)}
    jobs |= {f"a batch of {size:,}": cut(size, _N_LARGE_BATCHES) for size in (10_000, _N_SENTENCES)}
    documents = list(map(" ".join, cut(_SENTENCES_IN_DOCUMENT, 500)))
    jobs[f"{len(documents)} documents of {_SENTENCES_IN_DOCUMENT} sentences"] = [documents]
    for job, batches in jobs.items():
        peer = isolated(_time, _model2vec, warm_up, batches)
        for name, make in ("TextVectorizer", _vectorizer), ("PhraseEncoder and a sum", _encoder):
            yield Row(f"{name}, {job}", isolated(_time, make, warm_up, batches), "model2vec", peer)


BENCHMARKS = {"text-speed": text_speed}
