"""The figure of a lexicon: rate against frequency, surviving exceptions, and lexical diffusion."""

import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from otpop.analysis.words import BANDS, by_word
from otpop.plots.style import COLOURS, finish, logarithmic, note, panels, series
from otpop.plots.years import mark_years
from otpop.results.schema import SHARES

_SHADES = dict(zip(BANDS, (COLOURS[4], COLOURS[2], COLOURS[3]), strict=True))
_MANY = 1000  # dots, from which they are small, and stored as pixels


def words(result: xr.Dataset) -> Figure:
    """How regular each word ends, and the course of rare, middling and frequent words.

    Parameters
    ----------
    result : Dataset
        From a run with a lexicon.

    Returns
    -------
    Figure
        A matplotlib figure.

    Examples
    --------
    >>> words = [("a", "pat", "pat", 90), ("b", "pat", "pat", 9), ("c", "pat", "pa", 1)]
    >>> lexicon = {"words": words, "indexed": ["Max"]}
    >>> figure = otpop.plots.words(otpop.run(scenario.replace(lexicon=lexicon)))
    """
    found = by_word(result)
    figure, (rates, exceptions, diffusion) = panels(1, 3, width=4.6, height=4.2)
    _by_frequency(rates, found.isel(generation=-1, entry=found.frequency.values > 0))
    has_exceptions = bool(found.exception.any())
    if has_exceptions:  # among all words, their gains would hide behind the others' losses
        found = found.isel(entry=found.exception.values)
    for band, colour in _SHADES.items():
        members = found.isel(entry=found.band.values == band)
        if count := members.sizes["entry"]:
            name = f"{band} ({count:,})"
            series(diffusion, members.regular.mean("entry"), colour, name, SHARES)
            if has_exceptions:
                series(exceptions, members.survives.mean("entry"), colour, name, SHARES)
    series(diffusion, found.wug.mean("entry"), COLOURS[6], "a new word", SHARES)
    finish(exceptions, "Exceptions that survive", "generation", "share of exceptions", "below")
    title = f"Lexical diffusion through {'the exceptions' if has_exceptions else 'all words'}"
    finish(diffusion, title, "generation", "mean rate of the regular output", "below")
    for axes in (rates, exceptions, diffusion):
        axes.set_ylim(-0.03, 1.03)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    if not has_exceptions:
        note(exceptions, "No word is an exception in the corpus.")
    return mark_years(figure, result)


def _by_frequency(axes: Axes, last: xr.Dataset) -> None:
    is_many = last.sizes["entry"] > _MANY
    for is_exception, name in ((False, "other words"), (True, "exceptions in the corpus")):
        members = last.isel(entry=last.exception.values == is_exception)
        if members.sizes["entry"]:
            axes.scatter(
                members.frequency,
                members.regular.mean("replicate"),
                s=4 if is_many else 16,
                color=COLOURS[is_exception],
                alpha=0.6,
                linewidths=0,
                label=name,
                rasterized=is_many,
            )
    logarithmic(axes.xaxis)
    title = f"Words in generation {last.generation.item()}"
    finish(axes, title, "frequency", "rate of the regular output", "below")
