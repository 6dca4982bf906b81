"""Word vectors."""

from sklearn_compdist.space._base import Space
from sklearn_compdist.space._count_space import CountSpace
from sklearn_compdist.space._joined import JoinedSpace
from sklearn_compdist.space._pretrained import PretrainedSpace, as_space

__all__ = ["CountSpace", "JoinedSpace", "PretrainedSpace", "Space", "as_space"]
