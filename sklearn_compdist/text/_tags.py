"""The parts of speech of Universal Dependencies."""

TAGS = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON"),
    *("PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)
CONTENT_TAGS = ("NOUN", "VERB", "ADJ", "ADV")
