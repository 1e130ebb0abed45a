"""The figure of a typology."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from matplotlib.transforms import Bbox

from otpop.arrays import Ints
from otpop.errors import OtpopError
from otpop.plots.lettering import label
from otpop.plots.style import COLOURS, GREY, finish, note, panels, series
from otpop.plots.years import mark_years
from otpop.reports.patterns import short_names

_INPUTS = 24  # in the key, at most


def typology(found: xr.Dataset) -> Figure:
    """The patterns of an `otpop.typology`, with a key. Bands and bars are 95% intervals.

    Parameters
    ----------
    found : Dataset
        From `otpop.typology`.

    Returns
    -------
    Figure
        A matplotlib figure.

    Examples
    --------
    >>> figure = otpop.plots.typology(otpop.typology(result))
    """
    if found.baseline.ndim > 2:
        raise OtpopError("select one part of this typology to draw")
    weight = found.frequency.sel(estimate="value").max("generation").values
    weight = np.maximum(weight, found.baseline.sel(estimate="value").values / 1000)
    commonest = np.argsort(-weight, kind="stable")[: np.count_nonzero(weight)]
    drawn, rest = np.sort(commonest[: len(COLOURS)]), commonest[len(COLOURS) :]
    names = [label(short_names(found)[place]) for place in drawn]
    figure, (course, bars, kept, matrix, agreed, top, *bottom) = panels(4, 2, width=6, height=3.2)
    for place, name, colour in zip(drawn, names, COLOURS, strict=False):
        series(course, found.frequency[:, place], colour, name)
        if found.stability[0, place].notnull().any():
            series(kept, found.stability[:, place], colour, name)
    if len(rest):
        series(course, found.frequency[:, rest, 0].sum("pattern"), GREY, f"{len(rest)} more")
    series(agreed, found.consensus, COLOURS[0])
    series(top, found.top_probability, COLOURS[0])
    for axes in (course, kept, agreed, top):
        axes.set_ylim(-0.03, 1.03)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    finish(course, "Patterns", "generation", "share of agents", "side")
    finish(kept, "Stability of each starting pattern", "generation", "share that has it", "side")
    finish(agreed, "Consensus", "generation", "replicates that have reached one")
    finish(top, "How categorical languages are", "generation", "probability of the top output")
    _bars(bars, found, drawn, rest, names)
    _transitions(matrix, found.transition.values[..., 0], drawn, rest, names)
    whole_row = bottom[0].get_gridspec()[-1, :]
    for axes in bottom:
        axes.remove()
    _key(figure.add_subplot(whole_row), found.output[drawn], names)
    return mark_years(figure, found)


def _bars(axes: Axes, found: xr.Dataset, drawn: Ints, rest: Ints, names: list[str]) -> None:
    shares = {
        "no learning": (found.baseline, GREY),
        "last generation": (found.frequency[-1], COLOURS[0]),
        "stationary": (found.stationary, COLOURS[5]),
    }
    if found.stationary.isnull().all():
        del shares["stationary"]
    rows = names + ([f"{len(rest)} more"] if len(rest) else [])
    for offset, (name, (share, colour)) in enumerate(shares.items(), -1):
        others = [share.values[rest, 0].sum(), np.nan, np.nan]
        value, low, high = np.vstack([share.values[drawn], others])[: len(rows)].T
        reach = np.abs([value - low, high - value])
        places = np.arange(len(rows)) + 0.27 * offset
        axes.barh(places, value, 0.27, xerr=reach, color=colour, label=name, error_kw={"lw": 0.8})
    axes.set_yticks(range(len(rows)), rows, fontsize=8)
    axes.invert_yaxis()
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    remark = "" if "stationary" in shares else " (stationary: not estimable)"
    finish(axes, f"Against the baseline{remark}", "share of agents", "", "side")


def _transitions(axes: Axes, whole: np.ndarray, drawn: Ints, rest: Ints, names: list[str]) -> None:
    columns = names + ([f"{len(rest)} more"] if len(rest) else [])
    chances = np.column_stack([whole[np.ix_(drawn, drawn)], whole[np.ix_(drawn, rest)].sum(axis=1)])
    chances = chances[:, : len(columns)]
    axes.imshow(chances, "Blues", vmin=0, vmax=1, aspect="auto")
    for row, column in zip(*np.nonzero(chances > 0), strict=True):
        chance = chances[row, column]
        text, ink = f"{chance:.3f}".removeprefix("0"), "white" if chance > 0.6 else "black"
        axes.text(column, row, text, ha="center", va="center", size=8, color=ink)
    axes.set_xticks(range(len(columns)), columns, fontsize=8, rotation=25, ha="right")
    axes.set_yticks(range(len(names)), names, fontsize=8)
    finish(axes, "Transitions in a generation", "to", "from")
    axes.grid(False)


def _key(axes: Axes, outputs: xr.DataArray, names: list[str]) -> None:
    """A table of pattern by input, for the inputs on which the patterns differ."""
    spelt = np.flatnonzero(outputs.values[:, 0] != "")
    if not len(spelt):
        return note(axes, "Every language is variable: some input has no clear favourite.")
    cells = outputs.values[spelt].T
    differs = (cells != cells[:, :1]).any(axis=1)
    telling = np.flatnonzero(differs | ~differs.any())
    shown = telling[:_INPUTS]
    table = axes.table(
        [
            [label(outputs.input.values[row], 20), *(label(c, 20) for c in cells[row])]
            for row in shown
        ],
        colLabels=["input", *(names[place] for place in spelt)],
        cellLoc="left",
        colLoc="left",
        edges="horizontal",
        bbox=Bbox([[0, max(0, 1 - (len(shown) + 1) / 12)], [min(1, (len(spelt) + 1) / 5), 1]]),
    )
    table.auto_set_font_size(False)
    table.set_fontsize(8 if len(shown) <= 14 else 6)
    for cell in table.get_celld().values():
        cell.set(edgecolor="#DDDDDD", linewidth=0.5)
    where = " where they differ" if differs.any() else ""
    part = f" ({len(shown)} of {len(telling)} inputs)" if len(shown) < len(telling) else ""
    finish(axes, f"The patterns' outputs{where}{part}", "", "")
    return axes.set_axis_off()
