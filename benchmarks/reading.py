"""Reading corpora, each format beside its usual reader.

Our times include the vocabulary, the occurrence index and writing the corpus. A peer only reads
and counts the words.
"""

import gzip
import os
from collections import Counter
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import conllu
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.harness import Cost, Data, Row, isolated, quickest_isolated, stopwatch
from sklearn_compdist import Corpus

N_PEER_FILES = 2
N_PARSED_LINES = 2000
_PENN_TAGS = {"NOUN": "NN", "VERB": "VV", "ADJ": "JJ", "ADV": "RB", "AUX": "MD"}
_WACKY_RELATIONS = {"nsubj": "SBJ", "dobj": "OBJ", "obj": "OBJ", "amod": "NMOD"}


def _sentences(path: Path) -> Iterator[list[list[str]]]:
    for block in path.read_text(encoding="utf-8").split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n")]
        if rows := [row for row in rows if row[0].isdigit()]:
            yield rows


def _write_text(corpus: Corpus, path: Path) -> Path:
    lemmas = np.array([word.rpartition("/")[0] for word in corpus.words], object)
    with path.open("w", encoding="utf-8") as file:
        for first in range(0, corpus.n_sentences, 10**5):
            starts = corpus.sentence_starts[first : first + 10**5 + 1]
            words = lemmas[corpus.words_at(np.arange(starts[0], starts[-1]))].tolist()
            bounds = pairwise((starts - starts[0]).tolist())
            file.writelines(" ".join(words[start:stop]) + "\n" for start, stop in bounds)
    return path


def _write_wacky(files: list[Path], path: Path) -> Path:
    with gzip.open(path, "wt", 1, encoding="latin-1", errors="replace") as file:
        for rows in chain.from_iterable(map(_sentences, files)):
            file.write("<s>\n")
            for index, form, lemma, tag, _, _, head, relation, *_ in rows:
                tag, relation = _PENN_TAGS.get(tag, "IN"), _WACKY_RELATIONS.get(relation, "DEP")
                file.write("\t".join([form, lemma, tag, index, head, relation]) + "\n")
            file.write("</s>\n")
    return path


def _paths(paths: Any) -> Any:
    return paths


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def _first_lines(path: Path) -> list[str]:
    return _lines(path)[:N_PARSED_LINES]


def _token_lists(path: Path) -> list[list[str]]:
    return [line.split() for line in _lines(path)]


def _docs(path: Path) -> list[Any]:
    import spacy

    return list(spacy.load("en_core_web_sm").pipe(_first_lines(path))) * 20


def _conllu_package(files: list[Path]) -> Counter:
    counts = Counter()
    for path in files:
        with path.open(encoding="utf-8") as file:
            counts.update((t["lemma"], t["upos"]) for s in conllu.parse_incr(file) for t in s)
    return counts


def _vectorizer(texts: Path | list[str]) -> Counter:
    lines = _lines(texts) if isinstance(texts, Path) else texts
    return Counter(chain.from_iterable(map(CountVectorizer().build_analyzer(), lines)))


def _gensim_dictionary(sentences: list[list[str]]) -> Any:
    from gensim.corpora import Dictionary

    return Dictionary(sentences)


def _split_loop(path: Path) -> Counter:
    with gzip.open(path, "rt", encoding="latin-1") as file:
        rows = (line.split("\t") for line in file)
        return Counter((row[1], row[2]) for row in rows if len(row) == 6)


def _to_array(docs: list[Any]) -> Any:
    attributes = ["LEMMA", "POS", "ORTH", "DEP", "HEAD", "SENT_START", "IS_SPACE"]
    table = np.concatenate([doc.to_array(attributes) for doc in docs])
    return np.unique(table[:, :2], axis=0, return_counts=True)


def _parse(texts: list[str]) -> Corpus:
    return Corpus.from_spacy(texts, nlp="en_core_web_sm")


def _spacy_pipe(texts: list[str]) -> Any:
    import spacy

    return _to_array(list(spacy.load("en_core_web_sm").pipe(texts)))


def _time(job: Callable, prepare: Callable, source: Any, options: dict, warm_up: Any) -> Cost:
    if warm_up is not None:
        job(prepare(warm_up))  # Loads the compiled kernels and lazy imports.
    content = prepare(source)
    with stopwatch() as cost:
        result = job(content, **options)
    cost.value = result.n_tokens if isinstance(result, Corpus) else None
    return cost


def _row(job: str, ours: Cost, peer_name: str = "", peer: Cost | None = None) -> Row:
    note = f"{ours.value / ours.seconds / 1e6:.3g} M tokens/s"
    return Row(f"index {job}, {ours.value:,} tokens", ours, peer_name, peer, note)


def formats(data: Data) -> Iterator[Row]:
    """Every reader and its peer on the same few files."""
    files = sorted(data.parsed.glob("*.conllu"))[:N_PEER_FILES]
    text = _write_text(Corpus.from_conllu(files), data.scratch / "sample.txt")
    wacky = _write_wacky(files, data.scratch / "sample.xml.gz")
    jobs = [
        ("CoNLL-U", Corpus.from_conllu, "conllu", _conllu_package, _paths, files),
        ("WaCky, gzip", Corpus.from_wacky, "a split loop", _split_loop, _paths, wacky),
        ("text", Corpus.from_text, "scikit-learn's analyzer", _vectorizer, _paths, text),
        ("strings", Corpus.from_sentences, "scikit-learn's analyzer", _vectorizer, _lines, text),
        ("lists", Corpus.from_sentences, "gensim", _gensim_dictionary, _token_lists, text),
    ]
    if find_spec("en_core_web_sm"):
        jobs += [
            ("Docs", Corpus.from_spacy, "Doc.to_array, np.unique", _to_array, _docs, text),
            ("strings by spaCy", _parse, "nlp.pipe", _spacy_pipe, _first_lines, text),
        ]
    short = data.scratch / "short.txt"
    short.write_text("A short text.\n", encoding="utf-8")
    for name, job, peer_name, peer, prepare, source in jobs:
        # A short text would not load compiled code, but spaCy is too slow to read all twice.
        warm_up = short if prepare in (_docs, _first_lines) else source
        options = {"n_jobs": -1} if prepare is _paths else {}
        ours = isolated(_time, job, prepare, source, options, warm_up)
        theirs = isolated(_time, peer, prepare, source, {}, short if source is text else None)
        yield _row(name, ours, peer_name, theirs)


def _on_cores(n_jobs: int, job: Callable, source: Path, warm_up: Path) -> Cost:
    os.environ["POLARS_MAX_THREADS"] = str(n_jobs)  # It would use both cores for one worker.
    return _time(job, _paths, source, {"n_jobs": n_jobs}, warm_up)


def workers(data: Data) -> Iterator[Row]:
    """The whole corpus with two workers and with one."""
    first = min(data.parsed.glob("*.conllu"))
    text = _write_text(Corpus.load(data.corpus_path), data.scratch / "whole.txt")
    sample = _write_text(Corpus.from_conllu(first), data.scratch / "sample.txt")
    for name, job, source, warm_up in [
        ("CoNLL-U", Corpus.from_conllu, data.parsed, first),
        ("one text file", Corpus.from_text, text, sample),
    ]:
        one, two = (quickest_isolated(3, _on_cores, n, job, source, warm_up) for n in (1, 2))
        yield _row(f"{name} with two workers", two, "one worker", one)
    text.unlink()


BENCHMARKS = {"reading": formats, "indexing": workers}
