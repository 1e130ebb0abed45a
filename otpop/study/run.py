"""Run a scenario to its end, or step by step."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import numpy as np
import xarray as xr

from otpop.arrays import Floats, Ints
from otpop.errors import check_limit
from otpop.formats.text import FileName
from otpop.jit.streams import derive
from otpop.measures.survey import Speakers
from otpop.population.model import Population
from otpop.population.scenario import Scenario
from otpop.population.speaker import Speaker
from otpop.study.recorder import Record, Recorder
from otpop.study.result import assemble, constants
from otpop.study.storage import ResultFile, open_result


class Interrupted(KeyboardInterrupt):
    """A run was interrupted. `result` holds the generations that it finished, if any."""

    def __init__(self, result: xr.Dataset | None) -> None:
        super().__init__()
        self.result = result


def run(
    scenario: Scenario,
    *,
    out: FileName | None = None,
    overwrite: bool = False,
    threads: int | None = None,
    agent: type[Speaker] = Speaker,
    progress: Callable[[Population], None] | None = None,
) -> xr.Dataset:
    """Simulate a scenario and return its result.

    With `out`, generations go to that netCDF file as they finish and are not kept in memory.
    `threads` defaults to all cores, and changes no number. `progress` is called after each step.
    """
    if out is None:
        _check_memory(scenario)
    file = None if out is None else ResultFile(Path(out), overwrite)
    records: list[Record] = []
    interrupted = False
    try:
        with closing(Population(scenario, agent=agent, threads=threads)) as model:
            recorder = Recorder(model)
            fixed = constants(recorder)
            while model.running:
                if record := recorder.step():
                    file.add(fixed, record) if file else records.append(record)
                if progress:
                    progress(model)
    except KeyboardInterrupt:
        interrupted = True
    finally:
        saved = file.close() if file else False
    if not (saved or records):
        raise Interrupted(None)
    result = open_result(file.path) if file else assemble(fixed, records)
    if interrupted:
        raise Interrupted(result)
    return result


class LiveRun:
    """A run that is advanced by hand, and can give its result so far at any step."""

    def __init__(self, scenario: Scenario, *, threads: int | None = None) -> None:
        _check_memory(scenario)
        self.model = Population(scenario, threads=threads)
        self.model.close()  # no agent is added later, so Mesa need not hold on to the model
        self._recorder = Recorder(self.model)
        self._fixed = constants(self._recorder)
        self._records: list[Record] = []

    def step(self) -> None:
        """Take one step, unless the scenario has ended."""
        if self.model.running and (record := self._recorder.step()):
            self._records.append(record)

    def languages(self, agents: Ints) -> Floats:
        """The probability of each output for each of these agents of the first replicate."""
        state = self.model.state
        keys = derive(state.streams[agents], self.model.age)
        speakers = Speakers(state.rankings[agents], state.groups[agents], keys, np.ones(len(keys)))
        languages = self._recorder.survey.languages(speakers, self.model.threads)
        return self.model.spec.tableaux.form_totals(languages)

    def result(self) -> xr.Dataset:
        """The finished generations, and then the living one as it stands."""
        living = [self._recorder.record()] if self.model.age < self.model.spec.steps else []
        return assemble(self._fixed, self._records + living)


def _check_memory(scenario: Scenario) -> None:
    tableaux = scenario.tableaux
    each = scenario.size * len(tableaux.constraints) + len(tableaux.candidates)
    values = scenario.replicates * scenario.generation_count * each
    check_limit("bytes of result held in memory (save it to a file instead)", 8 * values)
