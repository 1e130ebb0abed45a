"""Run a sweep's conditions on Dask: in this process's threads, or on a cluster."""

import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import dask
import xarray as xr

from otpop.errors import OtpopError
from otpop.formats.saving import save
from otpop.formats.text import FileName
from otpop.jit.threads import usable_cores
from otpop.results.conditions import Job, claimed, open_sweep, plan
from otpop.results.schema import scenario_attributes, scenario_of
from otpop.results.storage import ResultFile, write_result
from otpop.scenario.batch import Batch, Changes, free_numbers, stored_scenario, variant
from otpop.scenario.scenario import Scenario
from otpop.signals import stoppable
from otpop.simulation.batches import run_batch
from otpop.simulation.run import simulate

Finished = Callable[[Job, OtpopError | None], None]


@stoppable()
def sweep(
    scenario: Scenario,
    vary: Mapping[str, Sequence[Any]] | None = None,
    *,
    conditions: Sequence[Mapping[str, Any]] = (),
    out: FileName,
    scheduler: str | None = None,
    threads: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> xr.Dataset:
    """Run a scenario under many conditions, and save each.

    Parameters
    ----------
    scenario : Scenario
        What the conditions change.
    vary : dict, optional
        A grid: a list of values for each dotted key.
    conditions : list of dict, optional
        Changes, each of which meets the whole grid.
    out : path
        A folder. Conditions that it already holds are not run again.
    scheduler : str, optional
        The address of a Dask cluster.
    threads : int, optional
        Those used here, by default all; or by each condition on a cluster, by default one.
    progress : callable, optional
        Given the numbers of finished and of all conditions.

    Returns
    -------
    Dataset
        As from `open_sweep`.

    Examples
    --------
    >>> otpop.sweep(scenario, {"utterances": [5, 50]}, out="data").sizes["utterances"]
    2
    """
    jobs, folder = plan(scenario, vary or {}, conditions), Path(out)
    count, failures = sum(len(job.conditions) for job in jobs), list[tuple[Job, OtpopError]]()
    with claimed(folder, jobs, list(vary or ())):
        waiting = [job for job in jobs if not (folder / job.file).exists()]
        left = {job.file: len(job.conditions) for job in waiting}

        def finished(job: Job, error: OtpopError | None) -> None:
            if error:
                failures.append((job, error))
            del left[job.file]
            if progress:
                progress(count - sum(list(left.values())), count)

        if waiting and scheduler:
            _on_cluster(waiting, folder, scheduler, threads or 1, finished)
        elif waiting:
            _here(waiting, folder, threads or usable_cores(), finished)
    if failures:
        failed, (job, error) = sum(len(job.conditions) for job, _ in failures), failures[0]
        raise OtpopError(
            f"{failed} of {count} conditions failed, as with {job}: {error}. "
            f"Any others are in {folder}; run the same sweep again to finish it"
        )
    return open_sweep(folder)


def _here(waiting: list[Job], folder: Path, threads: int, finished: Finished) -> None:
    """Dask's threaded scheduler opens no port, and its tasks see this process's plug-ins."""
    workers, stopped = min(threads, len(waiting)), threading.Event()

    def check(model: object) -> None:
        if stopped.is_set():
            raise KeyboardInterrupt

    def task(number: int) -> None:
        job = waiting[number]
        try:
            _run(job.scenario, folder / job.file, threads // workers, progress=check)
        except (OtpopError, MemoryError) as error:
            return finished(job, _failure(error))
        return finished(job, None)

    with ThreadPoolExecutor(workers) as pool:
        try:
            tasks = [dask.delayed(task)(number) for number in range(len(waiting))]
            dask.compute(*tasks, scheduler="threads", pool=pool)
        finally:
            stopped.set()


def _on_cluster(
    waiting: list[Job], folder: Path, scheduler: str, threads: int, finished: Finished
) -> None:
    """Results come back to be saved here, so the workers need not share this disk."""
    from distributed import as_completed

    with cluster(scheduler) as client:
        futures = {client.submit(_run_stored, *_stored(j), threads, pure=False): j for j in waiting}
        for future in as_completed(list(futures), loop=client.loop):
            job = futures.pop(future)
            try:
                save(future.result(), folder / job.file, overwrite=True)
            except Exception as error:  # whatever befell it on another machine
                finished(job, _failure(error))
            else:
                finished(job, None)
            future.release()


def cluster(scheduler: str | None) -> AbstractContextManager[Any]:
    """A client of the Dask cluster at this address, or None without one."""
    if scheduler is None:
        return nullcontext()
    from distributed import Client

    try:
        client: AbstractContextManager[Any] = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OtpopError(f"no Dask scheduler answers at {scheduler}: {error}") from None
    return client


def _failure(error: BaseException) -> OtpopError:
    return OtpopError("out of memory" if isinstance(error, MemoryError) else str(error))


def _run(scenario: Scenario, path: Path, threads: int, **options: Any) -> None:
    """Save a job's result, whole or not at all."""
    if isinstance(scenario, Batch):
        write_result(run_batch(scenario, threads, **options), path, overwrite=True)
    else:
        file = ResultFile(path, True, scenario.generation_count)
        simulate(scenario, file, threads=threads, **options)


def _stored(job: Job) -> tuple[dict[str, Any], list[Changes]]:
    """A job as plain data: its scenario and, for a batch, each condition's own numbers."""
    batched = job.conditions if isinstance(job.scenario, Batch) else []
    numbers: list[Changes] = [free_numbers(condition.changes) for condition in batched]
    return scenario_attributes(stored_scenario(job.scenario)), numbers


def _run_stored(attributes: dict[str, Any], numbers: list[Changes], threads: int) -> bytes:
    """The content of that job's file."""
    scenario = scenario_of(xr.Dataset(attrs=attributes))
    if numbers:
        scenario = Batch.of([scenario, *(variant(scenario, each) for each in numbers[1:])])
    with tempfile.TemporaryDirectory() as folder:
        _run(scenario, path := Path(folder, "result.nc"), threads)
        return path.read_bytes()
