"""Numba primitives that look at many bytes at once, or ahead.

They take a contiguous array and check no bounds. Like numba, they assume a little-endian
processor.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types

from sklearn_compdist._kernels import kernel

BLOCK = 64

# Numba's annotations do not drop the typing context from an intrinsic's parameters.
intrinsic: Any = extending.intrinsic

leaf = kernel(forceinline=True)  # For a small function that is called in a hot loop.

_WORD = ir.IntType(64)
_BYTES = ir.VectorType(ir.IntType(8), BLOCK)


def _load(context: Any, builder: Any, signature: Any, args: Any, kind: Any = _WORD) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.load(builder.bitcast(builder.gep(data, [args[1]]), kind.as_pointer()), align=1)


@intrinsic
def load_word(_: Any, data: Any, start: Any) -> Any:
    """Return the 8 bytes at `start` as a uint64."""
    return types.uint64(data, types.int64), _load


@intrinsic
def block_masks(_: Any, data: Any, start: Any) -> Any:
    """Return bit masks of the newlines, tabs and non-ASCII bytes in the `BLOCK` at `start`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        block = _load(context, builder, signature, args, _BYTES)
        masks = [
            builder.bitcast(builder.icmp_unsigned(test, block, _BYTES([byte] * BLOCK)), _WORD)
            for test, byte in [("==", ord("\n")), ("==", ord("\t")), (">", 127)]
        ]
        return context.make_tuple(builder, signature.return_type, masks)

    return types.UniTuple(types.int64, 3)(data, types.int64), generate


@intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    """Return the index of the lowest set bit, or 64 if there is none."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(0))

    return types.int64(types.int64), generate


@intrinsic
def prefetch(_: Any, data: Any, index: Any) -> Any:
    """Start loading `data[index]` into the processor's cache. Any index is safe."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), ir.IntType(8).as_pointer())
        read, keep, is_data = map(ir.IntType(32), (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[read.type] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, read, keep, is_data])

    return types.void(data, types.int64), generate
