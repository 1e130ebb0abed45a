"""Who hears whom, how often and with what weight: for the engine, the measures and the theory."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from otpop.arrays import Bools, Floats, Ints
from otpop.engine.exchange import State
from otpop.errors import OtpopError
from otpop.population.attention import Neighbours, reweighted
from otpop.population.society import Society
from otpop.population.ties import square, summed
from otpop.population.timeline import Census
from otpop.theory import graphs


class Mixing:
    """A society with the agents who live in it, from one change on the timeline to the next.

    Homophily looks at the `state` when the weights are first asked for, so ask at the change.
    """

    def __init__(self, society: Society, census: Census, state: State, threads: int) -> None:
        self.society, self.census, self._state = society, census, state
        self.threads = threads
        self.spec, self.size, self.nodes = society.spec, society.size, society.nodes
        self.ties, self.groups = society.ties, society.groups
        chooses = self.spec.attention_by or any(role.chooses_speakers for role in self.spec.roles)
        #: Whether any agent's speakers are other than its ties say.
        self.is_reweighted = bool(chooses) or not (census.occupied & census.has_ancestor).all()

    @cached_property
    def peers(self) -> Any:
        """Each listener's weights for the living, in the form of `ties`."""
        ties = self.society.peers[0]
        return self._reweighted(ties, of_elders=False) if self.is_reweighted else ties

    @cached_property
    def elders(self) -> Any:
        """The same for the elders."""
        ties = self.society.elders
        return self._reweighted(ties, of_elders=True) if self.is_reweighted else ties

    @property
    def exposure(self) -> Floats:
        """The share of rounds in which each agent hears a token, by replicate and node."""
        shares = np.array([role.learner.exposure for role in self.spec.roles])
        return np.asarray(shares[self.census.roles] * self.census.occupied)

    def prestige(self, of_elders: bool = False) -> Floats:
        """How much the speech of each node's agent, or of its elder, counts."""
        by_role = np.array([role.learner.prestige for role in self.spec.roles])
        return np.asarray(by_role[self._roles(of_elders)] * self.society.prestige)

    def speakers_births(self) -> tuple[Floats, Floats]:
        """The mean and standard deviation of the births of each agent's peers, as they count."""
        latest, prestige = self.census.births.max(), self.prestige()
        before = (self.census.births - latest).astype(float)
        moments = np.array([prestige, prestige * before, prestige * before**2])
        total, mean, squares = summed(self.peers, moments)
        mean, squares = mean / total.clip(1e-300), squares / total.clip(1e-300)
        variance = squares - mean**2
        return latest + mean, np.sqrt(variance * (variance > 1e-9 * squares))

    def alike_listeners(self) -> list[tuple[int, Bools]]:
        """The agents, parted by what they make of the same speech, with one role of each part.

        In a batch, that is the role's position within each condition.
        """
        parts: dict[Any, list[int]] = {}
        count = len(self.spec.conditions[0].roles)
        for number in range(count):
            habits = tuple(role.perception for role in self.spec.roles[number::count])
            parts.setdefault(habits, []).append(number)
        return [(part[0], np.isin(self.census.roles % count, part)) for part in parts.values()]

    def teaching(self, members: Bools, has_elder: Bools) -> tuple[Floats, Floats]:
        """How much some agents together hear of the corpus's candidates, and of each elder.

        All four arrays have a row for each replicate. The corpus stands in for a missing elder.
        """
        roles, listening = self.census.roles, members * self.exposure
        shares = np.array([(role.hearing.corpus, role.hearing.elders) for role in self.spec.roles])
        from_corpus = listening * shares[roles, 0] if shares.any() else listening
        attention = np.zeros(members.shape)
        if self.society.hears_elders:
            rates, from_elders = self._elder_rates, listening * shares[roles, 1]
            by_graph = (-1, rates.shape[0])
            missed = (~has_elder.reshape(by_graph) @ rates.T).reshape(members.shape)
            from_corpus = from_corpus + from_elders * missed
            heard = (from_elders.reshape(by_graph) @ rates).reshape(members.shape)
            attention = heard * self.prestige(of_elders=True)
        corpora, starts = self.society.corpora, np.arange(len(members) + 1) * self.size
        by_role = sparse.csr_array(
            (from_corpus.ravel(), roles.ravel(), starts), (len(members), len(corpora))
        )
        return by_role @ corpora, attention

    def influence(self) -> Floats:
        """Each agent's share in the expected consensus of MaxEnt peers with free weights."""
        plasticities = self._peer_plasticities()
        return graphs.influence((self._peer_rates() * self.prestige()[0]).tocsr(), plasticities)

    def predicted_variance(self) -> float:
        """The lasting variance between such peers, in each identifiable direction."""
        plasticities = self._peer_plasticities()
        if np.ptp(plasticities) or (self.prestige()[0] != 1).any():
            raise OtpopError("the variance is predicted only for the same plasticity and prestige")
        return float(plasticities[0] * graphs.variance_between(self._peer_rates()))

    def _peer_plasticities(self) -> Floats:
        """Those of the first replicate, which is the one that the theory of peers describes."""
        spec = self.spec
        used = [spec.roles[role].learner.learning.schedule for role in self.census.roles[0]]
        if not spec.hears_only("peers") or not all(s.is_constant and s.start for s in used):
            raise OtpopError("this needs agents who hear only peers, at constant plasticities")
        forces = "production_bias", "variant_prestige", "momentum", "recoverability", "homophily"
        has_force = any(getattr(role.settings, key) for role in spec.roles for key in forces)
        if has_force or spec.ages or spec.has_migration or (self.exposure != 1).any():
            raise OtpopError("this needs agents who always listen, with no forces or demography")
        return np.array([schedule.start for schedule in used])

    def _peer_rates(self) -> Any:
        """How often each agent of the first replicate hears each other one."""
        peers, listeners = self.peers[: self.size], self.society.peers[1][: self.size]
        return sparse.diags_array(listeners / np.maximum(peers.sum(axis=1), 1e-300)) @ peers

    @cached_property
    def _elder_rates(self) -> Any:
        """How often each agent hears each node's elder; both are numbered through all graphs."""
        rates = square(self.elders)
        rates.data = rates.data / np.repeat(rates.sum(axis=1), np.diff(rates.indptr))
        return rates

    def _roles(self, of_elders: bool) -> Ints:
        return self.spec.elder_roles[self.census.roles] if of_elders else self.census.roles

    def _reweighted(self, ties: Any, of_elders: bool) -> Any:
        census, own = self.census, self._own_languages
        present = census.has_ancestor if of_elders else census.occupied
        neighbours = Neighbours(
            self._roles(of_elders).ravel() % len(self.spec.conditions[0].roles),
            (present * self.society.attention).ravel(),
            self._languages(of_elders) if of_elders else own,
        )
        return reweighted(ties, self.society.preferences(of_elders), census, own, neighbours)

    @cached_property
    def _own_languages(self) -> Floats:
        return self._languages(of_elders=False)

    def _languages(self, of_elders: bool) -> Floats:
        if not any(role.settings.homophily for role in self.spec.roles):
            return np.zeros((self.groups.size, 0))
        rankings = self._state.elders if of_elders else self._state.rankings
        roles, keys = self._roles(of_elders).ravel(), self.census.streams.ravel()
        return self.society.speech.comparable(rankings, roles, keys, self.threads)
