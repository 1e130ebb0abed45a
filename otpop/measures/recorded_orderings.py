"""The orderings of the constraints, on some agents pooled over replicates."""

from typing import ClassVar

import numpy as np
import xarray as xr

from otpop.measures.convergence import identifiable
from otpop.measures.measure import Measure, Record, Variable
from otpop.measures.orderings import DRAWS, identified_pairs, measure_orderings
from otpop.measures.sample import Sample
from otpop.population.snapshot import Snapshot
from otpop.scenario.scenario import Scenario

_PAIRS = 200_000  # of constraints, over all the agents whose orderings are measured
_CONSTRAINT, _PRO = ("generation", "constraint"), ("generation", "model", "constraint")


class Orderings(Measure):
    """It records nothing by generation for more than `recording.ordered` constraints."""

    variables: ClassVar = {
        "dominance": Variable((*_CONSTRAINT, "rival"), "probability of outranking the rival"),
        "pro_mean": Variable(_PRO, "mean in PRO-1 or PRO-2, if determined"),
        "pro_sd": Variable(_PRO, "standard deviation in that fit"),
        "likely_order": Variable(
            ("generation", "likely", "place"), "constraints from the highest down"
        ),
        "likely_order_share": Variable(("generation", "likely"), "share of orderings"),
        "order_entropy": Variable(("generation",), "entropy of the sampled orderings (nats)"),
        "speaker_variance": Variable(_CONSTRAINT, "variance of rankings between speakers"),
        "noise_variance": Variable(_CONSTRAINT, "variance from evaluation noise"),
    }

    def __init__(self, spec: Scenario) -> None:
        self.spec = spec

    def constants(self, first: Snapshot, sample: Sample) -> xr.Dataset:
        """The pairs of constraints whose gap or order the inputs in use can fix for every group."""
        spoken = self.spec.spoken_tableaux
        pairs = [identified_pairs(spoken, e, identifiable(spoken, e)) for e in self.spec.evaluators]
        return xr.Dataset(
            {"pair_identified": (("constraint", "rival"), np.all(pairs, axis=0))},
            {"rival": list(spoken.constraints), "model": [1, 2]},
        )

    def __call__(self, end: Snapshot, sample: Sample) -> Record:
        if len(self.spec.tableaux.constraints) > self.spec.recording.ordered:
            return {}
        agents = sample.pooled(end, _speakers_ordered(self.spec))
        noise = np.array([each.noise for each in self.spec.evaluators])[agents.groups]
        return measure_orderings(agents.rankings, noise, agents.keys)


def independent_orderings(spec: Scenario, result: xr.Dataset) -> int:
    """How many of a generation's orderings are new evidence. Without noise, a speaker has one."""
    if all(evaluator.noise.any() for evaluator in spec.evaluators):
        return DRAWS
    living = int(result.inhabitants.min()) if "inhabitants" in result else spec.size
    sampled = result.sizes["replicate"] * min(spec.recording.sample, living)
    return min(_speakers_ordered(spec), sampled)


def _speakers_ordered(spec: Scenario) -> int:
    """The most agents whose orderings are measured."""
    affordable = _PAIRS // len(spec.tableaux.constraints) ** 2
    return max(spec.recording.probed, min(spec.recording.sample, affordable))
