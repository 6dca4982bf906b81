"""Give the roles of a pattern to the words of strings."""

import numpy as np

from sklearn_compdist.lexicon import Lexicon
from sklearn_compdist.phrases._phrase import ROLE_TAGS, ROLES, Grammar, Phrase, layout_of, phrase_of
from sklearn_compdist.phrases._trees import Trees
from sklearn_compdist.text import TAGS, fold

# A string with one of these may be a sentence, and not just the words of its pattern.
FUNCTION_WORDS = frozenset(
    "a an the this that these those some any each every no my your his her its our their "
    "am are be been being is was were has had did does will would shall should could might must "
    "of in on at to for from by with into onto and or but if not never n't 's".split()
)


def read_bare(text: str, pattern: str) -> Phrase | None:
    """The phrase of a string that is just the words of its pattern, or else None."""
    grammar, order = layout_of(pattern)
    words = text.split()
    if len(words) != len(order) or not "".join(words).isalpha():
        return None
    if len(words) > 1 and not FUNCTION_WORDS.isdisjoint(text.lower().split()):
        return None
    return phrase_of(tuple([words[place] for place in order]), grammar)


def fit_pattern(trees: Trees, text: int, pattern: str, lexicon: Lexicon) -> Phrase:
    """Read a parsed text by its own roles if they are the pattern's, and else in its order.

    Negations, prepositions and other small words stay, beside those that fill the pattern.
    """
    grammar, order = layout_of(pattern)
    trees, text = trees.take(np.array([text])), 0
    words, is_content = range(len(trees.roles)), trees.is_content
    forms = {word: trees.forms[trees.form_ids[word]] for word in words}
    if not str(trees.texts[text]).strip():
        return phrase_of(("",), layout_of("word")[0])

    def arc(word: int) -> tuple[str, str]:
        head = word + trees.governors[word]
        return ROLES[trees.roles[word]], "" if head == word else ROLES[trees.roles[head]]

    def spelling(word: int, role: str) -> str:
        """The word that was found, if it suits the role."""
        found = lexicon.words[trees.rows[word]] if trees.rows[word] >= 0 else ""
        return found if found.endswith(f"/{ROLE_TAGS[role]}") else forms[word]

    wanted = [(role, grammar.roles[h] if h >= 0 else "") for role, h in zip(*grammar, strict=True)]
    kept = [word for word in words if trees.roles[word]]
    by_arc = [(arc(word), word) for word in kept if arc(word) in wanted or is_content[word]]
    pieces = str(trees.texts[text]).split()
    content = [
        word
        for word in words
        if TAGS[trees.tags[word]] != "PUNCT" and any(map(str.isalnum, forms[word]))
        if fold(forms[word]) not in FUNCTION_WORDS
    ]
    if len(content) > len(order):
        content = [word for word in content if TAGS[trees.tags[word]] != "AUX"]
    if sorted(each for each, _ in by_arc) == sorted(wanted):
        chosen = [dict(by_arc)[each] for each in wanted]
    elif "by" in map(fold, forms.values()):
        raise ValueError(
            f"The phrase {trees.texts[text][:200]!r} may be passive, so its words need not be in "
            f"the order of the pattern {pattern!r}. Write it in the active, or pass parser=."
        )
    elif len(content) == len(order):
        chosen = [content[place] for place in order]
    elif (
        len(pieces) == len(order)
        and all(lexicon.find(piece) >= 0 for piece in pieces)
        and (FUNCTION_WORDS.isdisjoint(map(fold, pieces)))
    ):
        return phrase_of(tuple([pieces[place] for place in order]), grammar)
    else:
        raise ValueError(
            f"The phrase {trees.texts[text][:200]!r} has {len(content)} words with content, "
            f"{[forms[word] for word in content[:10]]}, but the pattern {pattern!r} has "
            f"{len(order)} roles."
        )
    spellings = list(map(spelling, chosen, grammar.roles))
    roles, heads = list(grammar.roles), list(grammar.heads)
    for word in kept:
        if word not in chosen:
            role, governor = ROLES[trees.roles[word]], word + trees.governors[word]
            spellings.append(forms[word])
            roles.append(role if role in ("negation", "preposition") else "word")
            heads.append(chosen.index(governor) if governor in chosen else grammar.root)
    return phrase_of(tuple(spellings), Grammar(tuple(roles), tuple(heads)))
