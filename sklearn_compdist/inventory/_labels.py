"""The words by which a reader knows a sense."""

from collections.abc import Sequence

import numpy as np

from sklearn_compdist._cache import memoized
from sklearn_compdist.corpus import WordIndex
from sklearn_compdist.inventory._word import WordInventory
from sklearn_compdist.senses import Contexts, has_letters, row_shares, typical_words, word_table
from sklearn_compdist.space import Space

_N_COLLOCATES = 10
_N_SUBSTITUTES = 5
_NEAR = 5
_SUBSTITUTES_AMONG = 25_000  # The most frequent words.


def lemma(word: str) -> str:
    """A word without its tag."""
    return word.rpartition("/")[0] or word


def near_words(index: WordIndex, space: Space, contexts: Contexts) -> tuple[np.ndarray, np.ndarray]:
    """The context and the id of each content word near a target."""
    is_content = space.corpus_rows(index, contexts_only=True)[contexts.ids] >= 0
    is_near = is_content & ~contexts.is_outside & (abs(contexts.offsets) <= _NEAR)
    return contexts.owners[is_near], contexts.ids[is_near]


def find_collocates(
    index: WordIndex, space: Space, contexts: Contexts, labels: np.ndarray, n_senses: int
) -> list[np.ndarray]:
    """For each sense, the ids of the near words that are rare in other senses and in the corpus."""
    owners, ids = near_words(index, space, contexts)
    distinct, columns = np.unique(ids, return_inverse=True)
    at_large = row_shares(index, space)[space.corpus_rows(index)[distinct]]
    shares = (np.bincount(columns) / max(len(ids), 1) + at_large) / 2
    counts = (
        np.bincount(columns[labels[owners] == n], minlength=len(shares)) for n in range(n_senses)
    )
    return [distinct[typical_words(own, shares)[0][:_N_COLLOCATES]] for own in counts]


def describe_word(
    index: WordIndex,
    space: Space,
    word: str,
    centers: np.ndarray,
    counts: Sequence[int],
    collocate_ids: Sequence[np.ndarray],
    common_state: np.ndarray | None = None,
) -> WordInventory:
    """Name the senses of some centres. `counts` ends with the occurrences that none fits."""
    collocates = [_lemmas(index, ids, word) for ids in collocate_ids]
    names: list[str] = []
    for number, words in enumerate(collocates):
        name = ", ".join(words[:2])
        names.append(name if name and name not in names else f"{name} ({number})".lstrip())
    substitutes = [
        _lemmas(index, _substitutes(index, space, word, ids), word) for ids in collocate_ids
    ]
    return WordInventory(
        word,
        names,
        [int(count) for count in counts[:-1]],
        int(counts[-1]),
        collocates,
        [words[:_N_SUBSTITUTES] for words in substitutes],
        centers,
        list(range(len(centers))),
        np.empty(0, np.float32) if common_state is None else common_state,
    ).regrouped([[number] for number in range(len(centers))])


def _lemmas(index: WordIndex, ids: np.ndarray, word: str) -> list[str]:
    """The lemmas of some words, each once, without that of `word` and without mere signs."""
    lemmas = dict.fromkeys(lemma(index.words[id_]) for id_ in ids.tolist())
    return [each for each in lemmas if each != lemma(word) and has_letters(each)]


def _substitutes(index: WordIndex, space: Space, word: str, collocates: np.ndarray) -> np.ndarray:
    """The ids of words of the same class that resemble both the word and a sense's collocates."""
    table, rows = word_table(space), space.corpus_rows(index)
    if (word_id := index.word_ids.get(word, -1)) < 0 or rows[word_id] < 0:
        return np.empty(0, np.intp)
    tag = index.word_tags[word_id]

    def gather() -> tuple[np.ndarray, np.ndarray]:
        is_content = space.corpus_rows(index, contexts_only=True)[:_SUBSTITUTES_AMONG] >= 0
        ids = np.flatnonzero(is_content & (index.word_tags[:_SUBSTITUTES_AMONG] == tag))
        return ids, table[rows[ids]]

    key = ("substitutes", index.fingerprint, space.fingerprint_, tag)
    ids, vectors = memoized(key, gather, _SUBSTITUTES_AMONG * table[0].nbytes)
    cosines = vectors @ np.array([table[rows[word_id]], table[rows[collocates]].sum(axis=0)]).T
    scores = cosines.clip(0).prod(axis=1)
    best = np.argsort(-scores, kind="stable")[: 2 * _N_SUBSTITUTES]
    # A tagger leaves some inflected forms, such as "Banks", as lemmas of their own.
    found = ids[best[scores[best] > 0]].tolist()
    return np.array([i for i in found if word not in index.find(lemma(index.words[i]))], np.intp)
