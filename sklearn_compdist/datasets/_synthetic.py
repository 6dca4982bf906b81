"""A synthetic corpus with planted word senses, and simulated ratings of its phrases."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, product
from numbers import Integral
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray
from sklearn.utils import Bunch, check_random_state, check_scalar

from sklearn_compdist._arrays import number_distinct
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.datasets._bunch import Ratings, to_bunch
from sklearn_compdist.datasets._sentences import SentenceWriter
from sklearn_compdist.datasets._world import TOPICS, Event, Kind, Words, planted_senses
from sklearn_compdist.phrases import Phrase

# Each pattern's short name and its keywords of Phrase.
_PATTERNS = {
    "subject-verb": ("sv", ("subject", "verb")),
    "verb-object": ("vo", ("verb", "object")),
    "subject-verb-object": ("svo", ("subject", "verb", "object")),
    "adjective-subject-verb-adjective-object": (
        "asvao",
        ("subject_adjective", "subject", "verb", "object_adjective", "object"),
    ),
    "adjective-noun": ("an", ("adjective", "noun")),
    "noun-noun": ("nn", ("modifier", "noun")),
}
_N_RATERS = 12
_N_CONTEXTS = 3
# How alike two meanings are, from 0 to 1.
_SAME_SENSE, _SAME_TOPIC, _UNRELATED = 0.85, 0.4, 0.1


class _Item(NamedTuple):
    first: Phrase
    second: Phrase
    similarity: float


def make_corpus(n_sentences: int = 15_000, *, random_state: int | RandomState | None = 0) -> Bunch:
    """Generate a parsed corpus of English-like sentences with planted word senses.

    The sentences tell of a small world of eleven topics. Some verbs and nouns belong to two or
    three topics, with a sense in each, and every sense has unambiguous synonyms. The topics
    share nouns and adjectives, and some words are drawn from the wrong topic.

    Parameters
    ----------
    n_sentences : int, default=15000
        The size of the corpus. At the default, every word of :func:`make_ratings` is frequent
        enough for a vector.
    random_state : int, RandomState instance or None, default=0
        Seeds the sentences.

    Returns
    -------
    Bunch
        corpus : Corpus
            The sentences, with Universal Dependencies labels.
        senses : dict of str to tuple of str
            Each ambiguous word with its senses. A sense is named by one of its synonyms.

    See Also
    --------
    make_ratings : Rated pairs of phrases about the same world.

    Examples
    --------
    >>> from sklearn_compdist.datasets import make_corpus
    >>> world = make_corpus()
    >>> world.corpus.n_sentences
    15000
    >>> world.senses["draw/VERB"]
    ('sketch', 'attract', 'withdraw')
    """
    check_scalar(n_sentences, "n_sentences", Integral, min_val=1)
    seed = int(check_random_state(random_state).randint(2**31 - 1))
    return Bunch(corpus=_generate_corpus(int(n_sentences), seed), senses=planted_senses())


@lru_cache(maxsize=8)
def _generate_corpus(n_sentences: int, seed: int) -> Corpus:
    writer = SentenceWriter(seed)
    with TemporaryDirectory() as folder:
        path = Path(folder, "synthetic.conllu")
        with path.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(writer.sentence() for _ in range(n_sentences))
        return Corpus.from_conllu(path)


def make_ratings(
    pattern: str = "subject-verb-object",
    *,
    per_rater: bool = False,
    return_X_y: bool = False,
    random_state: int | RandomState | None = 0,
) -> Bunch | tuple[NDArray[np.object_], NDArray[np.float64]]:
    """Generate pairs of phrases about the world of :func:`make_corpus`, with simulated ratings.

    In a pattern with a verb, the first phrase holds an ambiguous verb and the second a synonym
    of one of its senses, in the same context: *show draw crowd* beside *show attract crowd*
    (high) or *show sketch crowd* (low). Noun phrases are paired with a paraphrase (high), with
    a phrase of the same topic, or with an unrelated one. Twelve simulated raters give each
    pair 1 to 7: the likeness of the planted meanings, plus a bias of their own and noise.

    Parameters
    ----------
    pattern : str, default="subject-verb-object"
        One of "subject-verb", "verb-object", "subject-verb-object",
        "adjective-subject-verb-adjective-object", "adjective-noun" and "noun-noun".
    per_rater : bool, default=False
        Give a row for each rating, in place of a row for each pair with its mean rating.
    return_X_y : bool, default=False
        Return ``(data, target)`` in place of the Bunch.
    random_state : int, RandomState instance or None, default=0
        Seeds the choice of phrases and the ratings. Any seed suits any corpus.

    Returns
    -------
    Bunch or tuple
        As from :func:`load_ratings`. The name is "synthetic-sv", "synthetic-vo",
        "synthetic-svo", "synthetic-asvao", "synthetic-an" or "synthetic-nn".

    Examples
    --------
    >>> from sklearn_compdist.datasets import make_ratings
    >>> rated = make_ratings("subject-verb")
    >>> rated.data.shape
    (51, 2)
    >>> bool(rated.target[rated.high == 1].mean() > rated.target[rated.high == 0].mean())
    True
    """
    key = "-".join(str(pattern).lower().split())
    if key not in _PATTERNS:
        raise ValueError(f"pattern must be one of {', '.join(_PATTERNS)}; got {pattern!r}.")
    short_name, slots = _PATTERNS[key]
    rng = check_random_state(random_state)
    items = list(_verb_items(slots, rng) if "verb" in slots else _noun_items(slots[0], rng))
    rated = to_bunch(_rate(items, rng), f"synthetic-{short_name}", None, per_rater)
    return (rated.data, rated.target) if return_X_y else rated


def _sample(rng: RandomState, n: int, *choices: Words) -> list[Words]:
    """Up to `n` distinct ways to take one word of each choice."""
    options = list(product(*choices))
    return [options[index] for index in rng.permutation(len(options))[:n]]


def _fillers(event: Event) -> dict[str, Words]:
    """The words that fit each slot around the event's verb."""
    fillers = {"subject": event.subject.nouns, "subject_adjective": event.subject.adjectives}
    if event.object:
        fillers |= {"object": event.object.nouns, "object_adjective": event.object.adjectives}
    return fillers


def _verb_items(slots: Words, rng: RandomState) -> Iterator[_Item]:
    """Each ambiguous verb in contexts of each sense, beside synonyms of each sense."""
    around = [slot for slot in slots if slot != "verb"]
    transitive = "object" in slots
    events = [(t, e) for t in TOPICS for e in t.events if bool(e.object) == transitive]
    for word in planted_senses():
        verb, tag = word.split("/")
        senses = [(t, e) for t, e in events if tag == "VERB" and verb in e.verbs]
        for topic, event in senses:
            fillers = _fillers(event)
            for words in _sample(rng, _N_CONTEXTS, *(fillers[slot] for slot in around)):
                context: dict[str, Any] = dict(zip(around, words, strict=True))
                for other_topic, other in senses:
                    related = _SAME_TOPIC if other_topic is topic else _UNRELATED
                    [(landmark,)] = _sample(rng, 1, tuple(v for v in other.verbs if v != verb))
                    yield _Item(
                        Phrase(verb=verb, **context),
                        Phrase(verb=landmark, **context),
                        _SAME_SENSE if other is event else related,
                    )


def _noun_items(slot: str, rng: RandomState) -> Iterator[_Item]:
    """Each kind of noun beside itself, beside a kind of its topic and beside any other."""

    def dependents(kind: Kind) -> Words:
        return kind.adjectives if slot == "adjective" else kind.modifiers

    def phrases(kind: Kind) -> list[Phrase]:
        # No word is used twice, so that a paraphrase cannot be told by the words it shares.
        pairs = zip(rng.permutation(dependents(kind)), rng.permutation(kind.nouns), strict=False)
        return [Phrase(**{slot: dependent, "noun": noun}) for dependent, noun in pairs]

    kinds = list(dict.fromkeys(k for topic in TOPICS for k in topic.kinds if dependents(k)))
    neighbours = {frozenset(pair) for topic in TOPICS for pair in combinations(topic.kinds, 2)}
    for index, kind in enumerate(kinds):
        phrase, paraphrase = phrases(kind)
        yield _Item(phrase, paraphrase, _SAME_SENSE)
        near = [k for k in kinds[index + 1 :] if frozenset((kind, k)) in neighbours]
        far = [k for k in kinds if k != kind and frozenset((kind, k)) not in neighbours]
        for others, similarity in ((near, _SAME_TOPIC), (far, _UNRELATED)):
            if others:
                yield _Item(phrase, phrases(others[rng.randint(len(others))])[0], similarity)


def _rate(items: list[_Item], rng: RandomState) -> Ratings:
    """Rate each item from 1 to 7, with noise for the item, the rater and the single rating."""
    ratings = (
        np.array([[1 + 6 * item.similarity] for item in items])
        + rng.normal(0, 0.5, (len(items), 1))
        + rng.normal(0, 0.4, _N_RATERS)
        + rng.normal(0, 1.1, (len(items), _N_RATERS))
    )
    pairs, pair_ids = number_distinct(item[:2] for item in items)
    raters = np.array([f"simulated{rater + 1}" for rater in range(_N_RATERS)] * len(items), object)
    marks = np.repeat([item.similarity == _SAME_SENSE for item in items], _N_RATERS)
    values = ratings.round().clip(1, 7).ravel()
    return Ratings(pairs, pair_ids.repeat(_N_RATERS), values, raters, marks)
