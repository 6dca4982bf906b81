import itertools
import random

import pytest

from sklearn_compdist.corpus import Corpus, _index, _reading, _text


@pytest.fixture(scope="session")
def to_conllu():
    """Write sentences, each a list of (form, lemma, tag, head, relation), as CoNLL-U."""

    def to_conllu(sentences):
        return "".join(
            "".join(
                f"{i}\t{form}\t{lemma}\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n"
                for i, (form, lemma, tag, head, relation) in enumerate(sentence, 1)
            )
            + "\n"
            for sentence in sentences
        )

    return to_conllu


@pytest.fixture(scope="session")
def read(write):
    """Read a corpus from CoNLL-U, as text or bytes."""
    return lambda text, **options: Corpus.from_conllu(write(text, ".conllu"), **options)


@pytest.fixture(scope="session")
def parse(read, to_conllu):
    """Read sentences written as "form[=lemma]/TAG/head/relation ..."."""

    def token(text):
        word, *rest = text.split("/")
        form, _, lemma = word.partition("=")
        return form, lemma or form, *rest

    return lambda *lines: read(to_conllu([map(token, line.split()) for line in lines]))


@pytest.fixture(scope="session")
def sentences():
    """Random sentences with random arcs, cycles included."""
    rng = random.Random(0)

    def token(i, length):
        lemma = f"w{int(rng.paretovariate(0.4)) % 1000}"
        head = rng.choice([h for h in range(length + 1) if h != i])
        tag = rng.choice(["NOUN", "NOUN", "VERB", "ADJ"])
        relation = rng.choice(["nsubj", "obj", "conj", "amod", "det"])
        return lemma + rng.choice(["", "s"]), lemma, tag, head, relation

    lengths = [rng.randint(1, 25) for _ in range(400)]
    return [[token(i, n) for i in range(1, n + 1)] for n in lengths]


@pytest.fixture(scope="session")
def text(to_conllu, sentences):
    return to_conllu(sentences)


@pytest.fixture(scope="session")
def corpus(read, text):
    return read(text)


@pytest.fixture(scope="session")
def write(tmp_path_factory):
    """Write text or bytes to a new file."""
    folder, numbers = tmp_path_factory.mktemp("files"), itertools.count()

    def write(content, suffix=".txt"):
        path = folder / f"{next(numbers)}{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def forms():
    """List the sentences of a corpus."""
    return lambda corpus: [corpus.sentence(start) for start in corpus.sentence_starts[:-1]]


@pytest.fixture
def small_chunks(monkeypatch):
    for reader in (_reading.Reader, _text.TextReader):
        monkeypatch.setattr(reader, "chunk_bytes", 10_000)
    monkeypatch.setattr(_index, "BLOCK_TOKENS", 2000)
