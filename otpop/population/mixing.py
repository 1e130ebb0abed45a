"""Who hears whom, how often and with what weight: for the engine, the measures and the theory."""

import functools
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from otpop.arrays import Bools, Floats, Ints
from otpop.engine.alias_tables import AliasTables, alias_tables, single_table
from otpop.engine.exchange import Sources
from otpop.errors import OtpopError, SettingError, check_limit, setting
from otpop.grammar.lexicon import Lexicon
from otpop.jit.streams import Key
from otpop.population.placement import Placement
from otpop.population.ties import draw_ties, graph_count, graph_of
from otpop.scenario.derived import ScenarioSettings
from otpop.scenario.scenario import Scenario
from otpop.theory import graphs


class Mixing:
    """The social structure of some replicates in one epoch, whose settings are `spec`.

    `ties` has a row for each listener in each distinct graph, and a column for each speaker.
    `groups` is by replicate and node.
    """

    def __init__(self, spec: ScenarioSettings, nodes: list[str], ties: Any, groups: Ints) -> None:
        self.spec, self.size, self.nodes = spec, spec.size, nodes
        self.ties, self.groups = ties, groups
        spec.check_corpora(np.flatnonzero(np.bincount(self.groups.ravel())).tolist())
        if spec.hearing.peers:
            _ = self._peers  # which refuses agents with nobody to hear

    @cached_property
    def prestige(self) -> Floats:
        """How much each group's speech counts."""
        return np.array([learner.prestige for learner in self.spec.resolved_learners])

    @cached_property
    def corpora(self) -> Floats:
        """For each group, each candidate's share of the tokens that it hears from its corpus."""
        tokens = np.array(
            list(map(self.spec.corpus_tokens, range(len(self.spec.resolved_learners))))
        )
        return np.asarray(tokens @ self.spec.transmission[0])

    def sources(self) -> Sources:
        """What the engine draws tokens from."""
        spec, hearing = self.spec, self.spec.hearing
        unused = single_table(np.ones(1))
        peers, listeners = self._peers if hearing.peers else (None, np.ones(self.ties.shape[0]))
        frozen_share = 1 - hearing.peers if hearing.corpus or hearing.elders else 0.0
        sequential = spec.timing == "sequential"
        bottlenecks = [learner.bottleneck for learner in spec.resolved_learners]
        corpora, inputs = self.corpora, spec.input_shares()
        forms: Ints = np.zeros((0, 2), np.int64)
        entries = forms
        if lexicon := spec.words:
            corpora, inputs, forms = self._corpus_of_words(lexicon)
            entries = np.column_stack([lexicon.word_of, lexicon.tableau_of]).astype(np.int64)
        return Sources(
            corpus_share=hearing.corpus if hearing.elders else frozen_share,
            frozen_share=frozen_share,
            corpus=_tables(corpora),
            channel=unused if spec.channel.is_clear else _tables(spec.transmission[1]),
            inputs=single_table(inputs),
            elders=_tables(self._elders()) if hearing.elders else unused,
            peers=_tables(peers) if hearing.peers else unused,
            listeners=_tables(listeners.reshape(-1, self.size)) if sequential else unused,
            prestige=self.prestige,
            bottleneck=np.array(bottlenecks if any(bottlenecks) else [], np.uint64),
            mixed=max(share for _, share in hearing) < 1,
            size=self.size,
            forms=forms,
            entries=entries,
            shared_graph=self.ties.shape[0] == self.size,
        )

    def _corpus_of_words(self, lexicon: Lexicon) -> tuple[Floats, Floats, Ints]:
        """The tokens of each form as it is heard, those of each entry, and the forms themselves."""
        cells = lexicon.word_of[lexicon.entry_of], lexicon.row_of
        shape = len(lexicon.words), len(self.spec.tableaux.candidates)
        heard = (
            sparse.csr_array((lexicon.counts, cells), shape) @ self.spec.transmission[0]
        ).tocoo()
        forms = np.column_stack([heard.row, heard.col]).astype(np.int64)
        return np.tile(heard.data, (len(self.corpora), 1)), lexicon.frequencies, forms

    def teaching(self, members: Bools, has_elder: Bools) -> tuple[Floats, Floats]:
        """How much some agents together hear of the corpus's candidates, and of each elder.

        All four arrays have a row for each replicate. The corpus stands in for a missing elder.
        """
        hearing, listening = self.spec.hearing, members.astype(float)
        from_corpus, attention = listening, np.zeros(members.shape)
        if hearing.elders:
            rates = self._elder_rates
            by_graph = (-1, rates.shape[0])
            missed = (~has_elder.reshape(by_graph) @ rates.T).reshape(members.shape)
            from_corpus = listening * (hearing.corpus / hearing.elders + missed)
            heard = (listening.reshape(by_graph) @ rates).reshape(members.shape)
            attention = heard * self.prestige[self.groups]
        count = len(self.corpora)
        cells = self.groups + count * np.arange(len(members))[:, None]
        by_group = np.bincount(cells.ravel(), from_corpus.ravel(), count * len(members))
        return np.einsum("rg,gc->rc", by_group.reshape(-1, count), self.corpora), attention

    def influence(self) -> Floats:
        """Each agent's share in the expected consensus of MaxEnt peers with free weights."""
        rates = self._peer_rates() * self.prestige[self.groups[0]]
        return graphs.influence(rates.tocsr(), self._peer_plasticities())

    def predicted_variance(self) -> float:
        """The lasting variance between such peers, in each identifiable direction."""
        plasticities = self._peer_plasticities()
        if np.ptp(plasticities) or (self.prestige != 1).any():
            raise OtpopError("the variance is predicted only for the same plasticity and prestige")
        return float(plasticities[0] * graphs.variance_between(self._peer_rates()))

    def _peer_plasticities(self) -> Floats:
        """Those of the first replicate, which is the one that the theory of peers describes."""
        schedules = [learner.learning.schedule for learner in self.spec.resolved_learners]
        used = [schedules[group] for group in self.groups[0]]
        if self.spec.hearing.peers < 1 or not all(s.is_constant and s.start for s in used):
            raise OtpopError("this needs agents who hear only peers, at constant plasticities")
        return np.array([schedule.start for schedule in used])

    def _peer_rates(self) -> Any:
        """How often each agent of the first replicate hears each other one."""
        peers, listeners = self._peers
        scale = listeners / np.maximum(peers.sum(axis=1), 1e-300)
        return (sparse.diags_array(scale) @ peers)[: self.size]

    @cached_property
    def _elder_rates(self) -> Any:
        """How often each agent hears each node's elder; both are numbered through all graphs."""
        elders = self._elders()
        shares = elders.data / np.repeat(elders.sum(axis=1), np.diff(elders.indptr))
        speakers = self._speakers(elders).astype(elders.indices.dtype)
        return sparse.csr_array((shares, speakers, elders.indptr), (elders.shape[0],) * 2)

    @cached_property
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


def draw_mixings(spec: Scenario, keys: Key) -> list[Mixing]:
    """One for each epoch of the replicates with these keys, so that a mistake shows at once."""
    nodes, ties = draw_ties(spec.network, keys, None)
    first_graphs = functools.partial(graph_of, spec.network, keys)
    place = Placement(first_graphs, graph_count(spec.network, len(keys)), keys, nodes)
    found, edges = [Mixing(spec, nodes, ties, place(spec.groups))], ties.nnz / 2
    for time, epoch in spec.epochs[1:]:
        with setting(f"events (generation {time // spec.rounds + 1})"):
            before = found[-1]
            if epoch.network != before.spec.network:
                ties = draw_ties(epoch.network, keys, nodes)[1]
                check_limit("edges over all replicates", edges := edges + ties.nnz / 2)
            is_same = epoch.placing == before.spec.placing
            groups = before.groups if is_same else place(epoch.groups)
            found.append(Mixing(epoch, nodes, ties, groups))
    return found


def _tables(weights: Any) -> AliasTables:
    """A table for each row, of the columns where it is not 0."""
    matrix = sparse.csr_array(weights)
    matrix.eliminate_zeros()
    return alias_tables(matrix.indptr, matrix.indices, matrix.data)
