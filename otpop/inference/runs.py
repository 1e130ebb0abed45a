"""The runs of an inference: here or on a cluster, and kept so that it can be resumed."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from otpop.arrays import Floats
from otpop.errors import OtpopError
from otpop.formats.saving import replacing
from otpop.formats.text import naming
from otpop.results.schema import scenario_attributes, scenario_of
from otpop.scenario.batch import Changes, ConditionError, in_batches, tokens_in
from otpop.scenario.scenario import Scenario
from otpop.simulation.batches import languages
from otpop.simulation.sweeping import cluster

_RUNS, _TOKENS = 400, 3e8  # in a part, which is run and kept whole


class Runner:
    """Keeps each part that it has run in `folder`, if there is one, by a digest of its settings."""

    def __init__(
        self, scenario: Scenario, folder: Path | None, client: Any, threads: int | None
    ) -> None:
        self._scenario, self._folder, self._client, self._threads = (
            scenario,
            folder,
            client,
            threads,
        )
        self._stored = scenario_attributes(scenario)
        self.count = 0

    def __call__(
        self, conditions: Sequence[Changes], generations: int, done: Callable[[float], None]
    ) -> Floats:
        """What is said in each run, by generation from 0 and candidate."""
        tokens = tokens_in(self._scenario) * generations / self._scenario.generation_count
        size = int(min(_RUNS, max(2, _TOKENS / tokens)))
        parts = [conditions[start : start + size] for start in range(0, len(conditions), size)]
        found = {number: self._kept(part, generations) for number, part in enumerate(parts)}
        waiting = [number for number, courses in found.items() if courses is None]
        for number, courses in zip(
            waiting, self._run([parts[n] for n in waiting], generations), strict=True
        ):
            found[number] = courses
            if self._folder:
                path = self._path(parts[number], generations)
                with naming(path), replacing(path) as draft, draft.open("wb") as file:
                    np.save(file, courses)
            done((number + 1) / len(parts))
        self.count += len(conditions)
        return np.concatenate([np.asarray(each) for each in found.values()])

    def _run(self, parts: list[Sequence[Changes]], generations: int) -> Iterator[Floats]:
        if self._client is None:
            return (_courses(self._scenario, part, generations, self._threads) for part in parts)
        arguments = generations, self._threads or 1
        futures = [self._client.submit(_stored_courses, self._stored, p, *arguments) for p in parts]
        return (future.result() for future in futures)

    def _path(self, part: Sequence[Changes], generations: int) -> Path:
        assert self._folder is not None
        settings = json.dumps([metadata.version("otpop"), self._stored, part, generations])
        return self._folder / f"{hashlib.sha256(settings.encode()).hexdigest()[:32]}.npy"

    def _kept(self, part: Sequence[Changes], generations: int) -> Floats | None:
        if self._folder:
            with suppress(OSError, ValueError, EOFError):
                return np.asarray(np.load(self._path(part, generations)))
        return None


@contextmanager
def runner(
    scenario: Scenario, out: Path | None, scheduler: str | None, threads: int | None
) -> Iterator[Runner]:
    """A `Runner` whose parts lie beside `out`, until the block has ended without an error."""
    folder = out.with_name(f"{out.name}.runs") if out else None
    if folder:
        with naming(folder):
            folder.mkdir(exist_ok=True)
    with cluster(scheduler) as client:
        yield Runner(scenario, folder, client, threads)
    if folder:
        for path in folder.glob(f"{'?' * 32}.npy"):
            path.unlink()
        with suppress(OSError):
            folder.rmdir()


def _courses(
    scenario: Scenario, conditions: Sequence[Changes], generations: int, threads: int | None
) -> Floats:
    found = np.empty((len(conditions), generations + 1, len(scenario.tableaux.candidates)))
    try:
        batches = in_batches(scenario, conditions)
    except ConditionError as mistake:
        raise OtpopError(f"with {conditions[mistake.position]}: {mistake.error}") from None
    for positions, batch in batches:
        found[positions] = languages(batch, generations, range(batch.replicates), threads, first=0)
    return found


def _stored_courses(attributes: dict[str, Any], *arguments: Any) -> Floats:
    return _courses(scenario_of(xr.Dataset(attrs=attributes)), *arguments)
