"""Figures that set the parts of a population, or the conditions of a sweep, side by side."""

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from otpop.analysis.sweeps import last_generation, moved_outputs
from otpop.plots.lettering import label
from otpop.plots.phases import phases
from otpop.plots.style import COLOURS, finish, logarithmic, palette, panels, series
from otpop.plots.years import mark_years
from otpop.results.schema import RANGES

_LINES = 24  # drawn at most
_MEASURES = {
    "divergence": ("Divergence from the corpus", "nats a token"),
    "variation_between": ("Variation between speakers", "further chance of differing"),
    "variation_within": ("Variation within a speaker", "chance that two outputs differ"),
}


def breakdown(parts: xr.Dataset) -> Figure:
    """Each part of an `otpop.breakdown` over the generations, with 95% bands over replicates.

    Parameters
    ----------
    parts : Dataset
        From `otpop.breakdown`.

    Returns
    -------
    Figure
        A matplotlib figure.

    Examples
    --------
    >>> figure = otpop.plots.breakdown(otpop.breakdown(result, "group"))
    """
    return _compare(parts, [str(name) for name in parts.divergence.dims[:-2]], "generation")


def sweep(whole: xr.Dataset) -> Figure:
    """A sweep's outcomes, with the outputs that moved most.

    Two varied settings give a phase diagram, if one is a number. Otherwise they are drawn along the
    last numeric setting or, if there is none, over the generations.

    Parameters
    ----------
    whole : Dataset
        From `otpop.sweep` or `otpop.open_sweep`.

    Returns
    -------
    Figure
        A matplotlib figure.

    Examples
    --------
    >>> figure = otpop.plots.sweep(otpop.sweep(scenario, {"utterances": [5, 50]}, out="data"))
    """
    varied = list(np.atleast_1d(whole.attrs["varied"]))
    numeric = [name for name in varied if whole[name].dtype.kind in "if" and whole.sizes[name] > 1]
    apart = [name for name in varied if whole.sizes[name] > 1]
    if not numeric:
        return _compare(whole, varied, "generation")
    ends = last_generation(whole).sortby(numeric)
    if len(apart) == 2:
        single = {name: 0 for name in varied if name not in apart}
        return phases(ends.isel(single), moved_outputs(whole), apart)
    others = [name for name in varied if name != numeric[-1]]
    return _compare(ends, others, numeric[-1], moved_outputs(whole))


def overlay(results: Mapping[str, xr.Dataset]) -> Figure:
    """Named results on the same axes: by generation or, if each has only one, by tokens heard.

    Parameters
    ----------
    results : dict
        Each result, by its name in the legend.

    Returns
    -------
    Figure
        A matplotlib figure.

    Examples
    --------
    >>> other = otpop.run(scenario.replace(seed=2))
    >>> figure = otpop.plots.overlay({"seed 1": result, "seed 2": other})
    """
    stepwise = all(result.sizes["generation"] == 1 for result in results.values())
    tracked, parts = next(iter(results.values())).tracked.values, []
    for result in results.values():
        part = result[["probability", *_MEASURES]].assign(tracked=tracked)
        if stepwise:
            curves = (
                result[[f"curve_{n}" for n in part]].isel(generation=0).swap_dims(step="tokens")
            )
            curves = curves.rename(
                {name: str(name)[6:] for name in curves} | {"tracked": "candidate"}
            )
            labels = {"input": result.input, "output": result.output, "tracked": tracked}
            part = (
                curves.reindex(candidate=result.candidate.values)
                .assign_coords(labels)
                .drop_vars("step")
            )
        parts.append(part.expand_dims(replicate=[0]) if stepwise else part)
    whole = xr.concat(parts, "run", "all", "different", "equals", join="outer")
    return _compare(
        whole.assign_coords(run=list(results)), ["run"], "tokens" if stepwise else "generation"
    )


def _compare(
    data: xr.Dataset,
    apart: list[str],
    along: str,
    outputs: list[tuple[str, str, int]] | None = None,
) -> Figure:
    """A panel for each measure and some outputs, with a line for each combination of `apart`."""
    shown = {title: (meaning, data[name]) for name, (title, meaning) in _MEASURES.items()}
    for name, output, row in moved_outputs(data) if outputs is None else outputs:
        title = f"{label(name, 18)} → {label(output, 18)}"
        shown[title] = "mean probability", data.probability.isel(candidate=row)
    combinations = list(itertools.product(*(data[name].values for name in apart)))
    parts = combinations[:: -(-len(combinations) // _LINES)]
    ordered = len(apart) == 1 and data[apart[0]].dtype.kind in "if"
    figure, axes = panels(
        *((2, 2) if len(shown) == 4 else (-(-len(shown) // 3), 3)),
        width=5.6 if len(shown) == 4 else 4.1,
        height=3,
    )
    for each, (title, (meaning, values)) in zip(axes, shown.items(), strict=False):
        values = values.compute()
        for part, colour in zip(parts, palette(len(parts), ordered), strict=True):
            line = values.sel(dict(zip(apart, part, strict=True)))
            line = line.dropna(along, how="all") if along == "tokens" else line
            series(
                each,
                line,
                colour if apart else COLOURS[0],
                ", ".join(map(_text, part)),
                RANGES[str(values.name)],
            )
        steps = data[along].values
        if steps.min() > 0 and steps.max() >= 30 * steps.min() and along != "generation":
            logarithmic(each.xaxis)
        finish(each, title, label(along, 40), meaning)
    for unused in axes[len(shown) :]:
        unused.set_axis_off()
    if apart:
        some = f" ({len(parts)} of {len(combinations)})" if len(parts) < len(combinations) else ""
        handles = axes[0].get_legend_handles_labels()
        title = label(", ".join(apart), 40) + some
        figure.legend(
            *handles,
            loc="outside lower center",
            ncols=min(len(parts), 10 if ordered else 3),
            title=title,
            fontsize=9,
            frameon=False,
        )
    return mark_years(figure, data)


def _text(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else label(value, 50)
