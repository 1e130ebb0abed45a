"""One exchange in compiled code: whom a listener attends to, and what is said.

Agents are numbered through all replicates. A token is a row of the tableaux. Every draw of an
exchange comes from the listener's stream, so a speaker is only ever read.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from otpop.arrays import U32, U64, Floats, Ints, Records, record_type
from otpop.engine.alias_tables import AliasTables, draw
from otpop.engine.buffers import Buffers
from otpop.engine.learners import PackedLearners
from otpop.engine.speaking import add_bias, voice_of
from otpop.grammar.contests import Contests
from otpop.grammar.evaluation import begin, draw_noise, weigh
from otpop.jit.blocks import blocks
from otpop.jit.compiler import Extras, Function, jitable
from otpop.jit.lanes import LANES, bits_below, load
from otpop.jit.machine import count_bits, prefetch
from otpop.jit.streams import Key, branch, skip, uniform
from otpop.learning.adjustment import Memory
from otpop.learning.words import WordWeights, add_word

CORPUS, ELDER, PEER, NOBODY = range(4)
# The branches of an exchange's key.
_SOURCE, _SPEAKER, _INPUT, _SPEECH, _CHANNEL, TRIAL, _BRANCHES = range(7)
#: A token's row, its word if there is a lexicon, and how much it counts for who said it.
HEARD = record_type(token=U32, word=U32, prestige=float)
#: `frozen_share` is that of the corpus and the elders together, `channel` its first table, and
#: `as_elder` the role in which its members end their lives. A `bottleneck` of 0 is none.
ROLE = record_type(
    corpus_share=float,
    frozen_share=float,
    prestige=float,
    bottleneck=U64,
    channel=U32,
    as_elder=U32,
)
#: A peer's token counts 1 + the listener's `momentum` × (its speaker's `birth` − `mean_birth`).
AGENT = record_type(exposure=float, prestige=float, birth=float, mean_birth=float, momentum=float)


class Sources(NamedTuple):
    """Where tokens come from. Graphs have a table of speakers for each listener."""

    roles: Records  # of the type `ROLE`
    corpus: AliasTables  # a table for each role
    inputs: AliasTables  # the same
    channel: AliasTables  # for each channel and token, what it is heard as; one table if clear
    elders: AliasTables
    peers: AliasTables
    listeners: AliasTables  # a table for each graph, under sequential timing
    spoken: Floats  # by elder and token, the running sums of its probabilities; or else empty
    agents: Records  # of the type `AGENT`; empty if all listen in every round and count alike
    size: int  # agents in a replicate
    tables: int  # of speakers; if there are more agents, the tables repeat
    mixed: bool  # whether anyone hears more than one source
    # With a lexicon, `corpus` draws a word's form and `inputs` a word's entry.
    forms: Ints  # the word and the row of each
    entries: Ints  # the word and the tableau of each


class State(NamedTuple):
    """The agents, one row each."""

    rankings: Floats
    elders: Floats  # the final ranking of each node's last occupant; NaN where there was none
    roles: Ints  # its group at its age; the engine knows no other groups
    experience: Ints  # tokens heard since birth
    memory: Memory  # with no rows unless a schedule is adaptive
    words: WordWeights
    streams: Key
    pairing: Key  # each replicate's stream for sequential timing


@jitable
def next_key(state: State, listener: Any) -> Key:
    """The key of the next exchange in which this agent listens."""
    return skip(state.streams[listener], _BRANCHES * state.experience[listener])


@jitable
def attend(
    sources: Sources, state: State, listener: Any, extras: Extras
) -> tuple[int, Any, Any, Key]:
    """The source, speaker, input and key of a listener's next exchange.

    From the corpus there is no speaker, and a token in place of the input. Behind a bottleneck the
    same exchanges come round again.
    """
    group, count = state.roles[listener], U64(state.experience[listener])
    role = sources.roles[group]
    if extras is not None and role.bottleneck:
        count %= role.bottleneck
    key = skip(state.streams[listener], U64(_BRANCHES) * count)
    source_key = branch(key, _SOURCE)
    if extras is not None and len(sources.agents):
        chance = uniform(branch(source_key, 0))
        if chance >= sources.agents[listener].exposure:
            return NOBODY, -1, np.int64(0), key
    chance = uniform(source_key) if sources.mixed else 0.5
    if chance >= role.corpus_share:
        node = np.int64(np.uint32(listener) % np.uint32(sources.size))
        first = np.int64(listener) - node
        table = node
        if sources.tables != sources.size:
            table = np.int64(np.uint32(listener) % np.uint32(sources.tables))
        contest = draw(sources.inputs, group, branch(key, _INPUT))
        if chance >= role.frozen_share:
            return PEER, first + draw(sources.peers, table, branch(key, _SPEAKER)), contest, key
        elder = first + draw(sources.elders, table, branch(key, _SPEAKER))
        if not math.isnan(state.elders[np.uint64(elder), 0]):
            return ELDER, elder, contest, key
    return CORPUS, -1, draw(sources.corpus, group, branch(key, _INPUT)), key


@jitable
def speech_key(key: Key) -> Key:
    """The key of what is said in an exchange."""
    return branch(key, _SPEECH)


@jitable
def speaking_role(sources: Sources, state: State, source: Any, speaker: Any) -> Any:
    """An elder speaks as the oldest of its node's group do."""
    role = state.roles[speaker]
    return sources.roles[role].as_elder if source == ELDER else role


@jitable
def transmit(
    sources: Sources, state: State, pair: tuple[Any, Any, Any], token: Any, key: Key, extras: Extras
) -> tuple[Any, float]:
    """What an agent's token is heard as, and how much it counts.

    The `pair` is the source, the speaker and the listener.
    """
    source, speaker, listener = pair
    prestige = sources.roles[speaking_role(sources, state, source, speaker)].prestige
    if extras is not None and len(sources.agents):
        said, heard = sources.agents[speaker], sources.agents[listener]
        prestige *= said.prestige
        if source == PEER:
            prestige *= 1 + heard.momentum * (said.birth - heard.mean_birth)
    if extras is not None and len(sources.channel.starts) > 2:
        table = np.int64(sources.roles[state.roles[listener]].channel) + token
        return draw(sources.channel, table, branch(key, _CHANNEL)), prestige
    return token, prestige


@jitable
def _tabulated(contests: Contests, sums: Floats, contest: Any, key: Key) -> Any:
    """The token that `pick` would draw, from the running sums of a speaker's probabilities."""
    span, chance = contests.spans[U64(contest)], uniform(key)
    first, size, place = np.int64(span.row), np.int64(span.height), 0
    for c in blocks(size, LANES):
        below = bits_below(load(sums, first + c), chance)
        place += count_bits(below & ((1 << min(size - c, LANES)) - 1))
    return first + min(place, int(size) - 1)


@jitable
def listen(
    parts: tuple[Function, Function],
    learners: PackedLearners,
    sources: Sources,
    state: State,
    first: Any,
    heard: Records,
    buffers: Buffers,
    extras: Extras,
) -> None:
    """Fill in what up to `BATCH` listeners hear, from `first` on. It is `speak`, stage by stage.

    One who hears nobody gets a token that counts for nothing.
    """
    contests, evaluators, indexing = learners.contests, learners.evaluators, learners.indexing
    (decide, say), space, has_words = parts, buffers.space, len(indexing.places) > 0
    count, used = U64(0), 0  # the exchanges in which an agent speaks, and their noise
    for place in range(U64(len(heard))):
        source, speaker, drawn, key = attend(sources, state, U64(first) + place, extras)
        is_spoken = speaker >= 0
        if extras is not None and has_words:
            meanings = sources.entries if is_spoken else sources.forms
            word, drawn = meanings[drawn, 0], meanings[drawn, 1]
            heard[place].word = word
            prefetch(state.words.own[U64(first) + place, word], 0)
            if is_spoken:
                weights = state.words.elders if source == ELDER else state.words.own
                prefetch(weights[U64(speaker), word], 0)
        heard[place].token, heard[place].prestige = drawn, 1.0 if source == CORPUS else 0.0
        if source == ELDER and len(sources.spoken):
            token = _tabulated(contests, sources.spoken[U64(speaker)], drawn, speech_key(key))
            pair, own = (source, speaker, U64(first) + place), heard[place]
            own.token, own.prestige = transmit(sources, state, pair, token, key, extras)
        elif is_spoken:
            exchange, count = buffers.exchanges[count], count + U64(1)
            exchange.key, exchange.speaker, exchange.source = key, speaker, source
            exchange.contest, exchange.listener = drawn, place
            ranking = (state.elders if source == ELDER else state.rankings)[exchange.speaker]
            prefetch(ranking, 0)
            prefetch(ranking, len(ranking) - 1)
    for slot in range(count):
        exchange = buffers.exchanges[slot]
        ranking = (state.elders if exchange.source == ELDER else state.rankings)[exchange.speaker]
        role = speaking_role(sources, state, exchange.source, exchange.speaker)
        task = exchange.contest, role, speech_key(exchange.key)
        used = begin(contests, evaluators, space, slot, task, ranking, used)
    if extras is not None and learners.forces.biases.shape[1]:
        for slot in range(count):
            trial = space.trials[slot]
            add_bias(
                contests, trial.contest, learners.forces.biases[trial.group], space.values[slot]
            )
    if extras is not None and has_words:
        for slot in range(count):
            said = buffers.exchanges[slot]
            agent, word = said.speaker, heard[said.listener].word
            is_elder, values = said.source == ELDER, space.values[slot]
            add_word(contests, said.contest, indexing, state.words, agent, is_elder, word, values)
    draw_noise(space, used)
    for slot in range(count):
        weigh(decide, contests, evaluators, space, slot, extras)
    for slot in range(count):
        exchange = buffers.exchanges[slot]
        ranking = (state.elders if exchange.source == ELDER else state.rankings)[exchange.speaker]
        voice = voice_of(learners, space.trials[slot].group, ranking)
        token = say(decide, learners, voice, slot, buffers)
        pair = exchange.source, exchange.speaker, U64(first) + exchange.listener
        own = heard[exchange.listener]
        own.token, own.prestige = transmit(sources, state, pair, token, exchange.key, extras)
