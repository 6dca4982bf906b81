"""From a parse to what is composed: each word's role, and the word that it joins.

Content words head their function words, as in Universal Dependencies, whatever the parser's
scheme. Only what the roles make up for is left out: punctuation, articles, the auxiliaries of
tense and voice, the "by" of an agent, relative pronouns and the like.
"""

from dataclasses import replace

import numpy as np

from sklearn_compdist.corpus import grammar
from sklearn_compdist.phrases._ellipsis import fill_ellipses
from sklearn_compdist.phrases._phrase import ROLE_IDS
from sklearn_compdist.phrases._trees import Trees
from sklearn_compdist.text import TAGS

# The classes of English words that the rules ask about.
_ARTICLE, _BE, _HAVE, _DO, _NEGATION, _RELATIVE, _BY, _MARKER, _ALSO, _NO_WORD = (
    1 << bit for bit in range(10)
)
_WORDS = {
    _ARTICLE: "a an the",
    _BE: "be am are is was were been being 'm 're 's",
    _HAVE: "have has had having 've 'd",
    _DO: "do does did",
    _NEGATION: "not n't never no neither",
    _RELATIVE: "that which who whom",
    _BY: "by",
    _MARKER: "that to 's ' there",
    _ALSO: "too so also either",
}
_CLASSES: dict[str, int] = {}
for _class, _words in _WORDS.items():
    _CLASSES |= {word: _CLASSES.get(word, 0) | _class for word in _words.split()}

# Kinds of relation that only phrases need, after those of the corpus.
_PREDICATE, _COMPLEMENT, _ADVERB, _NEGATES, _EMPTY = range(64, 69)
_KINDS = {
    **dict.fromkeys(("acomp", "attr", "pd"), _PREDICATE),
    **dict.fromkeys(("ccomp", "xcomp", "csubj", "csubjpass"), _COMPLEMENT),
    **dict.fromkeys(("neg", "ng"), _NEGATES),
    **dict.fromkeys(("expl", "cop"), _EMPTY),
    "advmod": _ADVERB,
}

_NOUNS = ("NOUN", "PROPN")
_ARGUMENTS = (*_NOUNS, "PRON", "NUM", "DET", "ADJ", "SYM", "X")
# Each role with its kinds of relation, its tags and the tags of its head. Later rules win.
_RULES = [
    ("noun", None, _NOUNS, TAGS),
    ("verb", None, ("VERB", "AUX"), TAGS),
    ("word", (grammar.MARKER, grammar.PASSIVE_MARKER), TAGS, TAGS),
    ("preposition", (grammar.CASE,), TAGS, TAGS),
    ("conjunct", (grammar.CONJUNCT,), TAGS, TAGS),
    ("clause", (_COMPLEMENT, grammar.VERB_COMPLEMENT), TAGS, TAGS),
    ("subject", (grammar.SUBJECT, grammar.AGENT), _ARGUMENTS, TAGS),
    ("object", (grammar.OBJECT, grammar.PASSIVE_SUBJECT), _ARGUMENTS, ("VERB", "AUX")),
    ("indirect_object", (grammar.INDIRECT_OBJECT,), _ARGUMENTS, ("VERB", "AUX")),
    ("adjective", (grammar.ADJECTIVE,), ("ADJ", "VERB", *_NOUNS), _NOUNS),
    ("adjective", (grammar.NOUN_KERNEL,), ("ADJ",), _NOUNS),
    ("modifier", (grammar.COMPOUND,), _NOUNS, _NOUNS),
]
_ROLE_TABLE = np.full((_EMPTY + 1, len(TAGS), len(TAGS)), ROLE_IDS["word"], np.uint8)
for _role, _kinds, *_tags in _RULES:
    _indices = (list(map(TAGS.index, tags)) for tags in _tags)
    _ROLE_TABLE[np.ix_(_kinds or range(_EMPTY + 1), *_indices)] = ROLE_IDS[_role]
_ADP, _AUX, _DET, _INTJ, _PART, _PUNCT, _SYM, _VERB = map(
    TAGS.index, ("ADP", "AUX", "DET", "INTJ", "PART", "PUNCT", "SYM", "VERB")
)


def assign_roles(trees: Trees, joined_particles: np.ndarray) -> Trees:
    """Give each word of parsed trees its role and its governor."""
    parse = _Parse(trees)
    parse.is_kept[joined_particles] = False
    parse.raise_nouns_of_prepositions()
    parse.raise_predicates()
    parse.turn_passives()
    roles = parse.name_roles()
    verbs, antecedents = parse.find_ellipses(roles)
    # A text must keep some word, and a sentence of function words is still a sentence.
    for stand_ins in (
        parse.classes & _NO_WORD == 0,
        parse.words == trees.starts[trees.text_of_word],
    ):
        if not (is_bare := ~np.logical_or.reduceat(parse.is_kept, trees.starts[:-1])).any():
            break
        parse.is_kept |= stand_ins & is_bare.repeat(trees.lengths)
    # A negation is an operator on its governor, so nothing can hang on it.
    is_negation = (roles == ROLE_IDS["negation"]) & parse.is_kept
    governors = _nearest_kept(parse.heads, parse.is_kept & ~is_negation)
    is_alone = is_negation & ~(parse.is_kept & ~is_negation)[governors]
    governors[is_alone], roles[is_alone] = parse.words[is_alone], ROLE_IDS["word"]
    is_root = governors == parse.words
    roles[is_root] = _ROLE_TABLE[grammar.OTHER, trees.tags[is_root], 0]
    offsets = (governors - parse.words).astype(np.int32)
    trees = replace(trees, roles=roles * parse.is_kept, governors=offsets)
    return fill_ellipses(trees, verbs, antecedents) if len(verbs) else trees


class _Parse:
    """The arcs of some trees while they are rearranged. Heads are indices of words."""

    def __init__(self, trees: Trees) -> None:
        self.trees, self.tags, self.words = trees, trees.tags, np.arange(len(trees.heads))
        self.heads = self.words + trees.heads
        shared = grammar.relation_kinds(trees.label_names).tolist()
        own = (_KINDS.get(name.partition(":")[0]) for name in trees.label_names)
        kinds = np.array([a or b for a, b in zip(own, shared, strict=True)], np.uint8)
        self.kinds = kinds[trees.labels]
        self.classes = np.array(list(map(_class_of, trees.forms)), np.uint16)[trees.form_ids]
        is_marker = (self.kinds == grammar.MARKER) | (self.kinds == grammar.PASSIVE_MARKER)
        self.is_kept = ~(
            (self.is_in(_NO_WORD) & (self.tags != _SYM))
            | (self.is_in(_ARTICLE) & (self.tags == _DET))
            | (self.is_in(_BE | _HAVE | _DO | _MARKER) & is_marker)
            | (self.is_in(_MARKER) & (self.tags == _PART))
            | (self.kinds == _EMPTY)
        )

    def is_in(self, classes: int) -> np.ndarray:
        return self.classes & classes > 0

    def has(self, is_dependent: np.ndarray) -> np.ndarray:
        """Mark the words that have one of the marked words as a dependent."""
        marks = np.zeros(len(self.words), bool)
        marks[self.heads[is_dependent & (self.heads != self.words)]] = True
        return marks

    def promote(self, is_candidate: np.ndarray, demoted_kind: int) -> np.ndarray:
        """Put the first marked dependent of each word in its place. Return the words so demoted."""
        is_candidate = is_candidate & (self.heads != self.words)
        if not is_candidate.any():
            return self.words[:0]
        risers = np.flatnonzero(is_candidate & ~self.has(is_candidate))
        demoted, firsts = np.unique(self.heads[risers], return_index=True)
        risers, successors = risers[firsts], self.words.copy()
        successors[demoted] = risers
        heads = successors[self.heads]
        heads[risers], heads[demoted] = heads[demoted], risers
        self.kinds[risers], self.kinds[demoted] = self.kinds[demoted], demoted_kind
        self.heads = heads
        return demoted

    def raise_nouns_of_prepositions(self) -> None:
        """sit > on > chair becomes sit > chair > on."""
        is_kernel = (self.kinds == grammar.NOUN_KERNEL) & (self.tags[self.heads] == _ADP)
        is_noun = is_kernel & (self.tags != _DET) & (self.tags != TAGS.index("ADJ"))
        self.promote(is_noun | (self.kinds == grammar.PREPOSITION_OBJECT), grammar.CASE)

    def raise_predicates(self) -> None:
        """In "the dog is old" or "is in the barn", the predicate becomes the head."""
        is_verb = (self.tags == _AUX) | (self.tags == _VERB)
        for kind in (_PREDICATE, grammar.VERB_COMPLEMENT, grammar.PREPOSITION, _ADVERB):
            is_link = self.is_in(_BE) if kind != grammar.VERB_COMPLEMENT else self.tags == _AUX
            is_link &= is_verb & self.is_kept
            is_predicate = (
                (self.kinds == kind) & is_link[self.heads] & ~self.is_in(_NEGATION | _ALSO)
            )
            self.is_kept[self.promote(is_predicate, _EMPTY)] = False

    def turn_passives(self) -> None:
        kinds, heads = self.kinds, self.heads
        is_passive = self.has(
            (kinds == grammar.PASSIVE_SUBJECT)
            | (kinds == grammar.PASSIVE_MARKER)
            | (kinds == grammar.AGENT)
        )
        is_oblique = (kinds == grammar.PREPOSITION) | (kinds == grammar.OBLIQUE)
        if is_passive.any():
            has_by = self.has(self.is_in(_BY) & (kinds == grammar.CASE))
            has_agent = self.has(kinds == grammar.AGENT)
            kinds[is_oblique & has_by & (is_passive & ~has_agent)[heads]] = grammar.AGENT
            kinds[(kinds == grammar.SUBJECT) & is_passive[heads]] = grammar.PASSIVE_SUBJECT
            has_object = self.has(kinds == grammar.OBJECT)  # She was given a book.
            kinds[(kinds == grammar.PASSIVE_SUBJECT) & has_object[heads]] = grammar.INDIRECT_OBJECT
        is_argument = (kinds == grammar.AGENT) | (kinds == grammar.INDIRECT_OBJECT)
        self.is_kept[(kinds == grammar.CASE) & is_argument[heads]] = False

    def name_roles(self) -> np.ndarray:
        roles = _ROLE_TABLE[self.kinds, self.tags, self.tags[self.heads]]
        is_negation = (
            self.is_in(_NEGATION) & (self.tags != _INTJ) & ~self.has(self.kinds == grammar.CASE)
        )
        roles[is_negation | (self.kinds == _NEGATES)] = ROLE_IDS["negation"]
        is_relative = (self.kinds == grammar.RELATIVE_CLAUSE) | (self.kinds == grammar.NOUN_CLAUSE)
        if is_relative.any():
            self._name_gaps(roles, is_relative)
        return roles

    def _name_gaps(self, roles: np.ndarray, is_relative: np.ndarray) -> None:
        """Name the verb of each relative clause after the role that its noun has in it."""
        is_subject, is_object = roles == ROLE_IDS["subject"], roles == ROLE_IDS["object"]
        is_pronoun = self.is_in(_RELATIVE) & is_relative[self.heads] & (is_subject | is_object)
        self.is_kept &= ~is_pronoun
        has_subject, has_object = (self.has(each & ~is_pronoun) for each in (is_subject, is_object))
        verbs = np.flatnonzero(is_relative & (self.tags == _VERB) & ~(has_subject & has_object))
        # With nothing else to go by: "the man writing" and "the man who writes", but "the book
        # written".
        forms = (self.trees.forms[form] for form in self.trees.form_ids[verbs].tolist())
        is_participle = ~np.array([form.lower().endswith("ing") for form in forms], bool)
        is_participle &= (self.kinds[verbs] == grammar.NOUN_CLAUSE) & ~has_object[verbs]
        lacks_object = has_subject[verbs] | self.has(is_pronoun & is_object)[verbs] | is_participle
        roles[verbs] = np.where(
            lacks_object, ROLE_IDS["object_relative"], ROLE_IDS["subject_relative"]
        )

    def find_ellipses(self, roles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Find the "does" of "and Mary does too", and the verb that it stands for."""
        is_stand_in = self.is_in(_DO) & self.is_kept & (self.tags[self.heads] == _VERB)
        is_stand_in &= (self.heads < self.words) & ~self.is_in(_DO)[self.heads]
        if is_stand_in.any():
            is_stand_in &= (roles == ROLE_IDS["conjunct"]) | (roles == ROLE_IDS["verb"])
            is_stand_in &= ~self.has((roles == ROLE_IDS["object"]) | (roles == ROLE_IDS["clause"]))
            self.is_kept &= ~(self.is_in(_ALSO) & is_stand_in[self.heads])
        verbs = np.flatnonzero(is_stand_in)
        return verbs, self.heads[verbs]


def _class_of(form: str) -> int:
    return _CLASSES.get(form.lower(), 0) | (
        0 if form.isalnum() or any(map(str.isalnum, form)) else _NO_WORD
    )


def _nearest_kept(heads: np.ndarray, is_kept: np.ndarray) -> np.ndarray:
    """Each word's nearest kept ancestor. The first kept word stands in for a root that is not."""
    governors = heads.copy()
    for _ in range(len(heads).bit_length()):  # Each round doubles the steps up the tree.
        if not (climbs := ~is_kept[governors] & (governors[governors] != governors)).any():
            break
        governors = np.where(climbs, governors[governors], governors)
    if len(orphans := np.flatnonzero(~is_kept[governors])):
        stand_ins, kept = np.arange(len(heads)), orphans[is_kept[orphans]][::-1]
        stand_ins[governors[kept]] = kept
        governors[orphans] = stand_ins[governors[orphans]]
    return governors
