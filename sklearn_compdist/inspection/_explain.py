"""For one pair of phrases: which sense each word took, why, and on how much evidence."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline

from sklearn_compdist.compose import Composer
from sklearn_compdist.inspection._links import encoder_of
from sklearn_compdist.metrics import Match
from sklearn_compdist.phrases import ROLES, WordBatch
from sklearn_compdist.senses import Sense, SenseInventory, describe_senses


class WordExplanation(NamedTuple):
    """What became of one word of a phrase.

    Attributes
    ----------
    word : str or None
        The word that was found, such as "draw/VERB"; None if it has no vector.
    role : str
    count : int
        Its tokens in the corpus.
    context : list of str
        The words of the phrase that chose its sense.
    sense : Sense or None
        The nearest sense, with its size, typical words and an example. None if the word kept
        its plain vector.
    correlations, shares : ndarray of shape (n_senses,)
        Pearson's r of the context with each sense, and each sense's part in the word's vector.
    n_uses, n_tensor_uses : int or None
        For a verb or an adjective under a tensor composer: its uses in the corpus with such
        arguments, and how many of them its tensor may learn from.
    is_negated : bool
        Whether a negation applies to the word with all that hangs on it.
    fell_back : bool
        Whether the word and its dependents were mixed, because the model could not compose them.
    match : Match or None
        Under a similarity that aligns words, its counterpart in the other phrase.
    """

    word: str | None
    role: str
    count: int  # type: ignore[assignment]
    context: list[str]
    sense: Sense | None = None
    correlations: np.ndarray = np.empty(0)
    shares: np.ndarray = np.empty(0)
    n_uses: int | None = None
    n_tensor_uses: int | None = None
    is_negated: bool = False
    fell_back: bool = False
    match: Match | None = None

    def __str__(self) -> str:
        lines = [f"{self.word} ({self.role}): {self.count:,} tokens; "]
        if self.word is None:
            lines = [f"unknown word ({self.role}): no vector of its own"]
        elif self.sense is None:
            lines[0] += "plain vector"
        else:
            label, others = self.sense.label, np.delete(self.correlations, self.sense.label)
            lines[0] += f"sense {label} of {len(self.shares)}, share {self.shares[label]:.0%}"
            lines += [
                f"r = {self.correlations[label]:.2f} with {', '.join(self.context)}"
                + (f"; the next sense has {others.max():.2f}" if len(others) else ""),
            ]
            if self.sense.size:
                typical = ", ".join(self.sense.context_words)
                lines.append(f"{self.sense.size:,} contexts, typically {typical}")
            lines += [f'as in "{example}"' for example in self.sense.examples]
        if self.n_uses is not None:
            lines.append(f"tensor from {self.n_tensor_uses:,} of {self.n_uses:,} uses")
        lines += ["negated"] * self.is_negated + ["fell back on the mixture"] * self.fell_back
        if (match := self.match) is not None:
            lines.append(
                f'matches "{match.counterpart}" at {match.score:.2f}, '
                f"with {match.share:.0%} of the weight"
            )
        return "\n  ".join(lines)


class Explanation(NamedTuple):
    """The result of `explain`. Print it for a summary.

    Attributes
    ----------
    similarity : float
    phrases : list of two lists of WordExplanation
    """

    similarity: float
    phrases: list[list[WordExplanation]]

    def __str__(self) -> str:
        blocks = ("\n".join(map(str, words)) for words in self.phrases)
        return "\n\n".join([f"similarity {self.similarity:.3f}", *blocks])


def explain(pipeline: Pipeline, first: Any, second: Any) -> Explanation:
    """Explain the similarity of two phrases word by word.

    Parameters
    ----------
    pipeline : Pipeline
        Fitted, from a `PhraseEncoder` to a similarity. For a search, pass its `best_estimator_`.
    first, second : Phrase or str

    Returns
    -------
    Explanation

    Examples
    --------
    >>> from sklearn_compdist.datasets import make_corpus, make_ratings
    >>> from sklearn_compdist.experiments import make_model
    >>> from sklearn_compdist.inspection import explain
    >>> model = make_model(make_corpus().corpus, "copy-object", senses=True)
    >>> model = model.fit(*make_ratings(return_X_y=True))
    >>> why = explain(model, "The show drew a crowd.", "The show attracted a crowd.")
    >>> verb = why.phrases[0][1]
    >>> verb.word, verb.context
    ('draw/VERB', ['show/NOUN', 'crowd/NOUN'])
    """
    encoder, pair = encoder_of(pipeline), np.fromiter([first, second], object)[None]
    steps = (getattr(step, "composer_", step) for _, step in pipeline.steps)
    composer = next((step for step in steps if isinstance(step, Composer)), None)
    batches = (next(encoder.transform(side).batches()) for side in pair.T)
    phrases = [list(_words(batch, composer)) for batch in batches]
    if hasattr(pipeline[-1], "align"):
        aligned = pipeline[-1].align(encoder.transform(pair))
        for words, matches in zip(phrases, aligned, strict=True):
            for place, match in enumerate(matches):
                words[place] = words[place]._replace(match=match)
    return Explanation(float(pipeline.predict(pair)[0]), phrases)


def _words(batch: WordBatch, composer: Composer | None) -> Iterator[WordExplanation]:
    """Read off what the embedder and the composer decided for each word."""
    words, lexicon = batch.words, batch.lexicon
    assert lexicon is not None
    facts: list[dict[str, Any]] = [
        {"context": [], "is_negated": is_negated} for is_negated in words.is_negated.tolist()
    ]
    for decision in composer.decisions(batch) if composer else ():
        for word in decision.words:
            facts[word] |= decision.facts
    for tokens, links, correlations, shares in batch.embedding.choices:
        for word, own_correlations, own_shares in zip(tokens, correlations, shares, strict=True):
            name, label = lexicon.words[words.rows[word]], int(batch.embedding.senses[word])
            sense = Sense(name, label, 0, [], [])  # A bundle has no contexts to describe it by.
            if isinstance(lexicon.inventory, SenseInventory):
                sense = describe_senses(lexicon.inventory, name, 5, 1)[label]
            context = [lexicon.words[words.rows[i]] for i in np.unique(links[1, links[0] == word])]
            facts[word] |= {"context": context, "sense": sense}
            exists = np.isfinite(own_correlations)
            facts[word] |= {"correlations": own_correlations[exists], "shares": own_shares[exists]}
    for row, role, known in zip(words.rows, words.roles, facts, strict=True):
        name, count = (lexicon.words[row], int(lexicon.counts[row])) if row >= 0 else (None, 0)
        shown = {key: value for key, value in known.items() if key in WordExplanation._fields}
        yield WordExplanation(name, ROLES[role], count, **shown)
