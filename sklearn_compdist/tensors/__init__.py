"""Tensor builders: each turns the uses of one word into a tensor."""

from sklearn_compdist.tensors._base import TensorBuilder
from sklearn_compdist.tensors._per_sense import PerSenseTensor
from sklearn_compdist.tensors._regression import RegressionTensor
from sklearn_compdist.tensors._relational import KroneckerTensor, RelationalTensor

__all__ = [
    "KroneckerTensor",
    "PerSenseTensor",
    "RegressionTensor",
    "RelationalTensor",
    "TensorBuilder",
]
