"""Scenarios of earlier formats, with the defaults of their time spelt out."""

from typing import Any

from otpop.errors import OtpopError
from otpop.learning.scales import safe_plasticity
from otpop.scenario.resolved import ResolvedLearner
from otpop.scenario.scenario import FORMAT_VERSION, Scenario

#: The first plasticity of each kernel in format 1. A plug-in has its own.
_STARTS = {
    **dict.fromkeys(("stochastic-ot", "noisy-hg", "linear-ot", "positive-hg"), 2.0),
    "exponential-hg": 1.0,
    "exponential-maxent": 0.1,
}


def migrated(settings: dict[str, Any], version: Any) -> Scenario:
    """The scenario that these settings described in that version of the format."""
    if version == FORMAT_VERSION:
        return Scenario(**settings)
    if version != 1:
        raise OtpopError(f"format version {version} is not one that this otpop reads; upgrade it")
    spec = Scenario(**{"utterances": 200} | settings)
    if spec.learner.plasticity is not None:
        return spec
    *of_groups, of_others = (_plasticity_of_format_1(learner) for learner in spec.resolved_learners)
    changes: dict[str, Any] = {
        f"groups.{number}.plasticity": plasticity
        for number, (group, plasticity) in enumerate(zip(spec.groups, of_groups, strict=True))
        if group.plasticity is None and plasticity != of_others
    }
    if changes:  # these groups no longer inherit the events of [learner]
        changes["events"] = spec.settings()["events"]
    return spec.replace(changes | {"learner.plasticity": of_others})


def _plasticity_of_format_1(learner: ResolvedLearner) -> Any:
    kernel, learning = learner.evaluator.kernel, learner.learning
    if not learning.rule.promotes:
        return 1.0
    start = _STARTS.get(kernel.name, kernel.plasticity)
    if learning.counts:
        start *= safe_plasticity(learner.tableaux)
    return {"schedule": "decay", "start": start, "delay": 200.0, "power": 0.7}
