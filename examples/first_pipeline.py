"""A first pipeline: score one model against ratings, with and without word senses.

The corpus and the ratings are synthetic. For real ones, use `Corpus.load` and `load_ratings`.
"""

from sklearn.pipeline import Pipeline

from sklearn_compdist import (
    AdditiveComposer,
    CosineSimilarity,
    Phrase,
    PhraseEncoder,
    human_agreement,
    spearman_difference,
    spearman_interval,
)
from sklearn_compdist.datasets import make_corpus, make_ratings

corpus = make_corpus().corpus
rated = make_ratings(per_rater=True)
X, y, pairs = rated.data, rated.target, rated.groups

pipe = Pipeline(
    [
        ("words", PhraseEncoder(corpus)),
        ("compose", AdditiveComposer()),
        ("similarity", CosineSimilarity()),
    ]
)
ambiguous = pipe.fit(X).predict(X)
disambiguated = pipe.set_params(words__senses="auto").fit(X).predict(X)

print("Spearman's rho against individual ratings")
for name, similarities in [("ambiguous", ambiguous), ("disambiguated", disambiguated)]:
    rho = spearman_interval(y, similarities, groups=pairs)
    print(f"  {name:16}{rho.value:.2f}  [{rho.low:.2f}, {rho.high:.2f}]")
print(f"  {'human agreement':16}{human_agreement(y, groups=pairs, raters=rated.raters):.2f}")
gain = spearman_difference(y, disambiguated, ambiguous, groups=pairs)
print(f"Senses change rho by {gain.value:+.2f}, p = {gain.pvalue:.4f}\n")

# Any words of the corpus work, whether they were rated or not.
phrase = Phrase(subject="show", verb="draw", object="crowd")
for verb in ["attract", "sketch"]:
    other = Phrase(subject="show", verb=verb, object="crowd")
    [similarity] = pipe.predict([[phrase, other]])
    print(f"{phrase} ~ {other}: {similarity:.2f}")
