"""Print the tables of docs/results.md on the gain from senses and on held-out choices.

python -m benchmarks.quality --corpus en.corpus --ratings ratings/
"""

from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path

import numpy as np
from scipy.stats import rankdata
from sklearn.model_selection import KFold
from tabulate import tabulate

from benchmarks.harness import RATING_FILES
from sklearn_compdist import (
    Corpus,
    CosineSimilarity,
    JoinedSpace,
    PhraseEncoder,
    SubstitutionSimilarity,
    WardPearsonSenseInducer,
    spearman,
    spearman_interval,
)
from sklearn_compdist.datasets import RatedPairs, load_rating_sets
from sklearn_compdist.exceptions import PhraseShapeError
from sklearn_compdist.experiments._composers import COMPOSERS

SETS = ("ml2008", "gs2011", "ks2013", "ml2010-vo", "ml2010-an", "ml2010-nn", "ml2010-svo", "ks2014")
VERB_SETS = tuple(name for name in SETS if name not in ("ml2010-an", "ml2010-nn"))
SHARING_PHRASES = {"ml2010-vo", "ml2010-svo", "ks2014"}
MODELS = ("verb-only", "additive", "multiplicative", "kronecker", "copy-object")
SENSES = {"none": None, "auto": "auto", "Ward": WardPearsonSenseInducer()}

# For each configuration, the similarities of each set that it has a meaning for.
Runs = dict[tuple, dict[str, np.ndarray]]
Sets = dict[str, RatedPairs]


def encode(corpus: Corpus, sets: Sets, **settings) -> dict:
    encoder = PhraseEncoder(corpus, handle_unknown="mean", n_jobs=-1, **settings).fit()
    return {name: encoder.transform(rated.data) for name, rated in sets.items()}


def composer_runs(corpus: Corpus, sets: Sets) -> Runs:
    runs: Runs = {}
    for label, senses in SENSES.items():
        for (name, pairs), model in product(encode(corpus, sets, senses=senses).items(), MODELS):
            with suppress(PhraseShapeError):
                composed = COMPOSERS[model]().fit_transform(pairs)
                runs.setdefault((model, label), {})[name] = CosineSimilarity().predict(composed)
    return runs


def substitution_runs(corpus: Corpus, sets: Sets) -> Runs:
    joined = JoinedSpace(n_jobs=-1).fit(corpus)
    window, dependency = (JoinedSpace([part]) for part in joined.spaces_)
    spaces = {"joined": joined, "window": window, "dependency": dependency}
    runs: Runs = {}
    for space, senses in [*product(spaces, ["none"]), ("joined", "auto")]:
        encoded = encode(corpus, sets, space=spaces[space], senses=SENSES[senses])
        for (name, pairs), sharpness in product(encoded.items(), (4, 7, 10)):
            # The similarity is linear in the weight.
            zero, one = (
                SubstitutionSimilarity(weight=weight, sharpness=sharpness).fit(pairs).predict(pairs)
                for weight in (0, 1)
            )
            for weight in (0, 1, 2, 4, 8, 16):
                key = ("substitution", space, senses, sharpness, weight)
                runs.setdefault(key, {})[name] = zero + weight * (one - zero)
    return runs


def rho(rated: RatedPairs, similarities: np.ndarray, pairs: np.ndarray | None = None) -> float:
    """Against the individual ratings of all pairs, or of some."""
    rows = slice(None) if pairs is None else np.isin(rated.pair_of_rating, pairs)
    return spearman(rated.rated.target[rows], similarities[rated.pair_of_rating[rows]])


def with_interval(rated: RatedPairs, similarities: np.ndarray) -> str:
    pairs = rated.pair_of_rating
    found = spearman_interval(rated.rated.target, similarities[pairs], groups=pairs)
    return f"{found.value:.3f} [{found.low:.2f}, {found.high:.2f}]"


def sense_gains(runs: Runs, sets: Sets) -> Iterator[list]:
    for model, senses in product(MODELS, SENSES):
        run = runs[model, senses]
        scores = [rho(sets[name], run[name]) if name in run else None for name in VERB_SETS]
        yield [model, senses, *scores, np.mean([score for score in scores if score is not None])]


def held_out_sets(runs: Runs, sets: Sets) -> Iterator[list]:
    """Score each set with the configuration that is best on the sets with other phrases."""
    complete = {key: run for key, run in runs.items() if len(run) == len(sets)}
    scores = {key: {n: rho(sets[n], run[n]) for n in sets} for key, run in complete.items()}
    held_out = []
    for name, rated in sets.items():
        others = set(sets) - (SHARING_PHRASES if name in SHARING_PHRASES else {name})
        best = max(scores, key=lambda key: sum(scores[key][other] for other in sorted(others)))
        held_out.append(scores[best][name])
        yield [name, with_interval(rated, runs[best][name]), best]
    yield ["mean", f"{np.mean(held_out):.3f}", f"among {len(scores)}"]
    best = max(scores, key=lambda key: sum(scores[key].values()))
    yield ["mean, tuned on all", f"{np.mean(list(scores[best].values())):.3f}", best]


def nested(runs: Runs, sets: Sets) -> Iterator[list]:
    """Score each fifth of a set's pairs with the configuration that is best on the rest."""
    for name, rated in sets.items():
        # Ranks put the configurations of different folds on one scale.
        ranks = {key: rankdata(run[name]) for key, run in runs.items() if name in run}
        scores, chosen = [], Counter()
        for seed in range(5):
            pooled = np.empty(len(rated.target))
            for train, test in KFold(5, shuffle=True, random_state=seed).split(pooled):
                best = max(ranks, key=lambda key, train=train: rho(rated, ranks[key], train))
                pooled[test] = ranks[best][test]
                chosen[best] += 1
            scores.append(rho(rated, pooled))
        yield [name, np.mean(scores), np.std(scores), chosen.most_common(1)[0]]


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.quality", description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True, help="a saved corpus")
    parser.add_argument("--ratings", type=Path, required=True, help="the six public rating files")
    arguments = parser.parse_args()
    corpus, found = Corpus.load(arguments.corpus), {}
    for file in RATING_FILES:
        found |= load_rating_sets(arguments.ratings / file, per_rater=True)
    sets = {name: RatedPairs(found[name]) for name in SETS}

    def show(title: str, rows: Iterator[list], *headers: str) -> None:
        print(f"## {title}\n\n{tabulate(rows, headers, 'github', floatfmt='.3f')}\n", flush=True)

    runs = composer_runs(corpus, sets)
    show("Senses", sense_gains(runs, sets), "model", "senses", *VERB_SETS, "mean")
    runs |= substitution_runs(corpus, sets)
    show("Chosen on the other sets", held_out_sets(runs, sets), "set", "rho", "configuration")
    show("Nested", nested(runs, sets), "set", "rho", "spread over splits", "most often chosen")


if __name__ == "__main__":
    main()
