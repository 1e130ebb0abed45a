"""The figure of cumulativity across generations."""

import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from otpop.analysis.cumulativity import cumulative_effects
from otpop.measures.shown_effects import SHOWN
from otpop.plots.lettering import label
from otpop.plots.style import COLOURS, finish, note, panels, series
from otpop.plots.years import mark_years
from otpop.results.schema import SHARES, require

_NAMES = {"ganging": "Ganging-up", "counting": "Counting"}
_CASES = 6  # in a panel


def cumulativity(result: xr.Dataset) -> Figure:
    """The effects that the language shows most; below them, two measures of the grammars.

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
    >>> figure = otpop.plots.cumulativity(result)
    """
    require(result, "cumulativity")
    figure, (*shown, beyond, probes) = panels(2, 2, width=6.4, height=3.5)
    effects = cumulative_effects(result)["size"]
    for axes, (effect, name) in zip(shown, _NAMES.items(), strict=True):
        _cases(axes, effects.isel(case=effects.effect.values == effect), name)
    series(beyond, result.beyond_ranking, COLOURS[0])
    beyond.set(ylim=(-0.03, 1.03))
    beyond.yaxis.set_major_formatter(PercentFormatter(1))
    finish(beyond, "Preferences that no strict ranking gives", "generation", "share of agents")
    for (effect, name), colour in zip(_NAMES.items(), COLOURS, strict=False):
        series(probes, 100 * result.probe_cumulativity.sel(effect=effect), colour, name.lower())
        newborn = 100 * result.newborn_probe_cumulativity.sel(effect=effect).item()
        dashes = (2 * (effect == "counting"), (1, 3))  # out of step, so that equal lines both show
        probes.axhline(newborn, color=colour, linestyle=dashes, label="in newborns")
    title = "Made-up probes (these depend on the start)"
    finish(probes, title, "generation", "mean gain in points", "side")
    return mark_years(figure, result)


def _cases(axes: Axes, sizes: xr.DataArray, name: str) -> None:
    means = sizes.mean("replicate").values
    ever_shown = [case for case in range(means.shape[1]) if means[:, case].max() >= SHOWN]
    for case, colour in zip(ever_shown[:_CASES], COLOURS, strict=False):
        size = sizes.isel(case=case)
        input, winner, loser = (label(size[k].item(), 20) for k in ("input", "winner", "loser"))
        text = f"{input} → {winner}\nagainst {loser}: {100 * means[-1, case]:.1f}"
        series(axes, size, colour, text, SHARES)
    axes.set(ylim=(-0.03, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(1, symbol=""))
    part = f" ({_CASES} of {len(ever_shown)})" if len(ever_shown) > _CASES else ""
    finish(axes, f"{name} in the language{part}", "generation", "gain in points", "side")
    if not ever_shown:
        note(axes, "The language shows none.")
