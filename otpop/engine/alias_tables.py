"""Weighted draws in constant time, by Walker's alias method."""

from typing import Any, NamedTuple

import numpy as np

from otpop.arrays import U64, Floats, Ints, indices
from otpop.jit.compiler import compiled, jitable
from otpop.jit.machine import wide_product
from otpop.jit.streams import Key


class AliasTables(NamedTuple):
    """Many tables. Table `u` holds the slots from `starts[u]` to `starts[u + 1]`.

    A draw picks a slot evenly, and gives its item if a 64-bit fraction is below its `keep`, or else
    its alias. `choices` then holds each slot's item and alias. But where each table's items are
    equally likely, as in an unweighted graph, it holds only the items, and `keep` is empty.
    """

    starts: Ints
    choices: Ints
    keep: Ints


def alias_tables(starts: Ints, items: Ints, weights: Floats) -> AliasTables:
    """Tables whose items are drawn in proportion to their weights, of which none has only 0s."""
    starts, items = indices(starts), indices(items)
    if not len(weights) or weights.min() == weights.max():
        return AliasTables(starts, items, np.empty(0, U64))
    keep, choices = np.array(weights, np.float64), np.repeat(items, 2)
    _pair_off(starts, choices, keep, np.empty(np.diff(starts).max(), np.int64))
    return AliasTables(starts, choices, (keep.clip(0, 1 - 2**-53) * 2.0**64).astype(U64))


def single_table(weights: Floats) -> AliasTables:
    """One table, of the indices of the positive weights."""
    items = np.flatnonzero(weights)
    return alias_tables(np.array([0, len(items)]), items, weights[items])


@jitable
def draw(tables: AliasTables, table: Any, key: Key) -> Any:
    """One item from a table, which must not be empty."""
    start = U64(tables.starts[table])
    whole, fraction = wide_product(key, U64(tables.starts[U64(table) + U64(1)]) - start)
    slot = start + whole
    if len(tables.keep):
        slot = slot + slot + U64(fraction >= tables.keep[slot])
    return np.int64(tables.choices[slot])


@compiled
def _pair_off(starts: Ints, choices: Ints, keep: Floats, stack: Ints) -> None:
    """Top up each light slot from a heavy one. The stack holds light slots first, heavy last."""
    for table in range(len(starts) - 1):
        start, stop = np.int64(starts[table]), np.int64(starts[table + 1])
        total = 0.0
        for slot in range(start, stop):
            total += keep[slot]
        light, heavy = 0, len(stack)
        for slot in range(start, stop):
            keep[slot] *= (stop - start) / total
            if keep[slot] < 1:
                stack[light], light = slot, light + 1
            else:
                stack[heavy - 1], heavy = slot, heavy - 1
        while light and heavy < len(stack):
            taker, giver = stack[light - 1], stack[heavy]
            choices[2 * taker + 1] = choices[2 * giver]
            keep[giver] -= 1 - keep[taker]
            if keep[giver] < 1:
                stack[light - 1], heavy = giver, heavy + 1
            else:
                light -= 1
