"""A scenario's graphs and groups as arrays: who lives where, and who hears whom."""

from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse

from otpop.arrays import Floats, Ints, indices
from otpop.engine.exchange import Sources
from otpop.engine.lottery import Lottery, lottery, single_urn
from otpop.errors import SettingError, unknown
from otpop.jit.streams import Key, Purpose, derive
from otpop.population.scenario import Scenario


class Community:
    """The social structure of some replicates, each of which has its own key.

    `ties` has a row for each listener in each distinct graph, and a column for each speaker.
    """

    def __init__(self, spec: Scenario, keys: Key) -> None:
        self.spec, self.size = spec, spec.size
        self._seeds = derive(keys, Purpose.GRAPH)[: 1 if spec.network.is_shared else None]
        parts = []
        for number in range(len(self._seeds)):
            graph = self.graph(number)
            listeners, speakers, weights = _edges(graph)
            parts.append((listeners + number * self.size, speakers, weights))
        self.nodes = [str(node) for node in graph]
        listeners, speakers, weights = map(np.concatenate, zip(*parts, strict=True))
        shape = (len(parts) * self.size, self.size)
        self.ties = sparse.csr_array((weights, (listeners, speakers)), shape)
        self.ties.eliminate_zeros()
        self.groups = self._place_groups(keys)

    def graph(self, replicate: int) -> nx.Graph:
        """The networkx graph of the replicate at this position."""
        return self.spec.network.build(int(self._seeds[replicate % len(self._seeds)]))

    def sources(self) -> tuple[Sources, Sources]:
        """What the first generation hears, with the corpus for its elders, and what others do."""
        spec, hearing = self.spec, self.spec.hearing
        unused = single_urn(np.ones(1))
        peers, listeners = self._peers() if hearing.peers else (None, np.ones(self.ties.shape[0]))
        misheard, spoken = spec.transmission
        frozen_share = 1 - hearing.peers if hearing.corpus or hearing.elders else 0.0
        sequential = spec.timing == "sequential"
        later = Sources(
            corpus_share=hearing.corpus if hearing.elders else frozen_share,
            frozen_share=frozen_share,
            corpus=single_urn(spec.corpus_tokens() @ misheard),
            channel=unused if spec.channel.is_clear else _urns(spoken),
            inputs=single_urn(spec.input_shares()),
            elders=_urns(self._elders()) if hearing.elders else unused,
            peers=_urns(peers) if hearing.peers else unused,
            listeners=_urns(listeners.reshape(-1, self.size)) if sequential else unused,
            size=self.size,
            shared_graph=len(self._seeds) == 1,
        )
        return later._replace(corpus_share=frozen_share), later

    def peer_rates(self) -> Any:
        """How often each agent of the first replicate hears each other one."""
        peers, listeners = self._peers()
        scale = listeners / np.maximum(peers.sum(axis=1), 1e-300)
        return (sparse.diags_array(scale) @ peers)[: self.size]

    def _peers(self) -> tuple[Any, Floats]:
        """Each listener's weights for its speakers, and how often each agent listens."""
        peers, pairing = self.ties, self.spec.pairing
        if pairing == "speaker":  # each speaker is drawn equally often
            peers = peers.copy()
            peers.data /= np.bincount(self._speakers(peers), peers.data)[self._speakers(peers)]
        listeners = peers.sum(axis=1)
        if pairing == "listener" or not listeners.reshape(-1, self.size).any(axis=1).all():
            self._require_neighbours()
            listeners = np.ones(len(listeners))
        return peers, listeners

    def attention(self) -> Floats:
        """How much of the next generation's attention each agent gets as an elder."""
        if not self.spec.hearing.elders:
            return np.ones(self.groups.shape)
        elders = self._elders()
        shares = elders.data / np.repeat(elders.sum(axis=1), np.diff(elders.indptr))
        attention = np.bincount(self._speakers(elders), shares).reshape(-1, self.size)
        return np.broadcast_to(attention, self.groups.shape)

    def _elders(self) -> Any:
        """The ties, and one of weight 1 from each node to itself."""
        rows = np.arange(self.ties.shape[0], dtype=np.int32)
        own = sparse.csr_array((np.ones(len(rows)), (rows, rows % self.size)), self.ties.shape)
        return self.ties + own

    def _speakers(self, ties: Any) -> Ints:
        """The speaker of each tie, numbered through all graphs."""
        firsts = np.arange(ties.shape[0]) // self.size * self.size
        return np.asarray(np.repeat(firsts, np.diff(ties.indptr)) + ties.indices)

    def _require_neighbours(self) -> None:
        if len(lonely := np.flatnonzero(np.diff(self.ties.indptr) == 0)):
            raise SettingError(
                "hearing.peers",
                f"{len(lonely):,} agents have no neighbour to hear, such as node "
                f"'{self.nodes[lonely[0] % self.size]}'. Use a better connected graph, or no peers",
            )

    def _place_groups(self, keys: Key) -> Ints:
        """Each agent's group, by replicate. Listed nodes are placed first, and then shares."""
        groups, others = self.spec.groups, len(self.spec.groups)
        placed = np.full(self.size, others)
        position = {name: node for node, name in enumerate(self.nodes)} if groups else {}
        for number, group in enumerate(groups):
            for name in map(str, group.nodes or ()):
                if name not in position:
                    raise SettingError(f"groups.{number}.nodes", unknown("node", name, position))
                if placed[position[name]] not in (others, number):
                    raise SettingError(f"groups.{number}.nodes", f"'{name}' is in two groups")
                placed[position[name]] = number
        free = np.flatnonzero(placed == others)
        ends = np.floor(np.cumsum([0, *(g.share or 0 for g in groups)]) * self.size + 0.5)
        for number, group in enumerate(groups):
            if ends[number + 1] > len(free) or (group.share and ends[number + 1] == ends[number]):
                problem = f"{self.size} agents leave none, or too few, for this share"
                raise SettingError(f"groups.{number}.share", problem)
        everyone = np.tile(placed, (len(keys), 1))
        if ends[-1]:
            places = derive(keys[:, None], Purpose.GROUPS, free).argsort(axis=1)
            everyone[:, free] = np.searchsorted(ends[1:], places, side="right")
        return indices(everyone)


def _edges(graph: nx.Graph) -> tuple[Ints, Ints, Floats]:
    """The listener, speaker and weight of each tie; an undirected edge is one each way."""
    position = {node: number for number, node in enumerate(graph)}
    heard = [neighbours for _, neighbours in graph.adjacency()]
    speakers = np.repeat(np.arange(len(heard), dtype=np.int32), list(map(len, heard)))
    listeners = np.fromiter((position[node] for each in heard for node in each), np.int32)
    weights = np.fromiter((e.get("weight", 1) for each in heard for e in each.values()), float)
    return listeners, speakers, weights


def _urns(weights: Any) -> Lottery:
    """An urn for each row, of the columns where it is not 0."""
    matrix = sparse.csr_array(weights)
    matrix.eliminate_zeros()
    return lottery(matrix.indptr, matrix.indices, matrix.data)
