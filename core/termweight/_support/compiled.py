"""How the hot loops are compiled. Every use of numba's internals is in this module.

Kernels allocate nothing and check no bounds: their callers size every array. That keeps them
quick to compile and lets them run without the GIL. They avoid `min`, `max` and `int`, which numba
compiles as functions of their own.
"""

import hashlib
import inspect
import pickle
import secrets
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, cast

import llvmlite
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from numba.extending import intrinsic
from numba.misc.appdirs import user_cache_dir

from termweight._support.caching import resolve_globals

type Kernel = Callable[..., Any]

# Indexing with an unsigned number spares numba's test for a negative index.
at: Any = np.uint64
# numba needs each variable to keep one type, and mypy needs that type to pass for `int`.
int64: Any = np.int64

_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "no_rewrites": True,
    "_nrt": False,
}

_CHECKSUM_BYTES = 32


def kernel(function: Kernel) -> Kernel:
    """Compile on first call, and keep the result on disk if any cache folder is writable."""
    resolve_globals(function)  # numba can't see through a lazy import
    compiled = numba.njit(**_OPTIONS)(function)
    if not numba.config.DISABLE_JIT:
        compiled._cache = _Cache(function)
    return cast(Kernel, compiled)


def _resolve_numbas_imports() -> None:
    """numba registers implementations as it is imported, so none of its imports may stay lazy."""
    done: set[str] = set()
    while names := {name for name in [*sys.modules] if name.partition(".")[0] == "numba"} - done:
        for module in map(sys.modules.__getitem__, sorted(names)):
            for name in list(vars(module)):
                getattr(module, name)
        done |= names


class _Cache(NullCache):  # type: ignore[misc]
    """Keeps a kernel's machine code on disk, for as long as all that went into it is unchanged.

    numba's own cache misses a change to a constant in another file, fails on a damaged file or a
    full disk, and won't read from a folder that it can't write to. Here a file that is stale,
    damaged or out of reach only means that the kernel is compiled again. A file holds a checksum
    of the source and the machine code, then the pickled machine code.
    """

    def __init__(self, function: Kernel) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        for path in self._paths(signature, context.codegen()):
            try:
                stored = path.read_bytes()
            except OSError:
                continue
            checksum, pickled = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if checksum == self._checksum(pickled):
                return CompileResult._rebuild(context, *pickle.loads(pickled))
        context.refresh()  # imports the rest of numba
        _resolve_numbas_imports()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        """Write into the first folder that takes the file, if any does."""
        if result.library.has_dynamic_globals:
            return
        pickled = dumps(result._reduce())
        for path in self._paths(signature, result.codegen):
            unfinished = path.with_suffix(f".{secrets.token_hex(4)}.tmp")
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                try:
                    unfinished.write_bytes(self._checksum(pickled) + pickled)
                    unfinished.replace(path)
                    return
                finally:
                    unfinished.unlink(missing_ok=True)

    def _paths(self, signature: Any, codegen: Any) -> list[Path]:
        function, config = self._function, numba.config
        folders = [
            Path(function.__code__.co_filename).with_name("__pycache__"),
            Path(user_cache_dir("termweight", appauthor=False)),
        ]
        if config.CACHE_DIR:
            folders = [Path(config.CACHE_DIR, "termweight")]
        compiler = numba.__version__, llvmlite.__version__, _OPTIONS, config.BOUNDSCHECK, config.OPT
        variant = signature, codegen.magic_tuple(), compiler, sys.implementation.cache_tag
        digest = hashlib.sha256(repr(variant).encode()).hexdigest()[:16]
        name = f"{function.__module__}.{function.__name__}.{digest}.nbc"
        return [folder / name for folder in folders]

    def _checksum(self, pickled: bytes) -> bytes:
        return hashlib.sha256(_fingerprint(self._function) + pickled).digest()


def _fingerprint(function: Any) -> bytes:
    """A hash of a function's code, and of each constant and function that it reads."""
    package = function.__module__.partition(".")[0]
    seen = set()

    def is_ours(module: str) -> bool:
        return module.partition(".")[0] in (package, "termweight")

    def describe(value: Any, names: Sequence[str]) -> Iterator[Any]:
        value = value if isinstance(value, type) else inspect.unwrap(value)
        if isinstance(value, FunctionType) and is_ours(value.__module__):
            if value not in seen:
                seen.add(value)
                yield value.__defaults__
                yield from describe_code(value.__code__, value.__globals__)
        elif isinstance(value, ModuleType | type | FunctionType):
            yield value.__name__
            if is_ours(getattr(value, "__module__", value.__name__)):
                for name in filter(vars(value).__contains__, names):
                    yield from describe(getattr(value, name), ())
        else:
            yield (value.dtype, value.tolist()) if isinstance(value, np.ndarray) else value

    def describe_code(code: CodeType, scope: dict[str, Any]) -> Iterator[Any]:
        yield code.co_code, code.co_names
        for constant in code.co_consts:
            yield from describe_code(constant, scope) if inspect.iscode(constant) else [constant]
        for name in filter(scope.__contains__, code.co_names):
            yield from describe(scope[name], code.co_names)

    return hashlib.sha256(repr(list(describe(function, ()))).encode()).digest()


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


def _mix(typing_context: Any, one: Any, other: Any, seed: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (one, other, seed), wide = arguments, ir.IntType(128)

        def folded_product(value: Any) -> Any:
            product = builder.mul(builder.zext(value, wide), builder.zext(seed, wide))
            halves = product, builder.lshr(product, wide(64))
            return builder.xor(*(builder.trunc(half, value.type) for half in halves))

        return folded_product(builder.xor(folded_product(one), other))

    return types.int64(types.int64, types.int64, types.int64), emit


def _sum_rows(
    typing_context: Any, values: Any, starts: Any, weights: Any, count: Any, lane: Any, out: Any
) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def pointer(k: int, index: Any, kind: Any = None) -> Any:
            array = context.make_array(signature.args[k])(context, builder, arguments[k])
            item = builder.gep(array.data, [index])
            return item if kind is None else builder.bitcast(item, kind.as_pointer())

        doubles = ir.VectorType(ir.DoubleType(), LANES)
        stored = ir.VectorType(context.get_data_type(values.dtype), LANES)
        total = cgutils.alloca_once_value(builder, doubles([0.0] * LANES))
        with cgutils.for_range(builder, arguments[3]) as loop:
            start = builder.add(builder.load(pointer(1, loop.index)), arguments[4])
            row = builder.load(pointer(0, start, stored), align=1)
            if values.dtype != types.float64:
                widen = builder.sitofp if isinstance(values.dtype, types.Integer) else builder.fpext
                row = widen(row, doubles)
            weight, scales = builder.load(pointer(2, loop.index)), doubles(None)
            for k in range(LANES):
                scales = builder.insert_element(scales, weight, ir.IntType(32)(k))
            builder.store(builder.fadd(builder.load(total), builder.fmul(row, scales)), total)
        builder.store(builder.load(total), pointer(5, arguments[4], doubles), align=1)

    return types.none(values, starts, weights, types.int64, types.int64, out), emit


LANES = 16
# sum_rows(values, starts, weights, count, lane, out): for the LANES columns c from `lane` on,
# out[c] is the sum of weights[k] * values[starts[k] + c] over k < count, added in order.
sum_rows: Any = intrinsic(_sum_rows)
# mix(one, other, seed): a hash of two ints, through the halves of 128-bit products with the seed.
mix: Any = intrinsic(_mix)
# load8(array, i) and store8(array, i, value): eight bytes from item i on, as one little-endian int.
load8: Any = intrinsic(_load)
store8: Any = intrinsic(_store)
# prefetch(array, i): start fetching item i into the cache. Any index is safe.
prefetch: Any = intrinsic(_prefetch)
