"""Graphs as sparse matrices, with a row for each listener and a column for each speaker."""

from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse

from otpop.arrays import Floats, Ints
from otpop.errors import SettingError
from otpop.jit.streams import Key, Purpose, derive
from otpop.scenario.network import Network


def graph_count(network: Network, replicates: int) -> int:
    """The number of distinct graphs among so many replicates."""
    return 1 if network.is_shared else replicates


def graph_of(network: Network, keys: Key, replicate: int) -> nx.Graph:
    """The networkx graph of the replicate at this position among those with these keys."""
    key = keys[replicate % graph_count(network, len(keys))]
    return network.build(int(derive(key, Purpose.GRAPH)[0]))


def draw_ties(network: Network, keys: Key, nodes: list[str] | None) -> tuple[list[str], Any]:
    """The nodes, and the ties of all distinct graphs, one below another.

    Agents keep the order of `nodes`, if there was a graph before.
    """
    first = graph_of(network, keys, 0)
    others = (graph_of(network, keys, n) for n in range(1, graph_count(network, len(keys))))
    parts = [_edges(first), *map(_edges, others)]
    listeners, speakers, weights = map(np.concatenate, zip(*parts, strict=True))
    names = [str(node) for node in first]
    if nodes and nodes != names:
        if strangers := set(names) - set(nodes):
            raise SettingError("network", f"'{min(strangers)}' is no node of the first graph")
        position = {name: number for number, name in enumerate(nodes)}
        order = np.array([position[name] for name in names], np.int32)
        names, listeners, speakers = nodes, order[listeners], order[speakers]
    graphs = np.repeat(np.arange(len(parts), dtype=np.int32), [len(part[0]) for part in parts])
    return names, as_matrix(graphs, listeners, speakers, weights, (len(parts), len(names)))


def as_matrix(
    graphs: Ints, listeners: Ints, speakers: Ints, weights: Floats, shape: tuple[int, int]
) -> Any:
    """The matrix of these ties. `shape` has the numbers of graphs and of nodes."""
    count, size = shape
    ties = sparse.csr_array((weights, (graphs * size + listeners, speakers)), (count * size, size))
    ties.eliminate_zeros()
    return ties


def _edges(graph: nx.Graph) -> tuple[Ints, Ints, Floats]:
    """The listener, speaker and weight of each tie; an undirected edge is one each way."""
    position = {node: number for number, node in enumerate(graph)}
    heard = [neighbours for _, neighbours in graph.adjacency()]
    speakers = np.repeat(np.arange(len(heard), dtype=np.int32), list(map(len, heard)))
    listeners = np.fromiter((position[node] for each in heard for node in each), np.int32)
    weights = np.fromiter((e.get("weight", 1) for each in heard for e in each.values()), float)
    return listeners, speakers, weights


def speakers_of(ties: Any) -> Ints:
    """The speaker of each tie, numbered through all graphs."""
    graphs, size = ties.shape[0] // ties.shape[1], ties.shape[1]
    firsts = np.arange(graphs) * size
    return np.asarray(np.repeat(firsts, np.diff(ties.indptr[::size])) + ties.indices)


def square(ties: Any) -> Any:
    """The same ties, with a column for each speaker in each graph."""
    speakers = speakers_of(ties).astype(ties.indices.dtype)
    return sparse.csr_array((ties.data, speakers, ties.indptr), (ties.shape[0],) * 2)


def summed(ties: Any, values: Floats) -> Floats:
    """Each listener's weighted sum of its speakers' values. Both are by replicate and node."""
    by_graph = values.reshape(-1, ties.shape[0])
    return np.asarray((square(ties) @ by_graph.T).T).reshape(values.shape)
