"""The Mesa agent."""

from typing import Any, NamedTuple

import mesa
import numpy as np

from otpop.arrays import Floats
from otpop.errors import OtpopError
from otpop.grammar.grammar import Grammar
from otpop.grammar.kernels import Evaluator, Kernel
from otpop.jit.streams import Key
from otpop.population.lives import Lives


class Turn(NamedTuple):
    """The key of the exchange in which an agent is speaking, or the prestige of what it hears."""

    key: Key = None
    prestige: float = 1.0


class _LastState(NamedTuple):
    ranking: Floats
    group: int
    age: float
    experience: int


class Speaker(mesa.Agent):  # type: ignore[misc]
    """One life at one node of one replicate. While it lives, its state is a row of the model's.

    A subclass may override `speak`, `hear` and Mesa's `step`. If it overrides either of the first
    two, the model calls them for every token in place of the compiled loop.

    Parameters
    ----------
    model : Population
        Which makes an agent at each birth. Pass the subclass to it as `agent`.
    row : int
        The agent's position in the model's arrays, through all replicates.

    Examples
    --------
    >>> class Deaf(otpop.Speaker):
    ...     def hear(self, token):
    ...         pass
    >>> model = otpop.Population(scenario, agent=Deaf)
    >>> model.step()
    >>> model.speakers[0].ranking
    array([0., 0.])
    """

    def __init__(self, model: Any, row: int) -> None:
        super().__init__(model)
        self.row = row
        self._lives: Lives = model.lives
        self._last: _LastState | None = None

    @property
    def is_elder(self) -> bool:
        """Whether its life has ended, so that it only speaks, from its final grammar."""
        return self._last is not None

    @property
    def ranking(self) -> Floats:
        """This agent's row of the model's rankings. Write to it to change the grammar."""
        if self._last:
            return self._last.ranking
        ranking: Floats = self.model.rankings[divmod(self.row, self._lives.spec.size)]
        return ranking

    @ranking.setter
    def ranking(self, values: Floats) -> None:
        self.ranking[:] = self._lives.spec.tableaux.by_constraint(values)

    @property
    def replicate(self) -> int:
        """The number of this agent's replicate."""
        return int(self.model.replicates[self.row // self._lives.spec.size])

    @property
    def node(self) -> str:
        """The name of this agent's node."""
        return self._lives.society.nodes[self.row % self._lives.spec.size]

    @property
    def group(self) -> str:
        """The name of this agent's group."""
        return str(self.model.group_names[self._group_number])

    @property
    def kernel(self) -> Kernel:
        """This agent's evaluation kernel."""
        return self._evaluator.kernel

    @property
    def grammar(self) -> Grammar:
        """This agent's grammar as it stands, which can give its probabilities."""
        return Grammar.of(self._lives.spec.tableaux, self._evaluator, self.ranking)

    @property
    def age(self) -> float:
        """How many generations this agent has lived."""
        if self._last:
            return self._last.age
        return float(self.model.ages(np.array([self.row]))[0])

    @property
    def experience(self) -> int:
        """The number of tokens heard since birth."""
        return self._last.experience if self._last else int(self._lives.state.experience[self.row])

    def speak(self, input: int) -> int:
        """Produce a token, a position in `tableaux.candidates`, for one in `tableaux.inputs`."""
        input = range(len(self._lives.spec.tableaux.inputs))[input]  # or an IndexError
        key = self.model.conversation.turn.key or self.model.rng.integers(2**64, dtype=np.uint64)
        return int(self.model.engine.speak(self._role, self.ranking, input, key))

    def hear(self, token: int) -> None:
        """Try the token's input, and learn if the output differs from the token."""
        if self._last:
            raise OtpopError("this agent's life has ended, so it can no longer learn")
        if self._lives.spec.words:
            raise OtpopError(
                "with a lexicon a token needs its word, so only the model can give one"
            )
        token = range(len(self._lives.spec.tableaux.candidates))[token]
        prestige = self.model.conversation.turn.prestige
        self.model.engine.hear(self._lives.state, self.row, token, prestige)

    def remove(self) -> None:
        """Only the scenario says who lives where, so none can be removed."""
        raise OtpopError(
            "an agent cannot leave its node; to stop it learning, give it plasticity 0"
        )

    def retire(self) -> None:
        """End this life. The model calls it just before the successor is born."""
        self.freeze(self.ranking)
        mesa.Agent.remove(self)

    def freeze(self, ranking: Floats) -> None:
        """Keep this ranking and the rest of the state, whatever becomes of the row."""
        self._last = _LastState(ranking.copy(), self._group_number, self.age, self.experience)

    @property
    def _group_number(self) -> int:
        return self._last.group if self._last else int(self._lives.society.groups.flat[self.row])

    @property
    def _role(self) -> int:
        if self._last:  # a group's number is also that of its first role
            return int(self._lives.spec.elder_roles[self._last.group])
        return int(self._lives.state.roles[self.row])

    @property
    def _evaluator(self) -> Evaluator:
        return self._lives.spec.resolved_learners[self._group_number].evaluator
