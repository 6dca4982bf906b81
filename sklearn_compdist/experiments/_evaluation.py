"""The outcome of running models on one rated set."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils import Bunch

from sklearn_compdist.metrics import high_low_test, human_agreement, spearman
from sklearn_compdist.metrics._bootstrap import resample_spearman
from sklearn_compdist.metrics._scorers import number_labels, pair_means
from sklearn_compdist.metrics._significance import N_RESAMPLES, estimate

# A model's name, and whether it has senses.
Variant = tuple[str, bool]
Record = dict[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """Models' results on one rated set, from `evaluate`. Iterating over it gives the records.

    Attributes
    ----------
    name : str
        The set's name.
    records : list of dict
        One for each model without and with senses, as `compdist evaluate --json` prints them.
    ratings : ndarray of shape (n_pairs,)
        Each pair's mean rating.
    high : ndarray of shape (n_pairs,) or None
        Each pair's mark, if the set has both High and Low pairs.
    similarities : dict of (model, senses) to ndarray of shape (n_pairs,)
    pipelines : dict of (model, senses) to Pipeline
        Unfitted.
    left_out : dict of (model, senses) to str
        Why a model has no record.
    unknown_words : list of str
        The set's words that have no vector.

    Examples
    --------
    >>> from sklearn_compdist.datasets import make_corpus, make_ratings
    >>> from sklearn_compdist.experiments import evaluate
    >>> rated = make_ratings("verb-object", per_rater=True)
    >>> evaluation = evaluate(make_corpus().corpus, rated, models=["additive", "kronecker"])
    >>> evaluation.best["model"], evaluation.left_out["kronecker", False]
    ('additive', 'no meaning for these phrases')
    """

    name: str
    records: list[Record]
    ratings: np.ndarray
    high: np.ndarray | None
    similarities: dict[Variant, np.ndarray]
    pipelines: dict[Variant, Pipeline]
    left_out: dict[Variant, str]
    unknown_words: list[str]

    @property
    def best(self) -> Record | None:
        """The record with the highest `rho`, or None if no model has one."""
        return max(only_scored(self), key=lambda record: record["rho"], default=None)

    def __iter__(self) -> Iterator[Record]:
        return iter(self.records)

    def __repr__(self) -> str:
        return f"<Evaluation of {self.name!r}: {len(self.records)} records>"


def only_scored(evaluation: Evaluation) -> Evaluation:
    """The evaluation as tables and plots show it: a model with no `rho` counts as left out."""
    unscored = {
        (record["model"], record["senses"]): (
            f"no rho, since too many words are unknown (coverage {record['coverage']:.1%})"
        )
        for record in evaluation
        if np.isnan(record["rho"])
    }
    return replace(
        evaluation,
        records=[record for record in evaluation if not np.isnan(record["rho"])],
        similarities={v: s for v, s in evaluation.similarities.items() if v not in unscored},
        left_out=evaluation.left_out | unscored,
    )


class RatedPairs:
    """A set's individual ratings, arranged by pair."""

    def __init__(self, rated: Bunch) -> None:
        self.rated = rated
        self.pair_of_rating = number_labels(rated.groups, "groups")
        first_rows = np.unique(self.pair_of_rating, return_index=True)[1]
        self.phrases = rated.data[first_rows]
        self.means = pair_means(rated.target, self.pair_of_rating)
        has_marks = rated.get("high") is not None and np.isin((0, 1), rated.high).all()
        self.high = rated.high[first_rows] if has_marks else None

    def score(
        self, similarities: dict[Variant, np.ndarray], coverage: dict[Variant, float]
    ) -> list[Record]:
        """A record for each model. All see the same resamples, which makes the tests paired."""
        if not similarities:
            return []
        ratings, pairs = self.rated.target, self.pair_of_rating
        table = np.array(list(similarities.values()))
        resampled = dict(
            zip(similarities, resample_spearman(ratings, pairs, table, N_RESAMPLES, 0), strict=True)
        )
        rho = {
            variant: estimate(spearman(ratings, values[pairs]), resampled[variant])
            for variant, values in similarities.items()
        }
        best = max(rho, key=lambda variant: rho[variant].value)

        def p_between(one: Variant, other: Variant) -> float | None:
            if one == other or other not in rho:
                return None
            gap = rho[one].value - rho[other].value
            return estimate(gap, resampled[one] - resampled[other]).pvalue

        agreement = {"agreement": self._agree("individual"), "agreement_mean": self._agree("mean")}
        records = []
        for variant, values in similarities.items():
            model, senses = variant
            high_low = (None,) * 3 if self.high is None else high_low_test(self.high, values)
            records.append(
                {
                    "dataset": self.rated.name,
                    "model": model,
                    "senses": senses,
                    "rho": rho[variant].value,
                    "rho_mean": spearman(self.means, values),
                    "n_pairs": len(self.means),
                    "coverage": coverage[variant],
                    "n_ratings": len(ratings),
                    "rho_low": rho[variant].low,
                    "rho_high": rho[variant].high,
                    "p_rho": rho[variant].pvalue,
                    "p_senses": p_between(variant, (model, not senses)),
                    "p_best": p_between(variant, best),
                    **dict(zip(("high_mean", "low_mean", "p_high_low"), high_low, strict=True)),
                    **agreement,
                }
            )
        return records

    def _agree(self, against: str) -> float | None:
        rated = self.rated
        if rated.get("raters") is None:
            return None
        rho = human_agreement(
            rated.target, groups=rated.groups, raters=rated.raters, against=against
        )
        return None if np.isnan(rho) else rho
