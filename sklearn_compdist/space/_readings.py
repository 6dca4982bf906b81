"""How often the corpus reads a spelling as each of its words."""

import numpy as np

from sklearn_compdist._cache import Arrays, cached
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.text import fold

# The parts of speech of Universal Dependencies.
TAGS = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON"),
    *("PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)
_FAR_RARER = 10


def form_counts(corpus: Corpus, text: str, tag: str | None = None) -> dict[str, int]:
    """For each word that `text` may stand for, how many of its tokens are spelt so."""
    return {word: _count_form(corpus, word, fold(text)) for word in corpus.find(text, tag)}


def usual_reading(corpus: Corpus, text: str, tag: str | None) -> str | None:
    """The word of which `text` is a form, if the lemma `text` is only a tagger's leftover.

    Taggers leave some "better" or "Rivers" as lemmas of their own. A real lemma, such as the verb
    "found", shows itself by having other forms, and gives way only to a far more frequent reading.
    """
    words, form = corpus.find(text, tag), fold(text)
    if len(words) < 2 or words[0].rpartition("/")[0] != form:
        return None
    counts = form_counts(corpus, text, tag)
    lemma_count = corpus.word_counts[corpus.word_ids[words[0]]]
    has_other_forms = counts[words[0]] < (1 - 1 / _FAR_RARER**2) * lemma_count

    def lead(word: str) -> float:
        """How often the text is a form of `word`, over how often it would have to be."""
        if has_other_forms:
            return counts[word] / (_FAR_RARER * lemma_count)
        is_same_tag = word.rpartition("/")[2] == words[0].rpartition("/")[2]
        return counts[word] / lemma_count * (_FAR_RARER if is_same_tag else 1)

    rivals = (word for word in words if word.rpartition("/")[0] != form and " " not in word)
    best = max(rivals, key=lead, default=None)
    return best if best is not None and lead(best) >= 1 else None


def _count_form(corpus: Corpus, word: str, form: str) -> int:
    key = ("types by word", corpus.fingerprint)
    arrays = cached(key, lambda: _types_by_word(corpus), mapped=True)
    word_id = corpus.word_ids[word]
    own = slice(*arrays["starts"][word_id : word_id + 2])
    return sum(
        count
        for type_id, count in zip(
            arrays["types"][own].tolist(), arrays["counts"][own].tolist(), strict=True
        )
        if fold(corpus._types[type_id].partition("\t")[0]) == form
    )


def _types_by_word(corpus: Corpus) -> Arrays:
    counts = np.zeros(len(corpus.type_words), np.int64)
    for start in range(0, corpus.n_tokens, 2**23):
        counts += np.bincount(corpus.tokens[start : start + 2**23], minlength=len(counts))
    types = np.argsort(corpus.type_words, kind="stable")
    starts = np.searchsorted(corpus.type_words[types], np.arange(len(corpus.words) + 1))
    return {"types": types, "counts": counts[types], "starts": starts}
