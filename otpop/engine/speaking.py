"""How an agent speaks to others, in compiled code: with a bias, and so as to be understood."""

from typing import Any, NamedTuple

import numpy as np

from otpop.arrays import U64, Floats
from otpop.engine.buffers import SPARE, Buffers
from otpop.engine.learners import PackedLearners, choose, member
from otpop.grammar.contests import Contests
from otpop.grammar.evaluation import begin, draw_noise, judge, pick, weigh
from otpop.jit.compiler import Function, jitable, window
from otpop.jit.lanes import LANES
from otpop.jit.streams import Key, branch, uniform

_CHECK, _MEANING, _RETRY = range(3)  # branches of an utterance's key


class Voice(NamedTuple):
    """All that decides what one agent says to others. `bias` is empty if there is none."""

    group: Any
    ranking: Floats
    bias: Floats
    recoverability: float


@jitable
def voice_of(learners: PackedLearners, group: Any, ranking: Floats) -> Voice:
    """That of a member of this group."""
    forces = learners.forces
    return Voice(group, ranking, forces.biases[group], forces.recoverability[group])


@jitable
def add_bias(contests: Contests, contest: Any, bias: Floats, values: Floats) -> None:
    """Add a production bias to the values of a contest's constraints."""
    span = contests.spans[contest]
    for k in range(span.width):
        values[k] += bias[contests.active[span.column + k]]


@jitable
def speak(
    parts: tuple[Function, Function],
    learners: PackedLearners,
    voice: Voice,
    contest: Any,
    key: Key,
    buffers: Buffers,
) -> Any:
    """The token that a speaker produces for an input."""
    (decide, say), slot, space = parts, U64(0), buffers.space
    contests, evaluators, task = learners.contests, learners.evaluators, (contest, voice.group, key)
    draw_noise(space, begin(contests, evaluators, space, slot, task, voice.ranking, 0))
    if len(voice.bias):
        add_bias(contests, contest, voice.bias, space.values[slot])
    weigh(decide, contests, evaluators, space, slot)
    return say(decide, learners, voice, slot, buffers)


@jitable
def say_the_winner(
    decide: Function, learners: PackedLearners, voice: Voice, slot: Any, buffers: Buffers
) -> Any:
    """End an evaluation that has been weighed, and give its token."""
    contests, space = learners.contests, buffers.space
    return np.int64(contests.spans[space.trials[slot].contest].row) + pick(contests, space, slot)


@jitable
def say_what_is_recoverable(
    decide: Function, learners: PackedLearners, voice: Voice, slot: Any, buffers: Buffers
) -> Any:
    """As `say_the_winner`, among the forms from which the speaker would understand its own input.

    If it would from none, all compete. It interprets with the same noise, but without its bias.
    This is the bidirectional optimisation of Jäger (2003).
    """
    space, rest, spare = buffers.space, buffers.rest, U64(SPARE)
    trial, other = space.trials[slot], space.trials[spare]
    token = winner = say_the_winner(decide, learners, voice, slot, buffers)
    if uniform(branch(trial.key, _CHECK)) >= voice.recoverability:
        return winner
    for attempt in range(learners.contests.spans[trial.contest].height):
        meanings = learners.contests_of[token].meanings
        task, key = (meanings, trial.group, trial.key), branch(trial.key, _MEANING)
        place = choose(decide, learners, space, spare, task, voice.ranking, branch(key, meanings))
        if learners.tableau_of[member(learners, meanings, place)] == trial.contest:
            return token
        if attempt == 0:
            _leave_out(learners, meanings, learners.contests, np.int64(trial.contest), rest)
        else:
            _leave_out(learners, meanings, rest, np.int64(0), rest)
        if rest.spans[0].height == 0:
            break
        other.contest, other.key = 0, branch(branch(trial.key, _RETRY), attempt)
        judge(decide, rest, learners.evaluators, space, spare, space.values[slot])
        token = np.int64(rest.members[pick(rest, space, spare)])
    return winner


@jitable
def _leave_out(
    learners: PackedLearners, meanings: Any, contests: Contests, contest: Any, rest: Contests
) -> None:
    """Make `rest` a contest without the candidates of one form, which is known by its meanings."""
    span, kept = contests.spans[contest], 0
    first, room, cell = np.int64(span.row), np.int64(span.room), np.int64(span.cell)
    for place in range(np.int64(span.height)):
        row = contests.members[first + place]
        if learners.contests_of[row].meanings != meanings:
            rest.members[kept] = row
            for k in range(room):
                rest.violations[kept * room + k] = contests.violations[cell + place * room + k]
            kept += 1
    rest.spans[0].height, rest.spans[0].width, rest.spans[0].room = kept, span.width, room
    blocks = (kept + LANES - 1) // LANES
    violations = window(rest.violations, 0, (kept, room))
    excess = window(rest.excess, 0, (blocks, room, np.int64(LANES)))
    for k in range(room):
        least = np.inf
        for place in range(kept):
            least = min(least, violations[place, k])
        for place in range(blocks * LANES):  # the padding repeats the first candidate
            own = violations[place if place < kept else 0, k]
            excess[place // LANES, k, place % LANES] = own - least
