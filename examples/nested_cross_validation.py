"""Nested cross-validation: the score of a search on verbs that it has not seen.

A search's best score was chosen on the pairs that it is measured on, so it tends to read too
high. Here an outer loop holds each verb out of the whole search. The data is synthetic.
"""

from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut, cross_validate
from sklearn.pipeline import Pipeline

from sklearn_compdist import (
    AdditiveComposer,
    CosineSimilarity,
    KroneckerComposer,
    MultiplicativeComposer,
    PhraseEncoder,
    spearman_scorer,
)
from sklearn_compdist.datasets import make_corpus, make_ratings

rated = make_ratings()
pipe = Pipeline(
    [
        ("words", PhraseEncoder(make_corpus().corpus)),
        ("compose", AdditiveComposer()),
        ("similarity", CosineSimilarity()),
    ]
)
grid = {
    "words__senses": [None, "auto"],
    "compose": [AdditiveComposer(), MultiplicativeComposer(), KroneckerComposer()],
}
outer = cross_validate(
    GridSearchCV(pipe, grid, scoring=spearman_scorer, cv=LeaveOneGroupOut()),
    rated.data,
    rated.target,
    cv=LeaveOneGroupOut(),
    groups=rated.verb_groups,  # For the outer folds,
    params={"groups": rated.verb_groups},  # and for the inner ones.
    return_estimator=True,
)

print("Spearman's rho against mean ratings")
for search, score in zip(outer["estimator"], outer["test_score"], strict=True):
    chosen = search.best_params_
    senses = "with senses" if chosen["words__senses"] else "without senses"
    print(f"  inner {search.best_score_:.3f}, held out {score:.3f}: {chosen['compose']} {senses}")
print(f"To report: {outer['test_score'].mean():.3f} on held-out verbs")
