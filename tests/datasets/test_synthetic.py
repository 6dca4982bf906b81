import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.stats import spearmanr
from sklearn.metrics import adjusted_rand_score

from sklearn_compdist.datasets import make_corpus, make_ratings
from sklearn_compdist.datasets._world import TOPICS
from sklearn_compdist.phrases._phrase import ROLE_TAGS
from sklearn_compdist.senses import WardPearsonSenseInducer

PATTERNS = [
    "subject-verb",
    "verb-object",
    "subject-verb-object",
    "adjective-subject-verb-adjective-object",
    "adjective-noun",
    "noun-noun",
]


@pytest.fixture(scope="module")
def corpus():
    return make_corpus().corpus


def test_the_seed_decides_the_corpus():
    corpus = make_corpus(200, random_state=1).corpus
    assert corpus.n_sentences == 200
    assert make_corpus(200, random_state=np.random.RandomState(1)).corpus is corpus
    assert make_corpus(200, random_state=2).corpus != corpus


def test_a_caller_cannot_change_later_results():
    make_corpus(10).senses.clear()
    assert make_corpus(10).senses["bank/NOUN"] == ("lender", "shore")


def test_each_sense_is_named_by_an_unambiguous_word(corpus):
    senses = make_corpus().senses
    assert {len(names) for names in senses.values()} == {2, 3}
    for word, names in senses.items():
        landmarks = {f"{name}/{word.split('/')[1]}" for name in names}
        assert landmarks <= set(corpus.words) - set(senses)


def test_every_word_is_frequent(corpus):
    assert corpus.word_counts.min() >= 30


@pytest.mark.parametrize(
    ("head", "arguments"),
    [
        ("chase/VERB", {"subject": "dog", "object": "cat"}),
        ("play/VERB", {"subject": "child", "object": "football"}),
        ("draw/VERB", {"subject": "artist", "object": "picture"}),
        ("draw/VERB", {"subject": "show", "object": "crowd"}),
        ("run/VERB", {"subject": "horse"}),
        ("give/VERB", {"subject": "bank", "object": "money", "indirect_object": "customer"}),
        ("old/ADJ", {"noun": "dog"}),
        ("farm/NOUN", {"noun": "dog"}),
    ],
)
def test_well_known_phrases_occur(corpus, head, arguments):
    _, found = corpus.arguments(head, list(arguments))
    wanted = [corpus.word_ids[f"{noun}/NOUN"] for noun in arguments.values()]
    assert (found == wanted).all(axis=1).sum() >= 3


def test_there_are_passives_and_inflected_forms(corpus):
    roles = ["subject", "object"]
    active, _ = corpus.arguments("draw/VERB", roles, active_only=True)
    assert len(corpus.arguments("draw/VERB", roles)[0]) > len(active)
    forms = {form for at in corpus.occurrences("draw/VERB") for form in corpus.sentence(at)}
    assert {"draw", "draws", "drew", "drawn"} <= forms


@pytest.mark.parametrize("verb", ["draw", "play", "file", "beat", "charge"])
def test_ward_finds_the_planted_senses(corpus, verb):
    n_words = len(corpus.words)
    content = [word.endswith(("/NOUN", "/VERB", "/ADJ")) for word in corpus.words]
    columns = np.where(content, np.arange(n_words), -1).astype(np.int32)

    def contexts(positions):
        return corpus.count_contexts(positions, columns, n_words)

    counts = np.array([contexts(corpus.occurrences(word)).sum(axis=0) for word in corpus.words])
    vectors = counts / counts.sum(axis=1, keepdims=True) / (counts.mean(axis=0) + 1e-9)
    positions, objects = corpus.arguments(f"{verb}/VERB", ["object"])
    events = [event for topic in TOPICS for event in topic.events if verb in event.verbs]
    sense_of = {f"{noun}/NOUN": event.verbs[0] for event in events for noun in event.object.nouns}
    truth = [sense_of[corpus.words[word]] for word in objects[:, 0]]

    around = contexts(positions)
    inducer = WardPearsonSenseInducer().fit(around @ vectors / around.sum(axis=1)[:, None])
    assert inducer.n_senses_ == len(events)
    assert adjusted_rand_score(truth, inducer.labels_) > 0.8


@pytest.mark.parametrize("pattern", PATTERNS)
def test_ratings_describe_the_corpus(corpus, pattern):
    pairs, rated = make_ratings(pattern), make_ratings(pattern, per_rater=True)
    for phrase in pairs.data.ravel():
        assert phrase.grammar == phrase.from_string(str(phrase), pattern).grammar
        for word, role in zip(phrase.words, phrase.grammar.roles, strict=True):
            assert f"{word}/{ROLE_TAGS[role]}" in corpus.word_ids
    assert_array_equal(pairs.data[rated.groups], rated.data)
    assert set(rated.target) == set(range(1, 8))
    assert len(set(rated.raters)) == 12
    assert set(pairs.high) == {0, 1}
    assert pairs.target[pairs.high == 1].mean() > pairs.target[pairs.high == 0].mean() + 2
    assert 0.5 < spearmanr(rated.target, pairs.target[rated.groups]).statistic < 0.95


def test_the_seed_decides_the_ratings():
    X, y = make_ratings("verb object", return_X_y=True)
    assert_array_equal(X, make_ratings("verb-object").data)
    assert_array_equal(y, make_ratings("verb-object").target)
    assert not np.array_equal(y, make_ratings("verb-object", random_state=1).target)


def test_bad_parameters():
    with pytest.raises(ValueError, match="n_sentences"):
        make_corpus(0)
    with pytest.raises(ValueError, match="pattern must be one of subject-verb"):
        make_ratings("verb")
