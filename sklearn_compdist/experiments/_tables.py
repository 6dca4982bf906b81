"""The papers' tables as cells of plain text, which each format then escapes for itself."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from sklearn_compdist._statistics import round_ties
from sklearn_compdist._wording import describe_variant, printable
from sklearn_compdist.metrics import high_low_test

if TYPE_CHECKING:
    from sklearn_compdist.experiments._evaluation import Evaluation

Record = dict[str, Any]
_FEW_PAIRS = 30


@dataclass(frozen=True)
class Table:
    """`groups` are the headings that span several columns, with the number that each spans."""

    title: str
    groups: list[tuple[str, int]]
    headers: list[str]
    rows: list[list[str]]
    human_rows: list[list[str]]
    notes: list[str]


def make_tables(evaluation: Evaluation) -> list[Table]:
    """The table of scores and, for a set with High and Low pairs, the table of their means."""
    name = printable(evaluation.name)
    if not evaluation.records:
        return [Table(f"{name}: no model applies", [], [], [], [], gap_notes(evaluation))]
    has_marks = evaluation.high is not None
    tables = [_scores(name, evaluation), *([_high_low(name, evaluation)] if has_marks else [])]
    has_senses = any(record["senses"] for record in evaluation)
    return tables if has_senses else list(map(_left_half, tables))


def _left_half(table: Table) -> Table:
    """The table without its columns for senses."""
    width = sum(span for _, span in table.groups[:2])
    return replace(
        table,
        groups=[("", span) for _, span in table.groups[:2]],
        headers=table.headers[:width],
        rows=[row[:width] for row in table.rows],
        human_rows=[row[:width] for row in table.human_rows],
    )


def gap_notes(evaluation: Evaluation) -> list[str]:
    notes, is_rho = [], evaluation.task.metric == "rho"
    if _is_constant(evaluation.ratings):
        target = "mean rating" if is_rho else "target"
        notes.append(f"All pairs have the same {target}, so the scores say nothing.")
    elif constant := [v for v, values in evaluation.similarities.items() if _is_constant(values)]:
        listed = ", ".join(describe_variant(*variant) for variant in constant)
        lead = "Scored as 0, since all similarities" if is_rho else "All predictions"
        notes.append(f"{lead} are equal: {listed}.")
    left_out = evaluation.left_out
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for (model, senses), reason in left_out.items():
        twin = model, not senses
        is_whole = twin not in evaluation.similarities and left_out.get(twin, reason) == reason
        names[printable(reason)][
            printable(model) if is_whole else describe_variant(model, senses)
        ] = None
    return notes + [f"Left out, {why}: {', '.join(models)}." for why, models in names.items()]


def _is_constant(values: np.ndarray) -> bool:
    return len(np.unique(round_ties(values) if values.dtype.kind == "f" else values)) == 1


def _by_model(evaluation: Evaluation) -> dict[str, list[Record | None]]:
    """Each model's ambiguous and disambiguated record."""
    models: dict[str, list[Record | None]] = defaultdict(lambda: [None, None])
    for record in evaluation:
        models[printable(record["model"])][record["senses"]] = record
    return models


def _scores(name: str, evaluation: Evaluation) -> Table:
    """The form of tables 1 to 4 of Kartsaklis & Sadrzadeh (2013)."""
    metric, first = evaluation.task.metric, evaluation.records[0]
    others = evaluation.task.other_metrics
    columns = [metric, "95% interval", *(key.replace("_", " ") for key in others)]

    def cells(record: Record | None) -> list[str]:
        if record is None:
            return [""] * len(columns)
        interval = f"[{record[f'{metric}_low']:.2f}, {record[f'{metric}_high']:.2f}]"
        return [f"{record[metric]:.3f}", interval, *(f"{record[key]:.3f}" for key in others)]

    rows = []
    for model, (plain, sensed) in _by_model(evaluation).items():
        mark, p = ("", "")
        if plain and sensed:
            mark, p = (
                _mark(sensed[metric] - plain[metric], sensed["p_senses"]),
                _p(sensed["p_senses"]),
            )
        rows.append([model, *cells(plain), mark, *cells(sensed), p])

    human_rows = []
    if first.get("agreement") is not None:
        means = first["agreement_mean"]
        agreement = [f"{first['agreement']:.3f}", "", "" if means is None else f"{means:.3f}"]
        human_rows.append(["human agreement", *agreement, "", *agreement, ""])
    title = f"{name}: {first['n_pairs']:,} pairs"
    if "n_ratings" in first:
        title += f", {first['n_ratings']:,} ratings"
    if shares := [record["coverage"] for record in evaluation if record["coverage"] is not None]:
        title += f", coverage {min(shares):.1%}"
    return Table(
        title,
        [("", 1), ("ambiguous", len(columns)), ("", 1), ("disambiguated", len(columns)), ("", 1)],
        ["model", *columns, "", *columns, "p"],
        rows,
        human_rows,
        [*_best_note(evaluation), *_cautions(evaluation), *gap_notes(evaluation)],
    )


def _mark(gain: float, pvalue: float) -> str:
    return "=" if gain == 0 else ("<" if gain > 0 else ">") * (2 if pvalue < 0.001 else 1)


def _p(pvalue: float) -> str:
    return "<0.001" if pvalue < 0.001 else f"{pvalue:.3f}"


def _best_note(evaluation: Evaluation) -> list[str]:
    best, metric = evaluation.best, evaluation.task.metric
    assert best is not None
    # On short phrases several models are one formula, and have one score.
    rivals = [r for r in evaluation if r["model"] != best["model"] and r[metric] != best[metric]]
    if not rivals:
        return []
    second = max(rivals, key=lambda record: record[metric])
    p = "p < 0.001" if second["p_best"] < 0.001 else f"p = {second['p_best']:.3f}"
    names = [describe_variant(record["model"], record["senses"]) for record in (best, second)]
    return [f"Best: {names[0]}. Against the next model, {names[1]}: {p}."]


def _cautions(evaluation: Evaluation) -> list[str]:
    record, cautions = evaluation.records[0], []
    if learners := [printable(r["model"]) for r in evaluation if r["cross_validated"]]:
        cautions.append(f"Scored on out-of-fold predictions: {', '.join(learners)}.")
    if shares := {printable(r["model"]): r["fallback"] for r in evaluation if r["fallback"]}:
        listed = ", ".join(f"{model} {share:.1%}" for model, share in shares.items())
        cautions.append(f"Pairs with a part that fell back on a mixture: {listed}.")
    if record.get("n_ratings") == record["n_pairs"]:
        cautions.append("Each pair has one rating, so rho equals rho mean.")
    elif "agreement" in record and record["agreement"] is None:
        cautions.append("No human agreement: it needs named raters who share three pairs or more.")
    if record["n_pairs"] < _FEW_PAIRS:
        cautions.append(f"With under {_FEW_PAIRS} pairs, intervals and p-values are rough.")
    return cautions


def _high_low(name: str, evaluation: Evaluation) -> Table:
    """The form of table 2 of Mitchell & Lapata (2008)."""

    def cells(record: Record | None) -> list[str]:
        if record is None:
            return [""] * 4
        stars = "*" * ((record["p_rho"] < 0.05) + (record["p_rho"] < 0.01))
        means = f"{record['high_mean']:.2f}", f"{record['low_mean']:.2f}"
        return [*means, _p(record["p_high_low"]), f"{record['rho']:.2f}{stars}"]

    human = high_low_test(evaluation.high, evaluation.ratings)
    agreement = evaluation.records[0]["agreement"]
    bound = [f"{human.high:.2f}", f"{human.low:.2f}", _p(human.pvalue)]
    bound.append("" if agreement is None else f"{agreement:.2f}")
    return Table(
        f"{name}: mean similarity of High and Low pairs",
        [("", 1), ("ambiguous", 4), ("disambiguated", 4)],
        ["model", *["High", "Low", "p", "rho"] * 2],
        [[model, *cells(a), *cells(b)] for model, (a, b) in _by_model(evaluation).items()],
        [["upper bound", *bound, *bound]],
        [
            "p: rank-sum test of High against Low. Stars: rho is not 0, * p < 0.05, ** p < 0.01.",
            "upper bound: the people's mean ratings and their agreement.",
        ],
    )
