"""The figure of one node's history."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from otpop.plots.convergence import ranking_lines
from otpop.plots.lettering import LetteredFigure, label
from otpop.plots.style import COLOURS, finish, series
from otpop.plots.years import mark_years


def history(node: xr.Dataset) -> Figure:
    """The probabilities and the ranking in a `LiveRun.history`.

    Parameters
    ----------
    node : Dataset
        From `LiveRun.history`.

    Returns
    -------
    Figure
        A matplotlib figure.

    Examples
    --------
    >>> live = otpop.LiveRun(scenario)
    >>> live.step()
    >>> figure = otpop.plots.history(live.history(tableau=0, agent=3))
    """
    figure = LetteredFigure(figsize=(12, 2.9))
    figure.subplots_adjust(left=0.06, right=0.84, top=0.88, bottom=0.18, wspace=0.62)
    spoken, ranked = figure.subplots(1, 2)
    likeliest = np.sort(np.argsort(-node.probability.values.max(axis=0))[: len(COLOURS)])
    for place, colour in zip(likeliest, COLOURS, strict=False):
        series(spoken, node.probability[:, place], colour, label(node.candidate.values[place], 20))
    spoken.set_ylim(-0.03, 1.03)
    finish(spoken, "Outputs at this node", "generations lived", "probability", "side")
    ranking_lines(ranked, node.ranking.expand_dims(agent=1, axis=1))
    finish(ranked, "Ranking at this node", "generations lived", "ranking value", "side")
    return mark_years(figure, node)
