"""Figures of convergence: the language, the rankings, divergence and variation over time."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from otpop.analysis.movement import Movement
from otpop.analysis.outputs import MOVED, Outputs
from otpop.arrays import Floats
from otpop.plots.lettering import LetteredFigure, label, labels
from otpop.plots.style import COLOURS, GREY, finish, logarithmic, palette, panels, series
from otpop.plots.years import mark_years
from otpop.results.schema import require, scenario_of

_AGENTS = 2000  # whose rankings make a band
_BAND = (0.05, 0.95)


@dataclass
class Course:
    """A result along one time axis: by generation or, if `stepwise`, by the panel's steps."""

    result: xr.Dataset
    stepwise: bool

    @property
    def unit(self) -> str:
        single = self.stepwise and self.result.generation[-1] == 1
        return "tokens heard" if single else "generations lived" if self.stepwise else "generation"

    @property
    def times(self) -> Floats:
        generations, heard = self.result.generation.values, self.result.tokens.values
        if not self.stepwise:
            return np.asarray(generations)
        if generations[-1] == 1:
            return np.asarray(heard)
        return np.asarray(generations[:, None] - 1 + heard / heard[-1]).ravel()

    def series(self, name: str) -> Floats:
        """A variable by time, then by replicate or agent, then by line."""
        result = self.result
        if self.stepwise:
            return np.reshape(result[f"curve_{name}"].values, (len(self.times), 1, -1))
        values = result[name]
        if "agent" in values.dims:
            values = values.isel(replicate=slice(_AGENTS))
            values = values.isel(agent=slice(None, None, -(-values[:, 0, :, 0].size // _AGENTS)))
        lines = values.shape[-1] if values.ndim > 2 else 1
        return np.reshape(values.values.swapaxes(0, 1), (len(self.times), -1, lines))

    def draw(self, axes: Axes, values: Floats, colour: str, name: str | None = None) -> None:
        _banded(axes, self.times, values, colour, name)

    def predict(self, axes: Axes, name: str) -> None:
        """Draw the mean ODE over the first generation's steps, if the result has it."""
        if self.stepwise and f"theory_{name}" in self.result and self.result.generation[0] == 1:
            _theory(
                axes, self.times[: self.result.sizes["step"]], self.result[f"theory_{name}"].values
            )


def _banded(axes: Axes, times: Floats, values: Floats, colour: str, name: str | None) -> None:
    """The mean over the second axis, in a band that holds 90% of it."""
    samples = xr.DataArray(values, {"time": times}, ("time", "sample"))
    series(axes, samples.mean("sample"), colour, name)  # which leaves out vacant nodes
    if values.shape[1] > 1:
        low, high = samples.quantile(_BAND, "sample", skipna=bool(np.isnan(values).any()))
        axes.fill_between(times, low, high, color=colour, alpha=0.15, linewidth=0)


def _theory(axes: Axes, times: Floats, values: Floats) -> None:
    limits = axes.get_ylim()
    axes.plot(times, values, "--", color="#333333", linewidth=0.9)[0].set_label("theory (dashed)")
    if axes.get_yscale() == "log":  # where a prediction can fall without end
        axes.set_ylim(limits)


def convergence(result: xr.Dataset) -> Figure:
    """How language and rankings settle or change. Bands hold 90% of replicates or agents.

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
    >>> figure = otpop.plots.convergence(result)
    """
    require(result, "language", "curves")
    if result.sizes["generation"] == 1:
        figure, axes = panels(2, 2, width=6)
    else:
        figure, axes = panels(3, 2, width=6, height=3)
        _learning(axes[4], result)
        course = Course(result, stepwise=False)
        course.draw(axes[5], course.series("ranking_shift")[..., 0], COLOURS[0])
        if (result.ranking_shift > 0).all():
            logarithmic(axes[5].yaxis)
        finish(axes[5], "Shift of the rankings", "generation", "distance from the one before")
    course = Course(result, stepwise=result.sizes["generation"] == 1)
    _language(axes[0], course)
    draw_rankings(axes[1], course)
    draw_divergence(axes[2], course)
    _variation(axes[3], course)
    return mark_years(figure, result)


def timeline(result: xr.Dataset) -> Figure:
    """The language and its divergence at every step, through one generation after another.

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
    >>> figure = otpop.plots.timeline(result)
    """
    figure = LetteredFigure(figsize=(7.2, 4.8))
    figure.subplots_adjust(left=0.115, right=0.69, top=0.94, bottom=0.1, hspace=0.55)
    upper, lower = figure.subplots(2, sharex=True)
    upper.tick_params(labelbottom=True)
    _tracked(upper, Course(result, stepwise=True))
    draw_divergence(lower, Course(result, stepwise=True), legend="side")
    # Round limits, which stay as they are while a generation is played.
    times, (low, high) = Course(result, stepwise=True).times, lower.get_ylim()
    lower.set_xlim(times[0] - np.ptp(times) / 100, times[-1])
    if lower.get_yscale() == "log":
        lower.set_ylim(10 ** np.floor(np.log10(low)), 10 ** np.ceil(np.log10(high)))
        logarithmic(lower.yaxis)
    return mark_years(figure, result)


def _language(axes: Axes, course: Course) -> None:
    """The outputs of the summary's table. One that moved is named with its first and last rate."""
    movement = Movement(course.result, rerun=False)
    has_theory = "theory_probability" in course.result  # which covers only the tracked outputs
    if course.stepwise and (has_theory or "curve_language" not in course.result):
        return _tracked(axes, course)
    rates = course.series("language" if course.stepwise else "probability")
    for output, colour in zip(movement.shown, COLOURS, strict=False):
        own = rates[..., movement.outputs.rows[output]]
        first, last = own.mean(axis=1)[[0, -1]]
        moved = abs(last - first) >= MOVED and not course.stepwise
        note = f"\n{first:.1%} to {last:.1%}" if moved else ""
        _output(axes, course, own, movement.outputs, output, colour, note)
    return _finish_language(axes, course)


def _tracked(axes: Axes, course: Course) -> None:
    """The outputs that are recorded at every step, which stay the same while a run is played."""
    outputs, rates = _outputs_of(tuple(course.result.attrs.items())), course.series("probability")
    for line, (row, colour) in enumerate(zip(course.result.tracked.values, COLOURS, strict=False)):
        if row in outputs.position_of:
            _output(axes, course, rates[..., line], outputs, outputs.position_of[row], colour)
    course.predict(axes, "probability")
    _finish_language(axes, course)


@functools.lru_cache(4)
def _outputs_of(attributes: tuple[Any, ...]) -> Outputs:
    return Outputs(scenario_of(xr.Dataset(attrs=dict(attributes))))


def _output(
    axes: Axes,
    course: Course,
    rates: Floats,
    outputs: Outputs,
    output: int,
    colour: str,
    note: str = "",
) -> None:
    input, more = outputs.tableaux.inputs[outputs.tableau_of[output]], outputs.alike[output] - 1
    alike = f" (+{more})" if more else ""
    course.draw(
        axes,
        rates,
        colour,
        f"{label(input, 14)}{alike} → {label(outputs.output(output), 16)}{note}",
    )
    axes.axhline(outputs.corpus[output], color=colour, linestyle=":", linewidth=0.8)


def _finish_language(axes: Axes, course: Course) -> None:
    axes.set(ylim=(-0.02, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    finish(axes, "Language (dotted: corpus)", course.unit, "rate of the output", "side")


def draw_rankings(axes: Axes, course: Course) -> None:
    if course.stepwise:  # a band of 1.645 sds holds 90% of a normal distribution
        spread = np.array([-1, 1])[:, None] * 1.645 / (_BAND[1] - _BAND[0])
        values = course.series("ranking_mean") + spread * course.series("ranking_sd")
    else:
        values = course.series("ranking")
    coords = {"time": course.times, "constraint": course.result.constraint.values}
    ranking_lines(axes, xr.DataArray(values, coords, ("time", "agent", "constraint")))
    course.predict(axes, "ranking")
    finish(axes, "Rankings (band: 90% of agents)", course.unit, "ranking value", "side")


def ranking_lines(axes: Axes, rankings: xr.DataArray) -> None:
    """Rankings by time, agent and constraint. Only the most extreme constraints are named."""
    values, times = rankings.values, rankings.time.values
    means = rankings.mean("agent").values
    final = means[-1]
    extreme = np.argsort(-np.abs(final - np.median(final)), kind="stable")
    named, others = extreme[: len(COLOURS)], extreme[len(COLOURS) :]
    named = named[np.argsort(-final[named], kind="stable")]
    for line, name, colour in zip(
        named, labels(rankings.constraint.values[named]), COLOURS, strict=False
    ):
        _banded(axes, times, values[..., line], colour, name)
    if len(others):
        lines = axes.plot(times, means[:, others], color=GREY, lw=0.7, zorder=1)
        lines[0].set_label(f"{len(others)} more")


def draw_divergence(axes: Axes, course: Course, legend: str = "inside") -> None:
    corpus, teachers = (
        course.series(name)[..., 0] for name in ("divergence", "teacher_divergence")
    )
    course.draw(axes, corpus, COLOURS[0], "from the corpus")
    if np.nanmax(teachers) > 0 and not np.allclose(corpus, teachers, equal_nan=True):
        course.draw(axes, teachers, COLOURS[1], "from its teachers")
    if np.nanmin(corpus) > 0:
        logarithmic(axes.yaxis)
    course.predict(axes, "divergence")
    finish(axes, "Divergence", course.unit, "nats a token", legend)


def _variation(axes: Axes, course: Course) -> None:
    within, between = (course.series(f"variation_{kind}")[..., 0] for kind in ("within", "between"))
    course.draw(axes, within + between, COLOURS[1], "two speakers")
    course.draw(axes, within, COLOURS[0], "one speaker, twice")
    if "theory_variation_between" in course.result:
        lasting = course.result.theory_variation_between.mean("replicate").values
        _theory(axes, course.times, within.mean(axis=1) + lasting)
    axes.set_ylim(0, 1.08 * axes.get_ylim()[1])
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    finish(axes, "Variation", course.unit, "chance that two outputs differ", "inside")


def _learning(axes: Axes, result: xr.Dataset) -> None:
    taught = result.curve_teacher_divergence.values.any()  # as those who hear only peers are not
    curves = (result.curve_teacher_divergence if taught else result.curve_divergence).values
    generations, source = result.generation.values, "teachers" if taught else "the corpus"
    points = np.stack(np.broadcast_arrays(result.tokens.values, curves), axis=-1)
    scale = ScalarMappable(Normalize(1, generations[-1]), ListedColormap(palette(50)))
    axes.add_collection(LineCollection(list(points), colors=scale.to_rgba(generations), lw=0.9))
    axes.autoscale()
    if np.nanmin(curves) > 0:
        logarithmic(axes.yaxis)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    if "theory_divergence" in result:
        _theory(axes, result.tokens.values, result.theory_divergence.values)
    bar = axes.figure.colorbar(scale, cax=axes.inset_axes((1.04, 0, 0.03, 1)), label="generation")
    bar.locator = MaxNLocator(5, integer=True)
    finish(
        axes, "Learning within a generation", "tokens heard", f"divergence from {source}", "inside"
    )
