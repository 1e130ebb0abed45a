"""Whether a posterior can be trusted, and what it leaves open."""

import itertools

import emcee
import numpy as np

from otpop.arrays import Floats
from otpop.inference.emulator import Emulator
from otpop.inference.unknowns import Unknowns

_SHIFT, _STRETCH = 0.5, 1.4  # from one round to the next: in sds, and as a ratio of two
_LENGTHS = 20  # autocorrelation times that a walker must last
_UNTOLD = 0.75  # the share of its prior's interval that a posterior's may keep
_TRADED = 0.9  # the correlation from which only a combination of two settings is known


def has_settled(before: Floats, now: Floats) -> bool:
    """Whether two samples of points have about the same means and spreads."""
    sds = now.std(axis=0)
    shifts, stretches = np.abs(now.mean(axis=0) - before.mean(axis=0)), before.std(axis=0) / sds
    return bool(
        (shifts < _SHIFT * sds).all() and (np.abs(np.log(stretches)) < np.log(_STRETCH)).all()
    )


def has_mixed(chain: Floats) -> bool:
    """Whether walkers, which are on the second axis, have gone through the posterior many times."""
    if not chain.std(axis=0).all():
        return False
    return bool(emcee.autocorr.integrated_time(chain, tol=0).max() * _LENGTHS < len(chain))


def is_faithful(emulator: Emulator, points: Floats, outcomes: Floats) -> bool:
    """Whether new runs are where the emulator expects, within their drift or a trifle."""
    residuals = outcomes - emulator.mean(points)
    allowed = residuals.std(axis=0) * (0.5 + 4 / np.sqrt(len(points))) + 0.02
    return bool((np.abs(residuals.mean(axis=0)) <= allowed).all())


def warnings(unknowns: Unknowns, points: Floats, is_settled: bool, is_mixed: bool) -> list[str]:
    """A sentence on each thing that a reader of the posterior must know."""
    found = []
    if not is_settled:
        found.append(
            "The search has not converged: its rounds, or the emulator and the model, still "
            "disagree. Do not rely on this posterior; try more runs, or narrower ranges."
        )
    if not is_mixed:
        found.append("The sampler has not converged: its walkers mix too slowly to be relied on.")
    traded = set()
    for (one, first), (other, second) in itertools.combinations(enumerate(unknowns.keys), 2):
        if abs(correlation := np.corrcoef(points[:, one], points[:, other])[0, 1]) > _TRADED:
            traded |= {first, second}
            found.append(
                f"{first} and {second} are not identified apart: the counts tell only of a "
                f"combination of them (correlation {correlation:.2f})."
            )
    for key, values, low, high in zip(
        unknowns.keys, points.T, unknowns.low, unknowns.high, strict=False
    ):
        start, end = np.quantile(values, [0.05, 0.95])
        if key in traded:
            continue
        if end - start > _UNTOLD * 0.9 * (high - low):
            found.append(f"{key} is not identified: its posterior is nearly as wide as its range.")
        elif min(start - low, high - end) < (end - start) / 8:
            side, bound = ("lower", low) if start - low < high - end else ("upper", high)
            found.append(
                f"The posterior of {key} presses on its {side} bound, {bound:g}, so its interval "
                "depends on that bound."
            )
    return found
