"""A phrase: words, each with a grammatical role and a head."""

from collections.abc import Sequence
from functools import cache, total_ordering
from itertools import accumulate
from typing import Any, NamedTuple, Self

# The part of speech that each role asks for; None leaves it to the corpus.
ROLE_TAGS: dict[str, str | None] = {
    "none": None,  # A word that is not composed, such as an article.
    "subject": "NOUN",
    "verb": "VERB",
    "indirect_object": "NOUN",
    "object": "NOUN",
    "adjective": "ADJ",
    "modifier": "NOUN",
    "noun": "NOUN",
    "word": None,
    "sentence": None,  # The root of a later sentence.
    "clause": "VERB",  # A complement, as in "said that the dog *barked*".
    "subject_relative": "VERB",  # The dog that *chased* a cat.
    "object_relative": "VERB",  # The cat that a dog *chased*.
    "conjunct": None,
    "preposition": "ADP",  # It hangs on its noun.
    "negation": None,  # It hangs on what it negates.
}
ROLES = tuple(ROLE_TAGS)
ROLE_IDS = {role: id_ for id_, role in enumerate(ROLES)}
# The roles in the phrases of the two papers.
CORE_ROLES = ("subject", "verb", "indirect_object", "object", "adjective", "modifier")
ARGUMENT_ROLES = ("subject", "object", "indirect_object")

# Each keyword of Phrase, in the order of the words, with its role and the keyword of its head.
_SLOTS: dict[str, tuple[str, str | None]] = {
    "subject_adjective": ("adjective", "subject"),
    "subject": ("subject", "verb"),
    "verb": ("verb", None),
    "indirect_object": ("indirect_object", "verb"),
    "object_adjective": ("adjective", "object"),
    "object": ("object", "verb"),
    "adjective": ("adjective", "noun"),
    "modifier": ("modifier", "noun"),
    "noun": ("noun", None),
    "relative": ("subject_relative", "noun"),
    "word": ("word", None),
}


class Grammar(NamedTuple):
    """The shape of a phrase: each word's role, and the index of its head (-1 for the root)."""

    roles: tuple[str, ...]
    heads: tuple[int, ...]

    @property
    def root(self) -> int:
        return self.heads.index(-1)

    def dependents(self, head: int) -> list[int]:
        """The words that hang on `head`, from left to right."""
        return [word for word, other in enumerate(self.heads) if other == head]

    def __str__(self) -> str:
        return "-".join(self.roles[:12]) + ("-..." if len(self.roles) > 12 else "")


@cache
def _grammar_of(slots: tuple[str, ...]) -> Grammar:
    roles, heads = zip(*(_SLOTS[slot] for slot in slots), strict=True)
    for slot, head in zip(slots, heads, strict=True):
        if head is not None and head not in slots:
            raise ValueError(f"A phrase with {slot!r} also needs {head!r}.")
    roots = [slot for slot, head in zip(slots, heads, strict=True) if head is None]
    if len(roots) > 1:
        raise ValueError(
            f"A phrase has one head, so it cannot have both {roots[0]!r} and {roots[1]!r}. "
            "A verb's nouns are its 'subject', 'object' and 'indirect_object'."
        )
    return Grammar(roles, tuple(-1 if head is None else slots.index(head) for head in heads))


@cache
def _slots_of(pattern: str) -> tuple[str, ...]:
    """Read a pattern such as "adjective subject verb object" as keywords of Phrase."""
    slots = pattern.lower().replace("-", " ").split()
    for index, slot in enumerate(slots):
        if slot not in _SLOTS:
            raise ValueError(
                f"The pattern {pattern!r} has the unknown role {slot!r}. "
                f"The roles are {', '.join(_SLOTS)}."
            )
        following = slots[index + 1 : index + 2]
        if slot == "adjective" and following in (["subject"], ["object"]):
            slots[index] = f"{following[0]}_adjective"
        elif slot == "noun" and following == ["noun"]:
            slots[index] = "modifier"
    if len(set(slots)) < len(slots):
        raise ValueError(f"The pattern {pattern!r} names a role twice.")
    return tuple(slots)


@cache
def layout_of(pattern: str) -> tuple[Grammar, tuple[int, ...]]:
    """The shape that a pattern stands for, and for each of its words the place in a string."""
    slots = _slots_of(pattern)
    if not slots:
        raise ValueError("The pattern is empty; write roles such as 'subject verb object'.")
    return layout_of_slots(slots)


@cache
def layout_of_slots(slots: tuple[str, ...]) -> tuple[Grammar, tuple[int, ...]]:
    ordered = tuple(slot for slot in _SLOTS if slot in slots)
    return _grammar_of(ordered), tuple(map(slots.index, ordered))


@total_ordering
class Phrase:
    """An immutable phrase, written by grammatical role.

    Each word is a lemma, in any letter case. Its role gives its part of speech; to override
    that, or to choose one for `word`, write a tag as in ``"book/VERB"``. An argument or a
    modifier may be a `Phrase` itself. Each keyword reads back as an attribute, or None.

    Parameters
    ----------
    subject, verb, object, indirect_object : str or Phrase, default=None
        A verb and any of its arguments. An argument that has a verb is a complement clause.
    subject_adjective, object_adjective : str, default=None
        Adjectives of the subject and of the object.
    adjective, modifier, noun : str, default=None
        A noun phrase. `modifier` is the first noun of a compound.
    relative : Phrase, default=None
        A relative clause of `noun`, which is its subject unless it has one, and then its object.
    word : str, default=None
        A single word. With no tag it takes its most frequent part of speech.

    Attributes
    ----------
    words : tuple of str
        The words in English order.
    grammar : named tuple
        `grammar.roles` holds each word's role and `grammar.heads` the index of its head.

    Examples
    --------
    >>> from sklearn_compdist import Phrase
    >>> phrase = Phrase(subject="dog", verb="chase", object="cat")
    >>> str(phrase), str(phrase.grammar)
    ('dog chase cat', 'subject-verb-object')
    >>> phrase == Phrase.from_string("dog chase cat", "subject verb object")
    True
    >>> report = Phrase(subject="man", verb="say", object=phrase)
    >>> str(report), report.object.subject
    ('man say dog chase cat', 'dog')
    """

    __slots__ = ("_grammar", "_nested", "_words")

    def __init__(
        self,
        *,
        subject: "str | Phrase | None" = None,
        verb: str | None = None,
        object: "str | Phrase | None" = None,
        indirect_object: "str | Phrase | None" = None,
        subject_adjective: str | None = None,
        object_adjective: str | None = None,
        adjective: str | None = None,
        modifier: "str | Phrase | None" = None,
        noun: str | None = None,
        relative: "Phrase | None" = None,
        word: str | None = None,
    ) -> None:
        arguments = locals()
        given = {slot: arguments[slot] for slot in _SLOTS if arguments[slot] is not None}
        if not given:
            raise ValueError("A phrase needs at least one word.")
        for slot, text in given.items():
            if slot == "relative":
                if not isinstance(text, Phrase) or not text.verb or (text.subject and text.object):
                    raise ValueError(
                        f"relative must be a Phrase with a verb that lacks its subject or its "
                        f"object, got {text!r}."
                    )
            elif not (isinstance(text, Phrase) and slot in (*ARGUMENT_ROLES, "modifier")) and (
                not isinstance(text, str) or not text.strip()
            ):
                raise ValueError(f"The {slot} of a phrase must be a word, got {text!r}.")
        self._grammar = _grammar_of(tuple(given))
        self._words = tuple(str(text).strip() for text in given.values())
        if nested := {slot: part for slot, part in given.items() if isinstance(part, Phrase)}:
            self._nested = nested
            self._words, self._grammar = _splice(self, list(given.values()))

    def __getattr__(self, slot: str) -> Any:
        if slot not in _SLOTS:
            raise AttributeError(f"'Phrase' object has no attribute {slot!r}")
        if slot in (nested := getattr(self, "_nested", {})):
            return nested[slot]
        word = self._find(slot)
        return None if word is None else self._words[word]

    def _find(self, slot: str) -> int | None:
        role, head_slot = _SLOTS[slot]
        head = -1 if head_slot is None else self._find(head_slot)
        arcs: list[Any] = list(zip(*self._grammar, strict=True))
        return arcs.index((role, head)) if (role, head) in arcs else None

    @classmethod
    def from_string(cls, text: str, pattern: str) -> Self:
        """Read words separated by spaces.

        Parameters
        ----------
        text : str
            The words.
        pattern : str
            One role for each word, separated by spaces or hyphens, as in ``"verb-object"``,
            ``"noun noun"`` or ``"adjective subject verb adjective object"``.

        Returns
        -------
        Phrase
        """
        slots, words = _slots_of(pattern), text.split()
        if len(words) != len(slots):
            raise ValueError(
                f"The phrase {text!r} has {len(words)} words, "
                f"but the pattern {pattern!r} has {len(slots)} roles."
            )
        return cls(**dict[str, Any](zip(slots, words, strict=True)))

    @classmethod
    def from_tree(
        cls, words: Sequence[str], roles: Sequence[str], heads: Sequence[int]
    ) -> "Phrase":
        """Build a phrase of any shape.

        Parameters
        ----------
        words : sequence of str
        roles : sequence of str
            For each word one of subject, verb, object, indirect_object, adjective, modifier,
            noun, word, clause, subject_relative, object_relative, conjunct, preposition and
            negation.
        heads : sequence of int
            For each word the index of its head, or -1 for the one root.

        Returns
        -------
        Phrase
        """
        if not len(words) == len(roles) == len(heads):
            raise ValueError("words, roles and heads must have the same length.")
        if unknown := set(roles) - set(ROLES[1:]):
            raise ValueError(f"Unknown roles {sorted(unknown)}; use {', '.join(ROLES[1:])}.")
        grammar = Grammar(tuple(roles), tuple(map(int, heads)))
        reached = grammar.dependents(-1)[:1]
        for head in reached:
            reached.extend(grammar.dependents(head))
        if not words or len(reached) != len(words):
            raise ValueError(f"heads must form one tree whose root has the head -1, got {heads}.")
        return phrase_of(tuple(words), grammar)

    @property
    def words(self) -> tuple[str, ...]:
        return self._words

    @property
    def grammar(self) -> Grammar:
        return self._grammar

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Phrase):
            return NotImplemented
        return self._words == other._words and self._grammar == other._grammar

    def __lt__(self, other: Self) -> bool:
        return (self._words, self._grammar) < (other._words, other._grammar)

    def __hash__(self) -> int:
        return hash(self._words)

    def __str__(self) -> str:
        return " ".join(self._words)

    def __repr__(self) -> str:
        return f"<Phrase {str(self)!r}: {self._grammar}>"


def _splice(outer: Phrase, parts: list[str | Phrase]) -> tuple[tuple[str, ...], Grammar]:
    """Put the whole tree of each part where `outer` has one word for it."""
    trees = [part if isinstance(part, Phrase) else Phrase(word=part) for part in parts]
    starts = [0, *accumulate(len(tree.words) for tree in trees)]
    roots = [start + tree.grammar.root for start, tree in zip(starts, trees, strict=False)]
    arcs = []
    for tree, start, role, head in zip(trees, starts, *outer.grammar, strict=False):
        if role == "subject_relative":
            role = "object_relative" if tree.subject else role
        elif tree.verb:
            role = "clause"
        outer_arc = role, -1 if head < 0 else roots[head]
        arcs += [
            (r, start + h) if h >= 0 else outer_arc for r, h in zip(*tree.grammar, strict=True)
        ]
    return tuple(word for tree in trees for word in tree.words), Grammar(*zip(*arcs, strict=True))


def phrase_of(words: tuple[str, ...], grammar: Grammar) -> Phrase:
    """Make a phrase of parts that are known to be sound."""
    phrase = Phrase.__new__(Phrase)
    phrase._words, phrase._grammar = words, grammar
    return phrase
