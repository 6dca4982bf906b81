"""Find the word that a token of running text stands for."""

from sklearn_compdist.corpus import WordIndex
from sklearn_compdist.space import Space


def find_form(index: WordIndex | None, space: Space, form: str, tag: str | None) -> int:
    """The row of the word with this tag that most often has this form; or of any other tag."""
    if index is not None and index.is_tagged:
        rows, ids = space.corpus_rows(index), index.ids_by_form(form)
        known = [id_ for id_ in ids if rows[id_] >= 0]
        if known:
            return int(rows[next((id_ for id_ in known if index.word_tags[id_] == tag), known[0])])
    # The tokeniser takes the last stop off "U.S.".
    readings = [(form, tag), (form, None), *([(f"{form}.", None)] if "." in form else [])]
    return next((row for reading in readings if (row := space.find(*reading)) >= 0), -1)
