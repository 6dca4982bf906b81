"""Wording that tables, plots and commands share."""


def printable(text: str) -> str:
    """Users' text with no control character that a terminal would act on."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def describe_variant(model: str, senses: bool) -> str:
    return f"{printable(model)} {'with' if senses else 'without'} senses"
