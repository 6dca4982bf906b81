"""TransformerEmbedder beside plain loops over the same sentences."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.harness import Cost, Data, Row, isolated, stopwatch
from benchmarks.neural_twins import sentences
from sklearn_compdist import Corpus, TransformerEmbedder

MODEL, N_SENTENCES = "sentence-transformers/all-mpnet-base-v2", 256


def plain_loop(texts: list[str], batch_size: int) -> Cost:
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModel.from_pretrained(MODEL)
    with torch.inference_mode():
        model(**tokenizer("Warm up.", return_tensors="pt"))
        with stopwatch() as cost:
            for start in range(0, len(texts), batch_size):
                batch = texts[start : start + batch_size]
                model(**tokenizer(batch, padding=True, truncation=True, return_tensors="pt"))
    return cost


def library_call(texts: list[str]) -> Cost:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(MODEL, device="cpu")
    model.encode(["Warm up."])
    with stopwatch() as cost:
        model.encode(texts)
    return cost


def embedder_call(texts: list[str], spans: list | None = None, **options: object) -> Cost:
    embedder = TransformerEmbedder(MODEL, device="cpu", **options)
    embedder.encode(["Warm up."])
    with stopwatch() as cost:
        embedder.encode(texts) if spans is None else embedder.embed_spans(texts, spans)
    return cost


def transformer(data: Data) -> Iterator[Row]:
    corpus = Corpus.load(data.corpus_path)
    starts = np.random.default_rng(0).choice(corpus.sentence_starts[:-1], N_SENTENCES, False)
    texts, _ = sentences(corpus, starts)
    spans = [(len(text) // 2, len(text) // 2 + 1) for text in texts]
    job, ours = f"encode {N_SENTENCES} sentences", isolated(embedder_call, texts)
    batched = "transformers, batches of 32", isolated(plain_loop, texts, 32)
    yield Row(job, ours, *batched)
    yield Row(job, ours, "transformers, one by one", isolated(plain_loop, texts, 1))
    yield Row(job, ours, "sentence-transformers", isolated(library_call, texts))
    rounded = partial(embedder_call, dtype="bfloat16")
    yield Row(f"{job} in bfloat16", isolated(rounded, texts), *batched)
    near = partial(embedder_call, layers="middle", window=20)
    yield Row("a word of each, middle layers, window 20", isolated(near, texts, spans), *batched)


BENCHMARKS = {"transformer": transformer}
