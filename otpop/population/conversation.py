"""The Mesa agents of a model, and rounds that are run through their own `speak` and `hear`."""

import copy
from typing import Any

import numpy as np

from otpop.arrays import Ints
from otpop.engine import loop
from otpop.engine.exchange import CORPUS, ELDER, NOBODY, Sources
from otpop.population.lives import Lives
from otpop.population.speaker import Speaker, Turn


class Conversation:
    """Keeps an agent for each life, once anyone has asked for the agents.

    If their class overrides `speak` or `hear`, it stands in for the compiled loop, whose random
    draws it repeats.
    """

    def __init__(self, model: Any, agent_class: type[Speaker]) -> None:
        self._model, self._class = model, agent_class
        self._lives: Lives = model.lives
        self.is_needed = self.overrides("speak") or self.overrides("hear")
        self.turn = Turn()
        self._seats: list[Any] = []  # the agent in each row, or None
        self._elders: dict[int, Speaker] = {}

    def overrides(self, method: str) -> bool:
        """Whether the agents' class has its own version of a method."""
        return getattr(self._class, method) is not getattr(Speaker, method)

    @property
    def speakers(self) -> list[Speaker]:
        """The living agents, in the order of their rows. A run needs only the arrays."""
        if self._lives.follower is None:
            self._lives.follower = self  # first, as a constructor may ask for those made so far
            occupied = self._lives.timeline.census.occupied.ravel()
            self._seats.extend(
                self._class(self._model, row) if is_occupied else None
                for row, is_occupied in enumerate(occupied.tolist())
            )
            self._make_elders(np.flatnonzero(occupied))
        return list(filter(None, self._seats)) if self._lives.spec.has_vacancies else self._seats

    def end_lives(self, rows: Ints) -> None:
        """The agents in these rows leave the model, and speak on as elders."""
        for row in rows.tolist():
            if agent := self._seats[row]:
                agent.retire()
                self._elders[row], self._seats[row] = agent, None

    def begin_lives(self, rows: Ints, founders: Ints) -> None:
        """Make the new agents of these rows, some of whom are `founders`."""
        for row in rows.tolist():
            self._seats[row] = self._class(self._model, row)
        self._make_elders(founders)

    def move(self, order: Ints) -> None:
        """Give the agents their new rows."""
        moved = np.flatnonzero(order != np.arange(len(order)))
        for row, agent in zip(moved.tolist(), [self._seats[n] for n in order[moved]], strict=True):
            self._seats[row] = agent
            if agent:
                agent.row = row

    def _make_elders(self, founders: Ints) -> None:
        """A founder with a given grammar is heard as an elder too, from a copy of its state."""
        elders = self._lives.state.elders
        if not self.is_needed or not len(elders):
            return
        uncopied = {id(each): each for each in (self._model, self._lives, *self.speakers)}
        for row in founders[~np.isnan(elders[founders, 0])].tolist():
            self._elders[row] = elder = copy.copy(self._seats[row])
            vars(elder).update(copy.deepcopy(vars(self._seats[row]), uncopied))
            elder.freeze(elders[row])

    def advance(self, sources: Sources, rounds: range, sequential: bool) -> None:
        """Run these rounds of the generation for every agent."""
        size, everyone = sources.size, list(range(len(self._seats)))
        try:
            for number in rounds:
                if not sequential:
                    self._exchange(sources, everyone)
                    continue
                for replicate in range(len(everyone) // size):
                    for turn in range(number * size, (number + 1) * size):
                        state = self._lives.state
                        listener = loop.sequential_listener(sources, state, replicate, turn)
                        self._exchange(sources, [listener])
        finally:
            self.turn = Turn()

    def _exchange(self, sources: Sources, listeners: list[int]) -> None:
        """All listen, and then all learn."""
        heard = [self._listen(sources, listener) for listener in listeners]
        experience = self._lives.state.experience
        for listener, (token, prestige) in zip(listeners, heard, strict=True):
            before, self.turn = experience[listener], Turn(prestige=prestige)
            if token is None:  # time passes all the same
                self._model.engine.hear(self._lives.state, listener, 0, 0.0)
            else:
                self._seats[listener].hear(token)
            # The stream must move on even if an override ignores the token.
            experience[listener] = max(experience[listener], before + 1)

    def _listen(self, sources: Sources, listener: int) -> tuple[int | None, float]:
        state = self._lives.state
        source, speaker, drawn, key = loop.attend(sources, state, listener)
        if source == NOBODY:
            return None, 0.0
        if source == CORPUS:
            return drawn, 1.0
        self.turn = Turn(key=np.uint64(key))
        token = (self._elders if source == ELDER else self._seats)[speaker].speak(drawn)
        token = range(len(self._lives.spec.tableaux.candidates))[token]  # or an IndexError
        pair = source, speaker, listener
        heard, prestige = loop.transmit(sources, state, pair, token, self.turn.key)
        return int(heard), prestige
