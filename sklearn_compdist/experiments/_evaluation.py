"""The outcome of running models on one task."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from sklearn_compdist._statistics import summarize
from sklearn_compdist.datasets import Task
from sklearn_compdist.experiments._diagnosis import Miss, baseline, worst_pairs
from sklearn_compdist.experiments._tables import Record, Table, gap_notes, make_tables
from sklearn_compdist.metrics import Estimate

# A model's label, and whether it has senses.
Variant = tuple[str, bool]


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """Models' results on one task, from `evaluate`. Iterating over it gives the records.

    Attributes
    ----------
    name : str
    task : Task
    records : list of dict
        One for each model without and with senses, as `compdist evaluate --json` prints them.
    similarities : dict of (model, senses) to ndarray of shape (n_pairs,)
        The predictions.
    pipelines : dict of (model, senses) to estimator
        As they were given or named; only their clones are fitted.
    left_out : dict of (model, senses) to str
        Why a model has no record.
    unknown_words : list of str
        The task's words that have no vector.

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
    task: Task
    records: list[Record]
    similarities: dict[Variant, np.ndarray]
    pipelines: dict[Variant, Any]
    left_out: dict[Variant, str]
    unknown_words: list[str]

    @property
    def ratings(self) -> np.ndarray:
        """The task's target. For rated pairs, that is each pair's mean rating."""
        return self.task.target

    @property
    def high(self) -> np.ndarray | None:
        """Each pair's mark, if the set has both High and Low pairs."""
        return getattr(self.task, "high", None)

    @property
    def best(self) -> Record | None:
        """The record with the highest score, or None if no model has one."""
        return max(self.scored(), key=lambda record: record[self.task.metric], default=None)

    def scored(self) -> Self:
        """Return the evaluation in which a model whose score is NaN counts as left out."""
        metric, unscored = self.task.metric, {}
        for record in self:
            if np.isnan(record[metric]):
                reason = f"no {metric}"
                if (coverage := record["coverage"]) is not None and coverage < 1:
                    reason += f", since too many words are unknown (coverage {coverage:.1%})"
                unscored[record["model"], record["senses"]] = reason
        return replace(
            self,
            records=[record for record in self if not np.isnan(record[metric])],
            similarities={v: s for v, s in self.similarities.items() if v not in unscored},
            left_out=self.left_out | unscored,
        )

    def tables(self) -> list[Table]:
        """Return the tables, whose cells are plain text for each format to escape."""
        return make_tables(self.scored())

    def notes(self) -> list[str]:
        """Return a line for each reason why models have no score, or none that is defined."""
        return gap_notes(self.scored())

    def baseline(self) -> tuple[str, float, Estimate]:
        """Return a plain baseline's description and score, and the best model's lead over it.

        The baseline is the share of words that both sides have, or the most frequent label.
        """
        return baseline(self.task, self.similarities[self._best_variant()])

    def worst_pairs(self, n_pairs: int = 5) -> list[Miss]:
        """Return the pairs that the best model ranks furthest from their target.

        Each has `first`, `second`, `target`, `prediction` and `explanation`. The last is None
        for a model that was cross-validated or has no `PhraseEncoder`.
        """
        variant = self._best_variant()
        is_plain = self.best is not None and not self.best["cross_validated"]
        pipeline = self.pipelines[variant] if is_plain else None
        return list(worst_pairs(self.task, self.similarities[variant], pipeline, n_pairs))

    def _best_variant(self) -> Variant:
        if (best := self.best) is None:
            raise ValueError(f"No model has a score on {self.name}.")
        return best["model"], best["senses"]

    def __iter__(self) -> Iterator[Record]:
        return iter(self.records)

    def __repr__(self) -> str:
        return f"<Evaluation of {self.name!r}: {len(self.records)} records>"


def make_records(
    task: Task,
    predictions: dict[Variant, np.ndarray],
    facts: dict[Variant, Record],
    unreadable: Collection[Variant],
) -> list[Record]:
    """A record for each model. Those that know too few words get no score, and test no other."""
    if not predictions:
        return []
    metric = task.metric
    measured = {variant: task.measure(values) for variant, values in predictions.items()}
    table = task.resample(np.array(list(predictions.values())))
    table = table[:, ~np.isnan(table).any(axis=0)]  # A score may be undefined on some resamples.
    resampled = {
        variant: scores
        for variant, scores in zip(predictions, table, strict=True)
        if variant not in unreadable and len(scores)
    }
    best = max(resampled, key=lambda variant: measured[variant][metric], default=None)

    def p_between(one: Variant, other: Variant | None) -> float | None:
        if one == other or one not in resampled or other not in resampled:
            return None
        return summarize(resampled[one] - resampled[other])[2]

    records = []
    for variant, entries in measured.items():
        model, senses = variant
        if variant in resampled:
            low, high, pvalue = summarize(resampled[variant])
        else:
            low, high, pvalue = np.nan, np.nan, None
            entries |= {key: np.nan for key in entries if key in (metric, *task.other_metrics)}
            entries |= {key: None for key in entries if key.startswith("p_")}
        record = {
            "dataset": task.name,
            "model": model,
            "senses": senses,
            "n_pairs": len(task.data),
            f"{metric}_low": low,
            f"{metric}_high": high,
            f"p_{metric}": pvalue,
            "p_senses": p_between(variant, (model, not senses)),
            "p_best": p_between(variant, best),
            **entries,
            **facts[variant],
        }
        first = "dataset", "model", "senses", metric, "rho_mean", "n_pairs", "coverage", "n_ratings"
        records.append({key: record[key] for key in first if key in record} | record)
    return records
