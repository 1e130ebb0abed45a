"""One learning step in compiled code: the rule, at the current plasticity, within the domain."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, NamedTuple

import numpy as np

from otpop.arrays import Floats, Ints, Records, records
from otpop.grammar.evaluation import Contests, stride
from otpop.jit.compiler import Function, jitable, window
from otpop.learning.plasticity import Schedule, plasticity_at
from otpop.learning.rules import Rule

#: The least ranking value in each domain.
DOMAINS = {"nonnegative": 0.0, "free": -np.inf}

_HABIT = np.dtype(
    [("update", np.int64), ("counts", np.bool_), ("floor", float)]
    + [(field.name, field.type) for field in fields(Schedule)],
    align=True,
)


@dataclass(frozen=True, eq=False)
class Learning:
    """All that decides how one group of learners responds to an error."""

    rule: Rule
    schedule: Schedule
    domain: str


class Habits(NamedTuple):
    """How each group learns."""

    settings: Records


def pack_habits(groups: Sequence[Learning]) -> tuple[tuple[Function, ...], Habits]:
    """The distinct updates of these groups, and their settings as arrays."""
    updates = tuple(dict.fromkeys(group.rule.update for group in groups))
    settings = [
        {
            "update": updates.index(group.rule.update),
            "counts": group.rule.counts,
            "floor": DOMAINS[group.domain],
            **asdict(group.schedule),
        }
        for group in groups
    ]
    return updates, Habits(records(settings, _HABIT))


@jitable
def adjust(
    update: Function,
    contests: Contests,
    trial: Ints,
    habits: Habits,
    group: Any,
    tokens: Any,
    ranking: Floats,
    values: Floats,
    work: Floats,
) -> None:
    """Update `ranking` after a failed trial: a contest, the member chosen and the one heard."""
    contest, own, heard = trial[0], trial[1], trial[2]
    span, habit = contests.spans[contest], habits.settings[group]
    width, step = np.int64(span.width), plasticity_at(habit, tokens)
    active = window(contests.active, span.column, width)
    violations = window(contests.violations, span.cell, (width, stride(span)))
    moved, difference = window(work, 0, width), window(work, width, width)
    plasticity = window(work, 2 * width, width)
    for place in range(width):
        moved[place] = ranking[active[place]]
        excess = violations[place, own] - violations[place, heard]
        difference[place] = excess if habit.counts else 1.0 * (excess > 0) - (excess < 0)
        plasticity[place] = step
    update(habit.update, moved, difference, plasticity, window(values, 0, width))
    for place in range(width):
        ranking[active[place]] = max(moved[place], habit.floor)
