"""The Mesa model."""

from collections.abc import Callable
from functools import cached_property
from os import PathLike
from typing import Any

import mesa
import networkx as nx
import numpy as np

from otpop.arrays import Bools, Floats, Ints
from otpop.engine.exchange import State
from otpop.errors import OtpopError
from otpop.formats.text import FileName
from otpop.jit.threads import usable_cores
from otpop.population.conversation import Conversation
from otpop.population.lives import Lives
from otpop.population.mixing import Mixing
from otpop.population.society import draw_societies
from otpop.population.sources import elders_speech, engine_for, epoch_sources, with_speakers
from otpop.population.speaker import Speaker
from otpop.population.ties import graph_of
from otpop.scenario.files import scenario_in
from otpop.scenario.scenario import Scenario


def _with_agents(name: str) -> Any:
    """One of Mesa's views of the agents, who are made when they are first asked for."""

    def view(model: "Population") -> Any:
        _ = model.speakers
        return getattr(mesa.Model, name).fget(model)

    return property(view)


class Population(mesa.Model):  # type: ignore[misc]
    """Learners on a graph, generation after generation, as a Mesa model.

    Parameters
    ----------
    spec : Scenario or path
        What to simulate. A path names a TOML scenario or a tableau file.
    agent : type, optional
        A subclass of `Speaker`.
    threads : int, optional
        By default, one for each core. It changes no number.
    replicates : range, optional
        Run only these, with the numbers that they would have among the rest.
    rng : int, optional
        A seed in place of the scenario's, as Mesa's tools pass it.
    collect : bool, optional
        Whether `datacollector` gets the generation and each constraint's mean after each step.
    **kwargs
        Settings to change, as for `Scenario.replace`. `mesa.batch_run` and `SolaraViz` vary these.

    Examples
    --------
    >>> model = otpop.Population(scenario, generations=2)
    >>> while model.running:
    ...     model.step()
    >>> model.generation, model.rankings.shape
    (2, (1, 20, 2))
    """

    agents = _with_agents("agents")
    agent_types = _with_agents("agent_types")
    agents_by_type = _with_agents("agents_by_type")

    def __init__(
        self,
        spec: Scenario | FileName,
        *,
        agent: type[Speaker] = Speaker,
        threads: int | None = None,
        replicates: range | None = None,
        rng: int | None = None,
        collect: bool = True,
        **kwargs: Any,  # which SolaraViz knows only by this name
    ) -> None:
        if isinstance(spec, str | PathLike):
            spec = scenario_in(spec)
        if not isinstance(spec, Scenario):
            raise OtpopError('a population needs a Scenario; batch_run takes {"spec": [scenario]}')
        if not isinstance(kwargs.get("scenario"), Scenario):
            kwargs.pop("scenario", None)  # Mesa's own, which SolaraViz passes from 3.5 on
        if rng is not None:
            kwargs["seed"] = rng
        self.spec = spec = spec.replace(kwargs) if kwargs else spec
        super().__init__(rng=spec.seed)
        self.agent_class, self.threads = agent, threads or usable_cores()
        self.replicates = range(spec.replicates) if replicates is None else replicates
        if not isinstance(self.replicates, range) or not self._has(self.replicates):
            raise OtpopError(f"choose a range of replicates from 0 to {spec.replicates - 1}")
        self.group_names = list(spec.learners)
        keys = spec.replicate_keys(self.replicates)
        self.lives = Lives(spec, keys, draw_societies(spec, keys), self.threads)
        self._lent = False
        self._collector: Any = self._usual_collector() if collect else None
        self._means: list[float] = self._mean_ranking()
        self._compiled_for: Mixing | None = None
        self._spoken: tuple[int, Floats] | None = None
        self._compile()
        self.conversation = Conversation(self, agent)
        if self.conversation.is_needed and spec.words:
            raise OtpopError("`speak` and `hear` know no words, so a lexicon needs the usual ones")
        if agent is not Speaker:  # its constructor may set its ranking
            _ = self.speakers

    def _has(self, replicates: range) -> bool:
        return bool(replicates) and min(replicates) >= 0 and max(replicates) < self.spec.replicates

    @property
    def generation(self) -> int:
        """The current generation, from 1."""
        return self.lives.generation

    @property
    def elapsed(self) -> int:
        """The steps of it that have been taken."""
        return self.lives.step

    @property
    def progress(self) -> float:
        """The share of the scenario that has been run."""
        return (self.generation - 1 + self.elapsed / self.spec.steps) / self.spec.generation_count

    @property
    def speakers(self) -> list[Speaker]:
        """The living agents, in the order of their rows."""
        return self.conversation.speakers

    @property
    def state(self) -> State:
        """The agents' arrays."""
        return self.lives.state

    @property
    def mixing(self) -> Mixing:
        """Who hears whom at present."""
        return self.lives.mixing

    @property
    def rankings(self) -> Floats:
        """Every ranking, by replicate, agent and constraint.

        Writing to it changes the grammars. Later steps leave it as it is, so it is safe to keep.
        """
        self._lent = True
        return self.state.rankings.reshape(len(self.replicates), self.spec.size, -1)

    @property
    def occupied(self) -> Bools:
        """Whether an agent lives there, by replicate and node. Other `rankings` mean nothing."""
        return self.lives.timeline.census.occupied

    @cached_property
    def datacollector(self) -> mesa.DataCollector | None:
        """What `collect` asks for. One that is assigned here is for its owner to call."""
        return self._collector

    def ages(self, rows: Ints) -> Floats:
        """How many generations these agents have lived."""
        rounds = self.lives.timeline.ages(rows, self.lives.time) + int(self.lives.has_heard)
        return np.asarray(rounds / self.spec.rounds)

    def graph(self, replicate: int = 0) -> nx.Graph:
        """The present graph of the replicate at this position."""
        return graph_of(self.mixing.spec.network, self.lives.keys, replicate)

    def influence(self) -> Floats:
        """Each agent's share in the expected consensus of MaxEnt peers with free weights."""
        return self.mixing.influence()

    def predicted_variance(self) -> float:
        """The lasting variance between such peers, in each identifiable direction."""
        return self.mixing.predicted_variance()

    def step(self) -> None:
        """Let every agent hear `spec.utterances` tokens, and then take any `step` of its own."""
        self._advance(1)
        if self.conversation.overrides("step"):
            for speaker in self.speakers:
                speaker.step()
        if self.datacollector is self._collector and self.datacollector is not None:
            self._means = self._mean_ranking()
            self.datacollector.collect(self)

    def live_a_generation(self) -> None:
        """Take all the steps that are left of it, or of the next, with nothing between them."""
        self._advance(self.spec.steps - self.lives.step % self.spec.steps)

    def _advance(self, steps: int) -> None:
        spec, lives = self.spec, self.lives
        if lives.step == spec.steps:
            self.next_generation()
        self._take_back()
        origin = (lives.generation - 1) * spec.rounds
        time = origin + lives.step * spec.utterances
        end = time + steps * spec.utterances
        while time < end:
            lives.arrive(time)
            self._compile()
            stop = min(end, lives.timeline.next_change)
            self._converse(range(time - origin, stop - origin))
            time, lives.time, lives.has_heard = stop, stop - 1, True
        lives.step += steps
        self.running = self.progress < 1

    def next_generation(self) -> None:
        """Go to the start of the next generation, with the births and events that it brings."""
        self._take_back()
        self.lives.next_generation()
        self._compile()

    def close(self) -> None:
        """Let the model be freed. Mesa 3.3 otherwise keeps every model that has had agents."""
        getattr(mesa.Agent, "_ids", {}).pop(self, None)

    def _take_back(self) -> None:
        """Copy the rankings before they change: Mesa's DataCollector keeps what it is given."""
        if self._lent:
            self.lives.state = self.state._replace(rankings=self.state.rankings.copy())
            self._lent = False

    def _compile(self) -> None:
        """Give the engine the learners of the present epoch, and the present speakers."""
        mixing, before = self.mixing, self._compiled_for
        if before is None or mixing.society is not before.society:
            self._epoch_sources = epoch_sources(mixing.society)
            self.engine = engine_for(mixing.spec)
        if mixing is not before:
            self._compiled_for, self._sources = mixing, with_speakers(self._epoch_sources, mixing)

    def _mean_ranking(self) -> list[float]:
        rankings = self.state.rankings
        living = rankings[self.occupied.ravel()] if self.spec.has_vacancies else rankings
        return list(living.mean(axis=0).tolist())

    def _converse(self, rounds: range) -> None:
        """Run these rounds of the generation, in which nothing on the timeline changes."""
        sources, sequential = self._sources, self.spec.timing == "sequential"
        unfounded = not any(learner.founders for learner in self.spec.resolved_learners)
        if unfounded and not self.lives.timeline.time:  # there is no elder yet, so none is drawn
            roles = sources.roles.copy()
            roles["corpus_share"] = roles["frozen_share"]
            sources = sources._replace(roles=roles)
        if self.conversation.is_needed:
            self.conversation.advance(sources, rounds, sequential)
        else:
            if (sources.roles["corpus_share"] < sources.roles["frozen_share"]).any():
                sources = sources._replace(spoken=self._elders_speech())
            self.engine.advance(sources, self.state, rounds, sequential, self.threads)

    def _elders_speech(self) -> Floats:
        """Its table lasts until the next change on the timeline."""
        timeline = self.lives.timeline
        if self._spoken is None or self._spoken[0] != timeline.time:
            rounds = timeline.next_change - timeline.time
            self._spoken = timeline.time, elders_speech(self.mixing, self.state.elders, rounds)
        return self._spoken[1]

    def _usual_collector(self) -> mesa.DataCollector:
        def mean_of(k: int) -> Callable[[Population], float]:
            return lambda model: model._means[k]

        names = self.spec.tableaux.constraints
        means = {f"mean {name}": mean_of(k) for k, name in enumerate(names)}
        return mesa.DataCollector({"generation": "generation"} | means)
