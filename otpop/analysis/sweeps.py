"""Where a sweep's conditions end, and which outputs tell them apart."""

import numpy as np
import xarray as xr

from otpop.analysis.outputs import MOVED

MEASURES = ("divergence", "variation_between", "variation_within")
_OUTPUTS = 3


def last_generation(whole: xr.Dataset) -> xr.Dataset:
    """The language and the `MEASURES` at the end of each condition, however long it ran."""
    data = whole[["probability", *MEASURES]].compute()
    last = data.generation.where(data.divergence.notnull().any("replicate")).max("generation")
    ends = data.where(data.generation == last).sum("generation", min_count=1)
    return ends.assign_attrs(whole.attrs)


def moved_outputs(data: xr.Dataset) -> list[tuple[str, str, int]]:
    """The input, output and position of the few candidates whose mean rates differ most.

    That is over all dimensions of the data. Each input comes once, and rates that differ by under
    2 points are left out, but for the first. There are none if the tableaux differ.
    """
    if data.input.ndim > 1 or data.output.ndim > 1:
        return []
    means = data.probability.mean("replicate").transpose("candidate", ...).values
    rates = means.reshape(len(means), -1)
    spread = np.nan_to_num(np.fmax.reduce(rates, axis=1) - np.fmin.reduce(rates, axis=1))
    chosen: dict[str, tuple[str, str, int]] = {}
    for row in np.argsort(-spread.round(9), kind="stable").tolist():
        if len(chosen) == _OUTPUTS or (chosen and spread[row] < MOVED):
            break
        name = str(data.input.values[row])
        chosen.setdefault(name, (name, str(data.output.values[row]), row))
    return list(chosen.values())
