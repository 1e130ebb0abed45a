"""A digest of all that numba would compile into a user's function, to find it again on disk."""

import hashlib
import types
import uuid
from collections.abc import Iterator
from typing import Any

import numpy as np

_LIBRARIES = ("builtins", "math", "cmath", "operator", "numba", "numpy", "scipy")
_PLAIN = (bool, int, float, complex, str, bytes, type(None), type(...), np.generic, np.dtype, slice)


def fingerprint(*values: Any) -> str:
    """Equal in two processes if the code and every value that it refers to are equal.

    A function that refers to anything of an unknown kind gets a new one each time.
    """
    parts = _parts(values, (), set())
    return hashlib.sha256("\n".join([np.__version__, *parts]).encode()).hexdigest()[:16]


def _parts(value: Any, names: tuple[str, ...], seen: set[Any]) -> Iterator[str]:
    """`names` are those in the code that refers to the value, so any may be its attribute."""
    library = getattr(
        value, "__name__" if isinstance(value, types.ModuleType) else "__module__", ""
    )
    if isinstance(value, _PLAIN):
        yield f"{type(value)} {value!r}"
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, tuple | frozenset):
        yield f"{len(value)} {getattr(value, '_fields', '')}"
        for item in value:
            yield from _parts(item, names, seen)
    elif hasattr(value, "py_func"):  # which numba compiles with its own options
        yield f"{sorted(value.targetoptions.items())} {value.locals}"
        yield from _parts(value.py_func, names, seen)
    elif isinstance(value, np.ufunc) or str(library).partition(".")[0] in _LIBRARIES:
        yield f"{library} {getattr(value, '__name__', uuid.uuid4())}"
    elif isinstance(value, types.CodeType):
        yield f"{value.co_code!r} {value.co_names} {value.co_varnames} {value.co_freevars}"
        yield from _parts(value.co_consts, names, seen)
    elif not isinstance(value, types.FunctionType | types.ModuleType):
        yield uuid.uuid4().hex
    elif (value, names) not in seen:
        seen.add((value, names))
        if isinstance(value, types.FunctionType):
            names, scope = _names_in(value.__code__), value.__globals__
            cells = tuple(cell.cell_contents for cell in value.__closure__ or ())
            yield from _parts((value.__code__, value.__defaults__, cells), names, seen)
        else:
            scope = vars(value)
        for name in names:
            if name in scope:
                yield name
                yield from _parts(scope[name], names, seen)


def _names_in(code: types.CodeType) -> tuple[str, ...]:
    inner = (each for each in code.co_consts if isinstance(each, types.CodeType))
    return code.co_names + tuple(name for each in inner for name in _names_in(each))
