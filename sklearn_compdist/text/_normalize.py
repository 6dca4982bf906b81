"""Give the ways of typing one word the same spelling."""

import unicodedata

# Ligatures and full-width letters. NFKC as a whole would also turn "m²" into "m2".
_PRESENTATION_FORMS = [*range(0xFB00, 0xFB18), *range(0xFF01, 0xFF5F), *map(ord, "Ĳĳ")]
_REPLACEMENTS = {
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in _PRESENTATION_FORMS},
    **dict.fromkeys(map(ord, "’‘ʼ＇"), "'"),
    **dict.fromkeys(map(ord, "‐‑"), "-"),
    # The soft hyphen, spaces of no width and the marks of writing direction.
    **dict.fromkeys(map(ord, "\u00ad\u200b\u2060\ufeff\u200e\u200f"), ""),
}


def normalize(text: str) -> str:
    """Straighten apostrophes, drop soft hyphens, spell out ligatures and compose accents.

    Parameters
    ----------
    text : str

    Returns
    -------
    str

    Examples
    --------
    >>> from sklearn_compdist.text import normalize
    >>> normalize("O’Neill’s ﬁeld")
    "O'Neill's field"
    """
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text.translate(_REPLACEMENTS))


def fold(text: str) -> str:
    """Give the spelling under which a word is kept: normalised, and in lower case.

    Parameters
    ----------
    text : str

    Returns
    -------
    str

    Examples
    --------
    >>> from sklearn_compdist.text import fold
    >>> fold("İnek")
    'inek'
    """
    if text.isascii():
        return text.lower()
    # Python lowers the Turkish İ to an i with a second dot on top.
    return unicodedata.normalize("NFC", normalize(text).lower().replace("i\u0307", "i"))
