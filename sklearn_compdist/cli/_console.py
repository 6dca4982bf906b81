"""Print to a console whose encoding may lack some letters."""

import json
import sys
from io import TextIOWrapper
from typing import Any


def escape_missing_letters() -> None:
    """Make standard output write an escape where it would fail, as standard error does."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def print_json(value: Any) -> None:
    """Print JSON in UTF-8, which its standard demands whatever the console's encoding is."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    print(json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False))
