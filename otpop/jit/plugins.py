"""Compile a user's kernel or rule, so that whatever it does wrong is an error and no crash."""

import math
import re
import types
from typing import Any

import numba
from numba.core.errors import NumbaError
from numba.extending import register_jitable

from otpop.errors import OtpopError
from otpop.jit.compiler import Function, compiled
from otpop.jit.fingerprints import fingerprint

_WRITABLE = numba.float64[::1]
_VECTOR = numba.types.Array(numba.float64, 1, "C", readonly=True)
_TABLE = numba.types.Array(numba.float64, 2, "A", readonly=True)


def add(registry: dict[str, Any], entry: Any, function: str) -> None:
    """Register an entry. It may replace a plug-in, as when a notebook cell is run again."""
    if entry.name in registry and getattr(registry[entry.name], function).__module__ != __name__:
        raise OtpopError(f"'{entry.name}' is built in; choose another name")
    registry[entry.name] = entry


def as_decision(name: str, function: Function) -> Function:
    """A user's kernel, in the form of those in `otpop.grammar.decisions`."""
    call = _checked(f"kernel '{name}'", function, (_VECTOR, _TABLE, _WRITABLE))
    unusable = f"the kernel '{name}' must give finite odds, none negative and not all 0"

    def decide(values: Any, excess: Any, violations: Any, odds: Any) -> int:
        odds[:] = 0.0
        if not len(values):  # no constraint tells the candidates apart
            odds[:] = 1.0
            return -1
        call(values, violations[:, : len(values)], odds)
        total, negative = 0.0, False
        for share in odds:
            total, negative = total + share, negative | (share < 0)
        if negative or not 0 < total < math.inf:
            raise OtpopError(unusable)
        return -1

    return _inlined(decide, call)


def as_update(name: str, function: Function) -> Function:
    """A user's rule, in the form of those in `otpop.learning.rules`."""
    call = _checked(f"rule '{name}'", function, (_WRITABLE, _VECTOR, _VECTOR, _VECTOR))
    unusable = f"the rule '{name}' made a ranking value NaN, infinite or beyond 1e100"

    def update(ranking: Any, difference: Any, plasticity: Any, values: Any) -> None:
        if len(ranking):
            call(ranking, difference, plasticity, values)
        for value in ranking:
            if not abs(value) < 1e100:
                raise OtpopError(unusable)

    return _inlined(update, call)


def _checked(title: str, function: Function, arguments: tuple[Any, ...]) -> Function:
    """Compile with bounds checks, and make anything that it raises an error that names it."""
    plain = getattr(function, "py_func", function)
    if not isinstance(plain, types.FunctionType):
        raise OtpopError(f"the {title} must be a function")
    # The copy's name is how the cache on disk knows whatever is compiled with it.
    copy = types.FunctionType(
        plain.__code__, plain.__globals__, None, plain.__defaults__, plain.__closure__
    )
    copy.__qualname__ = f"plug_in_{fingerprint(title, plain)}"
    copy.__module__ = __name__
    body = numba.njit(boundscheck=True, forceinline=True, _nrt=True)(copy)

    def trial(values: Any) -> Any:
        return body(*values)

    try:
        tried: Any = compiled(trial)
        tried.compile((numba.types.Tuple(arguments),))
    except (NumbaError, TypeError) as error:
        lines = re.sub(r"\x1b\[[\d;]*m", "", str(error)).splitlines()
        cause = [line.strip() for line in lines if re.match(r"(?!Failed in|During)\S| >>>", line)]
        raise OtpopError(f"numba cannot compile the {title}: {' '.join(cause[:3])}") from error
    if tried.nopython_signatures[0].return_type != numba.none:
        raise OtpopError(f"the {title} must change its array in place and return nothing")
    failed = f"the {title} failed, perhaps by an index out of range or a division by 0"

    def call(*values: Any) -> None:
        try:
            body(*values)
            return
        except Exception:
            pass
        raise OtpopError(failed)

    return _inlined(call, body)


def _inlined(function: Function, inner: Function) -> Function:
    function.__qualname__ = f"{function.__name__}_{inner.__qualname__}"
    register_jitable(forceinline=True, _nrt=True)(function)
    return function
