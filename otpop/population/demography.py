"""The draws behind the timeline: how long lives last, where agents are born, and who moves."""

import math

import numpy as np

from otpop.arrays import Bools, Ints
from otpop.jit.streams import Key, Purpose, derive, uniform
from otpop.scenario.derived import ScenarioSettings


class Lifespans:
    """Births come in cohorts, so a drawn life lasts a whole number of intervals between two.

    It is lived through an interval if it reaches the middle of it. So the ages of the living are
    in proportion to the survivors at those middles, and a life that reaches none is not counted.
    """

    def __init__(self, spec: ScenarioSettings) -> None:
        self._spec, self._interval = spec, max(1, round(spec.lifetime / spec.cohort_count))
        if spec.survival:
            middles = np.arange(self._interval / 2, spec.longest_life, self._interval)
            self._alive = np.interp(middles, *spec.survival)

    def founders_ages(self, keys: Key) -> Ints:
        """By row. They are dealt at random, in the proportions that then last."""
        spec, cohorts = self._spec, self._spec.cohort_count
        if cohorts == 1 and not spec.survival:
            return np.zeros(len(keys) * spec.size, np.int64)
        draws = derive(keys[:, None], Purpose.COHORTS, np.arange(spec.size))
        ranks = draws.argsort().argsort()
        if not spec.survival:
            return np.ravel(ranks * cohorts // spec.size * spec.lifetime // cohorts)
        quantiles = (ranks + uniform(derive(draws, 0))) / spec.size
        ends = np.cumsum(self._alive)[:-1] / self._alive.sum()
        return np.ravel(np.searchsorted(ends, quantiles) * self._interval)

    def drawn(self, keys: Key, ages: Ints) -> Ints:
        """The whole lengths of lives that have reached these ages."""
        survivors = uniform(keys) * self._alive[ages // self._interval]
        return np.asarray(np.searchsorted(-self._alive, -survivors) * self._interval)


def inhabited(spec: ScenarioSettings, groups: Ints, time: int) -> Bools:
    """By row, whether a life that begins in this round is lived: at each group's first nodes."""
    lived = np.ones(groups.shape, bool)
    for group, share in enumerate(_occupied(spec, time)):
        if share < 1:
            members = groups == group
            count = np.round(share * members.sum(axis=1, keepdims=True)).clip(share > 0)
            lived &= ~members | (members.cumsum(axis=1) <= count)
    return lived.ravel()


def _occupied(spec: ScenarioSettings, time: int) -> list[float]:
    """Each group's share: the last that was set, with all growth since."""
    epochs = [(start, epoch) for start, epoch in spec.epochs if start <= time]
    ends = [start for start, _ in epochs[1:]] + [time]
    shares = settings = spec.by_group("occupied")
    for (start, epoch), end in zip(epochs, ends, strict=True):
        before, settings, grown = settings, epoch.by_group("occupied"), []
        for group, growth in enumerate(epoch.by_group("growth")):
            share = shares[group] if settings[group] == before[group] else settings[group]
            exponent = math.log1p(growth) * (end - start) / spec.rounds
            grown.append(min(1, share * math.exp(min(max(exponent, -100), 100))))
        shares = grown
    return shares


def migration(
    spec: ScenarioSettings, groups: Ints, keys: Key, places: tuple[Bools, Bools], reviews: int
) -> Ints:
    """The row that each life comes from, after one of the `reviews` of a generation.

    `places` are the occupied nodes, and the vacant ones that await nobody. Each mover changes
    places with a random one of them at its destination, as long as there are any.
    """
    order, names = np.arange(groups.size), list(spec.learners)
    occupied, vacant = places
    free = occupied | vacant  # and not yet moved
    for group, rates in enumerate(spec.by_group("migration")):
        ends = rates.items() if isinstance(rates, dict) else [("", rates)] if rates else []
        for name, rate in sorted(ends):
            end = names.index(name) if name else len(names)
            draws = derive(keys[:, None], group, end, np.arange(spec.size))
            is_drawn = uniform(derive(draws, 0)) < rate / reviews
            movers = free & occupied & (groups == group) & is_drawn
            hosts = free & ~movers & ((groups == end) | (not name))
            count = np.minimum(movers.sum(axis=1), hosts.sum(axis=1))
            leaving, coming = (_some(each, draws, count) for each in (movers, hosts))
            order[leaving], order[coming] = coming, leaving
            free.flat[leaving] = free.flat[coming] = False
    return order


def _some(members: Bools, draws: Key, counts: Ints) -> Ints:
    """The rows of so many members of each replicate: those with the lowest draws."""
    nodes = np.where(members, uniform(draws), 2).argsort(axis=1)
    rows = nodes + members.shape[1] * np.arange(len(members))[:, None]
    return np.asarray(rows[np.arange(members.shape[1]) < counts[:, None]])
