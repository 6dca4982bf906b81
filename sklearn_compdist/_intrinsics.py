"""Tell numba the processor's instructions for the functions in `_bytes`."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable

from sklearn_compdist._bytes import BLOCK, block_masks, load_word, lowest_bit, prefetch

_WORD = ir.IntType(64)
_BYTES = ir.VectorType(ir.IntType(8), BLOCK)

type_callable(load_word)(lambda _: lambda data, start: types.uint64(data, types.int64))
type_callable(block_masks)(
    lambda _: lambda data, start: types.UniTuple(types.int64, 3)(data, types.int64)
)
type_callable(lowest_bit)(lambda _: lambda mask: types.int64(types.int64))
type_callable(prefetch)(lambda _: lambda data, index: types.void(data, types.int64))


def _address(context: Any, builder: Any, signature: Any, args: Any, kind: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), kind.as_pointer())


@lower_builtin(load_word, types.Array, types.int64)
def _load_word(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(_address(context, builder, signature, args, _WORD), align=1)


@lower_builtin(block_masks, types.Array, types.int64)
def _block_masks(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    block = builder.load(_address(context, builder, signature, args, _BYTES), align=1)
    masks = [
        builder.bitcast(builder.icmp_unsigned(test, block, _BYTES([byte] * BLOCK)), _WORD)
        for test, byte in [("==", ord("\n")), ("==", ord("\t")), (">", 127)]
    ]
    return context.make_tuple(builder, signature.return_type, masks)


@lower_builtin(lowest_bit, types.int64)
def _lowest_bit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.cttz(args[0], ir.IntType(1)(0))


@lower_builtin(prefetch, types.Array, types.int64)
def _prefetch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address = _address(context, builder, signature, args, ir.IntType(8))
    read, keep, is_data = map(ir.IntType(32), (0, 3, 1))
    kind = ir.FunctionType(ir.VoidType(), [address.type, *[read.type] * 3])
    function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
    builder.call(function, [address, read, keep, is_data])
    return context.get_dummy_value()
