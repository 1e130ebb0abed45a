"""Figures of orderings: of a population's constraints, and of a PRO model."""

import itertools

import networkx as nx
import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from otpop.analysis.orderings import covering_pairs, partial_order, recurring_orders
from otpop.arrays import Bools, Floats, Ints
from otpop.measures.orderings import is_determined
from otpop.measures.recorded_orderings import independent_orderings
from otpop.plots.lettering import label, labels
from otpop.plots.style import COLOURS, GREY, extremes, finish, note, panels, series
from otpop.plots.years import mark_years
from otpop.pro import PRO
from otpop.reports.grammar import HOLDS
from otpop.results.schema import scenario_of

_SHOWN = 14  # constraints


def orderings(result: xr.Dataset, generation: int | None = None) -> Figure:
    """The order that a generation's language requires, then its speakers'. By default the last.

    Parameters
    ----------
    result : Dataset
        From `run` or `open_result`.
    generation : int, optional
        The one that is shown.

    Returns
    -------
    Figure
        A matplotlib figure.

    Examples
    --------
    >>> figure = otpop.plots.orderings(result, generation=2)
    """
    required = partial_order(result, generation).values
    now = result.isel(generation=-1) if generation is None else result.sel(generation=generation)
    count = independent_orderings(scenario_of(result), result)
    heights = now.dominance.values.sum(axis=1)
    shown = extremes(heights, _SHOWN)[::-1]
    names = labels(now.constraint.values[shown], 18)
    dominance = now.dominance.values[np.ix_(shown, shown)]

    figure, axes = panels(4, 2, width=6.2, height=3.7)
    part = (
        f"; the highest and lowest of {len(heights)} constraints"
        if len(shown) < len(heights)
        else ""
    )
    figure.suptitle(
        f"{scenario_of(result).when(now.generation.item()).capitalize()}{part}", x=0.01, ha="left"
    )
    involved = np.flatnonzero((required | required.T).any(axis=1))
    involved = involved[extremes(heights[involved], 2 * _SHOWN)]
    among = np.ix_(involved, involved)
    _hasse(
        axes[0],
        labels(now.constraint.values[involved], 18),
        required[among],
        now.dominance.values[among],
    )
    finish(axes[0], "What the language requires", "", "")
    _pairs(axes[1], result, required, now.dominance.values >= HOLDS)
    _hasse(axes[2], names, np.triu(dominance >= HOLDS), dominance)
    finish(axes[2], f"What {HOLDS:.0%} of orderings have (may depend on the start)", "", "")
    _matrix(axes[3], names, dominance, (required | required.T)[np.ix_(shown, shown)])
    _fitted(axes[4], now, shown, count)
    _variance(axes[5], names, now.isel(constraint=shown))
    _rising(axes[6], result, 1 + np.argsort(np.argsort(heights, kind="stable")[::-1]))
    _entropy(axes[7], result, count)
    return mark_years(figure, result)


def pro_model(model: PRO) -> Figure:
    """A model's densities and, for three symbols, the six regions of ten Bosch's figure 4.

    Parameters
    ----------
    model : PRO
        The one to draw.

    Returns
    -------
    Figure
        A matplotlib figure.

    References
    ----------
    ten Bosch, On the probabilistic ordering of constraints.

    Examples
    --------
    >>> figure = otpop.plots.pro_model(otpop.pro.PRO({"a": 1, "b": 0, "c": -1}))
    """
    figure, axes = panels(1, 1 + (len(model.symbols) == 3), width=5.5, height=4.4)
    means, sds = (np.array(list(each.values())) for each in (model.means, model.sds))
    shown = extremes(means, 2 * _SHOWN)[::-1]
    _densities(axes[0], [label(model.symbols[k]) for k in shown], means[shown], sds[shown], model)
    if len(axes) > 1:
        _regions(axes[1], model, means, sds)
    return figure


def _densities(
    axes: Axes, names: list[str], means: Floats, sds: Floats, model: PRO | None = None
) -> None:
    z = np.linspace(-3.5, 3.5, 141)
    shape = (model or PRO({"": 0})).family.density(z)
    for row, (mean, sd) in enumerate(zip(means, sds, strict=True)):
        axes.fill_between(
            mean + sd * z,
            -row,
            1.3 * shape / shape.max() - row,
            color=COLOURS[0],
            alpha=0.4,
            lw=0.8,
        )
    axes.set_yticks(-np.arange(len(names)), names, fontsize=8)
    finish(axes, "Densities", "value (higher comes first)", "")


def _fitted(axes: Axes, now: xr.Dataset, shown: Ints, count: int) -> None:
    """The richest PRO model that the orderings determine."""
    for model in (2, 1):
        means, sds = now.pro_mean.sel(model=model).values, now.pro_sd.sel(model=model).values
        if is_determined(now.dominance.values, means, sds, model, count):
            _densities(axes, labels(now.constraint.values[shown], 18), means[shown], sds[shown])
            return finish(axes, f"Fitted PRO-{model} densities", "value (higher comes first)", "")
    note(axes, "Too few pairs vary in order\nto determine the parameters.")
    return finish(axes, "Fitted PRO densities", "", "")


def _pairs(axes: Axes, result: xr.Dataset, required: Bools, held: Bools) -> None:
    """The pairs that the first or the shown generation requires or, failing any, that hold."""
    first = partial_order(result, result.generation.values[0]).values
    pairs = {tuple(p) for order in (required, first & ~required.T) for p in covering_pairs(order)}
    title = "Required pairs over generations" if pairs else "Pairs that hold, but are not required"
    pairs = pairs or set(map(tuple, covering_pairs(held)))
    moves = np.ptp(result.dominance.values, axis=0).round(2)
    names = labels(result.constraint.values, 14)
    for (a, b), colour in zip(sorted(pairs, key=lambda p: (-moves[p], p)), COLOURS, strict=False):
        series(axes, result.dominance[:, a, b], colour, f"{names[a]} ≫ {names[b]}")
    part = f" ({len(COLOURS)} of {len(pairs)})" if len(pairs) > len(COLOURS) else ""
    axes.set_ylim(-0.03, 1.03)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    finish(axes, title + part, "generation", "share of orderings", "side")
    if not pairs:
        note(axes, "none")


def _matrix(axes: Axes, names: list[str], dominance: Floats, required: Bools) -> None:
    diagonal = np.eye(len(names), dtype=bool)
    image = axes.imshow(
        np.where(diagonal, np.nan, dominance), "RdBu", vmin=0, vmax=1, aspect="auto"
    )
    rows, columns = np.nonzero(~required & ~diagonal)
    axes.scatter(columns, rows, 14, "white", edgecolors="black", linewidths=0.5)
    axes.set_xticks(range(len(names)), names, fontsize=7, rotation=45, ha="right")
    axes.set_yticks(range(len(names)), names, fontsize=8)
    bar = axes.inset_axes((1.03, 0, 0.03, 1))
    axes.figure.colorbar(image, cax=bar, label="row outranks column", format=PercentFormatter(1))
    finish(axes, "Dominance" + (" (dots: left open by the language)" if len(rows) else ""), "", "")
    axes.grid(False)


def _hasse(axes: Axes, names: list[str], order: Bools, dominance: Floats) -> None:
    """An edge is labelled with its share of orderings, unless that is 100%."""
    if not order.any():
        return note(axes, "no pair")
    graph = nx.transitive_reduction(nx.DiGraph(order))
    places: dict[int, tuple[float, float]] = {}
    for depth, layer in enumerate(nx.topological_generations(graph)):
        # Each goes under those above it. Lone nodes zigzag and wide layers are staggered, so that
        # edges and names stay apart.
        above = {n: np.mean([places[each][0] for each in graph.pred[n]] or [0]) for n in layer}
        zigzag = 0.2 * (-1) ** depth if len(layer) == 1 and len(graph) > 4 else 0
        for place, node in enumerate(sorted(layer, key=above.__getitem__)):
            stagger = 0.2 * (place % 3 - 1) if len(layer) > 4 else 0
            places[node] = (place + 0.5) / len(layer) + zigzag, stagger - depth
    white = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
    for higher, lower in graph.edges:
        (x0, y0), (x1, y1) = places[higher], places[lower]
        axes.plot([x0, x1], [y0, y1], color="#777777", lw=0.9)
        middle = (0.55 * x0 + 0.45 * x1, 0.55 * y0 + 0.45 * y1)
        if (share := f"{dominance[higher, lower]:.0%}") != "100%":
            axes.text(*middle, share, size=6.5, ha="center", va="center", bbox=white)
    for node, (x, y) in places.items():
        box = {"boxstyle": "round", "facecolor": "#E8F1F8", "edgecolor": COLOURS[0]}
        axes.text(x, y, names[node], size=8, ha="center", va="center", bbox=box)
    axes.set(xlim=(0, 1), ylim=(min(y for _, y in places.values()) - 0.4, 0.5))
    return axes.set_axis_off()


def _variance(axes: Axes, names: list[str], now: xr.Dataset) -> None:
    places, noise = range(len(names)), now.noise_variance
    axes.barh(places, noise, color=COLOURS[0], label="evaluation noise")
    axes.barh(places, now.speaker_variance, left=noise, color=COLOURS[1], label="between speakers")
    axes.set_yticks(places, names, fontsize=8)
    axes.invert_yaxis()
    finish(axes, "Sources of variance", "variance of the ranking value", "", "below")


def _rising(axes: Axes, result: xr.Dataset, ranks: Ints) -> None:
    """Orders that recur at some time. Where one is not among the likeliest, it has no point."""
    orders, shares = result.likely_order.values, result.likely_order_share
    distinct = np.unique(orders[recurring_orders(result)], axis=0)
    courses = [
        shares.where((orders == order).all(axis=-1)).sum("likely", min_count=1)
        for order in distinct
    ]
    top = np.argsort([-course.max() for course in courses])[:6]
    for number, colour in zip(top, COLOURS, strict=False):
        names = [label(name, 12) for name in result.constraint.values[distinct[number]]]
        numbers = " ".join(map(str, ranks[distinct[number]][:_SHOWN]))
        series(axes, courses[number], colour, " ≫ ".join(names) if len(names) <= 3 else numbers)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    key = " (numbers: rows of the matrix)" if len(ranks) > 3 and len(top) > 0 else ""
    finish(axes, f"Whole orders{key}", "generation", "share of orderings", "below")
    if not len(top):
        note(axes, "No order recurs more than chance allows.")


def _entropy(axes: Axes, result: xr.Dataset, count: int) -> None:
    """A sample in which few orders repeat has the entropy of its own size, whatever the truth."""
    entropy = result.order_entropy.where(result.order_entropy < np.log(count / 4))
    finish(axes, "Entropy of orderings", "generation", "nats")
    if entropy.isnull().all():
        return note(axes, "Too few orders repeat to estimate it.")
    series(axes, entropy, COLOURS[0])
    axes.set_ylim(0, 1.1 * entropy.max().item() + 0.01)
    return None


def _regions(axes: Axes, model: PRO, means: Floats, sds: Floats) -> None:
    """The three values seen along the direction in which they all rise together."""
    plane = np.array([[1, -1, 0] / np.sqrt(2), [1, 1, -2] / np.sqrt(6)])
    noise = model.family.quantile(np.random.default_rng(0).random((1500, 3)))
    x, y = plane @ (means + sds * noise).T
    radius = 1.1 * np.quantile(np.hypot(x, y), 0.99)
    axes.scatter(x, y, 4, COLOURS[0], alpha=0.35, linewidths=0)
    for edge in plane.T:
        axes.axline((0, 0), tuple(edge), color=GREY)
    for order in itertools.permutations(range(3)):
        symbols = [model.symbols[k] for k in order]
        text = (
            f"{' '.join(label(symbol, 8) for symbol in symbols)}\n{model.probability(symbols):.3f}"
        )
        across, up = plane[:, order] @ [0.6, 0, -0.6] * radius
        axes.text(across, up, text, ha="center", va="center", size=9)
    axes.set(xlim=(-radius, radius), ylim=(-radius, radius), aspect="equal")
    a, b, c = (label(symbol, 10) for symbol in model.symbols)
    finish(axes, "The six orders", f"({a} − {b}) / √2", f"({a} + {b} − 2 {c}) / √6")
    axes.grid(False)
