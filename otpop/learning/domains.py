"""Where a ranking may go: its domain, and fixed dominance between constraints."""

import enum
import graphlib
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from otpop.arrays import Bools, Floats, Ints
from otpop.errors import OtpopError, SettingError
from otpop.grammar.tableaux import Tableaux
from otpop.jit.compiler import jitable


class AtFloor(enum.IntEnum):
    """What happens to an update that would take a value below the floor."""

    CLIP = 0  # that value stops at the floor, which finds the constrained optimum
    HOLD = 1  # that value stays as it was, as in O'Hara's Soft Typology Tool
    CANCEL = 2  # the whole update is dropped, also at the floor itself (Fischer 2005, eq. 3.3)


class Domain(NamedTuple):
    """The least ranking value, and how it is kept."""

    floor: float
    at_floor: AtFloor = AtFloor.CLIP

    def floors(self, tableaux: Tableaux) -> Floats:
        """The least value of each constraint, which the tableaux may set higher."""
        if tableaux.floor and self.floor == -np.inf:
            raise SettingError("domain", "these tableaux have a floor, so weights cannot be free")
        return np.array(tableaux.floor or [self.floor] * len(tableaux.constraints)).clip(self.floor)


DOMAINS = {
    "nonnegative": Domain(0.0),
    "free": Domain(-np.inf),
    "held": Domain(0.0, AtFloor.HOLD),
    "cancelled": Domain(0.0, AtFloor.CANCEL),
}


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


def top_down(pairs: Sequence[tuple[int, int]], names: Sequence[str]) -> list[tuple[int, int]]:
    """Sort (higher, lower) pairs so that one pass can enforce them all; refuse a cycle."""
    sorter = graphlib.TopologicalSorter[int]()
    for higher, lower in pairs:
        sorter.add(lower, higher)
    try:
        depth = {k: place for place, k in enumerate(sorter.static_order())}
    except graphlib.CycleError as error:
        raise OtpopError(f"a cycle: {' ≫ '.join(names[k] for k in error.args[1])}") from None
    return sorted(pairs, key=lambda pair: depth[pair[0]])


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
