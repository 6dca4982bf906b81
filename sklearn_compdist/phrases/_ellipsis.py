"""Fill in verb-phrase ellipsis: "and Mary does too" gets a copy of the earlier verb phrase."""

from dataclasses import replace

import numpy as np

from sklearn_compdist.phrases._phrase import ROLE_IDS
from sklearn_compdist.phrases._trees import BY_WORD, Trees

_COPIED_ROLES = [ROLE_IDS[role] for role in ("object", "indirect_object", "clause")]


def fill_ellipses(trees: Trees, verbs: np.ndarray, antecedents: np.ndarray) -> Trees:
    """Make each of `verbs` its antecedent's word, and put copies of that one's objects after it."""
    words = np.arange(len(trees.heads))
    governors, texts = words + trees.governors, trees.text_of_word
    sources, new_governors, places = list[int](), list[int](), list[int]()
    for verb, antecedent in zip(verbs.tolist(), antecedents.tolist(), strict=True):
        earlier = words[max(trees.starts[texts[verb]], antecedent - 100) : verb]
        earlier = earlier[(trees.roles[earlier] > 0) & (governors[earlier] != earlier)]
        is_object = (governors[earlier] == antecedent) & np.isin(
            trees.roles[earlier], _COPIED_ROLES
        )
        copied = earlier[is_object].tolist()
        for word in copied:
            copied += earlier[governors[earlier] == word].tolist()
        copies = {word: len(words) + len(sources) + n for n, word in enumerate(sorted(copied))}
        sources += copies
        new_governors += [copies.get(governors[word], verb) for word in copies]
        places += [verb + 0.5] * len(copies)

    all_places = np.append(words, places)
    order = np.argsort(all_places, kind="stable")
    new_index = np.argsort(order)
    origins = np.append(words, np.array(sources, np.intp))
    by_word = {name: getattr(trees, name)[origins] for name in BY_WORD}
    for name in ("form_ids", "spans", "tags", "rows"):
        by_word[name][verbs] = by_word[name][antecedents]
    for name in ("heads", "governors"):
        targets = np.append(words + getattr(trees, name), np.array(new_governors, np.intp))
        by_word[name] = (new_index[targets] - new_index).astype(np.int32)
    starts = np.searchsorted(all_places[order], trees.starts)
    return replace(trees, starts=starts, **{name: array[order] for name, array in by_word.items()})
