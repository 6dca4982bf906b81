"""What all composers do with the parts of a sentence for which their model has no formula."""

from collections.abc import Iterable

import numpy as np

from sklearn_compdist._arrays import unit_rows
from sklearn_compdist.compose._nodes import ADJUNCT_WEIGHTS, POOLED, Node

_ADJUNCTS = ("clause", "conjunct", "preposition")  # A Phrase may mean anything by the others.
_ADJUNCTS_IN_TEXT = (*ADJUNCT_WEIGHTS, POOLED)


def split_adjuncts(node: Node) -> tuple[Node, tuple[Node, ...]]:
    """The node with its arguments, adjectives, compounds and relative clauses; and the rest."""
    roles = _ADJUNCTS if node.is_strict else _ADJUNCTS_IN_TEXT
    if adjuncts := tuple(each for each in node.dependents if each.role in roles):
        node = node._replace(dependents=tuple(d for d in node.dependents if d.role not in roles))
    return node, adjuncts


def add_rich(vectors: np.ndarray, dependents: Iterable[Node]) -> np.ndarray:
    """Add each dependent that holds a number, a negation or a phrase, lest a formula erase that."""
    for dependent in dependents:
        if dependent.forest and (is_rich := dependent.forest.has_adjuncts[dependent.words]).any():
            mixed = unit_rows(vectors) + 0.7 * unit_rows(dependent.vectors)
            vectors = np.where(is_rich[:, None], mixed, vectors)
    return vectors


def weighted_by_role(vectors: list[np.ndarray]) -> np.ndarray:
    """Add unit vectors with weights that fall from 1 to 1/2, which keeps their roles apart."""
    step = 0.5 / max(len(vectors) - 1, 1)
    return np.asarray(sum((1 - n * step) * unit_rows(each) for n, each in enumerate(vectors)))


def mixture(head: np.ndarray, dependents: tuple[Node, ...]) -> np.ndarray:
    """The sum of unit vectors, in which small words count less."""
    total = unit_rows(head)
    for vectors, _, role, *_ in dependents:
        total += vectors if role == POOLED else ADJUNCT_WEIGHTS.get(role, 1.0) * unit_rows(vectors)
    return total


def rescue(node: Node, vectors: np.ndarray) -> np.ndarray:
    """Replace what has vanished or overflowed by the mixture, and keep the rest within range."""
    squares = np.einsum("ni,ni->n", vectors, vectors)
    if not (is_extreme := ~((squares > 1e-40) & (squares < 1e40))).any():
        return vectors
    is_lost, vectors = ~((squares > 0) & (squares < np.inf)), vectors.copy()
    vectors[is_lost] = mixture(node.vectors, node.dependents)[is_lost]
    vectors[is_extreme] = unit_rows(vectors[is_extreme])
    node.record(is_lost, fell_back=True)
    return vectors


def negate(vectors: np.ndarray) -> np.ndarray:
    """Exchange the first two of every four dimensions.

    Half of the vector stays, so "not safe" is still about safety. Lengths and signs are kept, and
    negating twice gives the vector back.
    """
    order = np.arange(vectors.shape[1])
    firsts = order[:-1:4].copy()
    order[firsts], order[firsts + 1] = firsts + 1, firsts
    return vectors.take(order, axis=1)
