"""Senses as text for a terminal."""

from textwrap import shorten

from sklearn_compdist._wording import printable
from sklearn_compdist.senses import Sense


def format_senses(senses: list[Sense]) -> str:
    """Each sense of a word with its size, typical context words and examples."""
    if not senses:
        return "The word has no contexts, and so no senses."
    lines = [f"{senses[0].word.removesuffix('/X')}: {len(senses)} sense{'s' * (len(senses) > 1)}"]
    for sense in senses:
        words = ", ".join(word.rpartition("/")[0] or word for word in sense.context_words)
        lines.append(f"  {sense.label}. {sense.size:,} contexts: {words}")
        lines += [f"       {shorten(example, 160)}" for example in sense.examples]
    return "\n".join(map(printable, lines))
