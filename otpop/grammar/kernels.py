"""Evaluation kernels: noise on the ranking, then a decision among the candidates."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from otpop.arrays import Floats
from otpop.errors import SettingError, look_up
from otpop.grammar import decisions
from otpop.grammar.tableaux import ByConstraint, Tableaux

Decision = Callable[[Floats, Floats, Floats], None]


@dataclass(frozen=True)
class Kernel:
    """A kind of grammar, and the settings that suit a learner who has it."""

    name: str
    decide: Decision
    noise: float = 0.0
    initial: float = 0.0
    domain: str = "nonnegative"
    rule: str = "jaeger"
    plasticity: float = 1.0  # at birth, by default

    @property
    def weighted(self) -> bool:
        """Whether ranking values are weights, so that the number of violations matters."""
        return self.decide is not decisions.domination


KERNELS = {
    kernel.name: kernel
    for kernel in (
        Kernel("maxent", decisions.gibbs),
        Kernel("stochastic-ot", decisions.domination, 2.0, 100.0, "free", "gla", 2.0),
    )
}


@dataclass(frozen=True, eq=False)
class Evaluator:
    """A kernel with its settings for given constraints: all of a grammar but the ranking."""

    kernel: Kernel
    noise: Floats

    @classmethod
    def of(cls, tableaux: Tableaux, kernel: str, noise: ByConstraint | None = None) -> "Evaluator":
        """Look up a kernel and check its settings; those left out take the kernel's defaults."""
        kind = look_up("kernel", kernel, KERNELS)
        sds = tableaux.by_constraint(kind.noise if noise is None else noise, kind.noise)
        if np.any(sds < 0):
            raise SettingError("noise", "a standard deviation cannot be negative")
        return cls(kind, sds)
