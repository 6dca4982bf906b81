"""The papers' tables as cells of plain text, which each format then escapes for itself."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from sklearn_compdist.experiments._evaluation import Evaluation, Record
from sklearn_compdist.metrics import high_low_test
from sklearn_compdist.metrics._scorers import round_ties

LEGEND = (
    "rho: Spearman's correlation with every individual rating, as in the papers.",
    "rho mean: with each pair's mean rating, which reads higher.",
    "<< and >>: senses change rho with p < 0.001. < and >: only the direction; see p.",
    "Intervals and p-values resample the pairs. None is corrected for multiple tests.",
    "human agreement: the mean rho of each rater with the other raters.",
    "coverage: the share of pairs whose words all have vectors. The others are scored too.",
)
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


def printable(text: str) -> str:
    """Users' text with no control character that a terminal would act on."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def describe_variant(model: str, senses: bool) -> str:
    return f"{model} {'with' if senses else 'without'} senses"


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
    """A line for each reason why models have no score, or none that is defined."""
    notes = []
    if _is_constant(evaluation.ratings):
        notes.append("All pairs have the same mean rating, so the scores say nothing.")
    elif constant := [v for v, values in evaluation.similarities.items() if _is_constant(values)]:
        listed = ", ".join(describe_variant(*variant) for variant in constant)
        notes.append(f"Scored as 0, since all similarities are equal: {listed}.")
    left_out = evaluation.left_out
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for (model, senses), reason in left_out.items():
        is_whole = left_out.get((model, not senses)) == reason
        names[reason][model if is_whole else describe_variant(model, senses)] = None
    return notes + [f"Left out, {why}: {', '.join(models)}." for why, models in names.items()]


def _is_constant(values: np.ndarray) -> bool:
    return np.ptp(round_ties(values)) == 0


def _by_model(evaluation: Evaluation) -> dict[str, list[Record | None]]:
    """Each model's ambiguous and disambiguated record."""
    models: dict[str, list[Record | None]] = defaultdict(lambda: [None, None])
    for record in evaluation:
        models[record["model"]][record["senses"]] = record
    return models


def _scores(name: str, evaluation: Evaluation) -> Table:
    """The form of tables 1 to 4 of Kartsaklis & Sadrzadeh (2013)."""

    def cells(record: Record | None) -> list[str]:
        if record is None:
            return [""] * 3
        interval = f"[{record['rho_low']:.2f}, {record['rho_high']:.2f}]"
        return [f"{record['rho']:.3f}", interval, f"{record['rho_mean']:.3f}"]

    rows = []
    for model, (plain, sensed) in _by_model(evaluation).items():
        mark, p = ("", "")
        if plain and sensed:
            mark, p = _mark(plain, sensed), _p(sensed["p_senses"])
        rows.append([model, *cells(plain), mark, *cells(sensed), p])

    first = evaluation.records[0]
    human_rows = []
    if first["agreement"] is not None:
        means = first["agreement_mean"]
        agreement = [f"{first['agreement']:.3f}", "", "" if means is None else f"{means:.3f}"]
        human_rows.append(["human agreement", *agreement, "", *agreement, ""])
    coverage = min(record["coverage"] for record in evaluation)
    columns = ["rho", "95% interval", "rho mean"]
    return Table(
        f"{name}: {first['n_pairs']:,} pairs, {first['n_ratings']:,} ratings, "
        f"coverage {coverage:.1%}",
        [("", 1), ("ambiguous", 3), ("", 1), ("disambiguated", 3), ("", 1)],
        ["model", *columns, "", *columns, "p"],
        rows,
        human_rows,
        [*_best_note(evaluation), *_cautions(first), *gap_notes(evaluation)],
    )


def _mark(plain: Record, sensed: Record) -> str:
    if plain["rho"] == sensed["rho"]:
        return "="
    sign = "<" if plain["rho"] < sensed["rho"] else ">"
    return sign * 2 if sensed["p_senses"] < 0.001 else sign


def _p(pvalue: float) -> str:
    return "<0.001" if pvalue < 0.001 else f"{pvalue:.3f}"


def _best_note(evaluation: Evaluation) -> list[str]:
    best = evaluation.best
    assert best is not None
    # On short phrases several models are one formula, and have one score.
    rivals = [r for r in evaluation if r["model"] != best["model"] and r["rho"] != best["rho"]]
    if not rivals:
        return []
    second = max(rivals, key=lambda record: record["rho"])
    p = "p < 0.001" if second["p_best"] < 0.001 else f"p = {second['p_best']:.3f}"
    names = [describe_variant(record["model"], record["senses"]) for record in (best, second)]
    return [f"Best: {names[0]}. Against the next model, {names[1]}: {p}."]


def _cautions(record: Record) -> list[str]:
    cautions = []
    if record["n_ratings"] == record["n_pairs"]:
        cautions.append("Each pair has one rating, so rho equals rho mean.")
    elif record["agreement"] is None:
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
