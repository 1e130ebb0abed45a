"""An upper bound on drift, from how much the learners of one generation differ.

Learners who hear only elders err independently. So a generation adds to the variance of an
output's rate at most the variance between its speakers, over their effective number. This needs no
smooth course and no second seed, and so tells a sudden change in a large population from chance.
"""

import numpy as np
import xarray as xr
from scipy import sparse

from otpop.analysis.outputs import Outputs
from otpop.arrays import Floats
from otpop.scenario.scenario import Scenario

_FEWEST = 20  # agents, for their variance to be known well enough
_FOLLOWED = 50  # generations over which an agent's influence is followed


def drift_variances(result: xr.Dataset, spec: Scenario, outputs: Outputs) -> Floats | None:
    """By generation and output, for the first replicate. It is None where there is no such bound.

    Peers pass their errors on, which the share of them allows for, and so do overlapping lives.
    """
    epochs = [epoch for _, epoch in spec.epochs]
    peers, sampled = max(e.hearing.peers for e in epochs), min(spec.size, spec.recording.sample)
    if peers == 1 or sampled < _FEWEST or not _all_count_alike(spec):
        return None
    if result.edge_epoch.values.any() or any(epoch.network != spec.network for epoch in epochs):
        return None
    # This output's variance is at most half of its input's, and `variation_between` is their mean.
    between = result.variation_between.values[0, :, None] / outputs.use / 2
    concentration = max(_concentration(result), 1 / sampled)
    return np.asarray(between * concentration / (1 - peers) ** 2 * (4 if spec.lifespan else 1))


def _all_count_alike(spec: Scenario) -> bool:
    """Whether only the graph says how much each agent is heard, and always of the same inputs."""
    for _, epoch in spec.epochs:
        for role in epoch.roles:
            favours = role.chooses_speakers or role.settings.momentum or role.learner.prestige != 1
            if favours or role.hearing != epoch.hearing or role.learner.exposure < 1:
                return False
            if not np.array_equal(role.input_shares, spec.input_shares()):
                return False
        if epoch.prestige_by or epoch.attention_by:
            return False
    return not (spec.has_vacancies or spec.has_migration)


def _concentration(result: xr.Dataset) -> float:
    """The largest sum of the squared shares that agents have in some later generation's speech."""
    size, first = result.sizes["agent"], result.edge_graph.values == 0
    ends = result.edge_speaker.values[first], result.edge_listener.values[first]
    heard_by = sparse.csr_array((result.edge_weight.values[first], ends), (size, size))
    heard_by = heard_by + sparse.eye_array(size)  # each hears the elder at its own node too
    totals, shares, largest = heard_by.sum(axis=0), np.full(size, 1 / size), 0.0
    for _ in range(min(result.sizes["generation"], _FOLLOWED)):
        shares = heard_by @ (shares / totals)
        largest = max(largest, float(shares @ shares))
    return largest
