"""Where a ranking may go: its domain, and fixed dominance between constraints."""

import enum
import graphlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from otpop.arrays import Floats
from otpop.errors import OtpopError, SettingError
from otpop.grammar.tableaux import Tableaux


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
