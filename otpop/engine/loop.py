"""The loop over rounds and agents, and how it is shared among threads."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from otpop.arrays import Floats, Ints, Records
from otpop.engine import exchange, hearing, speaking
from otpop.engine.alias_tables import draw
from otpop.engine.buffers import BATCH, Buffers, buffers_for
from otpop.engine.exchange import HEARD, Sources, State
from otpop.engine.learners import Forces, Hearer, PackedLearners, pack_learners
from otpop.engine.speaking import Voice, voice_of
from otpop.grammar.contests import pack_evaluators
from otpop.grammar.kernels import Evaluator
from otpop.grammar.tableaux import Tableaux
from otpop.jit.compiler import Extras, Function, compiled, jitable, switch, window
from otpop.jit.jobs import Board, claim, finish, work_through
from otpop.jit.streams import Key, branch
from otpop.jit.threads import share_out
from otpop.learning.adjustment import Learning, pack_learning
from otpop.learning.words import Indexing

_WORTH_A_THREAD = 5_000  # exchanges in a call
_WORTH_MEETING = 100  # agents for each thread, where the threads meet twice a round
_PER_CALL = 4_000_000  # exchanges; compiled code cannot be interrupted, so calls are kept short


class Plan(NamedTuple):
    """What one call of the loop does. Its parts are whole units, whose agents must stay together.

    In `lockstep`, each round is two phases, of listening and of learning. Otherwise there is one
    phase, in which a `batch` goes through all the rounds before the next begins.
    """

    first_round: int
    rounds: int
    unit: int
    batch: int
    sequential: bool
    lockstep: bool


class Voices(NamedTuple):
    """The fields of a `Voice`, with a row for each of some agents."""

    groups: Ints
    rankings: Floats
    biases: Floats
    recoverability: Floats


@jitable
def next_listener(sources: Sources, state: State, replicate: Any, count: Any) -> Any:
    """Who listens in a replicate's exchange number `count`, under sequential timing."""
    graph = replicate % (len(sources.listeners.starts) - 1)
    key = branch(state.pairing[replicate], count)
    return replicate * sources.size + draw(sources.listeners, graph, key)


@functools.cache
def _build(
    decisions: tuple[Function, ...], updates: tuple[Function, ...], say: Function, trial: Function
) -> dict[str, Function]:
    """The entry points for these kernels and rules. Each compiles when it is first called."""
    decide, update = switch(decisions), switch(updates)

    def advance(
        learners: PackedLearners,
        sources: Sources,
        state: State,
        plan: Plan,
        board: Board,
        tokens: Records,
        buffers: Buffers,
        extras: Extras,
    ) -> int:
        # A batch all listen and then all learn. Sequential timing is a series of batches of one.
        units = len(tokens) // plan.unit
        turns = sources.size if plan.sequential else 1  # of a batch, in a round
        rounds = 1 if plan.lockstep else plan.rounds  # in a phase
        while True:
            phase, part = claim(board)
            if phase < 0:
                return phase
            start = units * part // board.parts * plan.unit
            stop = units * (part + 1) // board.parts * plan.unit
            listens = not plan.lockstep or phase % 2 == 0
            learns = not plan.lockstep or phase % 2 == 1
            first_turn = (plan.first_round + phase // 2) * turns
            batches = max(1, (stop - start + plan.batch - 1) // plan.batch)
            width = ((stop - start) // plan.unit + batches - 1) // batches * plan.unit  # all alike
            for batch in range(start, stop, max(width, 1)):
                first, last = batch, min(batch + width, stop)
                for turn in range(first_turn, first_turn + rounds * turns):
                    if extras is not None and plan.sequential:
                        first = next_listener(sources, state, batch // turns, turn)
                        last = first + 1
                    if listens:
                        for agent in range(first, last, BATCH):
                            heard = window(tokens, agent, min(BATCH, last - agent))
                            ways = decide, say
                            exchange.listen(
                                ways, learners, sources, state, agent, heard, buffers, extras
                            )
                    if learns:
                        for agent in range(first, last, BATCH):
                            heard = window(tokens, agent, min(BATCH, last - agent))
                            parts = decide, update, trial
                            hearing.hear(parts, learners, state, agent, heard, buffers, extras)
            finish(board)

    def speak(
        learners: PackedLearners,
        group: int,
        ranking: Floats,
        contest: int,
        key: Key,
        buffers: Buffers,
    ) -> Any:
        voice, key = voice_of(learners, group, ranking), exchange.speech_key(key)
        return speaking.speak((decide, say), learners, voice, contest, key, buffers)

    def sample(
        learners: PackedLearners,
        voices: Voices,
        keys: Key,
        draws: int,
        shares: Floats,
        buffers: Buffers,
    ) -> None:
        for agent in range(len(keys)):
            voice = Voice(
                voices.groups[agent],
                voices.rankings[agent],
                voices.biases[agent],
                voices.recoverability[agent],
            )
            for contest in range(learners.tableau_of[-1] + 1):
                for number in range(draws):
                    key = branch(branch(keys[agent], contest), number)
                    token = speaking.speak((decide, say), learners, voice, contest, key, buffers)
                    shares[agent, token] += 1 / draws

    def hear(
        learners: PackedLearners, state: State, agent: int, tokens: Records, buffers: Buffers
    ) -> None:
        hearing.hear((decide, update, trial), learners, state, agent, tokens, buffers, True)

    return {function.__name__: compiled(function) for function in (advance, speak, sample, hear)}


class Engine:
    """The compiled loop for some tableaux, and for each group's kind of learner."""

    def __init__(
        self,
        tableaux: Tableaux,
        evaluators: Sequence[Evaluator],
        learnings: Sequence[Learning],
        hearers: Sequence[Hearer],
        indexing: Indexing,
        forces: Forces,
    ) -> None:
        decisions, packed_evaluators = pack_evaluators(evaluators)
        updates, packed_learning = pack_learning(learnings)
        plain = all(hearer.is_told_all for hearer in hearers)
        trial = hearing.plain_trial if plain else hearing.interpretive_trial
        checks = forces.recoverability.any()
        say = speaking.say_what_is_recoverable if checks else speaking.say_the_winner
        self._entry = _build(decisions, updates, say, trial)
        self.learners = pack_learners(
            tableaux, packed_evaluators, packed_learning, hearers, indexing, forces
        )
        self._buffers = [buffers_for(self.learners.contests)]  # one for each thread

    def speak(self, group: int, ranking: Floats, contest: int, key: Key) -> int:
        """One token for an input."""
        return int(
            self._entry["speak"](self.learners, group, ranking, contest, key, self._buffers[0])
        )

    def sample(self, voices: Voices, keys: Key, draws: int, threads: int) -> Floats:
        """Each candidate's share of what each agent says, when given each input `draws` times."""
        shares = np.zeros((len(keys), len(self.learners.tableau_of)))

        def fill(start: int, stop: int) -> None:
            part, buffers = slice(start, stop), buffers_for(self.learners.contests)
            own = Voices(*(array[part] for array in voices))  # type: ignore[arg-type]
            self._entry["sample"](self.learners, own, keys[part], draws, shares[part], buffers)

        share_out(fill, len(keys), threads if len(keys) * draws > _WORTH_A_THREAD else 1)
        return shares

    def hear(self, state: State, agent: int, token: int, prestige: float) -> None:
        """Let one agent learn from one token."""
        heard = np.array([(token, 0, prestige)], HEARD)
        self._entry["hear"](self.learners, state, agent, heard, self._buffers[0])

    def advance(
        self, sources: Sources, state: State, rounds: range, sequential: bool, threads: int
    ) -> None:
        """Run these rounds of the generation for every agent."""
        agents = len(state.rankings)
        unusual = len(sources.agents) or len(sources.channel.starts) > 2 or sequential
        is_usual = self.learners.are_usual and not (unusual or sources.roles["bottleneck"].any())
        extras = None if is_usual else True
        threads = max(1, min(threads, agents * len(rounds) // _WORTH_A_THREAD))
        # Agents who can affect one another stay together: a replicate, or else a single agent.
        has_peers = (sources.roles["frozen_share"] < 1).any()
        unit = sources.size if sequential or has_peers else 1
        batch = unit if sequential else unit * max(1, BATCH // unit)
        meeting = min(threads, agents // _WORTH_MEETING)
        lockstep = not sequential and agents // unit < 4 * meeting and agents // unit % meeting > 0
        if lockstep:
            unit, batch, threads = 1, agents, meeting
        parts = threads * max(1, min(8, agents // (threads * max(8 * BATCH, unit))))
        tokens, length = np.empty(agents, HEARD), max(BATCH, _PER_CALL * threads // agents)

        while len(self._buffers) < threads:
            self._buffers.append(buffers_for(self.learners.contests))

        def work(plan: Plan, board: Board) -> Any:
            buffers = self._buffers[board.home * threads // parts]
            return self._entry["advance"](
                self.learners, sources, state, plan, board, tokens, buffers, extras
            )

        for first in rounds[::length]:
            plan = Plan(first, min(length, rounds.stop - first), unit, batch, sequential, lockstep)
            phases = 2 * plan.rounds if lockstep else 1
            work_through(phases, parts, threads, functools.partial(work, plan))


@compiled
def attend(sources: Sources, state: State, listener: int) -> tuple[int, int, int, Key]:
    """`exchange.attend`, for Python."""
    return exchange.attend(sources, state, listener, True)


@compiled
def transmit(
    sources: Sources, state: State, pair: tuple[int, int, int], token: int, key: Key
) -> tuple[Any, float]:
    """`exchange.transmit`, for Python."""
    return exchange.transmit(sources, state, pair, token, key, True)


@compiled
def sequential_listener(sources: Sources, state: State, replicate: int, count: int) -> Any:
    """`next_listener`, for Python."""
    return next_listener(sources, state, replicate, count)
