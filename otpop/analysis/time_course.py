"""The shape of a change: its slope in real time, and its profile by age."""

import numpy as np
import xarray as xr
from scipy.special import logit

from otpop.analysis.movement import CHANGED, Movement
from otpop.arrays import Floats
from otpop.errors import OtpopError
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
    """Apparent time: what the sampled agents of each age say at a generation's end.

    Parameters
    ----------
    result : Dataset
        From `run` or `open_result`, with a `lifespan` and no lexicon.
    generation : int
        Counted from 1.

    Returns
    -------
    DataArray
        Probabilities by replicate, age and candidate, or NaN where there is nobody. If there are
        over 30 ages, neighbouring ones are pooled and stand at their mean.

    Examples
    --------
    >>> otpop.by_age(otpop.run(scenario.replace(lifespan=2, cohorts=4)), 3).age.values
    array([0.5, 1. , 1.5, 2. ])
    """
    spec = scenario_of(result)
    if "age" not in result or spec.words:
        raise OtpopError("apparent time needs a 'lifespan', so that ages differ, and no lexicon")
    if generation not in result.generation:
        raise OtpopError(f"there is no generation {generation} in this result")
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
    labels = {name: result[name] for name in ("replicate", "candidate", "input", "output")}
    return xr.DataArray(rates, labels | {"age": middles}, ("replicate", "age", "candidate"))
