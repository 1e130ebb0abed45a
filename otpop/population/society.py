"""The graphs and the groups of one epoch, whoever lives on them."""

import functools
import itertools
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from otpop.arrays import Bools, Floats, Ints
from otpop.errors import OtpopError, SettingError, check_limit, setting, unknown
from otpop.jit.streams import Key
from otpop.population.attention import preferences
from otpop.population.placement import Placement
from otpop.population.speech import Speech
from otpop.population.ties import draw_ties, graph_count, graph_of, speakers_of, summed
from otpop.scenario.derived import ScenarioSettings
from otpop.scenario.scenario import Scenario


class Society:
    """The social structure of some replicates in one epoch, whose settings are `spec`.

    `ties` has a row for each listener in each distinct graph, and a column for each speaker.
    If there are fewer graphs than replicates, they repeat. `groups`, and the factors of `prestige`
    and `attention`, are by replicate and node.
    """

    def __init__(self, spec: ScenarioSettings, nodes: list[str], ties: Any, groups: Ints) -> None:
        self.spec, self.size, self.nodes = spec, spec.size, nodes
        self.ties, self.groups = ties, groups
        spec.check_corpora(np.flatnonzero(np.bincount(self.groups.ravel())).tolist())
        self._own_roles = spec.conditions[0].roles  # the others of a batch differ only in degree
        self.hears_elders = any(role.hearing.elders for role in spec.roles)
        self.hears_peers = any(role.hearing.peers for role in spec.roles)
        if self.hears_peers:
            _ = self.peers  # which refuses agents with nobody to hear
        with setting("prestige_by"):
            self.prestige = self._factors(spec.prestige_by)
        with setting("attention_by"):
            self.attention = self._factors(spec.attention_by)
        self._require_chosen_speakers()
        self.preferences = functools.cache(functools.partial(preferences, spec))

    @cached_property
    def peers(self) -> tuple[Any, Floats]:
        """Each listener's weights for its speakers, and how often each agent listens."""
        peers, pairing = self.ties, self.spec.pairing
        if pairing == "speaker":  # each speaker is drawn equally often
            peers, speakers = peers.copy(), speakers_of(peers)
            peers.data /= np.bincount(speakers, peers.data)[speakers]
        listeners = peers.sum(axis=1)
        if pairing == "listener" or not listeners.reshape(-1, self.size).any(axis=1).all():
            hearing = [n for n, role in enumerate(self._own_roles) if role.hearing.peers]
            lonely = self._members(hearing) & np.resize(listeners == 0, self.groups.shape)
            self._refuse(lonely, "hearing.peers", "no neighbour to hear", "no peers")
            listeners = np.ones(len(listeners))
        return peers, listeners

    @property
    def elders(self) -> Any:
        """The ties, and one of weight 1 from each node to itself."""
        rows = np.arange(self.ties.shape[0], dtype=np.int32)
        own = sparse.csr_array((np.ones(len(rows)), (rows, rows % self.size)), self.ties.shape)
        return self.ties + own

    @cached_property
    def corpora(self) -> Floats:
        """For each role, each candidate's share of the tokens that it hears from its corpus."""
        found: dict[Any, Floats] = {}
        keys = [(role.perception, id(role.learner.corpus)) for role in self.spec.roles]
        for key, role in zip(keys, self.spec.roles, strict=True):
            if key not in found:
                found[key] = role.corpus_tokens @ role.transmission[0]
        return np.array([found[key] for key in keys])

    @cached_property
    def speech(self) -> Speech:
        """What its agents say."""
        return Speech(self.spec)

    def _members(self, roles: list[int]) -> Bools:
        """The nodes whose agents have one of these roles at some age."""
        return np.isin(self.groups, np.array(roles) % len(self.spec.learners))

    def _require_chosen_speakers(self) -> None:
        for number, role in enumerate(self._own_roles):
            if (listens := role.settings.listens) and role.hearing.corpus < 1:
                wanted = np.array([listens.get(name, 0) for name in self.spec.learners])
                ties = self.ties if role.hearing.peers else self.elders
                lonely = self._members([number]) & (summed(ties, wanted[self.groups]) == 0)
                lack = f"no neighbour in the groups that '{role.group}' listens to"
                self._refuse(lonely, "listens", lack, "give their own group a share")

    def _refuse(self, lonely: Bools, key: str, lack: str, remedy: str) -> None:
        if lonely.any():
            count = lonely[: self.ties.shape[0] // self.size].sum() or lonely.sum()
            raise SettingError(
                key,
                f"{count:,} agents have {lack}, such as node "
                f"'{self.nodes[lonely.argmax() % self.size]}'. "
                f"Use a better connected graph, or {remedy}",
            )

    def _factors(self, powers: dict[str, float]) -> Floats:
        """The product of some properties of each node, each over its mean and to its power."""
        factors = np.ones(1)
        for name, power in powers.items():
            values = self._degrees() if name == "degree" else self._attribute(name)
            if (values < 0).any() or not (values.all() if power < 0 else values.any()):
                raise OtpopError(f"'{name}' must be {'above' if power < 0 else 'at least'} 0")
            factors = factors * (values / values.mean(axis=-1, keepdims=True)) ** power
        shape = self.groups.shape
        return np.resize(factors, shape) if powers else np.broadcast_to(factors, shape)

    def _degrees(self) -> Floats:
        """The weight with which each node is heard."""
        heard = np.bincount(speakers_of(self.ties), self.ties.data, self.ties.shape[0])
        return np.asarray(heard, float).reshape(-1, self.size)

    def _attribute(self, name: str) -> Floats:
        graph = self.spec.network.graph
        nodes = {} if isinstance(graph, str) else {str(n): d for n, d in graph.nodes(data=True)}
        if name not in (known := {key for data in nodes.values() for key in data}):
            raise OtpopError(unknown("property of the nodes", name, ["degree", *sorted(known)]))
        values = [nodes[node].get(name) for node in self.nodes]
        for node, value in zip(self.nodes, values, strict=True):
            if not isinstance(value, int | float) or not np.isfinite(value):
                raise OtpopError(f"the node '{node}' has no number for '{name}'")
        return np.array(values, float)


def draw_societies(spec: Scenario, keys: Key) -> list[Society]:
    """One for each epoch of the replicates with these keys, so that a mistake shows at once."""
    drawn: dict[Any, list[_Structure]] = {}
    kinds = [(condition.seed, id(condition.network)) for condition in spec.conditions]
    for kind, condition, own in zip(
        kinds, spec.conditions, np.split(keys, len(kinds)), strict=True
    ):
        if kind not in drawn:
            drawn[kind] = list(_structures(condition, own))
    societies = []
    for number, (time, epoch) in enumerate(spec.epochs):
        nodes, ties, groups = drawn[kinds[0]][number]
        if len(kinds) > 1:
            groups = np.concatenate([drawn[kind][number].groups for kind in kinds])
        if len(drawn) > 1:
            copies = len(keys) * spec.size // len(kinds) // ties.shape[0]
            each = [drawn[kind][number].ties for kind in kinds for _ in range(copies)]
            check_limit("edges over all replicates", sum(part.nnz for part in each) / 2)
            ties = sparse.vstack(each, "csr")
        with _during(spec, time):
            societies.append(Society(epoch, nodes, ties, groups))
    return societies


class _Structure(NamedTuple):
    nodes: list[str]
    ties: Any
    groups: Ints


def _structures(spec: ScenarioSettings, keys: Key) -> Iterator[_Structure]:
    """Those of one condition's epochs. What an event leaves alone is the same object."""
    nodes, ties = draw_ties(spec.network, keys, None)
    first_graphs = functools.partial(graph_of, spec.network, keys)
    place = Placement(first_graphs, graph_count(spec.network, len(keys)), keys, nodes)
    groups, edges = place(spec.groups), ties.nnz / 2
    yield _Structure(nodes, ties, groups)
    for (_, before), (time, epoch) in itertools.pairwise(spec.epochs):
        with _during(spec, time):
            if epoch.network != before.network:
                ties = draw_ties(epoch.network, keys, nodes)[1]
                check_limit("edges over all replicates", edges := edges + ties.nnz / 2)
            if epoch.placing != before.placing:
                groups = place(epoch.groups)
        yield _Structure(nodes, ties, groups)


def _during(spec: ScenarioSettings, time: int) -> AbstractContextManager[None]:
    return setting(f"events (generation {time // spec.rounds + 1})") if time else nullcontext()
