"""The one way in which kbkit compiles a function."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first call. Kernels are serial and release the GIL, so threads can share them."""
    try:
        return cast(Function, njit(nogil=True, error_model="numpy", cache=True)(function))
    except RuntimeError:  # Neither the package nor the home folder can hold the compiled code.
        return cast(Function, njit(nogil=True, error_model="numpy")(function))
