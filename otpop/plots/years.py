"""Where a scenario has a calendar, axes of generations are marked in years."""

from typing import Any

import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from otpop.results.schema import calendar_of
from otpop.scenario.calendar import Calendar


class _RoundYears(MaxNLocator):
    """The generations, mostly not whole, that fall in round years."""

    def __init__(self, calendar: Calendar) -> None:
        super().__init__(5, steps=[1, 2, 2.5, 5, 10])
        self._calendar = calendar

    def tick_values(self, vmin: float, vmax: float) -> Any:
        years: Any = super().tick_values(self._calendar.year(vmin), self._calendar.year(vmax))
        return (years - self._calendar.start) / self._calendar.years


def mark_years(figure: Figure, data: xr.Dataset) -> Figure:
    """Relabel the figure's axes of generations, if the data have a calendar."""
    if calendar := calendar_of(data):
        for axes in figure.axes:
            if axes.get_xlabel() in ("generation", "generations lived"):
                _mark(axes, calendar)
    return figure


def _mark(axes: Axes, calendar: Calendar) -> None:
    axes.xaxis.set_major_locator(_RoundYears(calendar))
    axes.xaxis.set_major_formatter(lambda time, _: f"{round(calendar.year(time), 6):g}")
    axes.set_xlabel("year")
