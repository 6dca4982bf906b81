"""Fonts for words in scripts that matplotlib's own font lacks."""

from collections.abc import Sequence
from typing import Any


def use_fonts_with_glyphs(texts: Sequence[Any]) -> None:
    """Let matplotlib Texts fall back on the installed fonts that have their missing letters."""
    from matplotlib import font_manager

    def lacking(letters: set[str], properties: Any) -> set[str]:
        font = font_manager.get_font(font_manager.findfont(properties))
        return {letter for letter in letters if not font.get_char_index(ord(letter))}

    letters = {letter for text in texts for letter in text.get_text() if not letter.isascii()}
    if not letters:
        return
    missing, families = lacking(letters, texts[0].get_fontproperties()), []
    regular = (
        f for f in font_manager.fontManager.ttflist if (f.style, f.weight) == ("normal", 400)
    )
    # "Last Resort" has a placeholder for every letter.
    names = {font.name for font in regular if not font.name.startswith("Last Resort")}
    for name in sorted(names, key=lambda name: ("Sans" not in name, name)):
        if (
            missing
            and (rest := lacking(missing, font_manager.FontProperties(family=[name]))) != missing
        ):
            missing = rest
            families.append(name)
    for text in texts:
        text.set_fontfamily([*text.get_fontfamily(), *families])
