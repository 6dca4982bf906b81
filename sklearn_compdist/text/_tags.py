"""The parts of speech of Universal Dependencies."""

TAGS = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON"),
    *("PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)
CONTENT_TAGS = ("NOUN", "VERB", "ADJ", "ADV")


def without_tag(word: str) -> str:
    """The "draw" of "draw/VERB". A word such as "km/h" stays whole."""
    stem, _, tag = word.rpartition("/")
    return stem if stem and tag.upper() in TAGS else word
