"""Keep a ranking within its domain, and its fixed pairs in order, in compiled code."""

import math

from otpop.arrays import Bools, Floats, Ints
from otpop.jit.compiler import jitable
from otpop.learning.domains import AtFloor


@jitable
def commit(
    moved: Floats, active: Ints, at_floor: int, limits: tuple[Floats, Bools], ranking: Floats
) -> None:
    """Write the active constraints' new values into `ranking`, minding floors and frozen ones."""
    floor, frozen = limits
    if at_floor == AtFloor.CANCEL.value:
        for place in range(len(moved)):
            changed = moved[place] != ranking[active[place]] and not frozen[active[place]]
            if changed and moved[place] < floor[active[place]] + 1e-12:  # but for rounding
                return
    for place in range(len(moved)):
        k = active[place]
        held = (at_floor == AtFloor.HOLD.value) & (moved[place] < floor[k] - 1e-12)
        ranking[k] = ranking[k] if held | frozen[k] else max(moved[place], floor[k])


@jitable
def enforce(
    pairs: Ints, margin: float, limits: tuple[Floats, Bools], step: float, ranking: Floats
) -> None:
    """Lower each dominated constraint by whole steps until it is over `margin` below.

    If it is frozen or at the floor, the constraints that dominate it rise instead.
    """
    floor, frozen = limits
    for turn in range(2 * len(pairs)):
        rising = turn >= len(pairs)
        higher, lower = pairs[2 * len(pairs) - 1 - turn if rising else turn]
        overlap = ranking[lower] + margin - ranking[higher]
        if overlap >= 0 and not frozen[higher if rising else lower]:
            shift = (math.floor(min(overlap / step, 1e18)) + 1) * step
            if rising:
                ranking[higher] += shift
            else:
                ranking[lower] = max(ranking[lower] - shift, floor[lower])
