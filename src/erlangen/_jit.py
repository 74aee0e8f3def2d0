"""Compile a loop with Numba on its first call."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable)


def compiled(function: Function) -> Function:
    """Compile `function` without the GIL, and keep the result on disk if a folder allows it."""
    jit = partial(njit, nogil=True, error_model="numpy")
    try:
        return cast(Function, jit(cache=True)(function))
    except RuntimeError:  # Numba found no folder that it can write to.
        return cast(Function, jit()(function))


def inlined(function: Function) -> Function:
    """Compile `function` as a part of each compiled function that calls it."""
    return cast(Function, njit(inline="always")(function))
