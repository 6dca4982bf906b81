"""Bring the tags, lemmas and trees of WaCky and CoNLL-X into the shape of the other formats."""

import re
from collections.abc import Sequence

import numpy as np

from sklearn_compdist._kernels import kernel
from sklearn_compdist.corpus._chunk import Chunk, encode
from sklearn_compdist.corpus._tags import coarse_tag
from sklearn_compdist.text import Interner, StringTable

Column = tuple[StringTable, np.ndarray]  # strings, and each token's id among them

_RELATIONS = ("_", "VC", "SBJ", "NMOD", "VMOD", "aux", "auxpass", "mark", "relcl", "acl", "conj")
_, _VC, _SBJ, _NMOD, _VMOD, _AUX, _AUXPASS, _MARK, _RELCL, _ACL, _CONJ = range(len(_RELATIONS))

_BE, _GET, _ACTIVE_AUXILIARY, _VERB, _PARTICIPLE, _NOUN, _TO = (1 << bit for bit in range(7))
_TAG_TRAITS = {
    _ACTIVE_AUXILIARY: "VH.?|MD",
    _VERB: "V[BHVD].?|MD",
    _PARTICIPLE: "V[BHVD]N",
    _NOUN: "(NN|NP).*",
    _TO: "TO",
}
# Penn's tags do not tell auxiliaries from other verbs. The forms serve where there is no lemma.
_AUXILIARIES = {
    _BE: "be am is are was were been being 'm 're",
    _GET: "get gets got gotten getting",
    _ACTIVE_AUXILIARY: "do does did have has had having 've",
}
_WORD_TRAITS = {"_": 0} | {w: trait for trait, words in _AUXILIARIES.items() for w in words.split()}


def convert(
    columns: Sequence[Column],
    heads: np.ndarray,
    lengths: np.ndarray,
    gaps: np.ndarray,
    tag_set: str,
) -> Chunk:
    """Make a chunk from forms, lemmas, tags and relations.

    Tags become coarse ones, and main verbs become the heads of their clauses.
    """
    forms, lemmas, (tag_names, tags), relations = columns
    relation_names, relation_ids = _numbered_after(_RELATIONS, relations)
    coarse = [coarse_tag(name.strip(), tag_set) for name in tag_names]

    form_ids, lemma_ids = (_numbered_after(list(_WORD_TRAITS), c)[1] for c in (forms, lemmas))
    word_traits = np.array([*_WORD_TRAITS.values(), 0], np.uint8)
    traits = np.array([_tag_traits(name) for name in tag_names], np.uint8).take(tags)
    is_verb = traits & _VERB != 0
    traits |= word_traits.take(np.where(lemma_ids, lemma_ids, form_ids), mode="clip") * is_verb
    _reshape(traits, relation_ids, heads, lengths)

    is_auxiliary = (relation_ids == _AUX) | (relation_ids == _AUXPASS) | (traits & _BE != 0)
    tags = np.where(is_auxiliary & is_verb, len(coarse), tags)
    types, tokens = encode(forms, lemmas, (StringTable.from_strings([*coarse, "AUX"]), tags))
    relation_names, relation_ids = encode((relation_names, relation_ids))
    return Chunk(types, relation_names, tokens, relation_ids, heads, lengths, gaps)


def plain_lemmas(lemmas: Column, has_suffix: bool) -> Column:
    """Remove what taggers add to lemmas. `has_suffix` is for Sketch Engine's ``dog-n``."""
    text = "\n" + str(lemmas[0].text.data, "utf-8")
    if has_suffix:
        text = re.sub(r"-[a-z]\n", "\n", text)
    text = re.sub(r"\n<unknown>(?=\n)", "\n_", text)
    if "|" in text:
        # TreeTagger lists alternatives by alphabet, which puts the commonest French verb last.
        text = re.sub(r"\n.+\|être(?=\n)", "\nêtre", text)
        text = re.sub(r"\n\|?([^|\n]++)\|.*", r"\n\1", text)
    return StringTable.from_lines(text[1:]), lemmas[1]


def _numbered_after(first: Sequence[str], column: Column) -> Column:
    """Renumber a column so that some strings have the first ids."""
    strings = Interner()
    strings.add_table(StringTable.from_strings(first))
    ids = strings.add_table(column[0]).take(column[1])
    return strings.table(), ids


def _tag_traits(tag: str) -> int:
    return sum(trait for trait, pattern in _TAG_TRAITS.items() if re.fullmatch(pattern, tag))


@kernel
def _reshape(
    traits: np.ndarray, relations: np.ndarray, heads: np.ndarray, lengths: np.ndarray
) -> None:
    stop = 0
    for length in lengths:
        start, stop = stop, stop + length
        # In "has been eaten", each verb in turn takes the place of the one before it.
        for verb in range(start, stop):
            while relations[verb] == _VC and heads[verb]:
                auxiliary = verb + heads[verb]
                may_be_passive = traits[auxiliary] & (_BE | _GET)
                is_active = traits[auxiliary] & _ACTIVE_AUXILIARY
                is_taken = relations[auxiliary] == _AUX or relations[auxiliary] == _AUXPASS
                if is_taken or not (may_be_passive or is_active):
                    relations[verb] = _CONJ  # a second verb under one auxiliary
                    break
                for token in range(start, stop):
                    if heads[token] and token + heads[token] == auxiliary:
                        heads[token] = verb - token
                heads[verb] = auxiliary + heads[auxiliary] - verb if heads[auxiliary] else 0
                relations[verb] = relations[auxiliary]
                heads[auxiliary] = verb - auxiliary
                is_passive = may_be_passive and traits[verb] & _PARTICIPLE
                relations[auxiliary] = _AUXPASS if is_passive else _AUX

        for token in range(start, stop):
            head = token + heads[token]
            if relations[token] == _VMOD and traits[token] & _TO:
                relations[token] = _MARK
            elif relations[token] == _SBJ and _follows_its_noun(traits, relations, heads, head):
                relations[head] = _RELCL
        for token in range(start, stop):
            if traits[token] & _PARTICIPLE and _follows_its_noun(traits, relations, heads, token):
                relations[token] = _ACL


@kernel
def _follows_its_noun(
    traits: np.ndarray, relations: np.ndarray, heads: np.ndarray, verb: int
) -> bool:
    if relations[verb] != _NMOD or heads[verb] >= 0:
        return False
    return traits[verb] & _VERB != 0 and traits[verb + heads[verb]] & _NOUN != 0
