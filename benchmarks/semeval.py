"""Print the tables of docs/sense-induction.md.

python -m benchmarks.semeval --semeval semeval2010/ --corpus en.corpus [--embedder NAME]
"""

import time
import warnings
from argparse import ArgumentParser
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import Pipeline
from sklearn.utils import Bunch
from tabulate import tabulate

from sklearn_compdist import Corpus, Lexicon, Senses, cluster_by_word, paired_f, v_measure
from sklearn_compdist.datasets import load_semeval2010
from sklearn_compdist.experiments import SENSE_CLUSTERERS, make_sense_model
from sklearn_compdist.senses import rows_by_word

METRICS = (v_measure, paired_f, adjusted_rand_score)
HEADERS = ("", "words", "V-measure", "paired F", "adjusted Rand", "geometric mean", "senses")
# In alphabetical order, counted from 1. The defaults were chosen on the odd words.
HALVES = {"odd": slice(0, None, 2), "even": slice(1, None, 2), "all": slice(None)}
# Words with one main meaning. None of them took part in choosing the defaults.
UNAMBIGUOUS = """
    guitar hospital senator poem bishop wheat earthquake vaccine piano tourism election farmer
    insect novelist inflation unemployment soldier island teacher tobacco dinosaur refugee wine
    marriage prison enzyme horse river album hurricane rifle salary ocean tumor democracy actress
    terrorism uranium newspaper coffee murder concert fishery copper philosopher shirt poverty
    snake student currency
    """.split()
SIZES = (60, 400)
N_PSEUDO_WORDS = 60


def score_rows(name: str, tagged: Bunch, labels: np.ndarray) -> list[list]:
    """The scores of each half of the words, which are weighed by their sizes."""
    words = [rows for _, rows in sorted(rows_by_word(tagged.groups).items())]
    scores = np.array([[100 * f(tagged.target[w], labels[w]) for f in METRICS] for w in words])
    sizes, n_senses = np.array([(len(rows), len(set(labels[rows]))) for rows in words]).T
    table = []
    for half, own in HALVES.items():
        v, f, rand = np.average(scores[own], axis=0, weights=sizes[own])
        table.append([name, half, v, f, rand, np.sqrt(v * f), n_senses[own].mean()])
    return table


def semeval(tagged: Bunch, lexicon: Lexicon, embedders: list[str], dtype: str) -> None:
    models = {name: make_sense_model(lexicon, name) for name in SENSE_CLUSTERERS}
    for name in embedders:
        models[name] = make_sense_model(lexicon, embedder=name)
        models[name].set_params(contexts__embedder__dtype=dtype)
    rows = score_rows("one sense", tagged, np.zeros(len(tagged.target), int))
    for name, model in models.items():
        rows += score_rows(name, tagged, cluster_by_word(model, tagged.data))
    print(tabulate(rows, HEADERS, "github", floatfmt=".1f"), end="\n\n", flush=True)


def count_senses(model: Pipeline, corpus: Corpus, sizes: dict[str, int], seed: int) -> int:
    """The number of senses in bare sentences of some words, all replaced by one made-up word."""
    generator, rows = np.random.default_rng(seed), []
    for word, size in sizes.items():
        positions = np.sort(generator.permutation(corpus.occurrences(f"{word}/NOUN"))[:size])
        passages = zip(*corpus.passages(positions), strict=True)
        rows += [("zorp", f"{left}zorp{right}") for left, _, right in passages]
    return model.fit(rows)["senses"].n_senses_


def pseudo_words(corpus: Corpus, lexicon: Lexicon) -> None:
    model, generator, rows = make_sense_model(lexicon), np.random.default_rng(0), []
    for size in SIZES:
        errors = []
        for seed in range(N_PSEUDO_WORDS):
            words = generator.choice(UNAMBIGUOUS, 2 + seed % 4, replace=False)
            shares = np.arange(1, len(words) + 1) ** -1.3
            sizes = dict(zip(words, np.rint(size * shares / shares.sum()).astype(int), strict=True))
            errors.append(count_senses(model, corpus, sizes, seed) - len(words))
        single = [count_senses(model, corpus, {word: size}, 0) == 1 for word in UNAMBIGUOUS]
        rows.append([size, np.mean(np.abs(errors) <= 1), np.mean(single)])
    senses = Senses(corpus, space=lexicon.select("best").space)
    single = [len(senses[f"{word}/NOUN"].names) == 1 for word in UNAMBIGUOUS]
    rows.append(["all, in the corpus", None, np.mean(single)])
    headers = "sentences", "right to within one", "unmerged words with one sense"
    print(tabulate(rows, headers, "github", floatfmt=".0%"), end="\n\n", flush=True)


def speed(corpus: Corpus, lexicon: Lexicon) -> None:
    """Time the content word whose frequency is nearest to 100,000, once the vectors are ready."""
    senses = Senses(corpus, space=lexicon.select("best").space).fit(["bank"])
    ids = np.flatnonzero(np.isin(corpus.word_tags, ("NOUN", "VERB")))
    word = corpus.words[ids[np.abs(corpus.word_counts[ids] - 100_000).argmin()]]
    start = time.perf_counter()
    n_labels = len(senses.occurrences(word).labels)
    print(f"{word}: {n_labels:,} occurrences in {time.perf_counter() - start:.2f} s")


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.semeval", description=__doc__)
    parser.add_argument("--semeval", type=Path, help="test files and gold key")
    parser.add_argument("--corpus", type=Path, help="a saved English corpus, for pseudo-words")
    parser.add_argument("--lexicon", default="english", help="the word vectors")
    parser.add_argument("--embedder", action="append", default=[], help="a transformer's name")
    parser.add_argument("--dtype", default="float32", help="what the transformers compute in")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", ".* hold no known form")
    lexicon = Lexicon.load(arguments.lexicon)
    if arguments.semeval:
        semeval(load_semeval2010(arguments.semeval), lexicon, arguments.embedder, arguments.dtype)
    if arguments.corpus:
        corpus = Corpus.load(arguments.corpus)
        pseudo_words(corpus, lexicon)
        speed(corpus, lexicon)


if __name__ == "__main__":
    main()
