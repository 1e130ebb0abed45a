"""Panels of labelled lines, for a study's own comparisons."""

from collections.abc import Mapping

import xarray as xr
from matplotlib.figure import Figure

from otpop.plots.style import COLOURS, finish, label, panels, series

Lines = Mapping[str, xr.DataArray | float]


def curves(*plots: tuple[str, str, Lines]) -> Figure:
    """A panel for each (title, y label, lines by name).

    A line is a one-dimensional array, drawn along its coordinate, or a number, drawn dotted.
    """
    figure, axes = panels(1, len(plots), height=3.8)
    for each, (title, meaning, lines) in zip(axes, plots, strict=True):
        along = ""
        for number, (name, line) in enumerate(lines.items()):
            colour = COLOURS[number % len(COLOURS)]
            if isinstance(line, xr.DataArray):
                series(each, line, colour, label(name, 40))
                along = str(line.dims[0])
            else:
                each.axhline(line, color=colour, linestyle=":", label=label(name, 40))
        finish(each, label(title, 50), label(along, 50), label(meaning, 50), "below")
    return figure
