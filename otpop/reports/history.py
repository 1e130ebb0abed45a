"""Where a model parts from its history, in words."""

import numpy as np
import xarray as xr

from otpop.reports.wording import counted
from otpop.theory.diagnosis import listed

_ALPHA = 0.01  # for all of one date's observations together


def where_they_part(compared: xr.Dataset) -> str:
    """At which dates the observations lie beyond a run's bands, given `against_history`."""
    dates, parted = np.unique(compared.date.values), []
    for date in dates:
        own = compared.isel(observation=compared.date.values == date)
        free = own.sizes["observation"] - len(set(own.input.values))
        if own.p.min() < _ALPHA / max(free, 1):
            parted.append(date)
    inside = ((compared.observed >= compared.low) & (compared.observed <= compared.high)).mean()
    share = f"{inside.item():.0%} of the observed rates lie within their 95% bands."
    if not parted:
        span = f"{dates[0]:g} to {dates[-1]:g}" if len(dates) > 1 else f"{dates[0]:g}"
        return f"No date ({span}) is further from the model than chance allows. {share}"
    far = compared.isel(observation=np.isin(compared.date.values, parted))
    beyond = np.maximum(far.observed - far.high, far.low - far.observed).round(9)
    worst = far.isel(
        observation=int(np.argmax(beyond.values + 1e-12 * (far.simulated > far.observed).values))
    )
    when = listed([f"{date:g}" for date in parted])
    if len(parted) > 2 and parted == dates[-len(parted) :].tolist():
        when = f"every date from {parted[0]:g} on"
    return (
        f"The model parts from the history at {when} "
        f"({len(parted)} of {counted(len(dates), 'date')}). "
        f"In {worst.date.item():g}, {worst.input.item()} → {worst.output.item()} is "
        f"{worst.observed.item():.0%} of {worst.tokens.item():,.0f} tokens, and "
        f"{worst.simulated.item():.0%} in the model. {share}"
    )
