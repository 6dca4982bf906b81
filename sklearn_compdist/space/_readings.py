"""Tell a real lemma from a tagger's leftover."""

from sklearn_compdist.corpus import WordIndex
from sklearn_compdist.text import fold

_FAR_RARER = 10


def usual_reading(corpus: WordIndex, text: str, tag: str | None) -> str | None:
    """The word of which `text` is a form, if the lemma `text` is only a tagger's leftover.

    Taggers leave some "better" or "Rivers" as lemmas of their own. A real lemma, such as the verb
    "found", shows itself by having other forms, and gives way only to a far more frequent reading.
    """
    words, form = corpus.find(text, tag), fold(text)
    if len(words) < 2 or words[0].rpartition("/")[0] != form:
        return None
    counts = corpus.form_counts(text, tag)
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
