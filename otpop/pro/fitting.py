"""Fit PRO-1 or PRO-2 to orderings."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.sparse.csgraph import connected_components
from scipy.special import chdtrc, xlogy

from otpop.arrays import Bools, Floats
from otpop.errors import OtpopError, look_up
from otpop.jit.threads import serial_algebra
from otpop.pro import likelihoods
from otpop.pro.likelihoods import Likelihood
from otpop.pro.model import PRO
from otpop.pro.noise import FAMILIES
from otpop.pro.orderings import Orderings

#: The least standard deviation of PRO-2, as a share of the largest.
SD_FLOOR = 0.0001
_RESTARTS, _LEVEL = 4, 1e-8  # and the nats an ordering that a restart must gain
_SAME = 1e-6  # nats an ordering within which two peaks count as one
_FEW = 8  # symbols
OBJECTIVES = ("full-order", "pairwise")


class Peak(NamedTuple):
    """Where a search ended, and whether that was because it could climb no further."""

    parameters: Floats
    converged: bool


@dataclass(frozen=True)
class Fit:
    """A fitted model, whose means average 0 and whose largest standard deviation is 1.

    If any symbol is `at_floor`, or the means are `unbounded` because some symbols always precede
    the others, the likelihood has no maximum and the model only approaches its limit.

    Examples
    --------
    >>> otpop.pro.fit(otpop.pro.Orderings(["ab", "ab"])).unbounded
    True
    """

    model: PRO
    objective: str
    log_likelihood: float
    deviance: float  # twice the log-likelihood lost against the observed frequencies themselves
    divergence: float  # the same in nats an ordering, or a pair
    parameters: int
    at_floor: tuple[str, ...]
    unbounded: bool
    converged: bool = True  # or else the search was still climbing when it was stopped

    @property
    def aic(self) -> float:
        """Akaike's criterion, which is valid for the full-order objective."""
        return 2 * self.parameters - 2 * self.log_likelihood


def fit(
    data: Orderings,
    model: int = 1,
    *,
    objective: str = "full-order",
    noise: str = "gaussian",
    starts: int = 8,
    sd_floor: float = SD_FLOOR,
    seed: int = 1,
) -> Fit:
    """Fit a PRO model to orderings by maximum likelihood.

    Parameters
    ----------
    data : Orderings
        What was observed.
    model : {1, 2}, optional
        PRO-1, whose likelihood is concave, or PRO-2, whose is not.
    objective : {"full-order", "pairwise"}, optional
        The likelihood of whole orders, or of their pairs.
    noise : str, optional
        As for `PRO`.
    starts, seed : int, optional
        PRO-2's fit is the best from so many random starts.
    sd_floor : float, optional
        The least standard deviation, relative to the largest.

    Returns
    -------
    Fit
        The `model`, and how well it fits.

    References
    ----------
    ten Bosch, On the probabilistic ordering of constraints.

    Examples
    --------
    >>> best = otpop.pro.fit(otpop.pro.Orderings(["ab", "ab", "ab", "ba"]))
    >>> round(best.model.pairwise("a", "b"), 4)
    0.75
    """
    if model not in (1, 2) or starts < 1 or not 0 < sd_floor < 1:
        raise OtpopError("the model is 1 or 2, with some starts, and a floor between 0 and 1")
    objective = look_up("objective", objective, {name: name for name in OBJECTIVES})
    family, size, table = look_up("noise", noise, FAMILIES), len(data.symbols), data.precedence
    if objective == "pairwise":
        likelihood, total = likelihoods.pairwise(table, family), table.sum()
        saturated = xlogy(table, table / np.maximum(table + table.T, 1e-300)).sum()
    else:
        orders = [list(map(data.symbols.index, order)) for order in data.counts]
        counts, sets, total = np.array(list(data.counts.values())), data.symbol_sets(), data.total
        likelihood = likelihoods.full_order(orders, counts, family)
        saturated = counts @ np.log(
            counts / total / [sets[frozenset(each)] for each in data.counts]
        )

    # With many symbols, the quick pairwise likelihood finds the peak for the full one to refine.
    guided = size > _FEW and (objective, family) != ("pairwise", FAMILIES["gaussian"])
    guide = likelihoods.pairwise(table, FAMILIES["gaussian"]) if guided else likelihood
    best, converged = climb(guide, np.zeros(2 * size), total, sd_floor=1)
    if model == 2:
        shakes = np.random.default_rng(seed).normal(size=(starts, 2, size)) * [[0.1], [1]]
        shakes[0] = 0
        origins = shakes + np.array([0.3 * best[:size], np.full(size, -1.2)])
        peaks = [climb(guide, origin.ravel(), total, sd_floor) for origin in origins]
        if guided:
            peaks = _distinct(peaks, guide, total)
        best, converged = max(peaks, key=lambda peak: likelihood(peak.parameters)[0])
    if guided:
        best, converged = _refine(likelihood, guide, best, total, sd_floor if model == 2 else 1)
    means, sds = best[:size] - best[:size].mean(), np.exp(best[size:])
    means, sds = means / sds.max(), sds / sds.max()
    value = likelihood(best)[0]
    groups = [connected_components(table > 0, connection=kind)[0] for kind in ("weak", "strong")]
    return Fit(
        model=PRO(
            dict(zip(data.symbols, means, strict=True)),
            dict(zip(data.symbols, sds, strict=True)),
            noise,
        ),
        objective=objective,
        log_likelihood=value,
        deviance=max(0.0, float(2 * (saturated - value))),
        divergence=max(0.0, float((saturated - value) / total)),
        parameters=int(model * (size - groups[0])),
        at_floor=tuple(s for s, sd in zip(data.symbols, sds, strict=True) if sd < sd_floor * 1.01),
        unbounded=bool(groups[1] > groups[0]),
        converged=converged,
    )


@serial_algebra()
def climb(
    likelihood: Likelihood, start: Floats, total: float, sd_floor: float, precision: float = 1e-13
) -> Peak:
    """The nearest peak with every standard deviation between `sd_floor` and 1."""

    def cost(parameters: Floats) -> tuple[float, Floats]:
        value, gradient = likelihood(parameters)
        return -value / total, -gradient / total

    size = len(start) // 2
    low, high = np.repeat([-6 * size, np.log(sd_floor)], size), np.repeat([6 * size, 0], size)
    options = {"ftol": precision, "gtol": 1e-9, "maxiter": 500, "maxcor": 30}
    return _descend(cost, start.clip(low, high), Bounds(low, high), options)


def _descend(cost: Any, start: Floats, bounds: Bounds | None, options: dict[str, Any]) -> Peak:
    """L-BFGS-B, started afresh if it runs out of steps or its line search fails."""
    least = np.inf
    for _ in range(_RESTARTS):
        found = minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
        if found.success or abs(least - found.fun) < _LEVEL:
            return Peak(found.x, converged=True)
        start, least = found.x, found.fun
    return Peak(start, converged=False)


def _distinct(peaks: list[Peak], likelihood: Likelihood, total: float) -> list[Peak]:
    """One peak of each height, since most searches end on the same one."""
    kept: dict[float, Peak] = {}
    for peak in peaks:
        height = likelihood(peak.parameters)[0] / total
        if all(abs(height - other) > _SAME for other in kept):
            kept[height] = peak
    return list(kept.values())


def _refine(
    likelihood: Likelihood, guide: Likelihood, start: Floats, total: float, sd_floor: float
) -> Peak:
    """Climb in coordinates in which `guide` curves equally, which takes far fewer steps."""
    size = len(start) // 2
    free = size if sd_floor == 1 else 2 * size
    slope, nudges = guide(start)[1], 1e-6 * np.eye(free, 2 * size)
    curvature = np.array([slope - guide(start + nudge)[1] for nudge in nudges])[:, :free] * 1e6
    rates, modes = np.linalg.eigh((curvature + curvature.T) / (2 * total))
    axes = (
        np.eye(2 * size, free)
        @ modes
        / np.sqrt(np.abs(rates) + 1e-3 * np.median(np.abs(rates)) + 1e-6)
    )

    def point(steps: Floats) -> tuple[Floats, Bools]:
        """The parameters, and which of them are within their bounds."""
        wanted = start + axes @ steps
        top = wanted[size:].max()
        kept = wanted.clip(np.repeat([-6 * size, top + np.log(sd_floor)], size), 6 * size)
        return kept, kept == wanted

    def cost(steps: Floats) -> tuple[float, Floats]:
        parameters, inside = point(steps)
        value, gradient = likelihood(parameters)
        return -value / total, -(gradient * inside) @ axes / total

    options = {"ftol": 1e-10, "maxiter": 200, "maxcor": 50}
    steps, converged = _descend(cost, np.zeros(free), None, options)
    return Peak(point(steps)[0], converged)


def compare(first: Fit, second: Fit) -> tuple[float, int, float]:
    """The likelihood-ratio test of PRO-1 against PRO-2: χ², degrees of freedom and p.

    It takes the counts for independent observations.

    Parameters
    ----------
    first, second : Fit
        Full-order fits of PRO-1 and of PRO-2 to the same data.

    Returns
    -------
    tuple
        χ², the degrees of freedom and p.

    Examples
    --------
    >>> data = otpop.pro.Orderings(["abc", "abc", "bac", "acb", "cba"])
    >>> otpop.pro.compare(otpop.pro.fit(data, 1), otpop.pro.fit(data, 2))[1]
    2
    """
    if {first.objective, second.objective} != {
        "full-order"
    } or second.parameters <= first.parameters:
        raise OtpopError("compare a full-order fit of PRO-1 with one of PRO-2")
    statistic = max(0.0, 2 * (second.log_likelihood - first.log_likelihood))
    added = second.parameters - first.parameters
    return statistic, added, float(chdtrc(added, statistic))
