"""The ways to decide among candidates, given the constraints' values at one evaluation.

Each fills `odds` with numbers in proportion to the candidates' probabilities. `violations` has a
row for each entry of `values` and a column for each candidate, padded to whole lanes with copies
of the first. `values` and `odds` have room for whole lanes past their ends.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from otpop.arrays import Floats
from otpop.jit import lanes
from otpop.jit.compiler import jitable
from otpop.jit.lanes import LANES, Lanes, if_below, load, store

#: Values this close, relative to their size plus 1, are tied: 0.1 + 0.2 must tie with 0.3.
TIE = 1e-12


@jitable
def _margin(value: Lanes) -> Lanes:
    return lanes.multiply_add(lanes.greater(value, 0.0 - value), TIE, TIE)


@jitable
def _penalties(values: Floats, violations: Floats, penalties: Floats) -> Lanes:
    """Fill in each candidate's weighted sum of violations, and return the least."""
    least, stride = lanes.spread(np.inf), violations.shape[1]
    for first in range(0, stride, 2 * LANES):
        second = min(first + LANES, stride - LANES)  # two sums at once hide each other's latency
        one = other = lanes.spread(0.0)
        for k in range(len(values)):
            one = lanes.multiply_add(values[k], load(violations, k * stride + first), one)
            other = lanes.multiply_add(values[k], load(violations, k * stride + second), other)
        store(penalties, first, one)
        store(penalties, second, other)
        least = lanes.lesser(least, lanes.lesser(one, other))
    return lanes.least(least)


@jitable
def gibbs(values: Floats, violations: Floats, odds: Floats) -> None:
    """MaxEnt: odds of exp(-Σ weight × violations) (Fischer 2005, eq. 1.21)."""
    least = _penalties(values, violations, odds)
    for c in range(0, len(odds), LANES):
        store(odds, c, lanes.decay(load(odds, c) - least))


@jitable
def _winners(penalties: Floats, bar: Lanes) -> None:
    for c in range(0, len(penalties), LANES):
        store(penalties, c, if_below(bar, load(penalties, c), 0.0, 1.0))


@jitable
def least_penalty(values: Floats, violations: Floats, odds: Floats) -> None:
    """Harmonic Grammar: the least Σ weight × violations wins (Fischer 2005, example 1)."""
    least = _penalties(values, violations, odds)
    _winners(odds, least + _margin(least))


@jitable
def strictly_least_penalty(values: Floats, violations: Floats, odds: Floats) -> None:
    """As `least_penalty` with no allowance for rounding, for weights of very different sizes."""
    _winners(odds, _penalties(values, violations, odds))


@jitable
def domination(values: Floats, violations: Floats, odds: Floats) -> None:
    """OT: the highest constraint that tells candidates apart decides (Fischer 2005, example 2).

    Tied constraints pool their violations. While it works, `odds` is 0 for the candidates that
    survive and infinite for the rest.
    """
    stride = violations.shape[1]
    for c in range(0, stride, LANES):
        store(odds, c, if_below(lanes.numbered(c), len(odds), 0.0, np.inf))
    store(values, len(values), lanes.spread(-np.inf))
    survivors, ceiling, unused = 1.0 * len(odds), lanes.spread(np.inf), len(values)
    while survivors > 1 and unused:
        top = lanes.spread(-np.inf)
        for k in range(0, len(values), LANES):
            top = lanes.greater(top, if_below(load(values, k), ceiling, load(values, k), -np.inf))
        top = lanes.greatest(top)
        floor, least = top - _margin(top), lanes.spread(np.inf)
        for base in range(0, len(values), 60):
            stratum = 0
            for k in range(base, min(base + 60, len(values)), LANES):
                left = if_below(load(values, k), ceiling, load(values, k), -np.inf)
                stratum |= lanes.bits_below(floor, left) << (k - base)
            while stratum:
                row = (base + trailing_zeros(stratum)) * stride
                stratum, unused, least = stratum & (stratum - 1), unused - 1, lanes.spread(np.inf)
                for c in range(0, stride, LANES):
                    marks = load(odds, c) + load(violations, row + c)
                    store(odds, c, marks)
                    least = lanes.lesser(least, marks)
        least, count = lanes.least(least), lanes.spread(0.0)
        bar = least + _margin(least)
        for c in range(0, stride, LANES):
            count = count + if_below(load(odds, c), bar, 1.0, 0.0)
            store(odds, c, if_below(load(odds, c), bar, 0.0, np.inf))
        survivors, ceiling = lanes.first_lane(lanes.total(count)), floor
    _winners(odds, lanes.spread(0.0))
