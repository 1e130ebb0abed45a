"""The figure of independent learners: how they learn, where they end, and how well they fit."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from otpop.analysis.outputs import Outputs
from otpop.plots.convergence import Course, draw_divergence, draw_rankings
from otpop.plots.lettering import labels
from otpop.plots.style import COLOURS, GREY, extremes, finish, panels
from otpop.results.schema import living_rankings, require, scenario_of

_NAMED = 20  # constraints; with more, only the highest and lowest are shown


def learners(result: xr.Dataset) -> Figure:
    """The first generation's learning curves, final rankings, and predicted against observed.

    Parameters
    ----------
    result : Dataset
        From `run` or `open_result`.

    Returns
    -------
    Figure
        A matplotlib figure.

    Examples
    --------
    >>> figure = otpop.plots.learners(result)
    """
    require(result, "language", "curves")
    result = result.isel(generation=[0])
    figure, (curve, paths, fit, spread) = panels(2, 2, width=6, height=3.8)
    draw_divergence(curve, Course(result, stepwise=True))
    draw_rankings(paths, Course(result, stepwise=True))

    outputs = Outputs(scenario_of(result))
    predicted = result.probability.mean(("replicate", "generation")).values[outputs.rows]
    fit.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
    sizes = 8 + 50 * outputs.use / outputs.use.max()
    fit.scatter(outputs.corpus, predicted, sizes, COLOURS[0], alpha=0.5, linewidths=0)
    fit.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    finish(fit, "Outputs (alike inputs pooled; area: use)", "rate in the corpus", "learners' rate")

    rankings = living_rankings(result)
    shown, count = extremes(rankings.mean(axis=0), _NAMED), rankings.shape[1]
    low, middle, high = np.quantile(rankings[:, shown], [0.05, 0.5, 0.95], axis=0)
    spread.hlines(range(len(shown)), low, high, COLOURS[5], linewidth=3)
    spread.plot(middle, range(len(shown)), "o", color=COLOURS[0], markersize=4)
    names = labels(result.constraint.values[shown])
    spread.set_yticks(range(len(shown)), names, fontsize=8)
    part = f", {len(shown)} of {count}" if len(shown) < count else ""
    finish(spread, f"Final rankings{part}", "median, and the range of 90% of learners", "")
    return figure
