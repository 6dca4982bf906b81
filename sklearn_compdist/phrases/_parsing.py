"""Parse texts: with spaCy, or with the built-in guesser."""

from collections.abc import Sequence
from functools import lru_cache
from os import PathLike
from typing import Any

import numpy as np

from sklearn_compdist._arrays import number_distinct
from sklearn_compdist._cache import recall, remember
from sklearn_compdist.corpus import load_pipeline
from sklearn_compdist.lexicon import Lexicon
from sklearn_compdist.phrases._trees import Trees
from sklearn_compdist.text import LABELS, TAGS, guess_parse, normalize, tokenize

# A parsed token: its form, lemma, tag, label, offset to its head, and first character.
Token = tuple[str, str, str, str, int, int]
_load_named = lru_cache(maxsize=2)(load_pipeline)


def guess_trees(texts: Sequence[str], lexicon: Lexicon) -> tuple[Trees, np.ndarray]:
    """Parse English. In another language, each sentence's words hang on its first verb.

    Also mark the words that were written with a tag, and so are lemmas.
    """
    tokens = tokenize(texts, lambda form: lexicon.find_form(form) >= 0, english=lexicon.is_english)
    forms, ids, starts = tokens.forms, tokens.ids, tokens.sentence_starts
    if lexicon.is_english:
        tags, heads, labels = guess_parse(forms, ids, starts, tokens.tags)
    else:
        usual = np.array([_usual_tag(form, lexicon) for form in forms])
        tags = np.where(tokens.tags < 0, usual[ids], tokens.tags).astype(np.uint8)
        words = np.arange(len(ids))
        verbs = np.minimum.reduceat(
            np.where(tags == TAGS.index("VERB"), words, len(ids)), starts[:-1]
        )
        heads = (np.minimum(verbs, starts[1:] - 1).repeat(np.diff(starts)) - words).astype(np.int32)
        labels = np.full(len(ids), LABELS.index("dep"), np.uint8)
    parse = {"forms": forms, "form_ids": ids, "spans": tokens.spans, "tags": tags, "heads": heads}
    trees = Trees.from_parse(texts, tokens.text_starts, **parse, label_names=LABELS, labels=labels)
    return trees, tokens.tags >= 0


def _usual_tag(form: str, lexicon: Lexicon) -> int:
    row = lexicon.find_form(form)
    tag = lexicon.words[row].rpartition("/")[2] if row >= 0 else "X"
    return TAGS.index(tag if tag in TAGS else "X")


def is_doc(item: Any) -> bool:
    """Whether this is a spaCy Doc or Span, which takes no import of spaCy."""
    return hasattr(item, "vocab") and hasattr(item, "doc") and hasattr(item, "__len__")


def has_tree(doc: Any) -> bool:
    return len(doc) == 0 or doc.doc.has_annotation("DEP")


def tokens_of(doc: Any) -> tuple[str, list[Token]]:
    first, offset, tokens = getattr(doc, "start", 0), getattr(doc, "start_char", 0), []
    for token in doc:
        head = token.head.i - token.i if 0 <= token.head.i - first < len(doc) else 0
        tag = token.pos_ if token.pos_ in TAGS else "X"
        tokens.append((token.text, token.lemma_, tag, token.dep_, head, token.idx - offset))
    return doc.text, tokens or [("", "", "X", "", 0, 0)]


def parse(texts: Sequence[str], parser: Any) -> list[tuple[str, list[Token]]]:
    """Parse in batches. What a named pipeline has parsed serves all folds in this process."""
    is_named = isinstance(parser, str | PathLike)
    parsed = {text: recall(("parse", parser, text)) if is_named else None for text in texts}
    if missing := [text for text, tokens in parsed.items() if tokens is None]:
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
            parsed[text] = tokens_of(doc)
            if is_named:
                remember(("parse", parser, text), parsed[text], 250 * (len(doc) + 1))
    return [parsed[text] or ("", []) for text in texts]


def parsed_trees(parses: Sequence[tuple[str, list[Token]]]) -> tuple[Trees, np.ndarray]:
    """The trees of spaCy's parses, and each word's lemma as an index into their forms."""
    forms, lemmas, tags, labels, heads, starts = zip(
        *(token for _, tokens in parses for token in tokens), strict=True
    )
    names, ids = number_distinct(map(normalize, (*forms, *lemmas)))
    label_names, label_ids = number_distinct(labels)
    trees = Trees.from_parse(
        [text for text, _ in parses],
        np.cumsum([0, *(len(tokens) for _, tokens in parses)]),
        form_ids=ids[: len(forms)].astype(np.int32),
        forms=names,
        spans=np.column_stack([starts, np.add(starts, list(map(len, forms)))]).astype(np.int32),
        tags=np.array(list(map(TAGS.index, tags)), np.uint8),
        heads=np.array(heads, np.int32),
        labels=label_ids.astype(np.uint16),
        label_names=label_names,
    )
    return trees, np.where(list(map(bool, lemmas)), ids[len(forms) :], -1)
