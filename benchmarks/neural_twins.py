"""Senses and regression tensors from a transformer, each beside its plain twin.

    python -m benchmarks.neural_twins en.corpus ratings/

Twins differ in one thing. For senses it is the vectors by which a verb's uses are clustered and
a phrase takes its sense. For regression it is the phrase vectors that the tensors learn from.
"""

from argparse import ArgumentParser
from pathlib import Path

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import normalize
from tabulate import tabulate

import sklearn_compdist as cd
from sklearn_compdist.datasets import load_ratings
from sklearn_compdist.experiments import make_peer
from sklearn_compdist.phrases import ROLES

SETS = {"gs2011": "GS2011data.txt", "ks2013": "KS2013-CoNLL.txt", "ks2014": "emnlp2013_turk.txt"}
N_USES, N_SENSES, N_WORDS = 100, 10, 20_000
ARGUMENTS = ("subject", "object")


class VerbSenses(cd.Embedder):
    """Move each verb towards the subjects and objects of the uses in its sense.

    A context is the transformer's vector of the verb or, with none, that of its two arguments.
    """

    def __init__(self, transformer: cd.TransformerEmbedder | None = None) -> None:
        self.transformer = transformer

    def embed(self, words: cd.Trees, lexicon: cd.Lexicon) -> np.ndarray:
        static = cd.StaticEmbedder().embed(words, lexicon)
        vectors = normalize(static.table[static.slots])
        if self.transformer is None:
            contexts = np.zeros_like(vectors)
            nouns = np.flatnonzero(np.isin(words.roles, [ROLES.index(r) for r in ARGUMENTS]))
            np.add.at(contexts, nouns + words.heads[nouns], vectors[nouns])
        else:
            contexts = self.transformer.embed(words, lexicon)
        is_verb = (words.roles == ROLES.index("verb")) & (words.rows >= 0)
        for row in np.unique(words.rows[is_verb]):
            uses = lexicon.uses(row, ARGUMENTS)
            if len(uses) < 2 * N_SENSES:
                continue
            uses = uses[np.random.default_rng(0).permutation(len(uses))[:N_USES]]
            arguments = sum(normalize(lexicon.vectors[rows]) for rows in uses.arguments.T)
            seen = arguments
            if self.transformer is not None:
                seen = self.transformer.embed_spans(*sentences(lexicon.index, uses.positions))
            senses = cd.WardPearsonSenseInducer(min_senses=N_SENSES, max_senses=N_SENSES).fit(seen)
            shifts = [arguments[senses.labels_ == i].mean(axis=0) for i in range(senses.n_senses_)]
            tokens = is_verb & (words.rows == row)
            vectors[tokens] += normalize(shifts)[senses.predict(contexts[tokens])]
        return vectors


def sentences(corpus: cd.Corpus, positions: np.ndarray) -> tuple[list[str], list[tuple[int, int]]]:
    """The sentence of each token, and the token's span in it."""
    texts, spans = [], []
    firsts = corpus.sentence_starts[np.searchsorted(corpus.sentence_starts, positions, "right") - 1]
    for position, place in zip(positions, (positions - firsts).astype(int), strict=True):
        forms = corpus.sentence(position)
        stop = len(" ".join(forms[: place + 1]))
        texts.append(" ".join(forms))
        spans.append((stop - len(forms[place]), stop))
    return texts, spans


def models(corpus: cd.Corpus, name: str, dtype: str) -> list[tuple[str, Pipeline, bool]]:
    """Each model's label and pipeline, and whether it is the twin of the one before it."""

    def model(composer: cd.Composer, **options: object) -> Pipeline:
        encoder = cd.PhraseEncoder(corpus, handle_unknown="spelling", **options)
        return make_pipeline(encoder, composer, cd.CosineSimilarity())

    add, regress = cd.AdditiveComposer(normalize=True), cd.RegressionComposer(max_examples=N_USES)
    middle = cd.TransformerEmbedder(name, layers="middle", window=8, dtype=dtype)
    last = cd.TransformerEmbedder(name, dtype=dtype)
    counts, static = cd.JoinedSpace(), cd.TransformerSpace(last, max_words=N_WORDS).fit(corpus)
    # The same word vectors, in a space that cannot read phrases.
    plain = cd.PretrainedSpace(static.vectors_, static.words_)
    return [
        ("counts, sum", model(add, space=counts), False),
        ("+ senses from arguments", model(add, space=counts, embedder=VerbSenses()), False),
        ("+ senses from transformer", model(add, space=counts, embedder=VerbSenses(middle)), True),
        ("transformer words, sum", model(add, space=static), False),
        ("regression on corpus phrases", model(regress, space=plain), False),
        ("regression on transformer phrases", model(regress, space=static), True),
        ("transformer on the sentence", make_peer(name, dtype=dtype), False),
    ]


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.neural_twins", description=__doc__)
    parser.add_argument("corpus", type=Path, help="an indexed, parsed English corpus")
    parser.add_argument("ratings", type=Path, help="a folder of the public rating files")
    parser.add_argument("--model", default="sentence-transformers/all-mpnet-base-v2")
    parser.add_argument("--dtype", default="bfloat16")
    arguments = parser.parse_args()
    sets = [load_ratings(arguments.ratings / file, per_rater=True) for file in SETS.values()]
    rows, before = [], []
    corpus = cd.Corpus.load(arguments.corpus)
    for label, model, is_twin in models(corpus, arguments.model, arguments.dtype):
        scores = [model.fit(rated.data).predict(rated.data) for rated in sets]
        rhos = [cd.spearman(rated.target, own) for rated, own in zip(sets, scores, strict=True)]
        rows.append([label, *(f"{rho:.3f}" for rho in (*rhos, np.mean(rhos)))])
        if is_twin:
            gains = (
                cd.spearman_difference(rated.target, own, twin, groups=rated.groups)
                for rated, own, twin in zip(sets, scores, before, strict=True)
            )
            rows.append(
                ["gain over its twin", *(f"{g.value:+.3f} (p = {g.pvalue:.2f})" for g in gains)]
            )
        before = scores
    print(tabulate(rows, ["model", *SETS, "mean"], "github", disable_numparse=True))


if __name__ == "__main__":
    main()
