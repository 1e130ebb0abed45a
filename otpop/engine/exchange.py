"""One exchange in compiled code: whom a listener attends to, what is said, and what is learned.

Agents are numbered through all replicates. A token is a row of the tableaux. Every draw of an
exchange comes from the listener's stream, so a speaker is only ever read.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from otpop.arrays import Floats, Ints
from otpop.engine.lottery import Lottery, draw
from otpop.grammar.evaluation import Contests, Voices, evaluate, pick, room
from otpop.jit.compiler import Function, jitable
from otpop.jit.streams import Key, branch, uniform
from otpop.learning.adjustment import Habits, adjust

TEAM = 16  # listeners who learn side by side, so that the processor overlaps their work
CORPUS, ELDER, PEER = range(3)
_SOURCE, _SPEAKER, _INPUT, _SPEECH, _TRIAL = range(5)  # the branches of an exchange's key


class Grammars(NamedTuple):
    """The tableaux, and how each group evaluates and learns."""

    contests: Contests
    tableau_of: Ints
    voices: Voices
    habits: Habits


class Sources(NamedTuple):
    """Where tokens come from. Graphs have an urn of speakers for each listener."""

    corpus_share: float
    frozen_share: float  # of the corpus and the elders together
    corpus: Lottery
    inputs: Lottery
    elders: Lottery
    peers: Lottery
    listeners: Lottery  # an urn for each graph, under sequential timing
    size: int  # agents in a replicate
    shared_graph: bool


class State(NamedTuple):
    """The agents, one row each."""

    rankings: Floats
    elders: Floats  # the previous generation's final rankings
    groups: Ints
    experience: Ints  # tokens heard since birth
    streams: Key
    pairing: Key  # each replicate's stream for sequential timing


class Scratch(NamedTuple):
    """Working space for one thread, with a row of `trials` and `values` for each of a team."""

    trials: Ints
    values: Floats
    odds: Floats
    work: Floats


def scratch_for(contests: Contests) -> Scratch:
    """Space for a team of listeners."""
    width, height = room(contests)
    trials = np.zeros((TEAM, 4), np.uint32)
    return Scratch(trials, np.zeros((TEAM, width)), np.zeros(height), np.zeros(3 * width))


@jitable
def next_key(state: State, listener: Any) -> Key:
    """The key of the next exchange in which this agent listens."""
    return branch(state.streams[listener], state.experience[listener])


@jitable
def attend(sources: Sources, listener: Any, key: Key) -> tuple[int, Any, Any]:
    """The source, then the speaker and the input; from the corpus, no speaker and a token."""
    chance = uniform(branch(key, _SOURCE)) if sources.corpus_share < 1 else 0.0
    if chance < sources.corpus_share:
        return CORPUS, -1, draw(sources.corpus, 0, branch(key, _INPUT))
    node = np.int64(np.uint32(listener) % np.uint32(sources.size))
    first = np.int64(listener) - node
    urn = node if sources.shared_graph else first + node
    contest = draw(sources.inputs, 0, branch(key, _INPUT))
    if chance < sources.frozen_share:
        return ELDER, first + draw(sources.elders, urn, branch(key, _SPEAKER)), contest
    return PEER, first + draw(sources.peers, urn, branch(key, _SPEAKER)), contest


@jitable
def speak(
    decide: Function,
    grammars: Grammars,
    group: Any,
    ranking: Floats,
    contest: Any,
    key: Key,
    scratch: Scratch,
) -> Any:
    """The token that a speaker produces for an input."""
    contests, key = grammars.contests, branch(key, _SPEECH)
    voices, values, odds = grammars.voices, scratch.values[0], scratch.odds
    size = evaluate(decide, contests, contest, voices, group, ranking, key, values, odds)
    return np.int64(contests.spans[contest].row) + pick(odds, size, key)


@jitable
def hear(
    decide: Function,
    update: Function,
    grammars: Grammars,
    state: State,
    first: Any,
    tokens: Ints,
    scratch: Scratch,
) -> None:
    """Up to `TEAM` listeners, from `first` on, each try their token's input and learn if they err.

    All trials come before all updates, because whether a trial errs is a coin toss, and a branch
    on it would make the processor wait for each in turn.
    """
    contests, voices, trials = grammars.contests, grammars.voices, scratch.trials
    erred = 0
    slot: Any
    for slot in range(len(tokens)):
        listener, contest = np.uint32(first + slot), grammars.tableau_of[tokens[slot]]
        group, ranking = state.groups[listener], state.rankings[listener]
        key, values = branch(next_key(state, listener), _TRIAL), scratch.values[slot]
        size = evaluate(
            decide, contests, contest, voices, group, ranking, key, values, scratch.odds
        )
        own = pick(scratch.odds, size, key)
        heard = np.int64(tokens[slot]) - np.int64(contests.spans[contest].row)
        trials[slot, 0], trials[slot, 1], trials[slot, 2] = contest, own, heard
        erred |= (own != heard) << slot
        state.experience[listener] += 1
    while erred:
        slot, erred = np.uint64(trailing_zeros(erred)), erred & (erred - 1)
        listener, trial = np.uint32(first + np.int64(slot)), trials[slot]
        group, ranking = state.groups[listener], state.rankings[listener]
        values, work, earlier = scratch.values[slot], scratch.work, state.experience[listener] - 1
        adjust(update, contests, trial, grammars.habits, group, earlier, ranking, values, work)
