"""Figures of dated counts: under their trend, a run, or an inference's forecast."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from otpop.analysis.history import Observations, against_history, courses_of, equal_periods
from otpop.analysis.trend import Trend
from otpop.arrays import Floats, Ints
from otpop.plots.lettering import label, labels
from otpop.plots.style import COLOURS, GREY, finish, panels
from otpop.results.schema import scenario_of
from otpop.scenario.scenario import Scenario

_PANELS, _LINES, _PERIODS = 6, 3, 25  # at most


def trend(found: Trend) -> Figure:
    """The curves with a common slope over the data, for the commonest contexts.

    A point's area shows its tokens. Over 25 dates are pooled into so many periods.

    Parameters
    ----------
    found : Trend
        From `otpop.trend`.

    Returns
    -------
    Figure
        A matplotlib figure.

    Examples
    --------
    >>> _ = Path("a.csv").write_text("year,old,new\\n1400,90,10\\n1450,50,50\\n1500,10,90")
    >>> table = otpop.read_tokens("a.csv", outcome=["old", "new"], date="year")
    >>> figure = otpop.plots.trend(otpop.trend(table))
    """
    tokens, outcomes, contexts = found.tokens, found.table.outcomes, found.table.tableaux.inputs
    totals = tokens.counts.sum(axis=1)
    periods: Ints = np.unique(tokens.dates, return_inverse=True)[1]
    if periods.max() >= _PERIODS:
        periods = equal_periods(tokens.dates, _PERIODS)
    use = np.bincount(tokens.contexts, totals)
    shown = np.sort(np.argsort(-use, kind="stable")[: min(len(COLOURS), np.count_nonzero(use))])
    drawn = range(len(outcomes) == 2, len(outcomes))[-_LINES:]
    figure, axes = panels(1, len(drawn), width=7.5 if len(drawn) == 1 else 4.4, height=4.8)
    dates = np.linspace(tokens.dates.min(), tokens.dates.max(), 100)
    curves, largest = (
        found.curves(dates),
        np.bincount(periods * len(contexts) + tokens.contexts, totals).max(),
    )
    for each, k in zip(axes, drawn, strict=True):
        for context, name, colour in zip(
            shown, labels([contexts[c] for c in shown], 40), COLOURS, strict=False
        ):
            own = tokens.contexts == context
            sums = np.array(
                [
                    np.bincount(periods[own], v[own])
                    for v in (totals, totals * tokens.dates, tokens.counts[:, k])
                ]
            )
            count, timed, hits = sums[:, sums[0] > 0]
            each.scatter(
                timed / count,
                hits / count,
                6 + 120 * count / largest,
                colour,
                alpha=0.6,
                linewidths=0,
            )
            each.plot(dates, curves[context, :, k], color=colour, label=name)
        _as_rates(each)
        finish(each, label(outcomes[k], 40), label(tokens.title, 40), "share of tokens")
    some = f" ({len(shown)} of {len(contexts)} contexts)" if len(shown) < len(contexts) else ""
    figure.legend(
        *axes[0].get_legend_handles_labels(),
        loc="outside lower center",
        ncols=3,
        title=f"Lines: one slope for all{some}. Areas: tokens",
        fontsize=9,
        frameon=False,
    )
    return figure


def run_and_history(result: xr.Dataset) -> Figure:
    """The observed rates over a run, with bars for where 95% of them should lie.

    Parameters
    ----------
    result : Dataset
        Of a scenario with a `history` and a `calendar`.

    Returns
    -------
    Figure
        A matplotlib figure.

    Examples
    --------
    >>> counts = [(1425, "pat", "pat", 30), (1425, "pat", "pa", 10)]
    >>> dated = otpop.run(scenario.replace(history=counts, calendar={"start": 1400}))
    >>> figure = otpop.plots.run_and_history(dated)
    """
    compared = against_history(result)
    return _over_history(scenario_of(result), courses_of(result), compared)


def forecast(inference: xr.DataTree) -> Figure:
    """The same for runs from an inference's posterior. Held-out observations are hollow.

    Parameters
    ----------
    inference : DataTree
        From `otpop.infer`.

    Returns
    -------
    Figure
        A matplotlib figure.

    Examples
    --------
    >>> counts = [(1425, "pat", "pat", 30), (1425, "pat", "pa", 10)]
    >>> dated = scenario.replace(history=counts, calendar={"start": 1400})
    >>> figure = otpop.plots.forecast(otpop.infer(dated, runs=60))
    """
    spec = scenario_of(xr.Dataset(attrs=inference.attrs))
    courses = inference["predictions"].dataset.probability.values[0]
    return _over_history(spec, courses, inference["observed_data"].to_dataset())


def _over_history(spec: Scenario, courses: Floats, compared: xr.Dataset) -> Figure:
    """A panel for each of the most observed inputs. Of two outputs, it has the one that rose."""
    assert spec.calendar is not None
    seen, years = Observations(spec), spec.calendar.year(np.arange(courses.shape[1]))
    rates, use = seen.pooled(courses), np.bincount(seen.input_of, seen.counts.sum(axis=1))
    shown = np.sort(np.argsort(-use, kind="stable")[:_PANELS])
    columns = min(len(shown), 2 if len(shown) == 4 else 3)
    figure, axes = panels(-(-len(shown) // columns), columns, width=6.5 if columns == 1 else 4.2)
    for each, number, title in zip(
        axes, shown, labels([seen.inputs[n] for n in shown], 34), strict=False
    ):
        outputs, own = seen.outputs[number], rates[:, :, number]
        gains = (own[:, -1] - own[:, 0]).mean(axis=0)[: len(outputs)]
        lines = np.argsort(-gains, kind="stable")[: 1 if len(outputs) == 2 else _LINES]
        for k, colour in zip(lines, COLOURS, strict=False):
            each.plot(years, own[..., k].mean(axis=0), color=colour, label=label(outputs[k]))
            band = np.quantile(own[..., k], [0.025, 0.975], axis=0)
            each.fill_between(years, *band, color=colour, alpha=0.18, linewidth=0)
            chosen = (compared.input == seen.inputs[number]) & (compared.output == outputs[k])
            _observed(each, compared.isel(observation=chosen.values), colour)
        _as_rates(each)
        finish(each, title, "year", "rate of the output", "inside")
    for unused in axes[len(shown) :]:
        unused.set_axis_off()
    key = "Line and band: the mean and 95% of runs. Points: observed."
    key += " Bars: where 95% of points should lie."
    if "held_out" in compared and compared.held_out.any():
        key += " Hollow points were held out."
    figure.supxlabel(
        key.replace(". B", ".\nB") if columns < 3 else key, fontsize=9, color="#555555"
    )
    return figure


def _observed(axes: Axes, own: xr.Dataset, colour: str) -> None:
    axes.vlines(own.date, own.low, own.high, GREY, linewidth=1, zorder=1)
    hollow = own.held_out.values if "held_out" in own else np.zeros(own.sizes["observation"])
    faces = ["white" if is_hollow else colour for is_hollow in hollow]
    axes.scatter(own.date, own.observed, 22, faces, edgecolors=colour, zorder=3)


def _as_rates(axes: Axes) -> None:
    axes.set_ylim(-0.03, 1.03)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
