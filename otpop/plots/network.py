"""The social network, with each agent coloured by a value."""

import functools
from collections.abc import Sequence
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.sparse.csgraph import breadth_first_order

from otpop.arrays import Floats, Ints
from otpop.plots.lettering import LetteredFigure, label
from otpop.plots.style import palette
from otpop.population.model import Population

_NODES, _EDGES = 1000, 4000  # drawn at most
_SIZE, _BOX = (4.8, 4.8), (0.09, 0.15, 0.82, 0.82)  # of the figure, and of the graph within it
_REACH = 1.05  # of the axes, around a layout from -1 to 1


class NetworkMap:
    """The present graph of a model's first replicate, laid out once to be drawn many times.

    `agents` are those who are drawn: of a large graph, one neighbourhood, since a random sample
    would have no edges.

    Parameters
    ----------
    model : Population
        Whose first replicate is drawn.

    Examples
    --------
    >>> model = otpop.Population(scenario)
    >>> drawing = otpop.plots.NetworkMap(model)
    >>> figure = drawing.figure(model.rankings[0, drawing.agents, 1], "Max")
    """

    def __init__(self, model: Population) -> None:
        self._total, ties = model.spec.size, model.mixing.ties[: model.spec.size]
        near = breadth_first_order(ties, 0, directed=False, return_predecessors=False)[:_NODES]
        others = np.setdiff1d(np.arange(min(self._total, _NODES)), near)
        self.agents: Ints = np.sort(np.concatenate([near, others])[:_NODES])
        edges = np.unique(
            np.sort(np.transpose(ties[self.agents][:, self.agents].nonzero())), axis=0
        )
        edges = np.random.default_rng(0).permutation(edges)[:_EDGES]
        self._points = _layout(len(self.agents), tuple(map(tuple, edges.tolist())))
        gaps = np.full((len(edges), 1, 2), np.nan)  # one broken line is quicker than many
        self._lines = np.concatenate([self._points[edges], gaps], axis=1).reshape(-1, 2)

    def nearest(self, x: float, y: float) -> int:
        """The agent nearest to a point, given in shares of the figure from its lower left."""
        point = _REACH * (2 * (np.array([x, y]) - _BOX[:2]) / _BOX[2:] - 1)
        return int(self.agents[((self._points - point) ** 2).sum(axis=1).argmin()])

    def figure(
        self,
        values: Floats | Ints,
        meaning: str,
        scale: tuple[float, float] | None = None,
        *,
        kinds: Sequence[str] = (),
        chosen: int | None = None,
    ) -> Figure:
        """The network, with a value for each of `agents`: a number, or a position in `kinds`.

        A node whose value is NaN, as a vacant one's should be, has no dot.
        """
        figure = LetteredFigure(figsize=_SIZE)
        axes = figure.add_axes(_BOX, xlim=(-_REACH, _REACH), ylim=(-_REACH, _REACH))
        axes.set_axis_off()
        axes.plot(*self._lines.T, color="#D4D4D4", linewidth=0.5, zorder=1)
        size = min(160, 7000 / len(values) + 4)
        dot: dict[str, Any] = {"s": size, "linewidths": 0, "zorder": 2}
        if kinds:
            for place, colour in enumerate(palette(len(kinds))):
                if len(points := self._points[values == place]):
                    axes.scatter(*points.T, color=colour, label=label(kinds[place], 14), **dot)
            handles = axes.get_legend_handles_labels()[0][:8]
            figure.legend(
                handles=handles,
                loc="lower center",
                ncols=4,
                fontsize=8,
                frameon=False,
                title=meaning,
            )
        else:
            dots = axes.scatter(*self._points.T, c=values, **dot)  # type: ignore[misc]
            ticks = scale or MaxNLocator(4).tick_values(*np.sort(np.nan_to_num(values))[[0, -1]])
            dots.set_clim(ticks[0], ticks[-1])
            bar = figure.add_axes((0.15, 0.105, 0.7, 0.022))
            figure.colorbar(dots, bar, orientation="horizontal", label=label(meaning, 55))
        if len(ringed := self._points[self.agents == chosen]):
            axes.scatter(
                ringed[:, 0],
                ringed[:, 1],
                s=2 * size + 70,
                facecolors="none",
                edgecolors="black",
                linewidths=2,
                zorder=3,
            )
        figure.text(0.01, 0.96, "Network", fontsize=11, fontweight="bold")
        if len(values) < self._total:
            figure.text(
                0.99, 0.96, f"{len(values):,} of {self._total:,} agents", size=9, ha="right"
            )
        return figure


@functools.lru_cache(8)
def _layout(nodes: int, edges: tuple[tuple[int, int], ...]) -> Floats:
    graph = nx.empty_graph(nodes)
    graph.add_edges_from(edges)
    places = nx.circular_layout(graph)
    if edges:
        places = nx.spring_layout(graph, pos=places, iterations=30, seed=0, method="force")
    return np.array([places[node] for node in graph])
