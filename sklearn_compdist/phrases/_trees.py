"""Turn spaCy's dependency trees into phrases."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from os import PathLike
from typing import Any, NamedTuple

from sklearn_compdist._cache import recall, remember
from sklearn_compdist.corpus import _grammar as kinds
from sklearn_compdist.corpus._particles import particle_lemma
from sklearn_compdist.corpus._spacy import load_pipeline
from sklearn_compdist.phrases._phrase import (
    Grammar,
    Phrase,
    join_sentences,
    phrase_of,
)
from sklearn_compdist.phrases._tokens import CONTENT_TAGS
from sklearn_compdist.text import normalize

MAX_DEPTH = 40
_ROLES = {
    (kinds.SUBJECT, "NOUN", "VERB"): "subject",
    (kinds.AGENT, "NOUN", "VERB"): "subject",
    (kinds.PASSIVE_SUBJECT, "NOUN", "VERB"): "object",
    (kinds.OBJECT, "NOUN", "VERB"): "object",
    (kinds.INDIRECT_OBJECT, "NOUN", "VERB"): "indirect_object",
    (kinds.ADJECTIVE, "ADJ", "NOUN"): "adjective",
    (kinds.NOUN_KERNEL, "ADJ", "NOUN"): "adjective",
    (kinds.COMPOUND, "NOUN", "NOUN"): "modifier",
}
_ROLES_BY_TAG = {"NOUN": "noun", "VERB": "verb"}


class Node(NamedTuple):
    """A parsed token. `head` is a place in the text, or -1."""

    form: str
    lemma: str
    tag: str
    kind: int
    head: int


def is_doc(item: Any) -> bool:
    """Whether this is a spaCy Doc or Span, which takes no import of spaCy."""
    return hasattr(item, "vocab") and hasattr(item, "doc") and hasattr(item, "__len__")


def has_tree(doc: Any) -> bool:
    return len(doc) == 0 or doc.doc.has_annotation("DEP")


def nodes_of(doc: Any) -> list[Node]:
    start, nodes = getattr(doc, "start", 0), []
    for place, token in enumerate(doc):
        head = token.head.i - start
        tag = token.pos_.replace("PROPN", "NOUN") or "X"
        tag = tag if any(map(str.isalnum, token.text)) else "PUNCT"
        head = head if 0 <= head < len(doc) and head != place else -1
        nodes.append(Node(token.text, token.lemma_, tag, _kind(token.dep_), head))
    for node in nodes[::-1]:
        if node.kind == kinds.PARTICLE and node.head >= 0 and nodes[node.head].tag == "VERB":
            verb = doc[node.head]
            lemma = particle_lemma(verb.lemma_ or verb.text, node.form)
            nodes[node.head] = nodes[node.head]._replace(lemma=lemma)
    return nodes


@cache
def _kind(label: str) -> int:
    return int(kinds.relation_kinds([label])[0])


_load_named = lru_cache(maxsize=2)(load_pipeline)


def parse(texts: Sequence[str], parser: Any) -> list[list[Node]]:
    """Parse in batches. What a named pipeline has parsed serves all folds in this process."""
    is_named = isinstance(parser, str | PathLike)
    parsed = {text: recall(("parse", parser, text)) if is_named else None for text in texts}
    if missing := [text for text, nodes in parsed.items() if nodes is None]:
        nlp = _load_named(parser) if is_named else load_pipeline(parser)
        unneeded = [name for name in ("ner", "textcat") if name in nlp.pipe_names]
        # Line breaks and runs of spaces would be tokens, which mislead the parser. So do
        # curly apostrophes.
        cleaned = (" ".join(normalize(text).split()) for text in missing)
        docs = nlp.pipe(cleaned, batch_size=64, disable=unneeded)
        for text, doc in zip(missing, docs, strict=True):
            if not has_tree(doc):
                raise ValueError(
                    f"parser gives no dependency trees: its components are {nlp.pipe_names}. "
                    "Use a pipeline such as 'en_core_web_sm', or leave parser out."
                )
            parsed[text] = nodes_of(doc)
            if is_named:
                remember(("parse", parser, text), parsed[text], 250 * (len(doc) + 1))
    return [parsed[text] or [] for text in texts]


def tree_phrase(nodes: list[Node], spelling: Callable[[Node], str]) -> Phrase:
    """The content words of a text, or if it has none its other words, as one tree."""
    kept = {place for place, node in enumerate(nodes) if node.tag in (*CONTENT_TAGS, "X")}
    kept = kept or {place for place, node in enumerate(nodes) if node.tag != "PUNCT"}
    children: dict[int, list[int]] = {}
    for place, node in enumerate(nodes):
        children.setdefault(node.head, []).append(place)
    sentences = []
    for top in children.get(-1, ()):
        if arcs := _arcs(nodes, children, top, kept):
            index = {place: index for index, place in enumerate(sorted(arcs))}
            roles = tuple(arcs[place][0] for place in index)
            heads = tuple(index.get(arcs[place][1], -1) for place in index)
            words = tuple(spelling(nodes[place]) for place in index)
            sentences.append(phrase_of(words, Grammar(roles, heads)))
    return join_sentences(sentences)


def _arcs(
    nodes: list[Node], children: dict[int, list[int]], top: int, kept: set[int]
) -> dict[int, tuple[str, int]]:
    """For each kept word of one sentence, its role and its nearest kept ancestor."""
    arcs: dict[int, tuple[str, int]] = {}
    queue = [(top, -1, 0)]
    for place, head, depth in queue:
        if place in kept:
            # Under a function word such as "is", the first word stands in as the root.
            arcs[place] = _role(nodes, place, head), next(iter(arcs), -1) if head < 0 else head
            if depth < MAX_DEPTH:
                head, depth = place, depth + 1
        queue += [(child, head, depth) for child in children.get(place, ())]
    return arcs


def _role(nodes: list[Node], place: int, head: int) -> str:
    node = link = nodes[place]
    if node.kind in (kinds.PREPOSITION_OBJECT, kinds.NOUN_KERNEL) and node.head not in (head, -1):
        link = nodes[node.head]  # "by" of an agent, or "to" of a recipient
    role = _ROLES.get((link.kind, node.tag, nodes[head].tag)) if link.head == head >= 0 else None
    return role or _ROLES_BY_TAG.get(node.tag, "word")
