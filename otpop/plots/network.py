"""The social network, with each agent coloured by a value."""

import itertools

import networkx as nx
import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from otpop.arrays import Floats
from otpop.plots.style import label

_NODES, _EDGES = 1000, 4000  # drawn at most


class NetworkMap:
    """A graph laid out once, to be drawn many times. A large one is shown in part.

    `agents` are the positions in the graph of the nodes that are drawn.
    """

    def __init__(self, graph: nx.Graph) -> None:
        self._total = len(graph)
        shown = list(graph)
        if len(shown) > _NODES:  # one neighbourhood, since a random sample would have no edges
            near = itertools.chain.from_iterable(nx.bfs_layers(graph, shown[0]))
            shown = list(dict.fromkeys([*itertools.islice(near, _NODES), *shown[:_NODES]]))[:_NODES]
        chosen = set(shown)
        self.agents = np.array([number for number, node in enumerate(graph) if node in chosen])
        part = nx.Graph()
        part.add_nodes_from(node for node in graph if node in chosen)
        part.add_edges_from(itertools.islice(graph.subgraph(chosen).edges(), _EDGES))
        places = nx.circular_layout(part)
        places = nx.spring_layout(part, pos=places, iterations=30, seed=0, method="force")
        self._points = np.array([places[node] for node in part])
        self._lines = [(places[one], places[other]) for one, other in part.edges()]

    def figure(
        self, values: Floats, meaning: str, limits: tuple[float, float] | None = None
    ) -> Figure:
        """The network, with one of `values` for each of `agents`."""
        figure = Figure(figsize=(5.2, 5))
        axes = figure.add_axes((0.02, 0.16, 0.96, 0.78), aspect="equal")
        axes.add_collection(LineCollection(self._lines, colors="#D0D0D0", linewidths=0.5, zorder=1))
        size = min(160, 7000 / len(values))
        dots = axes.scatter(
            self._points[:, 0], self._points[:, 1], c=values, s=size, linewidths=0, zorder=2
        )
        dots.set_clim(limits)
        axes.set_axis_off()
        part = f" ({len(values):,} of {self._total:,} agents)" * (len(values) < self._total)
        figure.text(0.04, 0.955, f"Network{part}", fontsize=11, fontweight="bold")
        bar = figure.add_axes((0.15, 0.1, 0.7, 0.025))
        figure.colorbar(dots, bar, orientation="horizontal", label=label(meaning, 55))
        return figure
