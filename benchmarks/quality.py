"""Print the tables of docs/results.md.

python -m benchmarks.quality --ratings ratings/ --tasks tasks/ [--corpus en.corpus]

It needs the extra `neural`. With a corpus it adds the table of what senses gain.
"""

from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, ParameterGrid
from sklearn.pipeline import Pipeline
from tabulate import tabulate

from benchmarks.harness import RATING_FILES
from sklearn_compdist import Corpus, Lexicon, Phrase, WardPearsonSenseInducer, spearman_interval
from sklearn_compdist.datasets import RatedPairs, Task, load_tasks
from sklearn_compdist.exceptions import PhraseShapeError
from sklearn_compdist.experiments import make_model, make_peer

PEER = "sentence-transformers/all-mpnet-base-v2"
SETS = ("ml2008", "gs2011", "ks2013", "ml2010-vo", "ml2010-an", "ml2010-nn", "ml2010-svo", "ks2014")
VERB_SETS = tuple(name for name in SETS if name not in ("ml2010-an", "ml2010-nn"))
SHARING_PHRASES = {"ml2010-vo", "ml2010-svo", "ks2014"}
TASK_FILES = ("SICK_train.txt", "stsb-en-dev.csv", "relpron.dev", "ELLSIM.txt")
COMPOSERS = ("additive", "multiplicative", "relational", "copy-subject", "copy-object")
SENSE_MODELS = ("verb-only", "additive", "multiplicative", "kronecker", "copy-object")
SENSES = {"None": None, "auto": "auto", "Ward": WardPearsonSenseInducer()}
GRIDS = {
    "best": {"alignment": (0, 0.4, 0.6, 0.8, 1), "substitution": (0, 5, 10, 20)},
    "best-neural": {"alignment_weight": (0, 1, 2.5, 5), "head_weight": (0, 1.5, 3, 6)},
}


def predict(model: Pipeline, task: Task) -> np.ndarray:
    return model.fit(task.data).predict(task.data)


def score(task: Task, predictions: np.ndarray) -> float:
    return task.measure(predictions)[task.metric]


def candidates(model: Pipeline, grid: dict, task: Task) -> list[np.ndarray]:
    """The predictions under each setting of the model's last step."""
    encoded = model["words"].fit_transform(task.data)
    steps = (clone(model["similarity"]).set_params(**settings) for settings in ParameterGrid(grid))
    return [step.predict(encoded) for step in steps]


def held_out_sets(model: Pipeline, grid: dict, sets: dict[str, RatedPairs]) -> list[np.ndarray]:
    """Predict each set with the setting that is best on the sets with other phrases."""
    runs = {name: candidates(model, grid, rated) for name, rated in sets.items()}
    scores = {name: [score(sets[name], run) for run in runs[name]] for name in sets}
    chosen = []
    for name in sets:
        left_out = SHARING_PHRASES if name in SHARING_PHRASES else {name}
        totals = np.sum([scores[other] for other in sets if other not in left_out], axis=0)
        chosen.append(runs[name][totals.argmax()])
    return chosen


def held_out_rows(model: Pipeline, grid: dict, task: Task) -> np.ndarray:
    """Predict each fifth of a task's pairs or terms with the setting that is best on the rest."""
    runs, pooled = candidates(model, grid, task), np.empty(len(task.data))
    for train, test in GroupKFold(5).split(pooled, groups=task.groups):
        scores = [task.score(task.data[train], task.target[train], run[train]) for run in runs]
        pooled[test] = runs[np.argmax(scores)][test]
    return pooled


def with_intervals(sets: dict[str, RatedPairs], predictions: Iterable[np.ndarray]) -> list[str]:
    found = [
        spearman_interval(rated.rated.target, run[pairs], groups=pairs)
        for rated, run in zip(sets.values(), predictions, strict=True)
        for pairs in [rated.pair_of_rating]
    ]
    cells = [f"{each.value:.3f} [{each.low:.2f}, {each.high:.2f}]" for each in found]
    return [*cells, f"{np.mean([each.value for each in found]):.3f}"]


def paraphrases_above_swaps(model: Pipeline, rated: RatedPairs) -> str:
    """How often a close paraphrase beats the sentence with its subject and object swapped."""
    close = rated.data[rated.target >= 5.5]
    swapped = [[p, Phrase(subject=p.object, verb=p.verb, object=p.subject)] for p, _ in close]
    return f"{np.sum(model.fit(close).predict(close) > model.predict(swapped))} of {len(close)}"


def row_of_scores(label: list, model: Pipeline, tasks: Iterable[Task]) -> list:
    scores: list[float | None] = []
    for task in tasks:
        try:
            scores.append(score(task, predict(model, task)))
        except PhraseShapeError:
            scores.append(None)
    return [*label, *scores, np.mean([each for each in scores if each is not None])]


def phrase_rows(models: dict[str, Pipeline], sets: dict[str, RatedPairs]) -> Iterator[list]:
    for name, model in models.items():
        swaps = paraphrases_above_swaps(model, sets["gs2011"])
        yield [name, *with_intervals(sets, (predict(model, s) for s in sets.values())), swaps]
        if name in GRIDS:
            predictions = held_out_sets(model, GRIDS[name], sets)
            yield [f"{name}, held out", *with_intervals(sets, predictions)]


def task_rows(models: dict[str, Pipeline], tasks: list[Task]) -> Iterator[list]:
    for name, model in models.items():
        yield row_of_scores([name], model, tasks)[:-1]
    pooled = (held_out_rows(models["best"], GRIDS["best"], task) for task in tasks)
    yield ["best, cross-validated", *map(score, tasks, pooled)]


def sense_rows(corpus: Corpus, sets: dict[str, RatedPairs]) -> Iterator[list]:
    for name, label in product(SENSE_MODELS, SENSES):
        model = make_model(corpus, name, n_jobs=-1).set_params(words__senses=SENSES[label])
        yield row_of_scores([name, label], model, (sets[name] for name in VERB_SETS))


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.quality", description=__doc__)
    parser.add_argument("--ratings", type=Path, required=True, help="the six public rating files")
    parser.add_argument("--tasks", type=Path, required=True, help=", ".join(TASK_FILES))
    parser.add_argument("--corpus", type=Path, help="a saved corpus")
    arguments = parser.parse_args()

    def load(folder: Path, files: Iterable[str]) -> dict:
        return {name: task for file in files for name, task in load_tasks(folder / file).items()}

    def show(title: str, rows: Iterator[list], *headers: str) -> None:
        print(f"## {title}\n\n{tabulate(rows, headers, 'github', floatfmt='.3f')}\n", flush=True)

    found, tasks = load(arguments.ratings, RATING_FILES), load(arguments.tasks, TASK_FILES)
    sets, english = {name: found[name] for name in SETS}, Lexicon.load("english")
    models = {name: make_model(english, name) for name in GRIDS} | {"mpnet": make_peer(PEER)}
    show("Rated phrases", phrase_rows(models, sets), "model", *SETS, "mean", "above the swap")
    models = {name: make_model(english, name, preset="best") for name in COMPOSERS} | models
    show("Sentences and clauses", task_rows(models, list(tasks.values())), "model", *tasks)
    if arguments.corpus:
        rows = sense_rows(Corpus.load(arguments.corpus), sets)
        show("Senses", rows, "model", "senses", *VERB_SETS, "mean")


if __name__ == "__main__":
    main()
