"""Update rules: what a learner does when its own output differs from the one that it heard.

A rule changes `ranking` in place. `difference` is the violations of the learner's own output less
those of the heard one, so it is positive where a constraint prefers what was heard. `plasticity`
is each constraint's step, and `values` are the noisy values that produced the learner's output.
"""

from collections.abc import Callable
from dataclasses import dataclass

from otpop.arrays import Floats
from otpop.jit.compiler import jitable

Update = Callable[[Floats, Floats, Floats, Floats], None]


@dataclass(frozen=True)
class Rule:
    """An update, and whether it is given the size of each difference or only its sign."""

    name: str
    update: Update
    counts: bool


@jitable
def symmetric(ranking: Floats, difference: Floats, plasticity: Floats, values: Floats) -> None:
    """Move every constraint by its difference: Jäger's rule or, given signs only, the GLA."""
    for k in range(len(ranking)):
        ranking[k] += plasticity[k] * difference[k]


RULES = {
    rule.name: rule
    for rule in (Rule("jaeger", symmetric, counts=True), Rule("gla", symmetric, counts=False))
}
