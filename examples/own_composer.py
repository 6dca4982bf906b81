"""Write a composer of your own, and search it beside the built-in ones."""

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

from sklearn_compdist import (
    AdditiveComposer,
    Composer,
    CosineSimilarity,
    MultiplicativeComposer,
    PhraseEncoder,
    spearman_scorer,
)
from sklearn_compdist.datasets import make_corpus, make_ratings


class MinMaxComposer(Composer):
    """Keep what two words share, and a fraction of what either of them has."""

    def __init__(self, union=0.1):
        self.union = union

    def combine(self, u, v):
        return (1 - self.union) * np.minimum(u, v) + self.union * np.maximum(u, v)


pipeline = Pipeline(
    [
        ("words", PhraseEncoder(make_corpus().corpus)),
        ("compose", MinMaxComposer()),
        ("similarity", CosineSimilarity()),
    ]
)
grid = [
    {"compose": [MinMaxComposer()], "compose__union": [0.0, 0.1, 0.5]},
    {"compose": [AdditiveComposer(), MultiplicativeComposer()]},
]
search = GridSearchCV(pipeline, grid, scoring=spearman_scorer).fit(*make_ratings(return_X_y=True))

results = search.cv_results_
for params, rho in zip(results["params"], results["mean_test_score"], strict=True):
    name, union = type(params["compose"]).__name__, params.get("compose__union", "")
    print(f"{name:24}{union:<5}ρ = {rho:.3f}")
