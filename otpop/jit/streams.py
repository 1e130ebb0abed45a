"""Random numbers as pure functions of a 64-bit key.

`branch(key, i)` is draw `i` of the SplitMix64 generator seeded with `key` (Steele, Lea and Flood
2014), and serves in turn as a key. So each replicate, agent, token and constraint has its own
stream, and no draw depends on the order in which others are made.
"""

import enum
from typing import Any

import numpy as np

from otpop.jit.compiler import jitable

Key = Any  # a numpy.uint64, or an array of them
_U = np.uint64


class Purpose(enum.IntEnum):
    """The independent branches of a replicate's stream."""

    GRAPH, GROUPS, START, TOKENS, PAIRING, MEASURES, COHORTS, LIFESPANS, MIGRATION = range(9)


@jitable
def skip(key: Key, count: Any) -> Key:
    """The key whose branches are those of `key` from number `count` on."""
    return key + _U(count) * _U(0x9E3779B97F4A7C15)


@jitable
def branch(key: Key, index: Any) -> Key:
    """The `index`-th key derived from `key`. In Python, pass arrays, which wrap round silently."""
    bits = skip(key, _U(index) + _U(1))
    bits = (bits ^ (bits >> _U(30))) * _U(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> _U(27))) * _U(0x94D049BB133111EB)
    return bits ^ (bits >> _U(31))


def derive(key: Any, *path: Any) -> Key:
    """Branch from a seed or key once for each index in `path`; arrays broadcast."""
    key = np.atleast_1d(np.asarray(key, _U))
    for index in path:
        key = branch(key, np.atleast_1d(np.asarray(index, _U)))
    return key


@jitable
def uniform(key: Key) -> Any:
    """A number strictly between 0 and 1."""
    return (np.int64(key >> _U(12)) + 0.5) * 2.0**-52
