"""How often each agent hears each of its neighbours, given who lives there now."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from otpop.arrays import Floats, Ints
from otpop.errors import check_limit
from otpop.jit.compiler import compiled, vectorisable
from otpop.jit.streams import derive, uniform
from otpop.population.timeline import Census
from otpop.scenario.derived import ScenarioSettings


class Preferences(NamedTuple):
    """By the roles of listener and speaker: the `kind` that it counts as, and that kind's share."""

    kinds: Ints
    shares: Floats
    homophily: Floats  # by the listener's role


class Neighbours(NamedTuple):
    """Those who may be heard, by row: the living, or the elders."""

    roles: Ints  # within its own condition
    attention: Floats  # a factor, which is 0 where there is nobody
    languages: Floats  # from `Speech.comparable`, with no columns if nobody compares them


def preferences(spec: ScenarioSettings, of_elders: bool) -> Preferences:
    """Those of `listens`, `homophily` and, unless the speakers are elders, `listens_to_ages`."""
    roles, speakers = spec.roles, spec.conditions[0].roles
    shape = len(roles), len(speakers)
    kinds, shares = np.zeros(shape, np.int64), np.ones(shape)
    for number, listener in enumerate(roles):
        groups = listener.settings.listens or {}
        ages = {} if of_elders else listener.settings.listens_to_ages or {}
        seen: dict[tuple[str, str], int] = {}
        for other, speaker in enumerate(speakers if groups or ages else ()):
            group = speaker.group if groups else ""
            age = next((name for name in speaker.ages if name in ages), "")
            kinds[number, other] = seen.setdefault((group, age), len(seen))
            shares[number, other] = (groups or {"": 1}).get(group, 0) * (ages or {"": 1}).get(
                age, 0
            )
    return Preferences(kinds, shares, np.array([role.settings.homophily or 0.0 for role in roles]))


def reweighted(
    ties: Any, liking: Preferences, census: Census, own: Floats, neighbours: Neighbours
) -> Any:
    """The ties of every agent in every replicate, whose `own` languages are given.

    One with no neighbour of the kinds that it prefers hears the others. One with no neighbour at
    all hears a stand-in from its replicate, which is drawn by its own stream.
    """
    (replicates, size), agents = census.roles.shape, census.roles.size
    room = ties.nnz * (agents // ties.shape[0]) + agents
    check_limit("edges over all replicates", room / 2)
    present = neighbours.attention.reshape(replicates, size) > 0
    places = uniform(derive(census.streams, 2**63)) * present.sum(axis=1, keepdims=True)
    nodes = np.argsort(~present, axis=1, kind="stable")
    stand_ins = np.take_along_axis(nodes, places.astype(int), axis=1).ravel()
    found = np.empty(room), np.empty(room, np.int32), np.zeros(agents + 1, np.int32)
    given = ties.data, ties.indices, ties.indptr
    listeners = census.roles.ravel(), own, stand_ins
    _reweigh(given, size, liking, listeners, neighbours, np.zeros(len(liking.kinds)), found)
    weights, speakers, starts = found
    return sparse.csr_array((weights[: starts[-1]], speakers[: starts[-1]], starts), (agents, size))


@vectorisable
def _distance(one: Floats, other: Floats) -> float:
    total = 0.0
    for candidate in range(len(one)):
        total += abs(one[candidate] - other[candidate])
    return total


@compiled
def _reweigh(
    ties: tuple[Floats, Ints, Ints],
    size: int,
    liking: Preferences,
    listeners: tuple[Ints, Floats, Ints],
    neighbours: Neighbours,
    totals: Floats,
    found: tuple[Floats, Ints, Ints],
) -> None:
    """Both `ties` and `found` are the weights, speakers and starts of a sparse matrix's rows."""
    (old_weights, old_speakers, old_starts), (weights, speakers, starts) = ties, found
    roles, own, stand_ins = listeners
    end = 0
    for listener in range(len(roles)):
        role, row = roles[listener], listener % (len(old_starts) - 1)
        first, start, is_content = listener - listener % size, end, False
        for tie in range(old_starts[row], old_starts[row + 1]):
            speaker = first + old_speakers[tie]
            weight = old_weights[tie] * neighbours.attention[speaker]
            if liking.homophily[role]:
                distance = _distance(own[listener], neighbours.languages[speaker])
                weight *= math.exp(-liking.homophily[role] * distance)
            if weight > 0:
                weights[end], speakers[end] = weight, old_speakers[tie]
                totals[liking.kinds[role, neighbours.roles[speaker]]] = 0
                is_content |= liking.shares[role, neighbours.roles[speaker]] > 0
                end += 1
        if end == start:
            weights[end], speakers[end] = 1.0, stand_ins[listener]
            end += 1
        if is_content:
            for tie in range(start, end):
                totals[liking.kinds[role, neighbours.roles[first + speakers[tie]]]] += weights[tie]
            for tie in range(start, end):
                other = neighbours.roles[first + speakers[tie]]
                weights[tie] *= liking.shares[role, other] / totals[liking.kinds[role, other]]
        starts[listener + 1] = end
