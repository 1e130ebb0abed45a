"""The agents' arrays, and what births and events do to them."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from otpop.arrays import Bools, Ints
from otpop.engine.exchange import State
from otpop.jit.streams import Key, Purpose, derive
from otpop.learning.adjustment import Memory
from otpop.learning.words import WordWeights
from otpop.population.mixing import Mixing
from otpop.population.snapshot import Snapshot
from otpop.population.society import Society
from otpop.population.timeline import Change, Timeline
from otpop.scenario.scenario import Scenario


class Follower(Protocol):
    """Keeps something of its own for each life."""

    def end_lives(self, rows: Ints) -> None:
        """Called while their state is still there."""

    def begin_lives(self, rows: Ints, founders: Ints) -> None:
        """Called once their state is ready."""

    def move(self, order: Ints) -> None:
        """Called with the row that each life came from."""


class Lives:
    """Whoever lives at each node of some replicates. `societies` has one for each epoch.

    It follows the timeline but does no learning, so it serves a model and a stored run alike.
    What the arrays hold for a vacant node means nothing.
    """

    def __init__(
        self, spec: Scenario, keys: Key, societies: Sequence[Society], threads: int = 1
    ) -> None:
        self._threads = threads
        self.spec, self.keys, self.societies = spec, keys, societies
        self.timeline = Timeline(spec, keys, [society.groups for society in societies])
        self.follower: Follower | None = None
        #: The current generation, from 1, and the steps of it that have been taken.
        self.generation, self.step = 1, 0
        #: The last round whose births and events have happened, and whether it has been heard.
        self.time, self.has_heard = 0, False
        rows, width = np.arange(societies[0].groups.size), len(spec.tableaux.constraints)
        (words, indexed), with_words = spec.indexing.fixed.shape, len(rows) if spec.words else 0
        self.state = State(
            rankings=np.empty((len(rows), width)),
            elders=np.empty((len(rows) if spec.hears_elders else 0, width)),
            roles=self.timeline.census.roles.ravel(),
            experience=np.empty(len(rows), np.int64),
            memory=Memory(*np.zeros((2, len(rows) if spec.is_adaptive else 0, width))),
            words=WordWeights(
                own=np.zeros((with_words, words, 2 * indexed + 1)),
                clocks=np.zeros(with_words),
                elders=np.zeros((with_words if spec.hears_elders else 0, words, indexed)),
            ),
            streams=self.timeline.census.streams.ravel(),
            pairing=derive(keys, Purpose.PAIRING, 1),
        )
        self._found(rows)
        self._mixing: Mixing | None = None
        settings = [role.settings for role in spec.all_roles]
        watches = any(each.momentum or each.homophily for each in settings)
        self._mixing_varies = watches or spec.has_vacancies or bool(spec.age_limits)

    @property
    def society(self) -> Society:
        """The graphs and groups of the present epoch."""
        return self.societies[self.timeline.epoch]

    @property
    def mixing(self) -> Mixing:
        """Who hears whom at present."""
        if self._mixing is None or self._mixing.society is not self.society:
            self._mixing = Mixing(self.society, self.timeline.census, self.state, self._threads)
        return self._mixing

    def snapshot(self) -> Snapshot:
        """The population as it stands."""
        return Snapshot(self.generation, self.step, self.state, self.mixing, self.timeline)

    def arrive(self, time: int) -> None:
        """Bring all changes up to this round."""
        follower = self.follower
        while self.timeline.next_change <= time:
            if follower:
                follower.end_lives(np.union1d(*self.timeline.ending()))
            change = self.timeline.advance()
            self.time, self.has_heard = self.timeline.time, False
            self._turn_over(change)
            if follower:
                follower.begin_lives(change.arrived, change.refounded)
            if (order := self.timeline.migrate()) is not None:
                self._move(order)
                if follower:
                    follower.move(order)
        self.time, self.has_heard = time, False

    def next_generation(self) -> None:
        """Go to the start of the next generation, with the births and events that it brings."""
        self.arrive(self.generation * self.spec.rounds)
        self.generation, self.step = self.generation + 1, 0
        self.state.pairing[:] = derive(self.keys, Purpose.PAIRING, self.generation)

    def restore(self, generation: int, stored: Mapping[str, Any]) -> None:
        """Go to the end of a generation, given the `lasting_state` of its snapshot."""
        self.generation, self.step = generation, self.spec.steps
        self.time, self.has_heard = generation * self.spec.rounds - 1, True
        while self.timeline.next_change <= self.time:
            self.timeline.advance()
            self.timeline.migrate()
        self._follow_census()
        for name, array in self.snapshot().lasting_state().items():
            array[:] = stored[name]
            if name != "elder_ranking":
                array[~self.timeline.census.occupied] = 0

    def _follow_census(self) -> None:
        census = self.timeline.census
        self.state = self.state._replace(roles=census.roles.ravel(), streams=census.streams.ravel())
        if self._mixing_varies:
            self._mixing = None

    def _turn_over(self, change: Change) -> None:
        """Make elders of the dead, and start those who arrive."""
        self._follow_census()
        state, (died, arrived, refounded) = self.state, change
        has_ancestor = self.timeline.census.has_ancestor.ravel()
        if len(state.elders):
            state.elders[died] = state.rankings[died]
            state.elders[died[~has_ancestor[died]]] = np.nan
            for row in died.tolist() if self.spec.words else ():
                state.words.elders[row] = state.words.current(row, np.s_[:])
        inherits = np.array([learner.inherits for learner in self.society.spec.resolved_learners])
        ages = self.timeline.ages(arrived, self.time)
        heirs = inherits[self.society.groups.take(arrived)] & has_ancestor[arrived] & (ages == 0)
        fresh = arrived[~heirs]
        if self.spec.words:
            state.words.own[fresh], state.words.clocks[fresh] = 0, 0
        self._begin_memory(arrived, heirs)
        state.rankings[fresh] = self.timeline.starts(fresh, founding=False)
        state.experience[arrived] = ages
        if len(refounded):
            self._found(refounded)

    def _move(self, order: Ints) -> None:
        """Agents take all that they have learned with them. Elders stay."""
        self._follow_census()
        state, moved = self.state, np.flatnonzero(order != np.arange(len(order)))
        words = state.words
        for array in (state.rankings, state.experience, *state.memory, words.own, words.clocks):
            if len(array):
                array[moved] = array[order[moved]]

    def _found(self, rows: Ints) -> None:
        """Put founders in these rows.

        One whose grammar is given counts as having heard a token in each round of its age, so that
        its plasticity fits that age. It is also its own node's elder.
        """
        state, learners = self.state, self.society.spec.resolved_learners
        given = np.array([each.founders is not None for each in learners])
        given = given[self.society.groups.take(rows)]
        state.rankings[rows] = self.timeline.starts(rows, founding=True)
        state.experience[rows] = np.where(given, self.timeline.ages(rows, self.time), 0)
        self._begin_memory(rows, given)
        for array in state.words:  # founders have no word weights
            array[rows if len(array) else []] = 0
        if len(state.elders):
            teachers = rows[given & self.timeline.census.occupied.take(rows)]
            state.elders[rows] = np.nan
            state.elders[teachers] = state.rankings[teachers]

    def _begin_memory(self, rows: Ints, has_grammar: Bools) -> None:
        """An agent who starts with a grammar takes small steps, as after a life of errors.

        So do peers who are all born at once, since they have no language to learn but their own.
        """
        squares, debts = self.state.memory
        if len(squares):
            only_peers = self.society.spec.hears_only("peers") and not self.spec.lifespan
            squares[rows] = np.where(has_grammar | only_peers, self.spec.lifetime, 0)[:, None]
            debts[rows] = 0
