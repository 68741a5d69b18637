"""All that depends on numba's internals: a quicker disk cache, and a few machine instructions."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.extending import intrinsic

from kbkit.execution.kernels import LANES


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import all that it can compile, and SciPy with it, in 0.3 s. Compiled
        # code needs only the runtime, and the compiler makes those imports itself when it must.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def compiled(function: Callable[..., Any]) -> Any:
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # Neither the package nor the home folder can hold the cache.
        dispatcher._cache = _Cache(function)
    return dispatcher


def type_of(value: object) -> Any:
    cpu_target.typing_context.refresh()
    return cpu_target.typing_context.resolve_value_type(value)


def _item_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.gep(array.data, [index])


def _at_least(typing: Any, values: Any, start: Any, least: Any) -> Any:
    """Bit `i` is `values[start + i] >= least`, for `LANES` unsigned values that must all exist."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(context.get_value_type(values.dtype), LANES)
        first = _item_pointer(context, builder, signature, arguments)
        loaded = builder.load(builder.bitcast(first, vector.as_pointer()), align=1)
        bar = context.cast(builder, arguments[2], least, values.dtype)
        bars = builder.insert_element(vector(ir.Undefined), bar, cgutils.int32_t(0))
        bars = builder.shuffle_vector(bars, bars, ir.VectorType(cgutils.int32_t, LANES)(None))
        return builder.bitcast(builder.icmp_unsigned(">=", loaded, bars), ir.IntType(LANES))

    return types.uint64(values, start, least), generate


def _trailing_zeros(typing: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.uint64), generate


def _prefetch(typing: Any, values: Any, index: Any) -> Any:
    """Start loading an item of a contiguous array into the cache. Any index is harmless."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        item = _item_pointer(context, builder, signature, arguments)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        to_read, keep_near, as_data = map(cgutils.int32_t, (0, 3, 1))
        address = builder.bitcast(item, cgutils.voidptr_t)
        builder.call(function, [address, to_read, keep_near, as_data])
        return context.get_dummy_value()

    return types.none(values, index), generate


def _pointer(typing: Any, address: Any) -> Any:
    """An integer as a pointer."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(types.voidptr))

    return types.voidptr(address), generate


at_least, trailing_zeros, prefetch, pointer = map(
    intrinsic, (_at_least, _trailing_zeros, _prefetch, _pointer)
)
