"""Results as text for a terminal."""

from collections import defaultdict
from collections.abc import Sequence
from textwrap import shorten
from typing import Any

from sklearn.utils import Bunch
from tabulate import tabulate

from sklearn_compdist.senses import Sense

LEGEND = """\
rho: Spearman's correlation with every individual rating, as in the papers.
rho mean: with each pair's mean rating, which reads higher.
coverage: the share of pairs whose words all have vectors. The others are scored too."""


def printable(text: str) -> str:
    """Users' text with no control character that a terminal would act on."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def format_results(rated: Bunch, records: list[dict[str, Any]], models: Sequence[str]) -> str:
    """One table for a rated set: each model ambiguous beside disambiguated."""
    if not records:
        return f"{printable(rated.name)}: none of the models has a meaning for these phrases."
    rows: dict[str, list[str]] = defaultdict(list)
    for record in records:
        rows[record["model"]] += [f"{record['rho']:.3f}", f"{record['rho_mean']:.3f}"]
    headers = ["\nmodel", "ambiguous\nrho", "\nrho mean", "disambiguated\nrho", "\nrho mean"]
    table = tabulate(
        [[model, *cells] for model, cells in rows.items()],
        headers,
        disable_numparse=True,
        colalign=("left", *["right"] * 4),
    )
    if left_out := [model for model in models if model not in rows]:
        table += f"\nNo meaning for these phrases: {', '.join(left_out)}."
    return (
        f"{printable(rated.name)}: {records[0]['n_pairs']} pairs, {len(rated.target):,} ratings, "
        f"coverage {min(record['coverage'] for record in records):.1%}\n{table}"
    )


def format_senses(senses: list[Sense]) -> str:
    """Each sense of a word with its size, typical context words and examples."""
    if not senses:
        return "The word has no contexts, and so no senses."
    lines = [f"{senses[0].word}: {len(senses)} sense{'s' * (len(senses) > 1)}"]
    for sense in senses:
        words = ", ".join(word.rpartition("/")[0] or word for word in sense.context_words)
        lines.append(f"  {sense.label}. {sense.size:,} contexts: {words}")
        lines += [f"       {shorten(example, 160)}" for example in sense.examples]
    return "\n".join(map(printable, lines))
