"""Three machine instructions that numba has no name for. Like kernels, they check no bounds."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _address(context: Any, builder: Any, signature: Any, arguments: Any, bits: int) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), ir.IntType(bits).as_pointer())


def _load(typing_context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, 64), align=1)

    return types.int64(array, types.int64), emit


def _store(typing_context: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments, 64), align=1)

    return types.none(array, types.int64, types.int64), emit


def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, number = _address(context, builder, signature, arguments, 8), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, keep_near, as_data = number(0), number(3), number(1)
        builder.call(function, [address, for_reading, keep_near, as_data])

    return types.none(array, types.int64), emit


# load8(array, i) and store8(array, i, value): eight bytes from item i on, as one little-endian int.
load8: Any = intrinsic(_load)
store8: Any = intrinsic(_store)
# prefetch(array, i): start fetching item i into the cache. Any index is safe.
prefetch: Any = intrinsic(_prefetch)
