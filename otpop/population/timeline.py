"""The timeline: when agents are born, grow older, move and die, and when events come.

Time is counted in rounds. Each node has one life after another. A life may be vacant, or be spent
abroad until the age of arrival. Discrete generations are the case where all begin and end at once.
"""

import bisect
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from otpop.arrays import Bools, Floats, Ints
from otpop.errors import OtpopError
from otpop.jit.streams import Key, Purpose, derive, uniform
from otpop.population import demography
from otpop.scenario.scenario import Scenario

_REVIEWS = 10  # in a generation: the times at which agents migrate, and compare their languages
#: A life has its `number` among those that began at its `birthplace`. One that `is_lived` is not
#: vacant, but its agent may not have come yet.
_LIFE = np.dtype(
    [
        ("number", np.int32),
        ("birthplace", np.int32),
        ("birth", np.int64),
        ("death", np.int64),
        ("stream", np.uint64),
        ("is_lived", bool),
        ("has_come", bool),
    ]
)


class Census(NamedTuple):
    """Who lives where, by replicate and node. It is replaced at a change, and never altered."""

    occupied: Bools
    roles: Ints
    births: Ints  # the round of each, which is negative for a founder who is born old
    streams: Key
    has_ancestor: Bools  # false where the node's last life was vacant, so that it has no elder


class Change(NamedTuple):
    """The rows in which something happens at one time."""

    died: Ints  # whether or not the life was vacant
    arrived: Ints  # by birth or from abroad
    refounded: Ints  # where founders take the place of agents and elders


class Timeline:
    """The lives at every node of some replicates, from one change to the next.

    It depends on nothing but the scenario and the keys. An epoch is the time between two events,
    and `groups` has each node's group in each epoch.
    """

    def __init__(self, spec: Scenario, keys: Key, groups: Sequence[Ints]) -> None:
        self._spec, self._keys, self._groups = spec, keys, groups
        self._event_times = [time for time, _ in spec.epochs[1:]]
        self._has_reviews = spec.has_migration or any(r.settings.homophily for r in spec.all_roles)
        self._lifespans, rows = demography.Lifespans(spec), np.arange(len(keys) * spec.size)
        #: The round of the last change, and the number of events that have come by then.
        self.time = self.epoch = 0
        self._lives = np.zeros(len(rows), _LIFE)
        self._born_at = np.zeros(len(rows), np.int32)  # how many lives have begun at each node
        self._begin(rows, self._lifespans.founders_ages(keys))
        self._lives["is_lived"] = demography.inhabited(spec, groups[0], 0)
        self._lives["has_come"] = self._is_due()
        self._take_census(self._lives["has_come"].copy())

    @property
    def birthplaces(self) -> Ints:
        """By row, the node at which its life began."""
        return self._lives["birthplace"]

    def ages(self, rows: Ints, time: int) -> Ints:
        """How many rounds the agents in these rows lived before round `time`."""
        return np.asarray(time - self.census.births.take(rows))

    def ending(self) -> tuple[Ints, Ints]:
        """The rows whose life ends at the next change, and those that then get founders."""
        epoch = bisect.bisect_right(self._event_times, self.next_change)
        events = [self._spec.events[n] for n in self._spec.event_order[self.epoch : epoch]]
        refounded = np.empty(0, int)
        if events and not any(event.keep_grammars for event in events):
            refounded = np.flatnonzero(self._groups[self.epoch] != self._groups[epoch])
        return np.flatnonzero(self._lives["death"] == self.next_change), refounded

    def advance(self) -> Change:
        """Go to the next change."""
        lives, (died, refounded) = self._lives, self.ending()
        has_ancestor, stays = self.census.has_ancestor.flatten(), lives["has_come"].copy()
        has_ancestor[died] = stays[died]
        stays[died] = stays[refounded] = False
        self.time = self.next_change
        self.epoch = bisect.bisect_right(self._event_times, self.time)
        self._begin(died, np.zeros(len(died), int))
        if self._spec.has_vacancies:
            inhabited = demography.inhabited(self._spec, self._groups[self.epoch], self.time)
            for rows in (died, refounded):
                lives["is_lived"][rows] = inhabited[rows]
            if self._spec.has_migration:
                lives["is_lived"][self._last_places(stays, inhabited)] = True
        lives["has_come"] = stays | self._is_due()
        has_ancestor[refounded] = lives["has_come"][refounded]
        self._take_census(has_ancestor)
        return Change(died, np.flatnonzero(lives["has_come"] & ~stays), refounded)

    def migrate(self) -> Ints | None:
        """After a change that is a review, let lives change places. Gives each one's old row."""
        spec, lives = self._spec, self._lives
        if not spec.has_migration or self._next_review(self.time - 1) != self.time:
            return None
        order = demography.migration(
            spec.epochs[self.epoch][1],
            self._groups[self.epoch],
            derive(self._keys, Purpose.MIGRATION, self.time),
            (self.census.occupied, ~lives["is_lived"].reshape(-1, spec.size)),
            min(_REVIEWS, spec.rounds),
        )
        self._lives = lives[order]
        self._take_census(self.census.has_ancestor)
        return order

    def starts(self, rows: Ints, founding: bool) -> Floats:
        """The rankings of the newborns, or the founders, who start in these rows now."""
        learners = [role.learner for role in self._spec.epochs[self.epoch][1].roles]
        starts = [each.founders if founding and each.founders else each.start for each in learners]
        roles = self.census.roles.take(rows)
        rankings: Floats = np.array([start.base for start in starts])[roles]
        scales = np.array([start.scale for start in starts])
        if (is_drawn := np.take(scales.any(axis=1), roles)).any():
            rows, roles = rows[is_drawn], roles[is_drawn]
            normal, shared = np.array([(s.normal, s.per_replicate) for s in starts])[roles].T
            keys = self._life_keys(rows, Purpose.START)
            keys[shared] = derive(self._keys, Purpose.START, 0)[rows[shared] // self._spec.size]
            draws = uniform(derive(keys[:, None], np.arange(scales.shape[1])))
            draws[normal] = ndtri(draws[normal])
            floors = np.array([learner.learning.floor for learner in learners])[roles]
            rankings[is_drawn] = np.maximum(rankings[is_drawn] + scales[roles] * draws, floors)
        return rankings

    def _begin(self, rows: Ints, ages: Ints) -> None:
        """Put new lives in these rows, which have lasted so many rounds already."""
        lives, lengths = self._lives, np.asarray(self._spec.lifetime)
        self._born_at[rows] += 1
        lives["number"][rows] = self._born_at[rows]
        lives["birthplace"][rows] = rows % self._spec.size
        lives["stream"][rows] = self._life_keys(rows, Purpose.TOKENS)
        if self._spec.survival:
            lengths = self._lifespans.drawn(self._life_keys(rows, Purpose.LIFESPANS), ages)
        lives["birth"][rows] = self.time - ages
        lives["death"][rows] = self.time - ages + lengths

    def _last_places(self, stays: Bools, inhabited: Bools) -> Ints:
        """A row where someone has just died, in each replicate that chance has left empty.

        That is when migration has taken all of the living away from the nodes that have births.
        """
        before = self.census.occupied
        after = (stays | self._is_due()).reshape(before.shape)
        emptied = np.flatnonzero(~after.any(axis=1) & inhabited.reshape(before.shape).any(axis=1))
        return np.asarray(emptied * self._spec.size + before[emptied].argmax(axis=1))

    def _life_keys(self, rows: Ints, purpose: Purpose) -> Key:
        keys = derive(self._keys, purpose)[rows // self._spec.size]
        return derive(keys, self._lives["number"][rows], self.birthplaces[rows])

    def _arrivals(self) -> Ints:
        """The round at which each life comes to its node."""
        groups = self._groups[self.epoch].ravel()
        return np.asarray(self._lives["birth"] + np.take(self._spec.arrivals, groups))

    def _is_due(self) -> Bools:
        has_arrived = self._arrivals() <= self.time if any(self._spec.arrivals) else True
        return np.asarray(self._lives["is_lived"] & has_arrived)

    def _next_review(self, time: int) -> int:
        number = -(-(time + 1) * _REVIEWS // self._spec.rounds)
        return number * self._spec.rounds // _REVIEWS

    def _take_census(self, has_ancestor: Bools) -> None:
        """Count the living, and find the next change."""
        spec, groups = self._spec, self._groups[self.epoch]
        occupied, births, streams = (
            self._lives[name].reshape(groups.shape).copy()
            for name in ("has_come", "birth", "stream")
        )
        roles = spec.role_of(groups, self.time - births)
        self.census = Census(occupied, roles, births, streams, has_ancestor.reshape(groups.shape))
        if not occupied.any(axis=1).all():
            raise OtpopError(
                f"nobody is alive in generation {self.time // spec.rounds + 1}; some group must "
                "be occupied, and have members who are born here"
            )
        death = self._lives["death"].min()
        coming = [births + age for age in spec.age_limits]
        coming += [self._arrivals()] if any(spec.arrivals) else []
        times = [death, *(each.min(initial=death, where=each > self.time) for each in coming)]
        times += self._event_times[self.epoch :][:1]
        times += [self._next_review(self.time)] if self._has_reviews else []
        #: The first round after `time` that brings a change.
        self.next_change = int(min(times))
