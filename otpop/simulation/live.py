"""A run that is advanced by hand, and looked into between its steps."""

import functools

import numpy as np
import xarray as xr

from otpop.arrays import Floats, Ints
from otpop.errors import OtpopError, check_limit
from otpop.jit.streams import derive
from otpop.jit.threads import serial_algebra
from otpop.measures.language import survey_for
from otpop.measures.measure import Record
from otpop.measures.survey import Speakers, Survey
from otpop.population.model import Population
from otpop.results.schema import assemble, calendar_attributes, result_bytes
from otpop.results.snapshots import recorded_speakers, speakers_in
from otpop.scenario.scenario import Scenario
from otpop.simulation.recorder import Recorder

_RECENT = 5000  # steps in `course`, about
_DRAWS = 200  # for each agent, where probabilities are sampled


class LiveRun:
    """A run that is stepped by hand, and can be looked into between its steps.

    Agents are given by their position in the first replicate.

    Parameters
    ----------
    scenario : Scenario
        What to simulate.
    threads : int, optional
        By default, one for each core. It changes no number.

    Examples
    --------
    >>> live = otpop.LiveRun(scenario)
    >>> while not live.finished:
    ...     live.step()
    >>> live.result().sizes["generation"]
    1
    """

    def __init__(self, scenario: Scenario, *, threads: int | None = None) -> None:
        check_limit("bytes of result in a live run", result_bytes(scenario))
        if scenario.recording.measures is not None:  # a live run shows them all
            scenario = scenario.replace({"recording.measures": None})
        self.model = Population(scenario, threads=threads, collect=False)
        self._recorder = Recorder(self.model)
        self._fixed = self._recorder.constants
        self._records: list[Record] = []
        self._survey = functools.lru_cache(4)(self._survey_of)

    @property
    def finished(self) -> int:
        """The number of generations that have ended."""
        return len(self._records)

    @serial_algebra()
    def step(self) -> None:
        """Take one step, unless the scenario has ended."""
        if self.model.running and (record := self._recorder.step()):
            self._records.append(record)

    def result(self) -> xr.Dataset:
        """The result of the generations that have ended."""
        if not self._records:
            raise OtpopError("no generation has ended yet")
        return assemble(self._fixed, self._records)

    def course(self) -> xr.Dataset:
        """Only the step curves, of recent generations and of the living one as it stands."""
        living = [self._recorder.curves()] if self.model.generation > self.finished else []
        records = self._records[-(_RECENT // self.model.spec.steps + 1) :] + living
        names = [name for name in records[-1] if name.startswith(("curve_", "generation"))]
        return assemble(self._fixed, [{name: each[name] for name in names} for each in records])

    def probabilities(self, tableau: int, agents: Ints) -> Floats:
        """For each agent, the probability of each candidate in the tableau at this position.

        It is NaN at a vacant node.
        """
        return self._speak(tableau, self._living(agents))

    def history(self, tableau: int, agent: int) -> xr.Dataset:
        """The ranking at a node, and its probabilities in a tableau, at each generation's end."""
        model, start, spec = self.model, self._fixed.isel(replicate=0, agent=agent), self.model.spec
        node, times = np.array([agent]), [float(each) for each in range(self.finished + 1)]
        which, keys = (0, node), derive(spec.seed, node)
        moments = [speakers_in(self._fixed, spec, 0, which, keys)]
        moments += [recorded_speakers(r, spec, r["generation"], which, keys) for r in self._records]
        if (now := model.generation - 1 + model.elapsed / spec.steps) > self.finished:
            times, moments = [*times, now], [*moments, self._living(node)]
        speakers = Speakers(*map(np.concatenate, zip(*moments, strict=True)))
        rankings = np.where(speakers.present[:, None], speakers.rankings, np.nan)
        spoken = self._speak(tableau, speakers)
        rows = slice(*model.spec.tableaux.starts[tableau : tableau + 2])
        return xr.Dataset(
            {
                "ranking": (("time", "constraint"), rankings),
                "probability": (("time", "candidate"), spoken),
            },
            {
                "time": times,
                "constraint": start.constraint.values,
                "candidate": start.parse.values[rows],
            },
            calendar_attributes(spec),
        )

    def _living(self, agents: Ints) -> Speakers:
        model, keys = self.model, derive(self.model.spec.seed, agents)
        speakers = Speakers.of(model.state.rankings[agents], model.mixing.groups[0, agents], keys)
        speakers = speakers.in_roles(model.spec, model.mixing.spec, model.state.roles[agents])
        return speakers._replace(present=model.occupied[0, agents])

    def _speak(self, tableau: int, speakers: Speakers) -> Floats:
        spec = self.model.spec
        spoken = self._survey(tableau).languages(speakers, self.model.threads)
        if spec.has_recoverability:
            spoken = spoken[:, spec.tableaux.tableau_of == tableau]
        return np.where(speakers.present[:, None], spoken, np.nan)

    def _survey_of(self, tableau: int) -> Survey:
        """Of that tableau alone, unless what is said in it depends on the others."""
        spec = self.model.spec
        if spec.has_recoverability:
            return survey_for(spec, _DRAWS)
        return Survey(spec.tableaux.select([tableau]), spec.evaluators, np.ones(1), _DRAWS)
