"""Evaluations in compiled code: the sampler of every kernel.

An evaluation has a slot in a `Workspace`. Its stages are `begin`, `draw_noise`, `weigh`, `pick`.
Many go through each stage together, which keeps the chains of dependent instructions short.
"""

from typing import Any, NamedTuple

import numpy as np

from otpop.arrays import U32, U64, Floats, Records, aligned, record_type
from otpop.grammar.contests import Contests, PackedEvaluators
from otpop.jit import lanes
from otpop.jit.blocks import blocks
from otpop.jit.compiler import Extras, Function, jitable, window
from otpop.jit.lanes import LANES, gather, load, store
from otpop.jit.machine import count_bits
from otpop.jit.noise import BULK, HASHED, deviates_at, hash_into, make_normal
from otpop.jit.streams import Key, uniform

#: Of each slot: where its noise is, and the place that it chose. `heard` is for its caller.
_TRIAL = record_type(key=U64, group=U32, contest=U32, noise=U32, own=np.int32, heard=np.int32)

_HIGHEST, _DECISIVE = 600.0, 40.0  # an exponent, and a gap between two that decides any contest


class Workspace(NamedTuple):
    """Working space for one thread. The first three have a row for each slot."""

    trials: Records
    values: Floats  # of the active constraints
    odds: Floats
    noise: Any


def workspace_for(contests: Contests, slots: int) -> Workspace:
    """Space for so many evaluations of any of these contests."""
    room, height = int(contests.spans["room"].max()), int(contests.spans["height"].max())
    values, odds = (aligned(np.zeros((slots, n))) for n in (room, height + -height % LANES))
    noise = aligned(np.zeros(slots * room // 2 + BULK)).view(np.float32)
    return Workspace(np.zeros(slots, _TRIAL), values, odds, noise)


@jitable
def begin(
    contests: Contests,
    evaluators: PackedEvaluators,
    space: Workspace,
    slot: Any,
    task: tuple[Any, Any, Key],
    ranking: Floats,
    used: int,
) -> int:
    """Begin on a contest, for a group, with a key. Gives how much of the noise is `used` now.

    A constraint's noise depends on that constraint and the key alone.
    """
    (contest, group, key), trial = task, space.trials[slot]
    trial.contest, trial.group, trial.key, trial.noise = contest, group, key, used
    span, values = contests.spans[U64(contest)], space.values[slot]
    room, active = np.int64(span.room), window(contests.active, span.column, 0)
    for k in blocks(room, LANES):
        store(values, k, gather(ranking, active, k))
    if not evaluators.settings[U64(group)].noisy:
        return used
    for k in blocks(room, HASHED):
        hash_into(space.noise, used + k, key, active, k)
    return used + int(room)


@jitable
def draw_noise(space: Workspace, used: int) -> None:
    """Finish the noise of all the evaluations that were begun."""
    if used:
        for at in blocks(used, BULK):
            make_normal(space.noise, at)


@jitable
def weigh(
    decide: Function,
    contests: Contests,
    evaluators: PackedEvaluators,
    space: Workspace,
    slot: Any,
    extras: Extras = True,
) -> None:
    """Fill in values[k] = transform(ranking[k] + sd[k] × a normal deviate), and then the odds.

    The transform is max(floor, ·), then exp if the kernel is exponential, then ÷ temperature.
    """
    trial, values = space.trials[slot], space.values[slot]
    span, evaluator = contests.spans[trial.contest], evaluators.settings[trial.group]
    room = np.int64(span.room)
    if evaluator.noisy:
        noise, sd = window(space.noise, trial.noise, 0), lanes.spread(evaluator.sd)
        for k in blocks(room, LANES):
            if extras is not None and not evaluator.even:
                sd = gather(
                    evaluators.noise[trial.group], contests.active, np.int64(span.column) + k
                )
            store(values, k, lanes.multiply_add(sd, deviates_at(noise, k), load(values, k)))
    if extras is not None and evaluator.exponential:
        _close_gaps(window(values, 0, room))
    if extras is not None and evaluator.transformed:
        for k in blocks(room, LANES):
            value = lanes.greater(load(values, k), evaluator.floor)
            if evaluator.exponential:  # the cap keeps every weighted sum of violations finite
                value = lanes.decay(0.0 - lanes.lesser(value, _HIGHEST))
            store(values, k, value * evaluator.scale)
    judge(decide, contests, evaluators, space, slot, values)


@jitable
def _close_gaps(exponents: Floats) -> None:
    """If an exponent would overflow, narrow the gaps that are decisive anyway, from 0 up."""
    highest = 0.0
    for value in exponents:
        highest = max(highest, value)
    if highest <= _HIGHEST:
        return
    widest, level = min(_DECISIVE, _HIGHEST / len(exponents)), 0.0
    for _ in range(len(exponents)):
        above = np.inf
        for value in exponents:
            if value > level:
                above = min(above, value)
        lowered = min(above, level + widest)
        for k in range(len(exponents)):
            if exponents[k] > level:
                exponents[k] = lowered + (exponents[k] - above)
        level = lowered


@jitable
def judge(
    decide: Function,
    contests: Contests,
    evaluators: PackedEvaluators,
    space: Workspace,
    slot: Any,
    values: Floats,
) -> None:
    """The last part of `weigh`: fill in the odds, under values that are ready."""
    trial = space.trials[slot]
    span, evaluator = contests.spans[trial.contest], evaluators.settings[trial.group]
    size, room = np.int64(span.height), np.int64(span.room)
    excess = window(
        contests.excess, span.cell, ((size + LANES - 1) // LANES, room, np.int64(LANES))
    )
    violations, odds = (
        window(contests.violations, span.cell, (size, room)),
        window(space.odds[slot], 0, size),
    )
    trial.own = decide(
        evaluator.decision, window(values, 0, np.int64(span.width)), excess, violations, odds
    )


@jitable
def pick(contests: Contests, space: Workspace, slot: Any) -> Any:
    """Draw the winner: the number of running sums of the odds below uniform × Σ odds."""
    trial, odds = space.trials[slot], space.odds[slot]
    if trial.own < 0:
        size = np.int64(contests.spans[trial.contest].height)
        total, places, end = lanes.spread(0.0), lanes.numbered(0.0), lanes.spread(size)
        for c in blocks(size, LANES):
            sums = lanes.running(lanes.if_below(places, end, load(odds, c), 0.0)) + total
            store(odds, c, sums)
            total, places = lanes.last(sums), places + LANES
        target, picked = total * uniform(trial.key), 0
        for c in blocks(size, LANES):
            picked += count_bits(lanes.bits_below(load(odds, c), target))
        trial.own = min(picked, size - 1)
    return np.int64(trial.own)
