"""A grid search over composers, weightings and senses, on synthetic data.

Each space and each word's senses are computed once, and shared by all folds and candidates.
"""

import numpy as np
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import Pipeline

from sklearn_compdist import (
    AdditiveComposer,
    CopyObjectComposer,
    CosineSimilarity,
    KroneckerComposer,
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
    "words__space__weighting": ["ratio", "ppmi"],
    "words__senses": [None, "auto"],
    "compose": [AdditiveComposer(), KroneckerComposer(), CopyObjectComposer()],
}
# The pairs of one verb resemble each other, so they stay in one fold.
search = GridSearchCV(pipe, grid, scoring=spearman_scorer, cv=GroupKFold(3))
search.fit(rated.data, rated.target, groups=rated.verb_groups)

results = search.cv_results_
print("Spearman's rho against mean ratings, averaged over the folds")
for index in np.argsort(results["rank_test_score"], kind="stable"):
    chosen = results["params"][index]
    print(
        f"{results['mean_test_score'][index]:6.3f}  {type(chosen['compose']).__name__:20}"
        f"{chosen['words__space__weighting']:7}{'senses' if chosen['words__senses'] else ''}"
    )
