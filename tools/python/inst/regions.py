"""Regions, through the C functions that `inst run` has put into the process."""

from __future__ import annotations

import ctypes
import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast, overload

Function = TypeVar("Function", bound=Callable[..., Any])


def _nothing(name: bytes) -> None:
    pass


def _marker(symbol: str) -> Callable[[bytes], None]:
    # PyDLL keeps the interpreter's lock, so that no other thread's turn falls into a region's edge.
    function = getattr(ctypes.PyDLL(None), symbol, None)
    if function is None:
        return _nothing
    function.argtypes, function.restype = [ctypes.c_char_p], None
    return cast("Callable[[bytes], None]", function)


_begin, _end = _marker("inst_region_begin"), _marker("inst_region_end")


class Region:
    """A context manager and a decorator. It keeps no state, so it may be shared and re-entered."""

    __slots__ = ("_name",)

    def __init__(self, name: str) -> None:
        if not isinstance(name, str):
            raise TypeError(f"a region's name is a str, not {type(name).__name__}")
        if "\0" in name:
            raise ValueError("a region's name cannot hold a null character")
        self._name = name.encode(errors="backslashreplace")

    def __enter__(self) -> None:
        _begin(self._name)

    def __exit__(self, *exception: object) -> None:
        _end(self._name)

    def __call__(self, function: Function) -> Function:
        kinds = (
            inspect.isgeneratorfunction,
            inspect.iscoroutinefunction,
            inspect.isasyncgenfunction,
        )
        if any(is_kind(function) for is_kind in kinds):
            raise TypeError(
                "calling a generator or coroutine does none of its work; "
                "put `with inst.region(...)` around the work between its pauses"
            )
        if _begin is _nothing:
            return function
        name = self._name

        @functools.wraps(function)
        def measured(*arguments: Any, **keywords: Any) -> Any:
            _begin(name)
            try:
                return function(*arguments, **keywords)
            finally:
                _end(name)

        return cast(Function, measured)


@overload
def region(name: str) -> Region: ...
@overload
def region(name: Function) -> Function: ...
def region(name: str | Callable[..., Any]) -> Region | Callable[..., Any]:
    """Marks a region: `with inst.region("solve"):`, `@inst.region("solve")`, or `@inst.region` for
    the function's own name. In a program that inst is not measuring it does nothing."""
    return Region(name.__qualname__)(name) if callable(name) else Region(name)
