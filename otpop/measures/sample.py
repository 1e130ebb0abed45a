"""The agents who are measured: the same nodes in every generation."""

import copy
from typing import Any, Self

import numpy as np

from otpop.arrays import Bools, Floats, Ints
from otpop.jit.streams import Key, Purpose, derive
from otpop.measures.speech import Slots, word_weights
from otpop.measures.survey import Speakers
from otpop.population.snapshot import Snapshot
from otpop.scenario.scenario import Scenario


def sampling_keys(spec: Scenario, replicates: Any) -> Key:
    """A key for each node of these replicates. Those with the lowest are the ones measured."""
    return derive(spec.replicate_keys(replicates)[:, None], Purpose.MEASURES, np.arange(spec.size))


class Sample:
    """Up to `recording.sample` of each replicate's `members`, who at first are everyone.

    `sizes` counts the members of each replicate. `rows` has the sampled ones by replicate; where
    one has too few members, other agents fill it up.
    """

    def __init__(self, spec: Scenario, replicates: range, threads: int) -> None:
        self.spec, self.threads = spec, threads
        self._keys = sampling_keys(spec, replicates)
        self._order = self._keys.argsort(axis=1)
        self._slots = Slots(spec) if spec.words else None
        self._choose(np.ones(self._keys.shape, bool))

    def of(self, members: Bools) -> Self:
        """The sample of other members, given by replicate and node."""
        other = copy.copy(self)
        other._choose(members)
        return other

    def living(self, snapshot: Snapshot) -> Self:
        """The sample of those members whose nodes are occupied."""
        return self.of(self.members & snapshot.occupied) if self.spec.has_vacancies else self

    def speakers(
        self, snapshot: Snapshot, which: Any = np.s_[:], attention: Floats | None = None
    ) -> Speakers:
        """A copy of the sampled agents, or of some of them, by replicate."""
        return self._copy(snapshot, self.rows[which], attention, of_elders=False)

    def elders(self, snapshot: Snapshot, attention: Floats) -> Speakers:
        """The same for the elders of their nodes."""
        return self._copy(snapshot, self.rows, attention, of_elders=True)

    def pooled(self, snapshot: Snapshot, count: int) -> Speakers:
        """So many sampled members, from as many replicates as can be."""
        places, replicates = np.nonzero(self.members.take(self.rows.T))
        return self.speakers(snapshot, (replicates[:count], places[:count]))

    def _choose(self, members: Bools) -> None:
        self.members, self.sizes, nodes = members, members.sum(axis=1), self._order
        if not members.all():
            absent = ~np.take_along_axis(members, nodes, axis=1)
            nodes = np.take_along_axis(nodes, absent.argsort(axis=1, kind="stable"), axis=1)
        width = min(self.spec.recording.sample, max(1, self.sizes.max()))
        if self.spec.has_vacancies:  # the panel keeps its shape
            width = max(width, min(self.spec.recording.sample, self.spec.panel_size))
        self.rows: Ints = nodes[:, :width] + self.spec.size * np.arange(len(nodes))[:, None]

    def _copy(
        self, snapshot: Snapshot, rows: Ints, attention: Floats | None, of_elders: bool
    ) -> Speakers:
        words = np.zeros((*rows.shape, 0, 0))
        if self._slots:
            chosen = self._slots.words(derive(self._keys.take(rows), 0))
            words = word_weights(snapshot, rows[..., None], chosen, of_elders)
        state = snapshot.state
        roles = self.spec.elder_roles[state.roles[rows]] if of_elders else state.roles[rows]
        speakers = Speakers.of(
            (state.elders if of_elders else state.rankings)[rows],
            self.spec.evaluator_of[roles],
            derive(self._keys.take(rows), snapshot.generation, snapshot.step),
        )
        return speakers.in_roles(self.spec, snapshot.mixing.spec, roles)._replace(
            present=self.members.take(rows),
            attention=np.zeros(rows.shape) if attention is None else attention.take(rows),
            words=words,
        )
