"""Weighted draws in constant time, by Walker's alias method."""

from typing import Any, NamedTuple

import numpy as np

from otpop.arrays import Floats, Ints, indices
from otpop.jit.compiler import compiled, jitable
from otpop.jit.streams import Key, uniform


class Lottery(NamedTuple):
    """Many urns. Urn `u` holds `items[starts[u]:starts[u + 1]]`.

    A draw picks a slot evenly, and gives its item with probability `keep`, or else its `alias`.
    Both are empty when each urn's items are equally likely, as in an unweighted graph.
    """

    starts: Ints
    items: Ints
    keep: Floats
    alias: Ints


def lottery(starts: Ints, items: Ints, weights: Floats) -> Lottery:
    """Urns whose items are drawn in proportion to their weights, which must be positive."""
    starts, items = indices(starts), indices(items)
    if not len(weights) or weights.min() == weights.max():
        return Lottery(starts, items, np.empty(0), indices([]))
    urns = Lottery(starts, items, np.array(weights, np.float64), items.copy())
    _pair_off(urns, np.empty(np.diff(starts).max(), np.int64))
    return urns


def single_urn(weights: Floats) -> Lottery:
    """One urn, of the indices of the positive weights."""
    items = np.flatnonzero(weights)
    return lottery(np.array([0, len(items)]), items, weights[items])


@jitable
def draw(urns: Lottery, urn: Any, key: Key) -> Any:
    """One item from an urn, which must not be empty."""
    start = urns.starts[urn]
    position = uniform(key) * np.int64(urns.starts[urn + 1] - start)
    whole = np.int64(position)
    slot = np.uint64(start + whole)
    item = urns.items[slot]
    if len(urns.keep):
        alias = urns.alias[slot]
        item = item if position - whole < urns.keep[slot] else alias
    return np.int64(item)


@compiled
def _pair_off(urns: Lottery, stack: Ints) -> None:
    """Top up each light slot from a heavy one. The stack holds light slots first, heavy last."""
    keep = urns.keep
    for urn in range(len(urns.starts) - 1):
        start, stop = np.int64(urns.starts[urn]), np.int64(urns.starts[urn + 1])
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
            urns.alias[taker] = urns.items[giver]
            keep[giver] -= 1 - keep[taker]
            if keep[giver] < 1:
                stack[light - 1], heavy = giver, heavy + 1
            else:
                light -= 1
