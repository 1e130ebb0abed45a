"""The `[network]` table: a networkx generator with its arguments, a file, or a graph."""

import functools
import inspect
import math
from collections.abc import Callable
from os import PathLike
from typing import Annotated, Any, Self

import networkx as nx
import numpy as np
from pydantic import ConfigDict, PlainSerializer, PlainValidator, model_validator

from otpop.errors import LARGEST, OtpopError, SettingError, check_limit, look_up, setting, unknown
from otpop.formats.networks import read_network
from otpop.scenario.descriptions import described
from otpop.scenario.large_graphs import MAKERS, redraws
from otpop.scenario.settings import Seed, Settings

#: The generators that a scenario may name. Each entry takes the generator's own arguments and
#: gives about how many nodes and edges it makes, so that too large a graph is never started.
GENERATORS: dict[str, Callable[..., tuple[float, float]]] = {
    "empty": lambda n: (n, 0),
    "complete": lambda n: (n, n * n / 2),
    "cycle": lambda n: (n, n),
    "path": lambda n: (n, n),
    "star": lambda n: (n + 1, n),
    "wheel": lambda n: (n, 2 * n),
    "grid_2d": lambda m, n, periodic=False: (m * n, 2 * m * n),
    "watts_strogatz": lambda n, k, p: (n, n * k / 2),
    "connected_watts_strogatz": lambda n, k, p: (n, n * k / 2),
    "newman_watts_strogatz": lambda n, k, p: (n, n * k),
    "barabasi_albert": lambda n, m: (n, n * m),
    "powerlaw_cluster": lambda n, m, p: (n, n * m),
    "erdos_renyi": lambda n, p, directed=False: (n, n * n * p / 2),
    "gnp_random": lambda n, p, directed=False: (n, n * n * p / 2),
    "fast_gnp_random": lambda n, p, directed=False: (n, n * n * p / 2),
    "gnm_random": lambda n, m, directed=False: (n, m),
    "random_regular": lambda d, n: (n, n * d / 2),
    "random_geometric": lambda n, radius: (n, n * n * min(1, math.pi * radius**2) / 2),
    "connected_caveman": lambda l, k: (l * k, l * k * k / 2),  # noqa: E741
    "planted_partition": lambda l, k, p_in, p_out: (l * k, l * k * k * (p_in + l * p_out) / 2),  # noqa: E741
    "stochastic_block_model": lambda sizes, p, directed=False: (
        sum(sizes),
        sum(a * b * p[i][j] for i, a in enumerate(sizes) for j, b in enumerate(sizes)) / 2,
    ),
    "karate_club": lambda: (34, 78),
}
_TABLE = ("directed", "nodes", "edges", "attributes")


def names_a_file(graph: Any) -> bool:
    """Whether the value of `graph` is a file's name, which no generator's is like."""
    return isinstance(graph, PathLike) or (isinstance(graph, str) and bool({*graph} & {*"./\\"}))


def takes_size(graph: Any) -> bool:
    """Whether the value of `graph` names a generator that has the argument `n`."""
    with setting("network.graph"):
        name = read_graph(graph) if isinstance(graph, str) and not names_a_file(graph) else None
    return name is not None and "n" in inspect.signature(GENERATORS[name]).parameters


def read_graph(value: Any) -> str | nx.Graph:
    """A generator's name, or a frozen copy of a graph, with text for its node names."""
    if isinstance(value, str):
        name = value.casefold().removesuffix("_graph")
        return look_up("graph", name, {generator: generator for generator in GENERATORS})
    if isinstance(value, nx.Graph):
        if len(set(map(str, value))) < len(value):
            raise OtpopError("two nodes have names that read the same as text")
        value = write_graph(value)
    try:
        graph = nx.DiGraph() if value.get("directed") else nx.Graph()
        graph.add_nodes_from(map(str, value.get("nodes", ())))
        nx.set_node_attributes(graph, value.get("attributes", {}))
        for speaker, listener, *weight in value["edges"]:
            ends, amount = (str(speaker), str(listener)), float(*weight or [1])
            if not 0 <= amount <= LARGEST:
                raise OtpopError(f"the edge {ends[0]} – {ends[1]} has the weight {amount}")
            graph.add_edge(*ends, weight=amount + graph.edges.get(ends, {"weight": 0})["weight"])
    except OtpopError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError):
        raise OtpopError(
            "should be a generator's name, a networkx graph, or a table whose 'edges' are "
            "[speaker, listener] or [speaker, listener, weight]"
        ) from None
    if extra := value.keys() - set(_TABLE):
        raise OtpopError(unknown("key", extra.pop(), _TABLE))
    return nx.freeze(graph)


def write_graph(graph: str | nx.Graph) -> Any:
    """A generator's name, or a graph as the table that `read_graph` takes."""
    if isinstance(graph, str):
        return graph
    edges = [list(edge) for edge in graph.edges(data="weight", default=1.0)]
    plain = (
        (str(node), {str(k): v for k, v in data.items() if isinstance(v, str | int | float)})
        for node, data in graph.nodes(data=True)
    )
    attributes = {node: data for node, data in plain if data}
    return dict(zip(_TABLE, (graph.is_directed(), list(graph), edges, attributes), strict=True))


_signature = functools.lru_cache(64)(inspect.signature)


class Network(Settings):
    """Who can hear whom. A directed edge runs from speaker to listener.

    Other keys are the generator's arguments. Each replicate draws its own random graph, unless
    `seed` fixes one.
    """

    model_config = ConfigDict(extra="allow")

    graph: Annotated[Any, PlainValidator(read_graph), PlainSerializer(write_graph)] = described(
        "watts_strogatz",
        "Graph",
        "A networkx generator's name, a file, or a graph.",
        form="Network",
    )
    seed: Seed | None = described(None, "Seed", "One random graph for all replicates.")

    @model_validator(mode="before")
    @classmethod
    def _opens_its_file(cls, values: Any) -> Any:
        if isinstance(values, dict):
            values = {key: _without_numpy(value) for key, value in values.items()}
        if isinstance(values, dict) and names_a_file(values.get("graph")):
            rest = {key: value for key, value in values.items() if key != "directed"}
            with setting("graph"):
                return rest | {
                    "graph": read_network(values["graph"], directed=values.get("directed"))
                }
        return values

    @property
    def arguments(self) -> dict[str, Any]:
        """The generator's arguments: by default 100 nodes, and a small world of degree 6."""
        given = self.model_extra or {}
        if not isinstance(self.graph, str):
            return {}
        defaults: dict[str, Any] = {"n": 100} if "n" in self._parameters else {}
        if self.graph.endswith("watts_strogatz"):
            defaults |= {"k": min(6, given.get("n", 100)), "p": 0.1}
        return defaults | given

    @property
    def is_random(self) -> bool:
        """Whether the graph depends on a seed."""
        return isinstance(self.graph, str) and "seed" in _signature(self._make).parameters

    @property
    def is_shared(self) -> bool:
        """Whether all replicates have the same graph."""
        return not self.is_random or self.seed is not None

    @property
    def extent(self) -> tuple[int, float]:
        """The number of nodes, and about the number of edges."""
        if not isinstance(self.graph, str):
            return len(self.graph), self.graph.number_of_edges()
        nodes, edges = GENERATORS[self.graph](**self.arguments)
        return int(nodes), edges

    def build(self, seed: int) -> nx.Graph:
        """The graph, drawn with `seed` unless the network has its own."""
        if not isinstance(self.graph, str):
            return self.graph
        seeded = {"seed": seed if self.seed is None else self.seed} if self.is_random else {}
        try:
            return self._make(**self.arguments, **seeded)
        except (nx.NetworkXException, TypeError, ValueError) as error:
            raise SettingError("network", f"cannot make a {self.graph} graph: {error}") from None

    @property
    def _make(self) -> Any:
        return MAKERS.get(self.graph) or getattr(nx, f"{self.graph}_graph")

    @property
    def _parameters(self) -> dict[str, inspect.Parameter]:
        named = isinstance(self.graph, str)
        return dict(_signature(GENERATORS[self.graph]).parameters) if named else {}

    @model_validator(mode="after")
    def _fits_its_generator(self) -> Self:
        for key, value in (self.model_extra or {}).items():
            if key not in self._parameters:
                takes = ", ".join(self._parameters) or "no arguments"
                raise SettingError(key, f"unknown key '{key}'; this graph takes {takes}")
            _check_argument(key, value, self._parameters[key].default is False)
        for key, parameter in self._parameters.items():
            if key not in self.arguments and parameter.default is parameter.empty:
                raise SettingError(key, f"a {self.graph} graph needs this setting")
        if self.seed is not None and not self.is_random:
            raise SettingError("seed", "this graph is not random, so it takes no seed")
        try:
            nodes, edges = self.extent
            choices = redraws(self.graph, self.arguments) if self.arguments else 0
        except (TypeError, IndexError):
            raise OtpopError(f"these are not the arguments of a {self.graph} graph") from None
        if nodes < 1:
            raise OtpopError("the graph has no nodes")
        check_limit("agents over all replicates", nodes)
        check_limit("edges in a graph", edges)
        check_limit("choices in drawing so dense a graph", choices)
        return self


def _without_numpy(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_without_numpy, value))
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def _check_argument(key: str, value: Any, is_flag: bool) -> None:
    if isinstance(value, list) and key in ("sizes", "p"):
        for item in value:
            _check_argument(key, item, is_flag)
    elif is_flag:
        if not isinstance(value, bool):
            raise SettingError(key, f"should be true or false, but it is {value!r}")
    elif key.startswith(("p", "radius")):
        if not isinstance(value, int | float) or not 0 <= value <= 1:
            raise SettingError(key, f"should be a number from 0 to 1, but it is {value!r}")
    elif type(value) is not int or not 0 <= value <= LARGEST:
        raise SettingError(key, f"should be a whole number, but it is {value!r}")
