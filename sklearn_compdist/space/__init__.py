"""Word vectors."""

from sklearn_compdist.space._base import Space
from sklearn_compdist.space._count_space import CountSpace

__all__ = ["CountSpace", "Space"]
