"""Tensor builders: each turns the uses of one word into a tensor."""

from sklearn_compdist.tensors._base import TensorBuilder
from sklearn_compdist.tensors._per_sense import PerSenseTensor
from sklearn_compdist.tensors._regression import RegressionTensor
from sklearn_compdist.tensors._relational import KroneckerTensor, RelationalTensor

# isort: split
# Building blocks for the other subpackages, which the API reference leaves out.
from sklearn_compdist.tensors._base import Contexts as Contexts
from sklearn_compdist.tensors._factored import BLOCK_ELEMENTS as BLOCK_ELEMENTS
from sklearn_compdist.tensors._factored import FactoredTensor as FactoredTensor
from sklearn_compdist.tensors._per_sense import factors_of as factors_of
from sklearn_compdist.tensors._per_sense import fit_builder as fit_builder
from sklearn_compdist.tensors._per_sense import pool_senses as pool_senses
from sklearn_compdist.tensors._per_sense import uses_of_sense as uses_of_sense
from sklearn_compdist.tensors._ridge import check_strength as check_strength
from sklearn_compdist.tensors._ridge import is_number as is_number
from sklearn_compdist.tensors._ridge import ridge as ridge

__all__ = [
    "KroneckerTensor",
    "PerSenseTensor",
    "RegressionTensor",
    "RelationalTensor",
    "TensorBuilder",
]
