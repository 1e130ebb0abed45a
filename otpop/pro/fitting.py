"""Fit PRO-1 or PRO-2 to orderings."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.sparse.csgraph import connected_components
from scipy.special import chdtrc, xlogy

from otpop.arrays import Floats
from otpop.errors import OtpopError, look_up
from otpop.pro import likelihoods
from otpop.pro.likelihoods import Likelihood
from otpop.pro.model import PRO
from otpop.pro.noise import FAMILIES
from otpop.pro.orderings import Orderings

#: The least standard deviation of PRO-2, as a share of the largest.
SD_FLOOR = 0.001
OBJECTIVES = ("full-order", "pairwise")


@dataclass(frozen=True)
class Fit:
    """A fitted model, whose means average 0 and whose largest standard deviation is 1.

    If any symbol is `at_floor`, or the means are `unbounded` because some symbols always precede
    the others, the likelihood has no maximum and the model only approaches its limit.
    """

    model: PRO
    objective: str
    log_likelihood: float
    deviance: float  # twice the log-likelihood lost against the observed frequencies themselves
    divergence: float  # the same in nats an ordering, or a pair
    parameters: int
    at_floor: tuple[str, ...]
    unbounded: bool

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
    starts: int | None = None,
    sd_floor: float = SD_FLOOR,
    seed: int = 1,
) -> Fit:
    """Maximise the `"full-order"` or the `"pairwise"` likelihood.

    PRO-1's is concave. PRO-2's is not, so it is the best of several `starts`: by default 12 for up
    to 8 symbols, and 3 for more.
    """
    if model not in (1, 2) or not 0 < sd_floor < 1:
        raise OtpopError("the model is 1 or 2, and the floor is between 0 and 1")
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

    best = climb(likelihood, np.zeros(2 * size), total, sd_floor=1)
    if model == 2:
        rng = np.random.default_rng(seed)
        shakes = rng.normal(size=(starts or (12 if size <= 8 else 3), 2 * size))
        shakes[0] = 0
        origins = (
            np.repeat([0.3, 0], size) * best
            + np.repeat([0, -1.2], size)
            + shakes * np.repeat([0.1, 1], size)
        )
        best = max(
            (climb(likelihood, each, total, sd_floor) for each in origins),
            key=lambda x: likelihood(x)[0],
        )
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
    )


def climb(
    likelihood: Likelihood, start: Floats, total: float, sd_floor: float, precision: float = 1e-13
) -> Floats:
    """The nearest peak with every standard deviation between `sd_floor` and 1."""

    def cost(parameters: Floats) -> tuple[float, Floats]:
        value, gradient = likelihood(parameters)
        return -value / total, -gradient / total

    size = len(start) // 2
    low, high = np.repeat([-6 * size, np.log(sd_floor)], size), np.repeat([6 * size, 0], size)
    options = {"ftol": precision, "gtol": 1e-9, "maxiter": 500, "maxcor": 30}
    found = minimize(
        cost,
        start.clip(low, high),
        jac=True,
        method="L-BFGS-B",
        bounds=Bounds(low, high),
        options=options,
    )
    return np.asarray(found.x)


def compare(first: Fit, second: Fit) -> tuple[float, int, float]:
    """The likelihood-ratio test of PRO-1 against PRO-2: χ², degrees of freedom and p.

    It takes the counts for independent observations.
    """
    if {first.objective, second.objective} != {
        "full-order"
    } or second.parameters <= first.parameters:
        raise OtpopError("compare a full-order fit of PRO-1 with one of PRO-2")
    statistic = max(0.0, 2 * (second.log_likelihood - first.log_likelihood))
    added = second.parameters - first.parameters
    return statistic, added, float(chdtrc(added, statistic))
