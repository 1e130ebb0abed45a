"""Compile small functions into a few entry points that are cached on disk.

A `jitable` function is inlined into its caller and allocates nothing. It may take another such
function as an argument, which is how one loop serves every kernel and rule at no cost.
"""

import functools
import hashlib
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic, register_jitable
from numba.np.arrayobj import np_cfarray

F = TypeVar("F", bound=Callable[..., Any])
Function = Callable[..., Any]
#: True, or None where no unusual setting is in force. A function that takes None is compiled
#: without its branches for `extras is not None`, so it compiles sooner and runs faster.
Extras = bool | None

# Without `_nrt`, numba keeps no reference counts, which threads would otherwise contend for.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def jitable(function: F) -> F:
    """Let compiled code call `function`."""
    return cast(F, register_jitable(forceinline=True, fastmath=False, **_OPTIONS)(function))


def vectorisable(function: F) -> F:
    """As `jitable`, but sums may be reordered, and no value may be NaN."""
    flags = {"reassoc", "contract", "nnan", "nsz"}
    return cast(F, register_jitable(forceinline=True, fastmath=flags, **_OPTIONS)(function))


def compiled(function: F) -> F:
    """Make `function` an entry point from Python that releases the GIL.

    numba notices edits only to the entry point's own file, and tells the machine code of two
    closures apart only by name. So the name is made to depend on all the compiled source and on
    the functions in the closure.
    """
    parts = [cell.cell_contents for cell in function.__closure__ or ()]
    function.__qualname__ = (
        f"{function.__name__}_{_digest(_source_digest(), *map(_identity, parts))}"
    )
    entry = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # there is no folder to write to, so each process compiles
        entry._cache = _Cache(function)
    return cast(F, entry)


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba's cache, but a full disk only costs another compilation."""

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        """Without the closure, whose pickle can differ between processes. The name covers it."""
        return signature, codegen.magic_tuple()

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Without first importing all that numba can compile, which finished code does not need."""
        rtsys.initialize(context)
        with suppress(OSError):
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compilation: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compilation)


class _Announcer(event.Listener):  # type: ignore[misc]
    """Says, once in a process, why the user has to wait."""

    has_spoken = False

    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"].__module__.startswith("otpop.") and not self.has_spoken:
            self.has_spoken = True
            logging.getLogger("otpop").warning(
                "Compiling for a few seconds; this is kept for next time."
            )

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


def switch(functions: Sequence[Function]) -> Function:
    """A jitable `call(index, *arguments)` that calls `functions[index](*arguments)`."""
    first = functions[0]

    def only(index: int, *arguments: Any) -> Any:
        return first(*arguments)

    def either(index: int, *arguments: Any) -> Any:
        return first(*arguments) if index == 0 else rest(index - 1, *arguments)

    call = only
    if len(functions) > 1:
        call, rest = either, switch(functions[1:])
    call.__qualname__ = f"switch_{_digest(*map(_identity, functions))}"
    return jitable(call)


@intrinsic  # type: ignore[untyped-decorator]
def window(typing_context: Any, array: Any, start: Any, shape: Any) -> Any:
    """In compiled code, the cells of `array` from `start` on, in the given shape.

    It is a slice and a reshape without their checks, which would cost more than a small tableau.
    """
    view = numba.types.Array(array.dtype, getattr(shape, "count", 1), "C")

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        pointer = builder.gep(data, [arguments[1]])
        carray = view(numba.types.CPointer(array.dtype), shape)
        return np_cfarray(context, builder, carray, [pointer, arguments[2]])

    return view(array, numba.intp, shape), build


def _identity(function: Function) -> str:
    return f"{function.__module__}.{function.__qualname__}"


def _digest(*texts: str) -> str:
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:16]


@functools.cache
def _source_digest() -> str:
    sources = (path.read_text("utf-8") for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    return _digest(*(text for text in sources if "otpop.jit.compiler" in text or "numba" in text))
