"""The Mesa model."""

import copy

import mesa
import networkx as nx
import numpy as np

from otpop.arrays import Floats
from otpop.engine import loop
from otpop.engine.exchange import CORPUS, ELDER, Sources, State
from otpop.errors import OtpopError
from otpop.jit.streams import Key, Purpose, derive, uniform
from otpop.jit.threads import usable_cores
from otpop.population.community import Community
from otpop.population.scenario import Scenario
from otpop.population.speaker import Speaker
from otpop.theory import graphs


class Population(mesa.Model):  # type: ignore[misc]
    """Learners on a graph, generation after generation, in one or more replicates.

    `step()` lets every agent hear `spec.utterances` tokens. After `spec.steps` steps the next
    call begins a new generation: the agents' grammars become the elders', and they start afresh.
    `replicates` runs only some of the scenario's replicates, with the numbers they would have
    had among the rest.
    """

    def __init__(
        self,
        spec: Scenario,
        *,
        agent: type[Speaker] = Speaker,
        threads: int | None = None,
        replicates: range | None = None,
    ) -> None:
        super().__init__(rng=spec.seed)
        self.spec, self.threads = spec, threads or usable_cores()
        self.replicates = replicates or range(spec.replicates)
        self.keys = derive(spec.seed, 0, self.replicates)
        self.group_names, self.profiles = list(spec.learners), spec.profiles
        self.community = Community(spec, self.keys)
        self._first_sources, self._later_sources = self.community.sources()

        self.engine = loop.Engine(
            spec.tableaux,
            [profile.evaluator for profile in self.profiles],
            [profile.learning for profile in self.profiles],
            [profile.hearer for profile in self.profiles],
        )

        #: The current generation, from 1, and the steps that it has lived.
        self.generation, self.age = 1, 0
        self.state = self._newborns(elders=np.empty((0, len(spec.tableaux.constraints))))
        self._lent = False
        self._exchange: Key = None
        self._speakers = [agent(self, row) for row in range(len(self.state.rankings))]
        self._elders: list[Speaker] = []
        self._classes_speak = any(
            getattr(agent, name) is not getattr(Speaker, name) for name in ("speak", "hear")
        )

    @property
    def rankings(self) -> Floats:
        """Every ranking, by replicate, agent and constraint.

        Writing to it changes the grammars. Later steps leave it as it is, so it is safe to keep.
        """
        self._lent = True
        return self.state.rankings.reshape(len(self.replicates), self.community.size, -1)

    def graph(self, replicate: int = 0) -> nx.Graph:
        """The graph of the replicate at this position, with nodes in the agents' order."""
        return self.community.graph(replicate)

    def influence(self) -> Floats:
        """Each agent's share in the expected consensus of MaxEnt peers with free weights."""
        return graphs.influence(self.community.peer_rates(), self._peer_plasticities())

    def predicted_variance(self) -> float:
        """The lasting variance between such peers, in each identifiable direction."""
        if np.ptp(plasticities := self._peer_plasticities()):
            raise OtpopError("the variance is predicted only if all have the same plasticity")
        return float(plasticities[0] * graphs.variance_between(self.community.peer_rates()))

    def _peer_plasticities(self) -> Floats:
        """Those of the first replicate, which is the one that the theory of peers describes."""
        schedules = [profile.learning.schedule for profile in self.profiles]
        used = [schedules[group] for group in self.community.groups[0]]
        if self.spec.hearing.peers < 1 or not all(s.is_constant and s.start for s in used):
            raise OtpopError("this needs agents who hear only peers, at constant plasticities")
        return np.array([schedule.start for schedule in used])

    def step(self) -> None:
        """Let every agent hear `spec.utterances` tokens."""
        if self.age == self.spec.steps:
            self.next_generation()
        if self._lent:  # Mesa's DataCollector keeps the arrays that it is given
            self.state = self.state._replace(rankings=self.state.rankings.copy())
            self._lent = False
        sources = self._first_sources if self.generation == 1 else self._later_sources
        rounds = range(self.age * self.spec.utterances, (self.age + 1) * self.spec.utterances)
        if self._classes_speak:
            for number in rounds:
                self._python_round(sources, number)
        else:
            sequential = self.spec.timing == "sequential"
            self.engine.advance(sources, self.state, rounds, sequential, self.threads)
        self.age += 1
        self.running = self.generation < self.spec.generation_count or self.age < self.spec.steps

    def next_generation(self) -> None:
        """Make the living the elders, and put a newborn at every node."""
        if self._classes_speak:
            self._elders = [copy.copy(speaker) for speaker in self._speakers]
            for elder in self._elders:
                elder.is_elder = True
        self.generation, self.age = self.generation + 1, 0
        self.state = self._newborns(elders=self.state.rankings)

    def close(self) -> None:
        """Let the model be freed. Mesa 3.3 otherwise keeps every model that has had agents."""
        getattr(mesa.Agent, "_ids", {}).pop(self, None)

    def lend(self, row: int, elder: bool) -> Floats:
        """One agent's ranking, or its elder's."""
        self._lent = True
        ranking: Floats = (self.state.elders if elder else self.state.rankings)[row]
        return ranking

    def speech_key(self) -> Key:
        """The key of the exchange under way; outside a step, a fresh one."""
        return self._exchange or self.rng.integers(2**64, dtype=np.uint64)

    def _newborns(self, elders: Floats) -> State:
        groups, keys = self.community.groups.ravel(), self.keys[:, None]
        nodes, constraints = np.arange(self.community.size), np.arange(elders.shape[1])
        rankings = np.array([profile.start.base for profile in self.profiles])[groups]
        for group, profile in enumerate(self.profiles):
            if profile.start.scale.any():
                members = groups == group
                births = derive(keys, Purpose.START, self.generation, nodes).ravel()[members]
                drawn = profile.start.at(uniform(derive(births[:, None], constraints)))
                rankings[members] = np.maximum(drawn, profile.learning.floor)
        return State(
            rankings=rankings,
            elders=elders,
            groups=groups,
            experience=np.zeros(len(groups), np.int64),
            streams=derive(keys, Purpose.TOKENS, self.generation, nodes).ravel(),
            pairing=derive(self.keys, Purpose.PAIRING, self.generation),
        )

    def _python_round(self, sources: Sources, number: int) -> None:
        """One round through the agents' own methods, with the compiled loop's random draws."""
        size, experience = self.community.size, self.state.experience
        teams = [list(range(len(self._speakers)))]
        if self.spec.timing == "sequential":
            teams = [
                [loop.sequential_listener(sources, self.state, replicate, count)]
                for replicate in range(len(self.replicates))
                for count in range(number * size, (number + 1) * size)
            ]
        for team in teams:
            for listener, token in [(each, self._listen(sources, each)) for each in team]:
                before = experience[listener]
                self._speakers[listener].hear(token)
                # The stream must move on even if an override ignores the token.
                experience[listener] = max(experience[listener], before + 1)

    def _listen(self, sources: Sources, listener: int) -> int:
        source, speaker, drawn, key = loop.attend(sources, self.state, listener)
        if source == CORPUS:
            return drawn
        self._exchange = np.uint64(key)
        try:
            token = (self._elders if source == ELDER else self._speakers)[speaker].speak(drawn)
            token = range(len(self.spec.tableaux.candidates))[token]
            return int(loop.transmit(sources, token, self._exchange))
        finally:
            self._exchange = None
