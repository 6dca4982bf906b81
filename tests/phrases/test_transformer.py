"""The embedder on a real small model, against plain calls of its libraries."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

from sklearn_compdist import (
    AdditiveComposer,
    CosineSimilarity,
    CountSpace,
    Lexicon,
    Phrase,
    PhraseEncoder,
    TransformerEmbedder,
    TransformerSpace,
    WardPearsonSenseInducer,
    _cache,
    spearman_scorer,
)
from sklearn_compdist.experiments import MODELS, make_model, make_peer
from sklearn_compdist.phrases import _network

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
sentence_transformers = pytest.importorskip("sentence_transformers")

NAME = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = [
    "We sat on the bank of the river.",
    "The bank raised its rates, unsurprisingly, for the third time in a year.",
    "Café 河岸 🙂 bank",
    "bank",
]
SPANS = [(text.index("bank"), text.index("bank") + 4) for text in TEXTS]
CHASE = Phrase(subject="dog", verb="chase", object="cat")


@pytest.fixture(scope="module")
def reference():
    return sentence_transformers.SentenceTransformer(NAME, device="cpu")


@pytest.fixture
def embedder():
    return TransformerEmbedder(NAME)


@pytest.fixture
def inputs(monkeypatch, cold_cache):
    """All that the model is given."""
    given, run = [], _network.Network.run

    def record(self, pieces, *settings):
        given.extend(pieces)
        return run(self, pieces, *settings)

    monkeypatch.setattr(_network.Network, "run", record)
    return given


def plain_vector(reference, text, span, layers=(-1,)):
    batch = reference.tokenizer(text, return_tensors="pt")
    pieces = sorted({batch.char_to_token(place) for place in range(*span)} - {None})
    with torch.inference_mode():
        states = reference[0].auto_model(**batch, output_hidden_states=True).hidden_states
    return np.mean([states[layer][0, pieces].mean(0).numpy() for layer in layers], axis=0)


def test_encode_is_the_models_own_pooling(embedder, reference):
    texts = [*TEXTS, "", TEXTS[0]]
    assert_allclose(embedder.encode(texts), reference.encode(texts), atol=1e-5)


def test_a_folder_with_other_pooling_a_projection_and_a_prompt(reference, tmp_path):
    modules = sentence_transformers.sentence_transformer.modules
    torch.manual_seed(0)
    pooling = modules.Pooling(384, "max", include_prompt=False)
    model = sentence_transformers.SentenceTransformer(
        modules=[reference[0], pooling, modules.Dense(384, 7)],
        prompts={"query": "query: "},
        default_prompt_name="query",
    )
    embedder = TransformerEmbedder(tmp_path)
    for _ in range(2):  # The second time, the folder holds other weights.
        torch.nn.init.normal_(model[2].linear.weight, std=0.05)
        model.save(str(tmp_path), create_model_card=False)
        assert_allclose(embedder.encode(TEXTS), model.encode(TEXTS), atol=1e-4)
    expected = plain_vector(reference, "query: bank", (7, 11))
    assert_allclose(embedder.embed_spans(["bank"], [(0, 4)])[0], expected, atol=1e-4)


@pytest.mark.parametrize("kind", ["bert", "albert", "distilbert"])
def test_plain_encoders(kind, reference, tmp_path):
    sizes = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(kind, vocab_size=30522, **sizes)
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path)
    reference.tokenizer.save_pretrained(tmp_path)
    model = sentence_transformers.SentenceTransformer(str(tmp_path)).eval()
    embedder = TransformerEmbedder(tmp_path, layers=2)
    expected = [plain_vector(model, *row, [2]) for row in zip(TEXTS, SPANS, strict=True)]
    assert_allclose(embedder.embed_spans(TEXTS, SPANS), expected, atol=1e-4)
    assert_allclose(embedder.encode(TEXTS), model.encode(TEXTS), atol=1e-4)


@pytest.mark.parametrize(
    "layers, meant", [(None, [6]), (0, [0]), ([2, -1], [2, 6]), ("middle", [4, 5])]
)
def test_spans(layers, meant, reference):
    # Then a word of several pieces, and several words, in texts that are repeated.
    texts, spans = [*TEXTS, TEXTS[1], TEXTS[0]], [*SPANS, (27, 41), (3, 13)]
    expected = [plain_vector(reference, *row, meant) for row in zip(texts, spans, strict=True)]
    found = TransformerEmbedder(NAME, layers=layers).embed_spans(texts, spans)
    assert found.dtype == np.float32
    assert_allclose(found, expected, atol=1e-4)


def test_window(reference):
    found = TransformerEmbedder(NAME, window=2).embed_spans([TEXTS[0]] * 2, [SPANS[0], (0, 2)])
    assert_allclose(found[0], plain_vector(reference, "on the bank of the", (7, 11)), atol=1e-4)
    assert_allclose(found[1], plain_vector(reference, "We sat on", (0, 2)), atol=1e-4)


def test_later_layers_do_not_run(cold_cache):
    embedder, calls = TransformerEmbedder(NAME, layers=2), []
    blocks = embedder._network().transformer.encoder.layer
    hooks = [b.register_forward_hook(lambda *_, i=i: calls.append(i)) for i, b in enumerate(blocks)]
    embedder.embed_spans(TEXTS[:1], SPANS[:1])
    for hook in hooks:
        hook.remove()
    assert calls == [0, 1]


def test_a_long_text_is_read_to_its_end(embedder, inputs, reference):
    start = "The weather was mild and the roads were quiet. " * 40
    texts = [start + "Stocks fell at the bank. " * 50, start + "Otters swam by the bank. " * 50]
    whole, topics = embedder.encode(texts), embedder.encode(["stock market", "river otter"])
    assert max(map(len, inputs)) <= 254
    assert_allclose(np.linalg.norm(whole, axis=1), 1, atol=1e-5)
    assert ((whole[0] - whole[1]) @ topics.T * [1, -1] > 0.1).all()

    inputs.clear()
    last = embedder.embed_spans(texts[1:], [(len(texts[1]) - 6, len(texts[1]) - 2)])
    [pieces] = inputs  # The parts that hold no span are not read.
    end = reference.tokenizer.decode(pieces)
    assert len(pieces) > 150 and end.endswith("otters swam by the bank.")
    assert_allclose(last[0], plain_vector(reference, end, (len(end) - 5, len(end) - 1)), atol=1e-4)


def test_each_piece_of_a_long_span_counts_once(embedder):
    text, n = "dog cat " * 300, 600
    words = embedder.embed_spans([text] * n, [(4 * i, 4 * i + 3) for i in range(n)])
    assert np.linalg.norm(words, axis=1).min() > 1
    assert_allclose(embedder.embed_spans([text], [(0, len(text))])[0], words.mean(0), atol=1e-4)


def test_a_result_depends_neither_on_the_batch_nor_on_threads(embedder, cold_cache):
    embedders = [clone(embedder).set_params(layers=layer) for layer in (1, 3, 6)]
    together = [each.embed_spans(TEXTS, SPANS) for each in embedders]
    _cache.clear_cache()
    jobs = [(each, *row) for each in embedders for row in zip(TEXTS, SPANS, strict=True)]
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda job: job[0].embed_spans([job[1]], [job[2]]), jobs))
    assert_allclose(np.concatenate(alone), np.concatenate(together), atol=1e-4)


def test_bfloat16_is_near(embedder):
    rounded = clone(embedder).set_params(dtype="bfloat16").encode(TEXTS)
    assert 1e-5 < abs(rounded - embedder.encode(TEXTS)).max() < 1e-2


def test_vectors_are_cached_in_memory_and_on_disk(embedder, inputs):
    first = embedder.encode(TEXTS)
    embedder.encode(TEXTS[:2])[:] = 0
    assert_array_equal(clone(embedder).encode(TEXTS[::-1]), first[::-1])
    _cache._recent.clear()
    assert_array_equal(embedder.encode(TEXTS), first)
    assert len(inputs) == len(TEXTS)


def test_texts_and_words_come_from_one_pass(corpus, inputs, reference):
    X = [CHASE, "The old dogs chased a cat."]
    trees = PhraseEncoder(corpus).fit_transform(X).trees.composed()
    texts, words = TransformerEmbedder(NAME, layers=[2, 5]).encode_and_embed(trees)
    assert len(inputs) == 2
    for number, item in enumerate(trees.texts):
        text, span = ("The dog chases the cat.", (8, 14)) if item == CHASE else (item, (13, 19))
        own = slice(*trees.starts[number : number + 2])
        root = words[own][trees.heads[own] == 0][0]
        assert_allclose(root, plain_vector(reference, text, span, [2, 5]), atol=1e-4)
        assert_allclose(texts[number], reference.encode(text), atol=1e-5)


def test_a_mixture_needs_no_static_vectors_and_knows_every_word(corpus, embedder, inputs):
    X = [["The zyzzyva gnawed a kumquat.", "A weevil ate some fruit."], [CHASE, "dog"]]
    for source in corpus, None:
        encoded = PhraseEncoder(source, embedder=embedder).fit_transform(X)
        assert encoded.known.all() and not encoded.unknown_words
        assert np.linalg.norm(AdditiveComposer().fit_transform(encoded), axis=-1).min() > 0
    assert len(inputs) == 5  # With the one word by which `fit` learns the dimension.


def test_a_search_loads_the_model_once_and_pickles_without_it(corpus, embedder, pairs, inputs):
    X, y = pairs[0][::9][:12], pairs[1][::9][:12]
    steps = PhraseEncoder(corpus, embedder=embedder), AdditiveComposer(), CosineSimilarity()
    pipe = Pipeline(list(zip(("words", "compose", "similarity"), steps, strict=True)))
    _network._load.cache_clear()
    grid = {"words__embedder__layers": [3, 6], "compose__normalize": [False, True]}
    search = GridSearchCV(pipe, grid, cv=2, scoring=spearman_scorer, error_score="raise").fit(X, y)
    assert _network._load.cache_info().misses == 1
    assert len(inputs) == 2 * (len(set(np.ravel(X))) + 1)
    dump = pickle.dumps(search.best_estimator_)
    assert len(dump) < len(pickle.dumps(corpus)) + 100_000
    assert_array_equal(pickle.loads(dump).predict(X), search.predict(X))


@pytest.mark.parametrize("name", MODELS)
def test_every_composer_runs_with_senses(name, corpus, embedder):
    model = make_model(corpus, name).set_params(
        words__embedder=embedder, words__senses=WardPearsonSenseInducer(), words__max_contexts=50
    )
    for parameter in {"compose__max_examples", "compose__n_examples"} & model.get_params().keys():
        model.set_params(**{parameter: 20})
    verbs = "chase", "draw", "zigzag"
    X = [[Phrase(subject="dog", verb=verb), Phrase(subject="dog", verb="chase")] for verb in verbs]
    X += [[CHASE, Phrase(subject="dog", verb=verb, object="kumquat")] for verb in verbs[:2]]
    similarities = np.concatenate([model.fit(part).predict(part) for part in (X[:3], X[3:])])
    assert similarities[0] == pytest.approx(1)
    assert np.isfinite(similarities).all() and np.ptp(similarities) > 1e-3


def test_senses_tell_uses_apart(corpus, embedder):
    X = [
        Phrase(subject=s, verb="draw", object=o)
        for s, o in [("artist", "picture"), ("show", "crowd")]
    ]
    first, second = PhraseEncoder(corpus, embedder=embedder, senses="auto").fit_transform(X).senses
    assert 0 <= first[1] != second[1] >= 0


@pytest.mark.parametrize("is_stored", [False, True])
def test_space(is_stored, corpus, embedder, reference, tmp_path):
    lexicon = Lexicon.from_corpus(corpus, {"default": CountSpace(10)})
    if is_stored:
        lexicon.save(tmp_path / "a.lexicon", sense_words=0)
        lexicon = Lexicon.load(tmp_path / "a.lexicon")
    lexicon = PhraseEncoder(lexicon, embedder=embedder).fit().lexicon_
    expected = [plain_vector(reference, "dog", (0, 3)), plain_vector(reference, "to chase", (3, 8))]
    assert_allclose(lexicon.space.transform(["dogs", "chased"]), expected, atol=1e-4)

    row, roles = lexicon.find("chase"), ("subject", "object")
    [uses] = lexicon.uses(row, roles).frequent_phrases(1)
    subject, object_ = (lexicon.words[each].removesuffix("/NOUN") for each in uses.arguments[0])
    text = f"The {subject} chases the {object_}."
    spans = [(text.index(w), text.index(w) + len(w)) for w in (subject, "chases", object_)]
    expected = np.mean([plain_vector(reference, text, span) for span in spans], axis=0)
    assert_allclose(lexicon.phrase_vectors(row, roles, [uses])[0], expected, atol=1e-4)


def test_max_words(corpus, embedder):
    encoder = PhraseEncoder(corpus, embedder=embedder, space=TransformerSpace(max_words=5)).fit()
    assert encoder.space_.vectors_.shape == (5, 384)
    assert [encoder.space_.find(corpus.words[row]) for row in (4, 5)] == [4, -1]


def test_a_space_of_another_dimension_is_refused(corpus, space, embedder):
    with pytest.raises(ValueError, match="24 dimensions, but the embedder gives 384"):
        PhraseEncoder(corpus, space=space, embedder=embedder).fit()


def test_peer(reference):
    X = [[CHASE, TEXTS[0]], [TEXTS[1], Phrase(verb="raise", object="rate")]]
    vectors = reference.encode(["The dog chases the cat.", *TEXTS[:2], "to raise the rate"])
    expected = [vectors[0] @ vectors[1], vectors[2] @ vectors[3]]
    assert_allclose(make_peer(NAME).fit(X).predict(X), expected, atol=1e-5)


@pytest.mark.parametrize(
    "parameters, texts, spans, message",
    [
        ({"layers": 7}, ["a"], [(0, 1)], "layers must be .* 0 to 6"),
        ({"layers": []}, ["a"], [(0, 1)], "layers must be"),
        ({"layers": "last"}, ["a"], [(0, 1)], "layers must be"),
        ({"window": -1}, ["a"], [(0, 1)], "window"),
        ({"dtype": "int8"}, ["a"], [(0, 1)], "dtype must be"),
        ({}, "a", [(0, 1)], "single string"),
        ({}, ["a", None], [(0, 1)] * 2, "Row 1 of texts"),
        ({}, ["a", "b"], [(0, 1), (0, 2)], "Row 1 of spans"),
        ({}, ["a", "b"], [(0, 1)], "each of the 2 texts"),
    ],
)
def test_bad_input(parameters, texts, spans, message):
    with pytest.raises(ValueError, match=message):
        TransformerEmbedder(NAME, **parameters).embed_spans(texts, spans)


def test_spaces_and_broken_characters(embedder):
    vectors = embedder.embed_spans(["a  b", "\ud800 bank"], [(1, 3), (2, 6)])
    assert not vectors[0].any()
    assert_allclose(vectors[1], embedder.embed_spans(["? bank"], [(2, 6)])[0], atol=1e-4)
    assert embedder.embed_spans([], []).shape == (0, 384)


def test_without_the_extra_the_error_names_it():
    code = """if True:
        import sys, sklearn_compdist.experiments as experiments
        assert "torch" not in sys.modules
        sys.modules["torch"] = None
        experiments.make_peer("any").predict([["a", "b"]])"""
    error = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "ImportError: A transformer needs torch, from the extra 'neural'" in error
