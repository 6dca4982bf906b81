"""Results as plain text, CSV and LaTeX."""

import csv
import io
import math
from collections.abc import Iterable
from typing import Any

from tabulate import SEPARATING_LINE, tabulate

from sklearn_compdist._wording import printable
from sklearn_compdist.experiments._evaluation import Evaluation
from sklearn_compdist.experiments._tables import Record, Table

_LEGEND = (
    "<< and >>: senses change the score with p < 0.001. < and >: only the direction; see p.",
    "Intervals and p-values resample the pairs. None is corrected for multiple tests.",
    "coverage: the share of pairs whose words all have vectors. The others are scored too.",
)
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


def legend(evaluations: Evaluation | Iterable[Evaluation]) -> list[str]:
    """Return the lines that explain the tables of one evaluation or of several."""
    lines = [printable(line) for result in _listed(evaluations) for line in result.task.legend]
    return [*dict.fromkeys(lines), *_LEGEND]


def to_records(evaluations: Evaluation | Iterable[Evaluation]) -> list[Record]:
    """Return the records of one evaluation or of several, with None for NaN, as JSON needs."""
    return [
        {key: None if isinstance(v, float) and math.isnan(v) else v for key, v in record.items()}
        for evaluation in _listed(evaluations)
        for record in evaluation
    ]


def to_text(evaluations: Evaluation | Iterable[Evaluation]) -> str:
    """Return the tables of one evaluation or of several, as `compdist evaluate` prints them."""
    blocks = []
    for evaluation in _listed(evaluations):
        scores, *others = map(_text, evaluation.tables())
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
    """Return the records of one evaluation or of several as CSV, with all digits.

    Text that a spreadsheet would run as a formula gets a leading apostrophe. A score that
    is undefined, or belongs to another task, gets an empty cell.
    """
    records = to_records(evaluations)
    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    if keys := list(dict.fromkeys(key for record in records for key in record)):
        writer.writerow(map(_inert, keys))
    writer.writerows([_inert(record.get(key)) for key in keys] for record in records)
    return output.getvalue()


def _inert(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def to_latex(evaluations: Evaluation | Iterable[Evaluation]) -> str:
    r"""Return the tables of one evaluation or of several as LaTeX that needs no package."""
    evaluations = _listed(evaluations)
    comments = "\n".join(f"% {line}" for line in legend(evaluations))
    tables = [_latex(table) for evaluation in evaluations for table in evaluation.tables()]
    return "\n\n".join([comments, *tables]) + "\n"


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
