"""Compiling functions with numba, and keeping their machine code on disk.

numba's own `cache=True` notices a change only in the file that defines a function. It would go on
running old code after an upgrade that changes a function or constant that was compiled into it.
"""

import hashlib
import inspect
import logging
import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from numbers import Number
from pathlib import Path
from types import CodeType
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile

log = logging.getLogger(__name__)


def compiled(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """A decorator like `numba.njit`, with the same options."""
    if function is None:
        return partial(compiled, **options)
    dispatcher = numba.njit(**options)(function)  # noqa: TID251
    _digest(function.__code__.co_filename)  # now, since an upgrade may replace the file later
    # numba raises this where it can write no folder. Each process then compiles for itself.
    with suppress(RuntimeError):
        dispatcher._cache = _Cache(function)
    return dispatcher


def fingerprint(function: Callable[..., Any]) -> str:
    """A hash of the source files and the constants from which a function is compiled."""
    package = function.__module__.partition(".")[0]
    hashed, seen = hashlib.sha256(), set()
    pending: list[Any] = [function]
    while pending:
        value = pending.pop()
        if isinstance(value, Number | str | bytes | np.generic):
            hashed.update(repr(value).encode())
        elif isinstance(value, np.ndarray):
            hashed.update(f"{value.dtype}{value.shape}".encode() + value.tobytes())
        elif isinstance(value, tuple):
            pending += [*value, len(value)]
        elif inspect.isfunction(plain := inspect.unwrap(value) if callable(value) else None):
            ours = str(plain.__module__).partition(".")[0] == package
            if ours and plain not in seen:
                seen.add(plain)
                hashed.update(_digest(plain.__code__.co_filename))
                pending += _referred_to(plain)
    return hashed.hexdigest()[:16]


def _referred_to(function: Any) -> Iterator[Any]:
    """The values that a function can reach as `NAME` or `module.NAME`, and its defaults."""
    names = list(_names(function.__code__))
    for value in (function.__globals__[name] for name in names if name in function.__globals__):
        yield value
        if inspect.ismodule(value):
            yield from (vars(value)[name] for name in names if name in vars(value))
    yield function.__defaults__


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _names(inner)


@cache
def _digest(file: str) -> bytes:
    return hashlib.sha256(Path(file).read_bytes()).digest()


class _Cache(FunctionCache):
    """The fingerprint is part of the files' names, and not only of the index in them.

    numba writes an index before the code that it points to. A second worker could otherwise read
    the new index and the old code.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        # This waits for the first call, since a function may use what is defined below it.
        stamp = self._stamp = fingerprint(self._py_func)
        name = f"{self._impl.filename_base}.{stamp}"
        self._cache_file = IndexDataCacheFile(self.cache_path, name, stamp)
        try:
            found = super().load_overload(signature, context)
        except (EOFError, OSError, pickle.UnpicklingError):  # cut off, as by a power failure
            found = None
            self._delete(lambda name: stamp in name)
        if found is None:
            _say_once()
        return found

    def save_overload(self, signature: Any, code: Any) -> None:
        self._delete(lambda name: self._stamp not in name)
        with suppress(OSError):  # A full disk only means that the next process compiles again.
            super().save_overload(signature, code)

    def _delete(self, unwanted: Callable[[str], bool]) -> None:
        function = self._impl.filename_base.rpartition("-")[0]  # without its line's number
        for file in Path(self.cache_path).glob(f"{function}-*.nb[ic]"):
            if unwanted(file.name):
                with suppress(OSError):
                    file.unlink()


@cache
def _say_once() -> None:
    log.info("Compiling for this processor. It can take half a minute, and only happens once.")
