"""The tasks beside rated similarity."""

import re
from typing import Any, Self

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import average_precision_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from sklearn_compdist._arrays import group_by, number_distinct
from sklearn_compdist._statistics import N_RESAMPLES, check_vector, round_ties
from sklearn_compdist.datasets._task import RatedPairs, Task


class Ranking(Task):
    """Candidates to rank for each term, as in RELPRON, scored by mean average precision.

    Candidates that tie all get the precision at the end of their tie. A term's rows share a fold,
    and the bootstrap draws terms.

    Parameters
    ----------
    data : array-like of shape (n, 2)
        A term and a candidate.
    target : array-like of shape (n,)
        1 for a right candidate and 0 for a wrong one. Each term needs a right one.
    name : str, default="ranking"
    """

    metric = "map"
    legend = ("map: the mean average precision of the candidates, as ranked for each term.",)
    n_resamples = N_RESAMPLES

    def __init__(self, data: Any, target: Any, *, name: str = "ranking") -> None:
        terms, groups = number_distinct(np.asarray(data, object)[:, 0])
        super().__init__(data, target, groups=groups, name=name)
        if not np.isin(self.target, (0, 1)).all():
            raise ValueError("target must hold 1 for a right candidate and 0 for a wrong one.")
        if not (n_right := np.bincount(groups, self.target)).all():
            raise ValueError(f"The term {str(terms[n_right.argmin()])!r} has no right candidate.")

    def score(self, X: np.ndarray, y: np.ndarray, predictions: np.ndarray) -> float:
        return float(_average_precisions(number_distinct(X[:, 0])[1], y, predictions).mean())

    def resample(self, predictions: np.ndarray) -> np.ndarray:
        n_terms = self.groups.max() + 1
        shares = np.full(n_terms, 1 / n_terms)
        draws = np.random.RandomState(0).multinomial(n_terms, shares, self.n_resamples)
        precisions = [_average_precisions(self.groups, self.target, row) for row in predictions]
        return precisions @ draws.T / n_terms


def _average_precisions(terms: np.ndarray, y: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    values = round_ties(check_vector(predictions, "predictions"))
    return np.array([average_precision_score(y[rows], values[rows]) for _, rows in group_by(terms)])


class Compositionality(RatedPairs):
    """Noun compounds, rated by how far their meaning follows from their words.

    A literal compound joins related words, and resembles the sentences in which it stands. So a
    row holds either the compound's two words, or the compound and its sentences without it. The
    parameters are those of `RatedPairs`.
    """

    legend = (
        *RatedPairs.legend,
        "Compounds: the similarity of the two words or, in context, of compound and sentences.",
    )


class Usage(str):
    """A sentence in which one word is marked. It serves wherever a text does.

    Parameters
    ----------
    sentence : str
    start, end : int
        The word is ``sentence[start:end]``. Both are kept as attributes.
    """

    start: int
    end: int

    def __new__(cls, sentence: str, start: int, end: int) -> Self:
        word = sentence[start:end]
        # Offsets that cut a Latin word in two belong to another version of the sentence.
        edges = (sentence[max(0, edge - 1) : edge + 1] for edge in (start, end))
        cuts_word = any(re.fullmatch("[A-Za-z]{2}", edge) for edge in edges)
        if not 0 <= start < end <= len(sentence) or word != word.strip() or cuts_word:
            raise ValueError(f"the characters {start} to {end} are not a word of {sentence!r}")
        usage = super().__new__(cls, sentence)
        usage.start, usage.end = start, end
        return usage

    def __getnewargs__(self) -> tuple[str, int, int]:  # type: ignore[override]
        return str(self), self.start, self.end


class WordInContext(Task):
    """Whether a word has one sense in two sentences, scored by the area under the ROC curve.

    The records also hold `accuracy`, for which each fold's threshold comes from the other folds.

    Parameters
    ----------
    data : array-like of Usage, of shape (n, 2)
    target : array-like of shape (n,)
        1 for the same sense and 0 for another.
    groups : array-like of shape (n,), default=None
        The word of each row.
    name : str, default="task"
    """

    metric = "auc"
    other_metrics = ("accuracy",)
    legend = (
        "auc: how often a pair with one sense ranks above a pair with two. Chance is 0.5.",
        "accuracy: with a threshold on the similarity that was chosen on other words.",
    )

    def score(self, X: np.ndarray, y: np.ndarray, predictions: np.ndarray) -> float:
        # The rank-sum form, since roc_auc_score is too slow for a bootstrap.
        ranks = rankdata(round_ties(np.asarray(predictions, float)))[y == 1]
        n_pairs = len(ranks) * (len(y) - len(ranks))
        return (ranks.sum() - len(ranks) * (len(ranks) + 1) / 2) / n_pairs if n_pairs else np.nan

    def measure(self, predictions: np.ndarray) -> dict[str, Any]:
        from sklearn.tree import DecisionTreeClassifier  # slow to import

        accuracy = np.nan
        if (n_folds := min(5, self.groups.max() + 1)) > 1:
            threshold = DecisionTreeClassifier(max_depth=1)
            ranks = rankdata(round_ties(np.asarray(predictions, float)))[:, None]
            folds = GroupKFold(n_folds).split(ranks, groups=self.groups)
            guesses = cross_val_predict(threshold, ranks, self.target, cv=folds)
            accuracy = float(np.mean(guesses == self.target))
        return super().measure(predictions) | {"accuracy": accuracy}


class LabelledPairs(Task):
    """Pairs with a class each, such as entailment or paraphrase, scored by accuracy.

    The models are classifiers, such as a pipeline with `PairFeatures`. The parameters are those
    of `Task`.
    """

    metric = "accuracy"
    legend = ("accuracy: the share of pairs that get the right label.",)

    def score(self, X: np.ndarray, y: np.ndarray, predictions: np.ndarray) -> float:
        return float(np.mean(y == predictions))

    def measure(self, predictions: np.ndarray) -> dict[str, Any]:
        if not np.isin(predictions, self.target).all():
            raise ValueError(
                f"{self.name} needs models that predict its labels, and not similarities. End the "
                "pipeline with PairFeatures() and a classifier."
            )
        return super().measure(predictions)
