"""For one pair of phrases: which sense each word took, why, and on how much evidence."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline

from sklearn_compdist._arrays import unit_rows
from sklearn_compdist.bundle._encoder import BundledEncoder
from sklearn_compdist.compose._functional import TensorComposer
from sklearn_compdist.phrases import PhraseEncoder
from sklearn_compdist.phrases._disambiguation import context_links
from sklearn_compdist.phrases._encoded import PhraseBlock
from sklearn_compdist.phrases._phrase import ARGUMENT_ROLES
from sklearn_compdist.phrases._sense_vectors import correlate
from sklearn_compdist.senses import Sense
from sklearn_compdist.senses._description import describe_senses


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

    Examples
    --------
    >>> from sklearn_compdist.inspection import WordExplanation
    >>> print(WordExplanation("dog/NOUN", "subject", 1200, []))
    dog/NOUN (subject): 1,200 tokens; plain vector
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

    def __str__(self) -> str:
        if self.word is None:
            return f"unknown word ({self.role}): no vector of its own"
        lines = [f"{self.word} ({self.role}): {self.count:,} tokens; "]
        if self.sense is None:
            lines[0] += "plain vector"
        else:
            label, others = self.sense.label, np.delete(self.correlations, self.sense.label)
            lines[0] += f"sense {label} of {len(self.shares)}, share {self.shares[label]:.0%}"
            lines += [
                f"r = {self.correlations[label]:.2f} with {', '.join(self.context)}"
                + (f"; the next sense has {others.max():.2f}" if len(others) else ""),
                f"{self.sense.size:,} contexts, typically {', '.join(self.sense.context_words)}",
                *(f'as in "{example}"' for example in self.sense.examples),
            ]
        if self.n_uses is not None:
            lines.append(f"tensor from {self.n_tensor_uses:,} of {self.n_uses:,} uses")
        return "\n  ".join(lines)


class Explanation(NamedTuple):
    """The result of `explain`. Print it for a summary.

    Attributes
    ----------
    similarity : float
    phrases : list of two lists of WordExplanation

    Examples
    --------
    >>> from sklearn_compdist.inspection import Explanation
    >>> print(Explanation(0.5, []))
    similarity 0.500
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
    if not isinstance(pipeline, Pipeline) or not isinstance(pipeline[0], PhraseEncoder):
        raise TypeError(
            f"explain takes a Pipeline that starts with a PhraseEncoder, got {pipeline!r:.80}."
        )
    if isinstance(pipeline[0], BundledEncoder):
        raise TypeError("explain needs the corpus, which a bundle lacks. Use the original model.")
    pair = np.empty((1, 2), object)
    pair[0, 0], pair[0, 1] = first, second
    encoded = pipeline[0].transform(pair)
    composer = next((step for _, step in pipeline.steps if isinstance(step, TensorComposer)), None)
    blocks = (next(encoded[0:1, side].blocks()) for side in (0, 1))
    return Explanation(
        float(pipeline[1:].predict(encoded)[0]),
        [list(_explain_words(pipeline[0], composer, block)) for block in blocks],
    )


def _explain_words(
    encoder: PhraseEncoder, composer: TensorComposer | None, block: PhraseBlock
) -> Iterator[WordExplanation]:
    lexicon = encoder.lexicon_
    for place, (row, role) in enumerate(zip(block.rows[0], block.grammar.roles, strict=True)):
        if row < 0:
            yield WordExplanation(None, role, 0, [])
            continue
        word, corpus = lexicon.corpus_word(row), lexicon.corpus
        word_id = None if corpus is None else corpus.word_ids.get(word)
        count = 0 if corpus is None or word_id is None else int(corpus.word_counts[word_id])
        explained = WordExplanation(word, role, count, [])
        if block.senses[0, place] >= 0:
            explained = explained._replace(**_choice(encoder, block, place))
        if composer is not None and (roles := _tensor_roles(composer, block, place)):
            uses = lexicon.uses(row, roles)
            chosen = lexicon.uses_for_sense(row, uses, block.senses[0, place], composer.min_uses)
            explained = explained._replace(n_uses=len(chosen), n_tensor_uses=int(chosen.sum()))
        yield explained


def _choice(encoder: PhraseEncoder, block: PhraseBlock, place: int) -> dict[str, Any]:
    """Retrace how the word at `place` got its sense."""
    lexicon, inventory = encoder.lexicon_, encoder.lexicon_.inventory
    assert inventory is not None
    words, neighbours = context_links(block.grammar, inventory)
    rows = [row for row in block.rows[0, neighbours[words == place]] if row >= 0]
    vectors = lexicon.space.vectors_[rows]
    context = (unit_rows(vectors) if inventory.unit_words else vectors).mean(axis=0, keepdims=True)
    word = lexicon.corpus_word(block.rows[0, place])
    correlations = correlate(context, inventory.senses(word))
    return {
        "context": [lexicon.corpus_word(row) for row in rows],
        "sense": describe_senses(inventory, word, 5, 1)[block.senses[0, place]],
        "correlations": correlations[0],
        "shares": encoder._rule.shares(correlations)[0],
    }


def _tensor_roles(composer: TensorComposer, block: PhraseBlock, place: int) -> tuple[str, ...]:
    """The arguments of a word's tensor, or none if no tensor is learnt from its uses."""
    grammar = block.grammar
    if grammar.roles[place] == "adjective":
        in_argument = grammar.roles[grammar.heads[place]] in ARGUMENT_ROLES
        composer = composer.modifier_ if in_argument else composer
    if not isinstance(composer, TensorComposer):
        return ()
    if getattr(composer.tensor_, "learns_from", None) == "vector":
        return ()
    if grammar.roles[place] == "adjective":
        return ("noun",)
    filled = {grammar.roles[word] for word in grammar.dependents(place)} & set(ARGUMENT_ROLES)
    return composer._tensor_roles(filled) if filled else ()
