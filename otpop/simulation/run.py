"""Run a scenario to its end."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import xarray as xr

from otpop.errors import OtpopError, check_limit
from otpop.formats.text import FileName
from otpop.jit.threads import serial_algebra
from otpop.measures.measure import Record
from otpop.population.model import Population
from otpop.population.speaker import Speaker
from otpop.results.schema import assemble, result_bytes, scenario_of
from otpop.results.storage import ResultFile, open_file
from otpop.scenario.scenario import Scenario
from otpop.signals import stoppable
from otpop.simulation.recorder import Recorder


class Interrupted(KeyboardInterrupt):
    """A run was interrupted.

    Attributes
    ----------
    result : Dataset or None
        The generations that it finished, if any.

    Examples
    --------
    >>> try:
    ...     finished = otpop.run(scenario)
    ... except otpop.Interrupted as stop:
    ...     finished = stop.result
    """

    def __init__(self, result: xr.Dataset | None) -> None:
        super().__init__()
        self.result = result


@stoppable()
def run(
    scenario: Scenario,
    *,
    out: FileName | None = None,
    overwrite: bool = False,
    resume: bool = False,
    replicates: range | None = None,
    threads: int | None = None,
    agent: type[Speaker] = Speaker,
    progress: Callable[[Population], None] | None = None,
) -> xr.Dataset:
    """Simulate a scenario.

    Parameters
    ----------
    scenario : Scenario
        What to simulate.
    out : path, optional
        A netCDF file, to which generations go as they finish, and not to memory.
    overwrite : bool, optional
        Replace a file that exists.
    resume : bool, optional
        Go on from the last generation in `out`, to the same numbers as without a stop.
    replicates : range, optional
        Run only these, with the numbers that they would have among the rest.
    threads : int, optional
        By default, one for each core. It changes no number.
    agent : type, optional
        A subclass of `Speaker`.
    progress : callable, optional
        Called with the `Population` after each step.

    Returns
    -------
    Dataset
        The result, which `docs/results.md` describes.

    References
    ----------
    Jäger (2007), Maximum entropy models and stochastic Optimality Theory.
    Fischer (2005), A Robbins-Monro type learning algorithm for an entropy maximizing version of
        stochastic Optimality Theory.

    Examples
    --------
    >>> otpop.run(scenario).ranking.dims
    ('replicate', 'generation', 'agent', 'constraint')
    """
    if out is None:
        check_limit(
            "bytes of result held in memory (save it to a file instead)", result_bytes(scenario)
        )
    if resume and (out is None or agent is not Speaker):
        raise OtpopError("only a run that is saved to a file, with plain agents, can be resumed")
    resuming = resume and out is not None and Path(out).exists()
    keeper = Memory() if out is None else ResultFile(Path(out), overwrite or resume)
    options = {"agent": agent, "threads": threads, "replicates": replicates}
    try:
        simulate(scenario, keeper, resuming, progress, **options)
    except KeyboardInterrupt:
        raise Interrupted(keeper.result() if keeper.taken or resuming else None) from None
    return keeper.result()


class Memory:
    """Keeps the generations, where no `ResultFile` does."""

    def __init__(self) -> None:
        self.taken = False
        self._records: list[Record] = []

    def add(self, fixed: xr.Dataset, record: Record) -> None:
        """Take the next generation."""
        self._fixed, self.taken = fixed, True
        self._records.append(record)

    def close(self) -> None:
        """There is nothing to save."""

    def result(self) -> xr.Dataset:
        """That of the generations so far."""
        return assemble(self._fixed, self._records)


@serial_algebra()
def simulate(
    scenario: Scenario,
    keeper: Memory | ResultFile,
    resuming: bool = False,
    progress: Callable[[Population], None] | None = None,
    **options: Any,
) -> None:
    """Give each generation to the keeper, and close it. `options` are those of `Population`."""
    with closing(keeper), closing(Population(scenario, collect=False, **options)) as model:
        recorder = Recorder(model)
        fixed = recorder.constants
        if resuming and isinstance(keeper, ResultFile):
            _catch_up(recorder, fixed, keeper)
        while model.running:
            if record := recorder.step():
                keeper.add(fixed, record)
            if progress:
                progress(model)


def _catch_up(recorder: Recorder, fixed: xr.Dataset, file: ResultFile) -> None:
    """Bring a new model to where the file's run stopped. Only `generations` may have grown."""
    spec = recorder.model.spec
    with open_file(file.path) as earlier:
        done, before = earlier.sizes["generation"], scenario_of(earlier).to_dict()
        now = spec.to_dict()
        different = [key for key in before | now if before.get(key) != now.get(key)]
        different = [key for key in different if key != "generations" or done > now[key]]
        if not earlier.replicate.equals(fixed.replicate):
            different.append("replicates")
        different += [n for n in ("agent_class", "versions") if earlier.attrs[n] != fixed.attrs[n]]
        if different:
            raise OtpopError(f"{file.path} holds another run, which differs in '{different[0]}'")
        recorder.catch_up(earlier)
    file.go_on(fixed, done)
