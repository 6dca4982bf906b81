"""Results as plain text, CSV and LaTeX."""

import csv
import io
import math
from collections.abc import Iterable
from typing import Any

from tabulate import SEPARATING_LINE, tabulate

from sklearn_compdist.experiments._evaluation import Evaluation, Record, only_scored
from sklearn_compdist.experiments._tables import LEGEND, Table, make_tables, printable

_N_WORDS = 10
_LATEX_SPECIALS = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        # These would be read as arguments after \\ or \caption.
        "[": "{[}",
        "]": "{]}",
    }
)
_LATEX_CELLS = {"<<": r"$\ll$", ">>": r"$\gg$", "rho": r"$\rho$", "rho mean": r"$\rho$ mean"}


def _listed(evaluations: Evaluation | Iterable[Evaluation]) -> list[Evaluation]:
    return [evaluations] if isinstance(evaluations, Evaluation) else list(evaluations)


def plain_records(evaluations: Evaluation | Iterable[Evaluation]) -> list[Record]:
    """The records with None for NaN, which is null in JSON and an empty cell in CSV."""
    return [
        {key: None if isinstance(v, float) and math.isnan(v) else v for key, v in record.items()}
        for evaluation in _listed(evaluations)
        for record in evaluation
    ]


def to_text(evaluations: Evaluation | Iterable[Evaluation]) -> str:
    """Return the tables as `compdist evaluate` prints them.

    Parameters
    ----------
    evaluations : Evaluation or list of Evaluation

    Returns
    -------
    str

    Examples
    --------
    >>> from sklearn_compdist.datasets import make_corpus, make_ratings
    >>> from sklearn_compdist.experiments import evaluate, to_text
    >>> result = evaluate(make_corpus().corpus, make_ratings(per_rater=True), models=["additive"])
    >>> print(to_text(result))
    synthetic-svo: ... pairs, ... ratings, coverage 100.0%
    ...
    """
    blocks = []
    for evaluation in _listed(evaluations):
        scores, *others = map(_text, make_tables(only_scored(evaluation)))
        if words := evaluation.unknown_words:
            more = f" and {len(words) - _N_WORDS:,} more" if len(words) > _N_WORDS else ""
            scores += f"\nNo vector: {printable(', '.join(words[:_N_WORDS]))}{more}."
        blocks += [scores, *others]
    return "\n\n".join(blocks)


def _text(table: Table) -> str:
    if not table.rows:
        return "\n".join([table.title, *table.notes])
    human_rows = [SEPARATING_LINE, *table.human_rows] if table.human_rows else []
    body = tabulate([*table.rows, *human_rows], table.headers, disable_numparse=True)
    # The rule under the headers has a run of dashes for each column.
    widths = iter(len(rule) + 2 for rule in body.splitlines()[1].split())
    groups = [label.ljust(sum(next(widths) for _ in range(n))) for label, n in table.groups]
    return "\n".join([table.title, "".join(groups).rstrip(), body, *table.notes])


def to_csv(evaluations: Evaluation | Iterable[Evaluation]) -> str:
    """Return the records as CSV, with a row for each and all digits.

    Text that a spreadsheet would run as a formula gets a leading apostrophe. A score that
    is undefined gets an empty cell.

    Parameters
    ----------
    evaluations : Evaluation or list of Evaluation

    Returns
    -------
    str

    Examples
    --------
    >>> from sklearn_compdist.datasets import make_corpus, make_ratings
    >>> from sklearn_compdist.experiments import evaluate, to_csv
    >>> result = evaluate(make_corpus().corpus, make_ratings(per_rater=True), models=["additive"])
    >>> print(to_csv(result))
    "dataset","model","senses","rho",...
    "synthetic-svo","additive",False,...
    """
    records = plain_records(evaluations)
    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows(records[:1])  # The keys.
    writer.writerows(map(_inert, record.values()) for record in records)
    return output.getvalue()


def _inert(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def to_latex(evaluations: Evaluation | Iterable[Evaluation]) -> str:
    r"""Return the tables as LaTeX `table` environments, which need no package.

    Parameters
    ----------
    evaluations : Evaluation or list of Evaluation

    Returns
    -------
    str

    Examples
    --------
    >>> from sklearn_compdist.datasets import make_corpus, make_ratings
    >>> from sklearn_compdist.experiments import evaluate, to_latex
    >>> result = evaluate(make_corpus().corpus, make_ratings(per_rater=True), models=["additive"])
    >>> to_latex(result).count(r"\begin{tabular}")
    2
    """
    legend = "\n".join(f"% {line}" for line in LEGEND)
    tables = [
        table
        for evaluation in _listed(evaluations)
        for table in make_tables(only_scored(evaluation))
    ]
    return "\n\n".join([legend, *map(_latex, tables)]) + "\n"


def _latex(table: Table) -> str:
    def row(cells: list[str]) -> str:
        escaped = (_LATEX_CELLS.get(cell) or cell.translate(_LATEX_SPECIALS) for cell in cells)
        return " & ".join(escaped) + r" \\"

    groups = [rf"\multicolumn{{{n}}}{{c}}{{{label}}}" for label, n in table.groups]
    tabular = [
        r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\begin{{tabular}}{{{'l' * len(table.headers)}}}",
        r"\hline",
        " & ".join(groups) + r" \\",
        row(table.headers),
        r"\hline",
        *map(row, table.rows),
        r"\hline",
        *(row(cells) + r" \hline" for cells in table.human_rows),
        r"\end{tabular}",
    ]
    caption = " ".join([f"{table.title}.", *table.notes]).translate(_LATEX_SPECIALS)
    body = tabular if table.rows else []
    return "\n".join([r"\begin{table}", *body, rf"\caption{{{caption}}}", r"\end{table}"])
