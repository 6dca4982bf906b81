"""Read strings as phrases with no parser."""

from itertools import combinations

from sklearn_compdist.phrases._phrase import (
    ROLE_TAGS,
    Grammar,
    Phrase,
    join_sentences,
    layout_of,
    phrase_of,
    without_roles,
)
from sklearn_compdist.phrases._shapes import guess_roles
from sklearn_compdist.phrases._tokens import FORMS_OF_BE, Token, Tokenizer, split_sentences
from sklearn_compdist.text import fold

_MIN_SHARE = 0.01  # of a function word's uses, for it to fill a role


def read_free(text: str, tokenizer: Tokenizer) -> Phrase:
    """One word, or each sentence as a simple shape or else as content words with no roles."""
    if len(text.split()) == 1 and _is_word(text.strip(), tokenizer):
        return Phrase(word=text)
    sentences = list(map(tokenizer, split_sentences(text)))
    # A sentence of function words alone counts only if the text has nothing else.
    sentences = [s for s in sentences if any(token.is_content for token in s)] or sentences
    return join_sentences([_read_sentence(tokens, tokenizer) for tokens in sentences])


def _read_sentence(tokens: list[Token], tokenizer: Tokenizer) -> Phrase:
    tokens = tokenizer.join_particles(tokens)
    if (phrase := _guess(tokens, tokenizer)) is not None:
        return phrase
    words = [token for token in tokens if not token.is_punctuation]
    words = [token for token in words if token.is_content] or words
    root = next((i for i, token in enumerate(words) if token.tag == "VERB"), len(words) - 1)
    return without_roles([token.word() for token in words], root)


def _is_word(text: str, tokenizer: Tokenizer) -> bool:
    if text.isascii() and text.isalnum():
        return True
    return not text.endswith((".", "!", "?")) and tokenizer.space.find(text) >= 0


def _guess(tokens: list[Token], tokenizer: Tokenizer) -> Phrase | None:
    return guess_roles(tokens) if tokenizer.is_tagged and tokenizer.is_english else None


class PatternReader:
    """Gives the roles of a pattern to a string's words, leaving out those that can have none."""

    def __init__(self, pattern: str, tokenizer: Tokenizer) -> None:
        self.pattern, self.tokenizer = pattern, tokenizer
        self.grammar, self.order = layout_of(pattern)
        self.roles = [self.grammar.roles[self.order.index(i)] for i in range(len(self.order))]

    def __call__(self, text: str) -> Phrase:
        words = text.split()
        if not (
            len(words) == len(self.order)
            and "".join(words).isalpha()
            and self.tokenizer.function_words.isdisjoint(text.lower().split())
        ):
            return self._read_tokens(text)
        return self._phrase(words)

    def _phrase(self, words: list[str]) -> Phrase:
        return phrase_of(tuple([words[place] for place in self.order]), self.grammar)

    def _read_tokens(self, text: str) -> Phrase:
        tokens = self.tokenizer.join_particles(self.tokenizer(text, split_unknown=False))
        words = [token for token in tokens if not token.is_punctuation]
        if not text.strip():
            return without_roles([], -1)
        if len(words) == len(self.roles) and all(map(self._fits, words, self.roles)):
            return self._phrase([token.text for token in words])
        guess = _guess(tokens, self.tokenizer)
        if guess is not None and sorted(_arcs(guess.grammar)) == sorted(_arcs(self.grammar)):
            return self._reordered(guess)
        forms = [fold(token.text) for token in words]
        if "by" in forms and not FORMS_OF_BE.isdisjoint(forms[: forms.index("by")]):
            raise ValueError(
                f"The phrase {text!r} may be passive, so its words need not be in the order of "
                f"the pattern {self.pattern!r}. Write it in the active, or pass parser=."
            )
        choices = self._choices(words)
        if len(choices) != 1:
            content = [token.text for token in words if token.is_content]
            raise ValueError(
                f"The phrase {text[:200]!r} has {len(content)} words with content, {content[:10]}, "
                f"but the pattern {self.pattern!r} has {len(self.roles)} roles."
                + (
                    " A tag, as in 'all/NOUN', keeps a word."
                    if len(content) < len(self.roles)
                    else ""
                )
            )
        tags = map(ROLE_TAGS.get, self.roles)
        return self._phrase(list(map(Token.word, choices[0], tags)))

    def _reordered(self, guess: Phrase) -> Phrase:
        words = dict(zip(_arcs(guess.grammar), guess.words, strict=True))
        return phrase_of(tuple(map(words.__getitem__, _arcs(self.grammar))), self.grammar)

    def _choices(self, words: list[Token]) -> list[list[Token]]:
        """The ways to fill the roles with all content words and, if they are too few, others."""
        content = [place for place, token in enumerate(words) if token.is_content]
        others = [place for place, token in enumerate(words) if not token.is_content]
        if len(content) >= len(self.roles) or len(others) > 12:
            return [[words[place] for place in content]] if len(content) == len(self.roles) else []
        choices = (
            [words[place] for place in sorted([*content, *extra])]
            for extra in combinations(others, len(self.roles) - len(content))
        )
        return [choice for choice in choices if all(map(self._fits, choice, self.roles))]

    def _fits(self, token: Token, role: str) -> bool:
        """Whether a word can have a role, as "have" and "like" can be verbs."""
        tag = ROLE_TAGS[role]
        if token.is_content or tag is None or token.shares.get(tag, 0) >= _MIN_SHARE:
            return True
        return token.tag in {"NOUN": ("PRON", "NUM"), "VERB": ("AUX",), "ADJ": ("NUM",)}[tag]


def _arcs(grammar: Grammar) -> list[tuple[str, str]]:
    """Each word's role with the role of its head."""
    return [
        (role, grammar.roles[head] if head >= 0 else "")
        for role, head in zip(*grammar, strict=True)
    ]
