"""The one way in which kbkit compiles a function. numba is imported when the first one runs."""

from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from typing import Any, cast


class Deferred:
    """Stands in for something of numba's until Python calls it or a kernel names it."""

    def __init__(self, make: Callable[[Any], Any]) -> None:
        self._make = make

    @cached_property
    def _made(self) -> Any:
        return self._make(import_module("kbkit.execution.compiler"))

    @property
    def _numba_type_(self) -> Any:
        from kbkit.execution.compiler import type_of

        return type_of(self._made)

    def __call__(self, *arguments: Any) -> Any:
        return self._made(*arguments)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first call. Kernels are serial and release the GIL, so threads can share them."""
    return cast(Function, Deferred(lambda compiler: compiler.compiled(function)))


# What kernels can call beyond numba's Python. `compiler` says what each does.
LANES = 64
at_least = Deferred(lambda compiler: compiler.at_least)
trailing_zeros = Deferred(lambda compiler: compiler.trailing_zeros)
prefetch = Deferred(lambda compiler: compiler.prefetch)
pointer = Deferred(lambda compiler: compiler.pointer)
carray = Deferred(lambda compiler: compiler.numba.carray)
