"""How a listener learns from a token: it tries for itself, and adjusts its ranking if it errs.

A trial is an evaluation together with the place of what was `heard`. Each listener has a slot for
its trial as a speaker, and `BATCH` slots further on one for its trial as a hearer.
"""

from typing import Any

import numpy as np

from otpop.arrays import U64, Floats, Records
from otpop.engine.buffers import BATCH, SPARE, Buffers
from otpop.engine.exchange import TRIAL, State, next_key
from otpop.engine.learners import PackedLearners, Parsing, choose, member
from otpop.grammar.evaluation import Workspace, begin, draw_noise, judge, pick, weigh
from otpop.jit.compiler import Extras, Function, jitable
from otpop.jit.machine import lowest_bit
from otpop.jit.noise import hash_into, make_normal
from otpop.jit.streams import branch
from otpop.learning.adjustment import adjust, forget
from otpop.learning.plasticity import plasticity_at
from otpop.learning.words import add_word, learn_word

_TRIES = 1000  # productions that expected parsing makes before it passes over a token, as in Praat
_MEANING, _SPREAD, _PARSE = range(3)  # branches of a trial's key


@jitable
def plain_trial(
    decide: Function,
    learners: PackedLearners,
    ranking: Floats,
    token: Any,
    space: Workspace,
    slot: Any,
) -> int:
    """End a trial that has been weighed; gives 1 if its output is not the one heard."""
    return int(pick(learners.contests, space, slot) != space.trials[slot].heard)


@jitable
def interpretive_trial(
    decide: Function,
    learners: PackedLearners,
    ranking: Floats,
    token: Any,
    space: Workspace,
    slot: Any,
) -> int:
    """As `plain_trial`, for any `Hearer`; adds bit `BATCH` if it understood another input.

    Parsing and interpretation see the same noise as production, unless parsing is expected.
    """
    trial, other, contests_of = space.trials[slot], slot + U64(BATCH), learners.contests_of
    group, key, hearer, row = trial.group, trial.key, learners.hearers[trial.group], np.int64(token)
    meaning = row
    if hearer.infers_input or hearer.bidirectional:
        fresh, meanings = branch(key, _MEANING), contests_of[token].meanings
        task = meanings, group, fresh if hearer.parsing == Parsing.EXPECTED.value else key
        meaning = member(
            learners, meanings, choose(decide, learners, space, other, task, ranking, fresh)
        )
    if hearer.infers_input:
        row = meaning
        choose(decide, learners, space, slot, (learners.tableau_of[row], group, key), ranking, key)
    own = member(learners, trial.contest, pick(learners.contests, space, slot))
    if hearer.parsing:
        same = contests_of[own].parses == contests_of[row].parses
        row = own if same else _parse(decide, learners, ranking, row, space, slot)
        if row < 0:
            return 0
    trial.heard, space.trials[other].heard = (
        row - member(learners, trial.contest, 0),
        contests_of[row].place,
    )
    mistaken = hearer.bidirectional and learners.tableau_of[meaning] != trial.contest
    return int(row != own) + (int(mistaken) << BATCH)


@jitable
def _parse(
    decide: Function,
    learners: PackedLearners,
    ranking: Floats,
    token: Any,
    space: Workspace,
    slot: Any,
) -> Any:
    """A candidate with the token's input and overt form, or -1 if none is come upon."""
    trial, spare, parses = space.trials[slot], U64(SPARE), learners.contests_of[token].parses
    if learners.hearers[trial.group].parsing == Parsing.ROBUST.value:
        parse = space.trials[spare]
        parse.contest, parse.group, parse.key = parses, trial.group, branch(trial.key, _PARSE)
        judge(decide, learners.contests, learners.evaluators, space, spare, space.values[slot])
        return member(learners, parses, pick(learners.contests, space, spare))
    for attempt in range(_TRIES):
        task = trial.contest, trial.group, branch(trial.key, _PARSE + attempt)
        row = member(
            learners, trial.contest, choose(decide, learners, space, spare, task, ranking, task[2])
        )
        if learners.contests_of[row].parses == parses:
            return row
    return -1


@jitable
def hear(
    parts: tuple[Function, Function, Function],
    learners: PackedLearners,
    state: State,
    first: Any,
    heard: Records,
    buffers: Buffers,
    extras: Extras,
) -> None:
    """Up to `BATCH` listeners, from `first` on, each learn from their token.

    All trials come before all updates, because whether a trial errs is a coin toss, and a branch
    on it would make the processor wait for each in turn.
    """
    (decide, update, conclude), space = parts, buffers.space
    contests, evaluators, learning = learners.contests, learners.evaluators, learners.learning
    first, size, used, erred = U64(first), U64(len(heard)), 0, 0
    indexing, has_words = learners.indexing, len(learners.indexing.places) > 0
    if extras is not None and learning.decays:
        for listener in range(first, first + size):
            group, age = state.roles[listener], state.experience[listener]
            forget(learning, group, age, state.rankings[listener], state.memory, listener)
    for slot in range(size):
        listener, token = first + slot, heard[slot].token
        contest, key = learners.tableau_of[token], branch(next_key(state, listener), TRIAL)
        space.trials[slot].heard = token - contests.spans[contest].row
        task = contest, state.roles[listener], key
        used = begin(contests, evaluators, space, slot, task, state.rankings[listener], used)
    if extras is not None and has_words:
        _recall_words(learners, state, first, heard, space)
    draw_noise(space, used)
    for slot in range(size):
        weigh(decide, contests, evaluators, space, slot, extras)
    for slot in range(size):
        ranking = state.rankings[first + slot]
        erred |= conclude(decide, learners, ranking, heard[slot].token, space, slot) << np.int64(
            slot
        )
    known, plasticity = (np.int64(-1), -1), 0.0
    while erred:
        slot, erred = lowest_bit(erred), erred & (erred - 1)
        failed, listener = space.trials[slot], first + slot % U64(BATCH)
        settings, age = learning.settings[failed.group], state.experience[listener]
        if np.int64(failed.group) != known[0] or age != known[1]:  # a batch is mostly of one age
            known, plasticity = (np.int64(failed.group), age), plasticity_at(settings, age)
        told = heard[slot % U64(BATCH)]
        step = plasticity * told.prestige
        if extras is not None and learners.forces.variant_prestige.shape[1]:
            step *= learners.forces.variant_prestige[failed.group, told.token]
        if extras is not None and step < 0:  # momentum makes it move away from old speakers
            step, failed.own, failed.heard = -step, failed.heard, failed.own
        spread = step
        if extras is not None and settings.spreading:
            hash_into(space.noise, 0, branch(failed.key, _SPREAD), contests.active, 0)
            make_normal(space.noise, 0)
            spread *= 1 + settings.spreading * space.noise[0]
        ranking, values = state.rankings[listener], space.values[slot]
        adjust(
            update,
            contests,
            failed,
            learning,
            failed.group,
            (step, spread),
            ranking,
            state.memory,
            listener,
            values,
            buffers.work,
            extras,
        )
        if extras is not None and has_words:
            word = heard[slot].word
            learn_word(contests, failed, learning, indexing, state.words, listener, word, spread)
    for listener in range(first, first + size):
        state.experience[listener] += 1


@jitable
def _recall_words(
    learners: PackedLearners, state: State, first: Any, heard: Records, space: Workspace
) -> None:
    """Let each listener's word weights decay for a token, and add the word's to its trial."""
    contests, indexing = learners.contests, learners.indexing
    for slot in range(U64(len(heard))):
        listener, trial = first + slot, space.trials[slot]
        schedule = learners.learning.settings[trial.group]
        if schedule.start > 0:
            plasticity = plasticity_at(schedule, state.experience[listener])
            state.words.clocks[listener] += indexing.decay * plasticity / schedule.start
        word, values = heard[slot].word, space.values[slot]
        add_word(contests, trial.contest, indexing, state.words, listener, False, word, values)
