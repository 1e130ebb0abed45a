"""Figures of a change in progress: in real time, and in apparent time."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter
from scipy.special import expit

from otpop.analysis.movement import Movement
from otpop.analysis.time_course import TAIL, by_age, logit_lines, rising_outputs
from otpop.errors import OtpopError
from otpop.measures.intervals import mean_interval
from otpop.plots.lettering import labels
from otpop.plots.style import COLOURS, finish, palette, panels, series
from otpop.plots.years import mark_years
from otpop.reports.wording import estimate
from otpop.results.schema import SHARES

_TICKS = (0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99)
_OUTPUTS, _DATES = 3, 4  # in apparent time


def s_curve(result: xr.Dataset) -> Figure:
    """The rise of each input's gaining output, and its slope on a logit axis.

    Parameters
    ----------
    result : Dataset
        From `run` or `open_result`, in which some output rose by 5 points or more.

    Returns
    -------
    Figure
        A matplotlib figure.

    Examples
    --------
    >>> biased = scenario.replace({"learner.production_bias.NoCoda": 1})
    >>> figure = otpop.plots.s_curve(otpop.run(biased))
    """
    movement = Movement(result, rerun=False)
    if not (movement.by_generation and (rising := rising_outputs(movement))):
        raise OtpopError("no output rose by 5 points over the generations, so there is no S-curve")
    figure, (plain, logit) = panels(1, 2, width=5.6, height=4.6)
    shown = rising[: len(COLOURS)]
    names = labels(map(movement.outputs.name, shown), 40)
    for output, name, colour in zip(shown, names, COLOURS, strict=False):
        rates = xr.DataArray(
            movement.rates[..., output], {"generation": movement.times}, ("replicate", "generation")
        )
        series(plain, rates, colour, name, SHARES)
        _slope(logit, movement, output, colour)
    plain.set_ylim(-0.02, 1.02)
    logit.set(yscale="logit", ylim=(TAIL / 4, 1 - TAIL / 4), yticks=_TICKS, xlim=plain.get_xlim())
    logit.xaxis.set_major_locator(plain.xaxis.get_major_locator())
    logit.yaxis.set_minor_locator(NullLocator())
    for axes in (plain, logit):
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    part = f" ({len(shown)} of {len(rising)})" if len(shown) < len(rising) else ""
    unit = "century" if movement.spec.calendar else "generation"
    finish(plain, f"Rising outputs{part}", "generation", "rate of the output", "below")
    finish(logit, f"Slopes in log-odds a {unit}", "generation", "the same on a logit axis", "below")
    return mark_years(figure, result)


def _slope(axes: Axes, movement: Movement, output: int, colour: str) -> None:
    axes.plot(movement.times, movement.mean[:, output], "o", color=colour, markersize=3)
    if not (found := logit_lines(movement.times, movement.rates[..., output])):
        axes.plot([], [], color=colour, label="too sudden for a slope")
        return
    times, lines = found
    calendar = movement.spec.calendar
    slope = mean_interval(lines[:, 0] * (100 / calendar.years if calendar else 1))
    fitted = expit(np.polyval(lines.mean(axis=0), times))
    axes.plot(times, fitted, color=colour, linewidth=1, label=estimate(slope.tolist(), ".3g"))


def apparent_time(result: xr.Dataset) -> Figure:
    """The outputs that rose most, by the speakers' age, at up to four dates.

    Parameters
    ----------
    result : Dataset
        From `run` or `open_result`, with a `lifespan` and no lexicon.

    Returns
    -------
    Figure
        A matplotlib figure.

    Examples
    --------
    >>> figure = otpop.plots.apparent_time(otpop.run(scenario.replace(lifespan=2)))
    """
    movement = Movement(result, rerun=False)
    spec, outputs = movement.spec, movement.outputs
    shown = (rising_outputs(movement) or movement.shown)[:_OUTPUTS]
    places = np.unique(np.linspace(0, len(movement.times) - 1, _DATES).round().astype(int))
    figure, axes = panels(1, len(shown), width=7 if len(shown) == 1 else 4.4, height=4.2)
    for place, colour in zip(places, palette(len(places), ordered=True), strict=True):
        rates, date = by_age(result, movement.times[place]), spec.when(movement.times[place])
        for each, output in zip(axes, shown, strict=True):
            series(each, rates.isel(candidate=outputs.rows[output]), colour, date, SHARES)
    for each, name in zip(axes, labels(map(outputs.name, shown), 40), strict=True):
        each.set(xlim=(0, None), ylim=(-0.02, 1.02))
        each.yaxis.set_major_formatter(PercentFormatter(1))
        finish(each, name, f"age in {spec.age_unit[0]}", "rate of the output", "below")
    return figure
