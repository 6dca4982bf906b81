"""The built-in tagger and parser beside spaCy, on a treebank of Universal Dependencies.

    python -m benchmarks.guesser en_ewt-ud-dev.conllu

Both get the treebank's tokens. Its labels are not spaCy's, so trees are compared by the subjects
and objects of their verbs. The subject of a passive counts as an object, its agent as a subject.
"""

from argparse import ArgumentParser
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from pathlib import Path

import numpy as np
from tabulate import tabulate

from benchmarks.harness import stopwatch
from sklearn_compdist.text import LABELS, TAGS, guess_parse

SHORT = 14  # tokens
_ROLES = {
    **dict.fromkeys(("nsubj", "obl:agent"), "subject"),
    **dict.fromkeys(("obj", "dobj", "nsubj:pass", "nsubjpass"), "object"),
}

# For each token: its tag, the place of its head and its label.
Tree = list[tuple[str, int, str]]


def read_gold(path: Path) -> tuple[list[list[str]], list[Tree]]:
    import conllu

    sentences = [
        s.filter(id=lambda id: isinstance(id, int)) for s in conllu.parse(path.read_text("utf-8"))
    ]
    return (
        [[token["form"] for token in sentence] for sentence in sentences],
        [[(t["upos"], t["head"] - 1, t["deprel"]) for t in sentence] for sentence in sentences],
    )


def guess(sentences: Sequence[list[str]]) -> tuple[list[Tree], float]:
    """The trees, and the seconds that they took once the model and its code were loaded."""
    forms, tokens = np.unique(list(chain(*sentences)), return_inverse=True)
    forms, bounds = forms.tolist(), [0, *accumulate(map(len, sentences))]
    guess_parse(["a"], [0], [0])
    with stopwatch() as cost:
        tags, heads, labels = guess_parse(forms, tokens, bounds[:-1])
    return [
        [(TAGS[tags[i]], i - start + int(heads[i]), LABELS[labels[i]]) for i in range(start, stop)]
        for start, stop in pairwise(bounds)
    ], cost.seconds


def parse_with_spacy(sentences: Sequence[list[str]]) -> tuple[list[Tree], float]:
    import spacy

    nlp = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])
    docs = [
        spacy.tokens.Doc(nlp.vocab, words, sent_starts=[i == 0 for i in range(len(words))])
        for words in sentences
    ]
    with stopwatch() as cost:
        docs = list(nlp.pipe(docs))
    return [[(t.pos_, t.head.i, t.dep_) for t in doc] for doc in docs], cost.seconds


def pairs(tree: Tree) -> set[tuple[str, int, int]]:
    """The role, the verb and the argument of each subject and object."""
    found = set()
    for place, (_, head, label) in enumerate(tree):
        if label == "pobj" and tree[head][2] == "agent":
            head, label = tree[head][1], "obl:agent"
        if label in _ROLES and tree[head][0] == "VERB":
            found.add((_ROLES[label], head, place))
    return found


def scores(trees: Sequence[Tree], gold: Sequence[Tree]) -> dict[str, float]:
    tokens = zip(chain(*trees), chain(*gold), strict=True)
    result = {"tags": np.mean([ours[0] == theirs[0] for ours, theirs in tokens])}
    for role in "subject", "object":
        found, right = (
            {(i, pair) for i, tree in enumerate(side) for pair in pairs(tree) if pair[0] == role}
            for side in (trees, gold)
        )
        result[f"{role} precision"] = len(found & right) / max(len(found), 1)
        result[f"{role} recall"] = len(found & right) / max(len(right), 1)
    return result


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.guesser", description=__doc__)
    parser.add_argument("treebank", type=Path, help="an English CoNLL-U file with gold parses")
    sentences, gold = read_gold(parser.parse_args().treebank)
    short = [i for i, words in enumerate(sentences) if len(words) <= SHORT]
    rows = []
    for name, parse in ("guess_parse", guess), ("en_core_web_sm", parse_with_spacy):
        trees, seconds = parse(sentences)
        speed = {"tokens a second": round(sum(map(len, sentences)) / seconds)}
        on_short = scores([trees[i] for i in short], [gold[i] for i in short])
        rows.append({"parser": name, "sentences": "all"} | scores(trees, gold) | speed)
        rows.append({"parser": name, "sentences": f"up to {SHORT} tokens"} | on_short)
    print(tabulate(rows, "keys", "github", floatfmt=".3f"))
    speed = 10 * sum(map(len, sentences)) / guess(10 * sentences)[1]
    print(f"\nguess_parse once it has met the spellings: {speed:,.0f} tokens a second")


if __name__ == "__main__":
    main()
