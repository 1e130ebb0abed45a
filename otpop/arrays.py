"""Names for array types, and the few array idioms that every package shares."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Records = NDArray[np.void]


def indices(values: ArrayLike) -> Ints:
    """Indices for compiled code. Unsigned ones spare it a test for negatives at each access."""
    return np.ascontiguousarray(values, dtype=np.uint32)


def offsets(sizes: ArrayLike) -> Ints:
    """Where consecutive segments of these sizes start, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def records(rows: Sequence[Mapping[str, Any]], fields: np.dtype[np.void]) -> Records:
    """A structured array, whose fields compiled code reads by name."""
    return np.array([tuple(row[name] for name in fields.names or ()) for row in rows], fields)
