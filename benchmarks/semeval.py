"""Print the SemEval-2010 tables of docs/sense-induction.md.

python -m benchmarks.semeval --corpus en.corpus --semeval semeval2010/
"""

import warnings
from argparse import ArgumentParser
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import ParameterGrid
from sklearn.utils import Bunch
from tabulate import tabulate

from sklearn_compdist import Corpus, paired_f, v_measure
from sklearn_compdist.datasets import load_semeval2010
from sklearn_compdist.experiments import make_sense_model
from sklearn_compdist.senses._instances import label_contexts, rows_by_word

CONTEXT_GRID = {
    "weighting": [None, "pmi"],
    "decay": [0, 0.5],
    "surrounding_weight": [0, 0.15],
    "neighbor_weight": [0, 0.5],
}
CLUSTERER_GRIDS = {
    "ward": {},
    "k-means": {"n_clusters": [2, 3]},
    "mixture": {"reduce__n_components": [5, 10]},
    "average": {"n_clusters": [4, 8]},
}
METRICS = (v_measure, paired_f, adjusted_rand_score)
HEADERS = ("", "V-measure", "paired F", "adjusted Rand", "clusters")
HALVES = {"odd": slice(0, None, 2), "even": slice(1, None, 2)}  # Counted from 1.


class Run(NamedTuple):
    """A setting, and for each word its size, `METRICS` and number of clusters."""

    clusterer: str
    settings: dict
    scores: np.ndarray


def word_scores(tagged: Bunch, label) -> np.ndarray:
    """Score the labels that `label` gives to each word's rows."""
    table = []
    for rows in rows_by_word(tagged.groups).values():
        labels = label(rows)
        scores = [100 * metric(tagged.target[rows], labels) for metric in METRICS]
        table.append([len(rows), *scores, len(set(labels))])
    return np.array(table)


def mean(scores: np.ndarray) -> np.ndarray:
    return np.append(np.average(scores[:, 1:-1], 0, scores[:, 0]), scores[:, -1].mean())


def search(
    corpus: Corpus, tagged: Bunch, preset: str, context_grid: dict, clusterer_grids: dict
) -> Iterator[Run]:
    """Run every setting. Rows are independent, so all clusterers share the context vectors."""
    vectorizer = make_sense_model(corpus, preset=preset)["contexts"]
    for context in ParameterGrid(context_grid):
        vectors = clone(vectorizer).set_params(**context).fit_transform(tagged.data)
        for name, grid in clusterer_grids.items():
            for params in ParameterGrid(grid):
                clusterer = make_sense_model(corpus, name)["senses"].set_params(**params)
                scores = word_scores(
                    tagged, lambda rows, c=clusterer, X=vectors: label_contexts(c, X[rows])
                )
                yield Run(name, context | params, scores)


def choose(runs: list[Run], half: slice) -> Run:
    return max(runs, key=lambda run: mean(run.scores[half])[:2].prod())


def held_out(runs: list[Run]) -> np.ndarray:
    """Score each half of the words with the setting that is best on the other half."""
    scores = np.empty_like(runs[0].scores)
    odd, even = HALVES.values()
    scores[odd], scores[even] = choose(runs, even).scores[odd], choose(runs, odd).scores[even]
    return scores


def show(title: str, tables: dict[str, np.ndarray]) -> None:
    """Print means, with 95% intervals from resampling words."""
    rows = []
    for name, scores in tables.items():
        samples = np.random.default_rng(0).integers(len(scores), size=(2000, len(scores)))
        low, high = np.percentile([mean(scores[sample]) for sample in samples], [2.5, 97.5], 0)
        cells = [f"{value:.1f}" for value in mean(scores)]
        cells[:2] = (f"{cells[i]} ({low[i]:.0f} to {high[i]:.0f})" for i in range(2))
        rows.append([name, *cells])
    print(f"## {title}\n\n{tabulate(rows, HEADERS, 'github', floatfmt='.1f')}\n", flush=True)


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.semeval", description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True, help="a saved corpus")
    parser.add_argument("--semeval", type=Path, required=True, help="test files and gold key")
    arguments = parser.parse_args()
    corpus, tagged = Corpus.load(arguments.corpus), load_semeval2010(arguments.semeval)
    warnings.filterwarnings("ignore", ".* hold no known form")

    generator = np.random.default_rng(0)
    baselines = {
        "one cluster": lambda rows: np.zeros(len(rows), int),
        "7 random sentences set apart": lambda rows: generator.permutation(len(rows)).clip(max=7),
    }
    show("Baselines", {name: word_scores(tagged, label) for name, label in baselines.items()})

    fixed = {name: {} for name in CLUSTERER_GRIDS}
    paper = search(corpus, tagged, "paper", {}, fixed)
    show("The paper's contexts", {run.clusterer: run.scores for run in paper})

    runs = list(search(corpus, tagged, "best", CONTEXT_GRID, CLUSTERER_GRIDS))
    pools = {name: [run for run in runs if run.clusterer == name] for name in CLUSTERER_GRIDS}
    pools["any clusterer"] = runs
    pools["any, sentence alone"] = [run for run in runs if not run.settings["surrounding_weight"]]
    tables = {name: held_out(pool) for name, pool in pools.items()}
    tables |= {f"any, {name} words": held_out(runs)[half] for name, half in HALVES.items()}
    show("Held out", tables)
    for (name, pool), (words, half) in product(pools.items(), HALVES.items()):
        run = choose(pool, half)
        print(f"{name}, chosen on the {words} words: {run.clusterer} {run.settings}")


if __name__ == "__main__":
    main()
