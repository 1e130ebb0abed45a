"""The `[learner]` and `[[groups]]` tables: what kind of grammar an agent has, and how it learns."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator
from scipy.special import ndtri

from otpop.arrays import Floats
from otpop.errors import OtpopError, SettingError
from otpop.grammar.kernels import KERNELS, Evaluator
from otpop.grammar.tableaux import Tableaux
from otpop.learning.adjustment import DOMAINS, Learning
from otpop.learning.plasticity import Schedule, safe_plasticity
from otpop.learning.rules import RULES
from otpop.population.settings import (
    Amount,
    ByConstraint,
    Count,
    Settings,
    Share,
    one_of,
    or_table,
    setting,
)

_PARAMETERS = {"normal": ("mean", "sd"), "uniform": ("low", "high")}
_SCHEDULES: dict[str, dict[str, Any]] = {
    "constant": {},
    "stages": {"stages": 4, "stage_length": None, "factor": 0.1},
    "decay": {"delay": 200.0, "power": 0.7},
}


class Distribution(Settings):
    """Starting values drawn at birth, independently for each agent and constraint."""

    distribution: Annotated[str, one_of("distribution", _PARAMETERS)]
    mean: ByConstraint | None = None
    sd: ByConstraint | None = None
    low: ByConstraint | None = None
    high: ByConstraint | None = None

    @model_validator(mode="after")
    def _has_its_parameters(self) -> Self:
        first, second = _PARAMETERS[self.distribution]
        if self.model_dump(exclude_none=True).keys() != {"distribution", first, second}:
            raise OtpopError(f"a {self.distribution} distribution takes '{first}' and '{second}'")
        return self


@dataclass(frozen=True, eq=False)
class Start:
    """A newborn's ranking: `base`, plus `scale` times a standard normal or uniform draw."""

    base: Floats
    scale: Floats
    normal: bool

    def at(self, chances: Floats) -> Floats:
        """The rankings at these quantiles."""
        return self.base + self.scale * (ndtri(chances) if self.normal else chances)


@dataclass(frozen=True, eq=False)
class Profile:
    """A learner's settings, checked against the tableaux and with every default filled in."""

    evaluator: Evaluator
    learning: Learning
    start: Start


class Plasticity(Settings):
    """A plasticity that falls with experience: by `stages`, as in Praat, or by steady `decay`."""

    schedule: Annotated[str, one_of("schedule", _SCHEDULES)]
    start: Amount = 1.0
    stages: Count | None = None
    stage_length: Count | None = None
    factor: Share | None = None
    delay: Annotated[Amount, Field(gt=0)] | None = None
    power: Share | None = None

    @model_validator(mode="after")
    def _has_its_parameters(self) -> Self:
        takes = _SCHEDULES[self.schedule]
        if extra := self.model_dump(exclude_none=True).keys() - {"schedule", "start", *takes}:
            raise SettingError(extra.pop(), f"this schedule takes {', '.join(['start', *takes])}")
        return self

    def resolve(self, lifetime: int) -> Schedule:
        """The schedule for a learner who hears `lifetime` tokens, which stages share by default."""
        given = self.model_dump(exclude_none=True, exclude={"schedule"})
        values = _SCHEDULES[self.schedule] | given
        if "stages" in values:
            values["stage_length"] = values["stage_length"] or -(-lifetime // values["stages"])
        return Schedule(**values)


class Learner(Settings):
    """How an agent evaluates and learns. A setting left out takes the kernel's default."""

    kernel: Annotated[str, one_of("kernel", KERNELS)] = "maxent"
    rule: Annotated[str, one_of("rule", RULES)] | None = None
    plasticity: Annotated[Any, or_table(Plasticity, Amount)] = None
    domain: Annotated[str, one_of("domain", DOMAINS)] | None = None
    initial: Annotated[Any, or_table(Distribution, ByConstraint, "distribution")] = None
    noise: ByConstraint | None = None

    def defaults(self, tableaux: Tableaux) -> dict[str, Any]:
        """The value in force for each setting that was left out."""
        kernel = KERNELS[self.kernel]
        start = kernel.plasticity
        if self.plasticity is None and RULES[self.rule or kernel.rule].counts:
            start *= safe_plasticity(tableaux)
        defaults = {
            "kernel": self.kernel,
            "rule": kernel.rule,
            "plasticity": {"schedule": "decay", "start": start, **_SCHEDULES["decay"]},
            "domain": kernel.domain,
            "initial": kernel.initial,
            "noise": kernel.noise,
        }
        return {key: value for key, value in defaults.items() if self.given().get(key) is None}

    def profile(self, tableaux: Tableaux, lifetime: int) -> Profile:
        """Resolve these settings for some tableaux, and a life of so many tokens."""
        values = dict(Learner(**self.given() | self.defaults(tableaux)))
        plasticity = values["plasticity"]
        timed = isinstance(plasticity, Plasticity)
        schedule = plasticity.resolve(lifetime) if timed else Schedule(plasticity)
        evaluator = Evaluator.of(tableaux, self.kernel, values["noise"])
        learning = Learning(RULES[values["rule"]], schedule, values["domain"])
        with setting("initial"):
            start = _start(tableaux, values["initial"], evaluator.kernel.initial)
            if (start.base < DOMAINS[learning.domain]).any():
                raise OtpopError('a value is negative; for that, set domain = "free"')
        return Profile(evaluator, learning, start)


def _start(tableaux: Tableaux, initial: Any, default: float) -> Start:
    if not isinstance(initial, Distribution):
        return Start(tableaux.by_constraint(initial, default), np.zeros(1), False)
    normal = initial.distribution == "normal"
    base, other = (
        tableaux.by_constraint(getattr(initial, name)) for name in _PARAMETERS[initial.distribution]
    )
    scale = other if normal else other - base
    if (scale < 0).any():
        raise OtpopError("'sd' cannot be negative" if normal else "'high' cannot be below 'low'")
    return Start(base, scale, normal)


class Group(Learner):
    """Agents who differ from `[learner]` in the settings given here.

    They are the listed `nodes`, or a `share` of all agents, placed at random in each replicate.
    """

    name: str
    share: Share | None = None
    nodes: list[str | int] | None = None

    @model_validator(mode="after")
    def _is_placed(self) -> Self:
        if (self.share is None) == (self.nodes is None):
            raise SettingError("", "give a group either a 'share' or its 'nodes'")
        return self

    def over(self, learner: Learner) -> Learner:
        """This group's settings, with those of `learner` where it gives none."""
        own = {key: value for key, value in self.given().items() if key in Learner.model_fields}
        return Learner(**learner.given() | own)
