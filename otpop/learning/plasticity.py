"""Plasticity schedules, counted in the tokens that the learner has heard."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from otpop.arrays import Floats, Ints
from otpop.jit.compiler import jitable


@dataclass(frozen=True)
class Schedule:
    """start × factor^stage × (1 + tokens / delay)^-power; the last stage lasts for ever.

    The first factor is Praat's schedule, and the second is Robbins and Monro's. An `adaptive`
    schedule is start × (1 - tokens / lifetime)^power, which each constraint divides by the root of
    1 + its squared differences so far. That is AdaGrad (Duchi, Hazan and Singer 2011).
    """

    start: float
    stages: int = 1
    stage_length: int = 1
    factor: float = 1.0
    delay: float = 1.0
    power: float = 0.0
    adaptive: bool = False
    lifetime: int = 1

    @property
    def is_constant(self) -> bool:
        """Whether plasticity never changes."""
        return (self.stages == 1 or self.factor == 1) and self.power == 0 and not self.adaptive

    def elapsed(self, tokens: Ints, power: int = 1) -> Floats:
        """The sum of the plasticity, or of a power of it, over so many tokens from birth.

        Under an adaptive schedule, it is that of a constraint which differs by 1 at every token.
        """
        marks = np.unique([0, *tokens, *np.geomspace(1, max(tokens.max(), 1), 2000).astype(int)])
        middles = (marks[:-1] + marks[1:] - 1) // 2
        steps = np.array([plasticity_at(self, middle) for middle in middles.tolist()])
        if self.adaptive:
            steps /= np.sqrt(2 + middles)
        return np.append(0, np.cumsum(steps**power * np.diff(marks)))[
            np.searchsorted(marks, tokens)
        ]


@jitable
def plasticity_at(schedule: Any, tokens: Any) -> float:
    """The plasticity for a learner's next token. `schedule` has the fields of a `Schedule`."""
    plasticity: float = schedule.start
    if schedule.adaptive:
        left = max(schedule.lifetime - tokens, 1) / schedule.lifetime
        return plasticity * float(left**schedule.power)
    if schedule.stages > 1:
        plasticity *= schedule.factor ** min(tokens // schedule.stage_length, schedule.stages - 1)
    if schedule.power > 0:
        plasticity *= (1 + tokens / schedule.delay) ** -schedule.power
    return plasticity
