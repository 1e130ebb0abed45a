"""One learning step in compiled code: the rule, at the current plasticity, within the domain."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, NamedTuple

import numpy as np

from otpop.arrays import Bools, Floats, Ints, Records, indices, offsets, record_type, records
from otpop.grammar.contests import Contests
from otpop.jit import lanes
from otpop.jit.blocks import blocks
from otpop.jit.compiler import Extras, Function, jitable, window
from otpop.jit.lanes import LANES, gather, if_below, load, scatter, store
from otpop.learning.domains import AtFloor
from otpop.learning.limits import commit, enforce
from otpop.learning.plasticity import Schedule, plasticity_at
from otpop.learning.rules import Rule

_LEARNING = record_type(
    **{field.name: field.type for field in fields(Schedule)},
    **dict.fromkeys(("spreading", "margin", "least"), float),
    **dict.fromkeys(("update", "at_floor", "first_pair", "pairs"), int),
    **dict.fromkeys(("counts", "centred", "decays", "plain"), bool),
)
_DEBT = 2.0  # the most that a constraint can owe, in standard deviations of its summed differences


@dataclass(frozen=True, eq=False)
class Learning:
    """All that decides how one group of learners responds to a token. Arrays are by constraint."""

    rule: Rule
    counts: bool
    schedule: Schedule
    spreading: float  # the standard deviation of each update's step, relative to the plasticity
    factors: Floats  # of the plasticity
    scales: Floats  # further factors of an adaptive schedule, for the size of the violations
    frozen: Bools
    floor: Floats
    at_floor: AtFloor
    dominance: list[tuple[int, int]]  # from the top down
    margin: float
    prior: Floats
    decay: Floats  # toward `prior` at each token, relative to the plasticity
    centred: bool  # whether the mean ranking is brought back to 0 after each update


class PackedLearning(NamedTuple):
    """How each group learns: the fields of `Learning`, with a row for each group."""

    settings: Records
    factors: Floats
    scales: Floats
    floor: Floats
    frozen: Bools
    prior: Floats
    decay: Floats
    dominance: Ints
    decays: bool  # whether any group does


class Memory(NamedTuple):
    """What learners with an adaptive schedule keep, by agent and constraint."""

    squares: Floats  # the sum of the squared differences at all errors so far
    debts: Floats  # the demotions that the floor has blocked, and no promotion has yet repaid


def pack_learning(groups: Sequence[Learning]) -> tuple[tuple[Function, ...], PackedLearning]:
    """The distinct updates of these groups, and their settings as arrays."""
    updates = tuple(dict.fromkeys(group.rule.update for group in groups))
    first_pairs = offsets([len(group.dominance) for group in groups])
    settings = [
        vars(group)
        | asdict(group.schedule)
        | {
            "update": updates.index(group.rule.update),
            "first_pair": first_pair,
            "pairs": len(group.dominance),
            "decays": group.decay.any(),
            "least": group.floor[0],
            "plain": not (group.at_floor or group.frozen.any() or np.any(group.factors != 1))
            and np.all(group.floor == group.floor[0]),
        }
        for group, first_pair in zip(groups, first_pairs, strict=False)
    ]
    return updates, PackedLearning(
        records(settings, _LEARNING),
        np.array([group.factors for group in groups]),
        np.array([group.scales for group in groups]),
        np.array([group.floor for group in groups]),
        np.array([group.frozen for group in groups]),
        np.array([group.prior for group in groups]),
        np.array([group.decay * ~group.frozen for group in groups]),
        indices([pair for group in groups for pair in group.dominance]).reshape(-1, 2),
        any(group.decay.any() for group in groups),
    )


@jitable
def adjust(
    update: Function,
    contests: Contests,
    trial: Any,
    learning: PackedLearning,
    group: Any,
    steps: tuple[float, float],
    ranking: Floats,
    memory: Memory,
    agent: Any,
    values: Floats,
    work: Floats,
    extras: Extras,
) -> None:
    """Update `ranking` after a failed trial: a `contest`, its `own` member and the one `heard`.

    The rule gets difference = violations[own] − violations[heard], or its sign, and plasticity[k] =
    step × factors[k], times `_adaptation` under an adaptive schedule. The domain is applied after.
    `steps` are the schedule's plasticity, and this update's own after any spreading.
    """
    span, settings, (mean_step, step) = (
        contests.spans[trial.contest],
        learning.settings[group],
        steps,
    )
    if mean_step == 0:
        return
    width, room, cell = np.int64(span.width), np.int64(span.room), np.int64(span.cell)
    active, moved = window(contests.active, span.column, width), window(work, 0, width)
    difference, plasticity = window(work, room, width), window(work, 2 * room, width)
    own, heard = cell + trial.own * room, cell + trial.heard * room
    for k in blocks(room, LANES):
        excess, sizes = (
            load(contests.violations, own + k) - load(contests.violations, heard + k),
            lanes.spread(step),
        )
        if not settings.counts:
            excess = if_below(0.0, excess, 1.0, 0.0) - if_below(excess, 0.0, 1.0, 0.0)
        if extras is not None and not settings.plain:
            sizes = sizes * gather(learning.factors[group], active, k)
        store(moved, k, gather(ranking, active, k))
        store(difference, k, excess)
        store(plasticity, k, sizes)
    if settings.adaptive:
        for place in range(width):
            memory.squares[agent, active[place]] += difference[place] ** 2
            plasticity[place] *= _adaptation(learning, group, memory, agent, active[place])
    update(settings.update, moved, difference, plasticity, window(values, 0, width))
    if settings.adaptive and settings.at_floor == AtFloor.CLIP.value and settings.least > -math.inf:
        _settle_debts(moved, active, plasticity, learning.floor[group], memory, agent)
    if extras is not None and not settings.plain:
        limits = learning.floor[group], learning.frozen[group]
        commit(moved, active, settings.at_floor, limits, ranking)
    else:
        for done in blocks(room, LANES):
            k = room - LANES - done  # backward, so that the padding is overwritten
            scatter(ranking, active, k, lanes.greater(load(moved, k), settings.least))
    if extras is not None and settings.centred:
        total = 0.0
        for value in ranking:
            total += value
        for k in range(len(ranking)):
            ranking[k] -= total / len(ranking)
    if extras is not None and settings.pairs:
        _keep_order(learning, group, mean_step, ranking, memory, agent)


@jitable
def _adaptation(learning: PackedLearning, group: Any, memory: Memory, agent: Any, k: Any) -> Any:
    """The factor by which an adaptive schedule changes one constraint's plasticity."""
    return learning.scales[group, k] / math.sqrt(1 + memory.squares[agent, k])


@jitable
def _settle_debts(
    moved: Floats, active: Ints, plasticity: Floats, floor: Floats, memory: Memory, agent: Any
) -> None:
    """Owe the demotions that the floor blocks, and take them from later promotions.

    Otherwise chance promotions would stay while chance demotions are lost, and a weight that
    belongs on the floor would rise with every generation. This is known as lazy projection.
    """
    for place in range(len(moved)):
        k = active[place]
        if plasticity[place] > 0 and (moved[place] < floor[k] or memory.debts[agent, k] > 0):
            steps_above = (moved[place] - floor[k]) / plasticity[place] - memory.debts[agent, k]
            most = _DEBT * math.sqrt(memory.squares[agent, k])
            moved[place] = floor[k] + max(steps_above, 0.0) * plasticity[place]
            memory.debts[agent, k] = min(max(-steps_above, 0.0), most)


@jitable
def forget(
    learning: PackedLearning, group: Any, tokens: Any, ranking: Floats, memory: Memory, agent: Any
) -> None:
    """Decay toward the prior, as happens at every token."""
    if not learning.settings[group].decays:
        return
    step = plasticity_at(learning.settings[group], tokens)
    for k in range(len(ranking)):
        share = step * learning.decay[group, k]
        if learning.settings[group].adaptive:
            share *= _adaptation(learning, group, memory, agent, k)
        ranking[k] += min(share, 1.0) * (learning.prior[group, k] - ranking[k])
    if learning.settings[group].pairs and step > 0:
        _keep_order(learning, group, step, ranking, memory, agent)


@jitable
def _keep_order(
    learning: PackedLearning, group: Any, step: float, ranking: Floats, memory: Memory, agent: Any
) -> None:
    settings = learning.settings[group]
    if settings.adaptive:  # the step is then the smallest of the constraints'
        least = math.inf
        for k in range(len(ranking)):
            least = min(least, _adaptation(learning, group, memory, agent, k))
        step *= least
    pairs = window(learning.dominance, 2 * settings.first_pair, (settings.pairs, np.int64(2)))
    enforce(pairs, settings.margin, (learning.floor[group], learning.frozen[group]), step, ranking)
