"""Cut training examples from parsed sentences, in the styles in which people type phrases.

An example is the subtree of one token, less some of its branches, and perhaps as lemmas.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numba import njit

from sklearn_compdist.text import LABELS, TAGS
from tools.treebank import Treebank

MAX_LENGTH = 40
AS_SPELT, LOWERED, CAPITALISED, HYPHENATED = range(4)  # how a token is written
_CC, _CONJ, _PRECONJ, _AUX = map(LABELS.index, ("cc", "conj", "preconj", "aux"))
_PART = TAGS.index("PART")


class Style(NamedTuple):
    """`kept` gives the chance that a branch stays, by its label. `at_root` overrules it there."""

    share: float
    roots: np.ndarray
    kept: dict[str, float]
    at_root: dict[str, float]
    as_lemmas: bool = False


class Examples(NamedTuple):
    """Flat arrays as in a `Treebank`. The examples are to be taken in the order of `order`."""

    forms: np.ndarray
    writing: np.ndarray
    tags: np.ndarray
    heads: np.ndarray
    labels: np.ndarray
    bounds: np.ndarray
    order: np.ndarray


def _styles(treebank: Treebank, rng: np.random.Generator) -> Iterator[Style]:
    is_tagged, is_labelled, governs = treebank.is_tagged, treebank.is_labelled, treebank.governs
    # Common roots are thinned out, so that the shape of a phrase counts for more than its words.
    chance = np.sqrt(2e-5 * len(treebank.forms) / np.maximum(treebank.lemma_counts, 1))
    is_drawn = rng.random(len(treebank.forms), np.float32) < chance.astype("f4")[treebank.lemmas]

    is_noun, is_subject = is_tagged("NOUN"), is_labelled("nsubj nsubjpass expl")
    is_verb = is_tagged("VERB AUX") & ~is_labelled("aux auxpass amod")
    has_subject, has_noun_subject = governs(is_subject), governs(is_subject & is_noun)
    has_noun_object = governs(is_labelled("dobj") & is_noun)
    clause = is_verb & has_subject & ~is_labelled("relcl")
    noun_clause = clause & has_noun_subject
    transitive = noun_clause & has_noun_object & is_drawn
    joined = noun_clause & governs(is_labelled("conj") & has_noun_subject)
    # Verbs such as "bit" and "plans", which are more often something else.
    verb_shares = np.bincount(treebank.forms, is_verb) / np.bincount(treebank.forms).clip(1)
    surprising = noun_clause & is_drawn & (verb_shares < 0.3)[treebank.forms]
    surprising &= treebank.forms != treebank.lemmas
    intransitive = noun_clause & is_drawn & ~governs(is_labelled("dobj ccomp xcomp auxpass"))
    verb = is_verb & is_drawn
    noun = is_tagged("NOUN PROPN") & ~is_labelled("compound") & is_drawn
    modified = noun & is_noun & governs(is_labelled("amod compound nummod"))
    has_pronoun = governs(is_tagged("PRON") & is_labelled("nsubj dobj"))
    has_noun = has_noun_subject | has_noun_object
    relative = is_noun & governs(is_labelled("relcl") & has_pronoun & has_noun)
    other = is_tagged("ADJ ADV ADP NUM PRON") & is_drawn

    asides = {"punct appos parataxis dep intj meta": 0.0}
    extras = "prep advmod npadvmod advcl acl relcl conj nmod quantmod"
    short = asides | {extras: 0.4, "amod compound nummod": 0.6}
    bare = asides | {f"{extras} ccomp xcomp poss nummod predet": 0.0, "amod": 0.4, "compound": 0.05}
    terse = {"det predet aux auxpass": 0.0, "poss": 0.1}
    alone = {"mark case": 0.0}
    no_subject = alone | {"nsubj nsubjpass csubj expl": 0.0, "aux": 0.2, "conj advcl": 0.1}
    no_article = alone | {"det": 0.4}

    yield Style(0.20, is_labelled("ROOT"), {}, {})
    yield Style(0.07, clause, short, alone)
    yield Style(0.07, noun_clause, short, alone)
    yield Style(0.06, transitive, bare, alone)
    yield Style(0.02, surprising, bare, alone)
    yield Style(0.02, intransitive, bare, alone | {"det aux": 0.5})
    yield Style(0.06, is_verb, short, no_subject)
    yield Style(0.09, noun, short, no_article)
    yield Style(0.02, other, short, alone)
    yield Style(0.03, noun_clause, short | terse, alone)  # as in a headline
    yield Style(0.06, noun_clause, short | terse | {"compound": 0.2}, alone, True)
    yield Style(0.11, transitive, bare | terse, alone, True)
    yield Style(0.02, intransitive, bare | terse, alone, True)
    yield Style(0.02, joined, bare | terse | {"advmod": 0.5}, alone | {"conj": 1.0}, True)
    yield Style(0.05, verb & has_noun_object, bare | terse, no_subject, True)
    yield Style(0.06, modified, bare | terse, alone | {"amod compound": 0.9, "nummod": 1.0}, True)
    yield Style(0.04, relative, bare | terse, alone | {"relcl": 1.0}, True)


def draw_examples(treebank: Treebank, n_examples: int, seed: int) -> Examples:
    rng = np.random.default_rng(seed)
    is_hyphen = np.array([spelling == "-" for spelling in treebank.spellings])[treebank.forms]
    has_conjunction = treebank.governs(treebank.is_labelled("cc"))
    # Participles stay as they are among lemmas: "dog chased by cat".
    is_participle = treebank.is_tagged("VERB") & treebank.is_labelled("amod acl")
    is_participle |= treebank.governs(treebank.is_labelled("auxpass agent"))
    is_inflectable = treebank.is_tagged("NOUN VERB AUX") & ~is_participle
    lemmas = np.where(is_inflectable, treebank.lemmas, treebank.forms)

    parts = []
    for style in _styles(treebank, rng):
        if not style.roots.any():
            continue
        roots = np.sort(rng.choice(np.flatnonzero(style.roots), int(style.share * n_examples)))
        chances = np.array([_by_label(style.kept), _by_label(style.kept, style.at_root)])
        sentences = np.searchsorted(treebank.bounds, roots, "right") - 1
        tokens, heads, is_joined, lengths = _cut(
            (treebank.tags, treebank.heads, treebank.labels, is_hyphen, has_conjunction),
            np.column_stack([roots, treebank.bounds[sentences], treebank.bounds[sentences + 1]]),
            chances,
            rng,
        )
        tags = treebank.tags[tokens]
        cases = rng.choice([AS_SPELT, LOWERED, CAPITALISED], len(lengths), p=[0.76, 0.2, 0.04])
        writing = np.repeat(cases.astype(np.uint8), lengths)
        is_small_word = np.isin(TAGS, ("ADP", "CCONJ", "DET", "PART"))[tags]
        is_small_word &= np.repeat(rng.random(len(lengths)) < 0.7, lengths)
        writing[(writing == CAPITALISED) & is_small_word] = AS_SPELT
        writing[is_joined] = HYPHENATED
        forms = (lemmas if style.as_lemmas else treebank.forms)[tokens]
        parts.append((forms, writing, tags, heads, treebank.labels[tokens], lengths))
    *columns, lengths = map(np.concatenate, zip(*parts, strict=True))
    return Examples(*columns, np.append(0, np.cumsum(lengths)), rng.permutation(len(lengths)))


def _by_label(*rules: dict[str, float]) -> list[float]:
    chances = {
        label: chance for rule in rules for names, chance in rule.items() for label in names.split()
    }
    return [chances.get(label, 1.0) for label in LABELS]


@njit
def _cut(
    columns: tuple[np.ndarray, ...],
    spans: np.ndarray,
    chances: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, ...]:
    """For each (root, start, stop): the tokens that stay, their heads, and which end a compound."""
    tags, heads, labels, is_hyphen, has_conjunction = columns
    tokens = np.empty(len(spans) * MAX_LENGTH, np.int64)
    new_heads = np.empty(len(tokens), np.int32)
    is_joined = np.empty(len(tokens), np.bool_)
    lengths = np.zeros(len(spans), np.int64)
    n_tokens = 0
    for example in range(len(spans)):
        root, start, stop = spans[example]
        stays, ends_compound = np.empty(stop - start, np.bool_), np.zeros(stop - start, np.bool_)
        conjunct_draw = rng.random()  # A conjunction and its conjunct stay or go together.
        for token in range(start, stop):
            label, head = labels[token], token + heads[token]
            chance = chances[int(head == root)]
            if label in (_CC, _CONJ, _PRECONJ):
                is_kept = chances[0, _CONJ] == 1 or (
                    has_conjunction[head] and conjunct_draw < chance[_CONJ]
                )
            else:
                is_infinitive = label == _AUX and tags[token] == _PART and head != root
                is_kept = is_infinitive or rng.random() < chance[label]
            stays[token - start] = is_kept
        # "well - known" becomes one token, which the guesser knows by its last part. Whole
        # sentences sometimes keep the parts.
        if chances[0, _CONJ] < 1 or rng.random() < 0.7:
            for token in range(start + 1, stop - 1):
                if is_hyphen[token] and heads[token + 1] != -2 and root != token - 1:
                    stays[token - start - 1] = stays[token - start] = False
                    ends_compound[token - start + 1] = True

        places, length = np.full(stop - start, -1), 0
        for token in range(start, stop):
            above = token
            while above != root and heads[above] != 0 and stays[above - start]:
                above += heads[above]
            if above == root:
                places[token - start] = length
                length += 1
        if length > MAX_LENGTH:
            continue
        lengths[example] = length
        for i in np.flatnonzero(places >= 0):
            token = start + i
            tokens[n_tokens], is_joined[n_tokens] = token, ends_compound[i]
            new_heads[n_tokens] = 0 if token == root else places[i + heads[token]] - places[i]
            n_tokens += 1
    return tokens[:n_tokens], new_heads[:n_tokens], is_joined[:n_tokens], lengths
