"""A population at one moment, as the measures see it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from otpop.arrays import Bools, Floats, Ints
from otpop.engine.exchange import State
from otpop.population.mixing import Mixing
from otpop.population.timeline import Timeline


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The agents after so many steps of a generation, whether of a live model or a stored run.

    Its arrays are not copies, so it is good only until the population moves on.
    """

    generation: int
    step: int
    state: State  # with a row for each agent, through all replicates
    mixing: Mixing
    timeline: Timeline

    @property
    def rankings(self) -> Floats:
        """By replicate, agent and constraint."""
        return self.state.rankings.reshape(*self.groups.shape, -1)

    @property
    def groups(self) -> Ints:
        """By replicate and agent."""
        return self.mixing.groups

    @property
    def occupied(self) -> Bools:
        """Whether an agent lives there, by replicate and node."""
        return self.timeline.census.occupied

    @property
    def ages(self) -> Floats:
        """The generations lived, by replicate and agent."""
        spec = self.mixing.spec
        time = (self.generation - 1) * spec.rounds + self.step * spec.utterances
        return np.asarray((time - self.timeline.census.births) / spec.rounds)

    def lasting_state(self) -> dict[str, Any]:
        """The arrays that it takes to go on from a generation's end, by their names in a result."""
        state = self.state
        arrays: dict[str, Any] = {"ranking": state.rankings}
        if self.mixing.spec.lifespan:
            arrays["experience"], arrays["elder_ranking"] = state.experience, state.elders
            arrays["squared_differences"], arrays["floor_debt"] = state.memory
        shape = self.groups.shape
        return {name: a.reshape(*shape, *a.shape[1:]) for name, a in arrays.items() if len(a)}
