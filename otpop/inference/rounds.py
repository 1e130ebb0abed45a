"""Infer settings in rounds: run the model, emulate it, sample, and run it where the draws lie."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import xarray as xr

from otpop.analysis.history import Observations
from otpop.arrays import Floats
from otpop.errors import OtpopError, check_limit, refuse_existing
from otpop.formats.saving import locked
from otpop.formats.text import FileName
from otpop.inference import checks
from otpop.inference.emulator import Emulator
from otpop.inference.posterior import OVERDISPERSION_SD, Draws, Posterior
from otpop.inference.runs import Runner, runner
from otpop.inference.tree import Finding, as_tree, write_tree
from otpop.inference.unknowns import Unknowns
from otpop.jit.threads import serial_algebra
from otpop.scenario.batch import tokens_in
from otpop.scenario.scenario import Scenario
from otpop.signals import stoppable

Progress = Callable[[str, float], None]
_ROUNDS = range(3, 10)  # the fewest, and one more than the most
_RUNS, _TOKENS = 300, 3e9  # in a round, by default at most
_WIDENING = 1.6  # of a posterior, for the next round's runs
_STEPS, _THINNING, _LONGER = 1200, 6, 3  # of the last sample, and how often it may be doubled
_FORECASTS = 200  # runs, at most


@stoppable()
def infer(
    scenario: Scenario,
    free: Mapping[str, tuple[float, float]] | None = None,
    *,
    until: float | None = None,
    runs: int | None = None,
    out: FileName | None = None,
    overwrite: bool = False,
    scheduler: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> xr.DataTree:
    """The posterior of some settings, given the scenario's history.

    Parameters
    ----------
    scenario : Scenario
        With a `history` and a `calendar`. Unless it gives `learner.founders`, they are inferred.
    free : dict, optional
        For each dotted key, the ends of its uniform prior. Without any, only drift is at work.
    until : float, optional
        Use no later counts. The later dates are then forecast.
    runs : int, optional
        In each round. By default 300, or fewer if they are long.
    out : path, optional
        A netCDF file. If this is stopped, the same call goes on from the runs that it finished.
    overwrite : bool, optional
        Replace a file that exists.
    scheduler : str, optional
        The address of a Dask cluster.
    threads : int, optional
        Those used here, by default all; or by each task on a cluster, by default one.
    progress : callable, optional
        Given the stage in words, and the share of it that is done.

    Returns
    -------
    DataTree
        In ArviZ's layout, which `docs/history.md` describes.

    References
    ----------
    Wood (2010), Statistical inference for noisy nonlinear ecological dynamic systems.

    Examples
    --------
    >>> counts = [(1410, "pat", "pat", 90), (1410, "pat", "pa", 10), (1475, "pat", "pa", 50)]
    >>> dated = scenario.replace(history=counts, calendar={"start": 1400})
    >>> found = otpop.infer(dated, {"learner.production_bias.NoCoda": (0, 3)}, runs=60)
    >>> found["posterior"].learner_production_bias_NoCoda.dims
    ('chain', 'draw')
    """
    seen = Observations(scenario, until)
    check_limit("counts in an inference (dates × inputs × outputs)", seen.counts.size)
    scenario = scenario.replace(replicates=1, generations=scenario.generation_count)
    unknowns, path = Unknowns(scenario, free or {}, seen), Path(out) if out else None
    fewest = max(60, 12 * unknowns.size)
    if runs is not None and runs < fewest:
        raise OtpopError(f"these unknowns need at least {fewest} runs in a round")
    affordable = _TOKENS / tokens_in(scenario) * scenario.generation_count / seen.generations
    runs = runs or max(fewest, int(min(affordable, max(_RUNS, 3 * unknowns.size**2))))
    with locked(path) if path else nullcontext(), serial_algebra():
        if path:
            refuse_existing(path, overwrite)
        with runner(scenario, path, scheduler, threads) as run:
            finding = _Search(unknowns, seen, run, progress or (lambda *_: None)).finding(runs)
            tree = as_tree(unknowns, finding, until)
            if path:
                write_tree(tree, path)
    return tree


class _Search:
    """All its draws come from the scenario's seed, in an order that nothing else affects."""

    def __init__(self, unknowns: Unknowns, seen: Observations, run: Runner, progress: Progress):
        self._unknowns, self._seen, self._run, self._progress = unknowns, seen, run, progress
        self._rng = np.random.default_rng(unknowns.scenario.seed)
        self._points, self._outcomes = np.zeros((0, unknowns.size)), np.zeros((0, seen.counts.size))

    def finding(self, runs: int) -> Finding:
        """Go on until a round leaves the posterior where it was, and then sample at length."""
        unknowns, rng = self._unknowns, self._rng
        design = unknowns.usable(unknowns.first_design(rng, runs))
        points = np.c_[design, np.abs(rng.normal(0, OVERDISPERSION_SD, runs))]
        for number in range(1, _ROUNDS.stop):
            emulator = self._emulator(design, f"Round {number}: running the model")
            self._progress(f"Round {number}: sampling", 1)
            before = points
            for _ in range(2 if number == 1 else 1):  # the first reference is a mere guess
                posterior = Posterior(unknowns, self._seen, emulator, points.mean(axis=0))
                points = _flat(posterior.sample(points, 20 * unknowns.size + 60, rng))
                points = points[rng.choice(len(points), min(len(points), 2000), replace=False)]
            if (has_settled := checks.has_settled(before, points)) and number >= _ROUNDS.start:
                break
            chosen = points[rng.integers(len(points), size=runs), :-1]
            jitter = rng.normal(0, 0.2, chosen.shape) * chosen.std(axis=0)
            design = unknowns.usable(
                chosen + (_WIDENING - 1) * (chosen - chosen.mean(axis=0)) + jitter
            )

        self._progress("Sampling the posterior", 1)
        posterior = Posterior(unknowns, self._seen, emulator, points.mean(axis=0))
        for doublings in range(_LONGER + 1):
            draws = posterior.sample(points, _STEPS * 2**doublings, rng)
            draws = Draws(*(each[:: _THINNING * 2**doublings] for each in draws))
            if has_mixed := checks.has_mixed(draws.points):
                break
        points = _flat(draws)
        chosen = unknowns.usable(points[rng.integers(len(points), size=min(runs, _FORECASTS)), :-1])
        courses = self._courses(chosen, unknowns.scenario.generation_count, "Forecasting")
        is_faithful = checks.is_faithful(
            emulator, unknowns.smoothed(chosen), self._log_rates(courses)
        )
        return Finding(
            draws=draws,
            courses=courses,
            log_evidence=posterior.log_evidence(points, rng),
            warnings=checks.warnings(unknowns, points, has_settled and is_faithful, has_mixed),
            runs=self._run.count,
        )

    def _emulator(self, design: Floats, stage: str) -> Emulator:
        """Of new runs at these points, and of the earlier ones that lie among them."""
        outcomes = self._log_rates(self._courses(design, self._seen.generations, stage))
        points = self._unknowns.smoothed(design)
        near = Emulator(points, outcomes).covers(self._points, share=0.6)
        self._points = np.vstack([self._points[near], points])
        self._outcomes = np.vstack([self._outcomes[near], outcomes])
        return Emulator(self._points, self._outcomes)

    def _courses(self, points: Floats, generations: int, stage: str) -> Floats:
        self._progress(stage, 0)
        seeds = self._rng.integers(2**62, size=len(points)).tolist()
        changes = self._unknowns.changes(points)
        conditions = [own | {"seed": seed} for own, seed in zip(changes, seeds, strict=True)]
        return self._run(conditions, generations, lambda share: self._progress(stage, share))

    def _log_rates(self, courses: Floats) -> Floats:
        return self._seen.log_rates(courses).reshape(len(courses), -1)


def _flat(draws: Draws) -> Floats:
    return draws.points.reshape(-1, draws.points.shape[-1])
