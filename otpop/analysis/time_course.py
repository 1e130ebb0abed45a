"""The shape of a change: its slope in real time, and its profile by age."""

import numpy as np
import xarray as xr
from scipy.special import logit

from otpop.analysis.movement import CHANGED, Movement
from otpop.arrays import Floats
from otpop.jit.streams import derive
from otpop.jit.threads import usable_cores
from otpop.measures.language import survey_for
from otpop.measures.sample import sampling_keys
from otpop.results.schema import scenario_of
from otpop.results.snapshots import speakers_in

#: A rate nearer than this to 0 or 1 is left out of a slope: its log-odds are mostly noise.
TAIL = 0.02
_FEWEST = 3  # generations in a slope
_BANDS, _DRAWS = 30, 32  # of age at most, and for each agent where probabilities are sampled


def rising_outputs(movement: Movement) -> list[int]:
    """For each input that has one, the output that rose most, by 5 points or more."""
    best = movement.outputs.one_for_each_input(movement.size)
    return [output for output in best if movement.size[output] >= CHANGED]


def logit_lines(times: Floats, rates: Floats) -> tuple[Floats, Floats] | None:
    """The times between the tails, and each replicate's least-squares slope and intercept there.

    `rates` are by replicate and time, and their mean decides where the tails are.
    """
    between = np.abs(rates.mean(axis=0) - 0.5) <= 0.5 - TAIL
    if between.sum() < _FEWEST:
        return None
    log_odds = logit(rates[:, between].clip(TAIL / 20, 1 - TAIL / 20))
    return times[between], np.polyfit(times[between], log_odds.T, 1).T


def by_age(result: xr.Dataset, generation: int) -> xr.DataArray:
    """What the sampled agents of each age say at a generation's end, by replicate.

    With many ages, neighbouring ones are pooled and stand at their mean. NaN is for nobody.
    """
    spec = scenario_of(result)
    keys = sampling_keys(spec, result.replicate.values)
    nodes = keys.argsort(axis=1)[:, : spec.recording.sample]
    ages = np.take_along_axis(result.age.sel(generation=generation).values, nodes, axis=1)
    distinct, places = np.unique(ages[np.isfinite(ages)], return_inverse=True)
    bands, pooled = np.full(ages.shape, -1), -(-len(distinct) // _BANDS)
    bands[np.isfinite(ages)] = places // pooled
    count, survey = bands.max() + 1, survey_for(spec, _DRAWS)
    rates = np.full((len(nodes), count, len(spec.tableaux.candidates)), np.nan)
    for replicate, own in enumerate(nodes):
        own_keys = derive(keys[replicate, own], generation)
        speakers = speakers_in(
            result.isel(replicate=[replicate]), spec, generation, (0, own), own_keys
        )
        languages = spec.tableaux.form_totals(survey.languages(speakers, usable_cores()))
        for band in set(bands[replicate].tolist()) - {-1}:
            rates[replicate, band] = languages[bands[replicate] == band].mean(axis=0)
    middles = [ages[bands == band].mean() for band in range(count)]
    return xr.DataArray(rates, {"age": middles}, ("replicate", "age", "candidate"))
