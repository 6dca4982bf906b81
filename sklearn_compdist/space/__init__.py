"""Word vectors."""

from sklearn_compdist.space._base import Space
from sklearn_compdist.space._count_space import CountSpace
from sklearn_compdist.space._pretrained import PretrainedSpace, as_space

__all__ = ["CountSpace", "PretrainedSpace", "Space", "as_space"]
