"""Word vectors."""

from sklearn_compdist.space._base import Space
from sklearn_compdist.space._count_space import CountSpace
from sklearn_compdist.space._joined import JoinedSpace
from sklearn_compdist.space._pretrained import PretrainedSpace, as_space

# isort: split
# Building blocks for the other subpackages, which the API reference leaves out.
from sklearn_compdist.space._base import StaysFitted as StaysFitted
from sklearn_compdist.space._keys import KeyIndex as KeyIndex
from sklearn_compdist.space._parameter import fit_space as fit_space
from sklearn_compdist.space._vector_sources import is_keyed_vectors as is_keyed_vectors
from sklearn_compdist.space._weighting import weigh as weigh

__all__ = ["CountSpace", "JoinedSpace", "PretrainedSpace", "Space", "as_space"]
