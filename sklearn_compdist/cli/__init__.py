"""The `compdist` command."""

from sklearn_compdist.cli._main import main

__all__ = ["main"]
