"""The probability of a whole order, by one running integral for each of its symbols.

Let g₀ = 1, and g_j(x) be the chance that the first j symbols lie in order above x. Then g_j is the
integral from above of f_j g_{j-1}, and the order's probability is g_N(-∞). The same recursion from
the other end gives the gradient. Each g is rescaled, so that very improbable orders keep their
relative accuracy.
"""

import numpy as np

from otpop.arrays import Floats, Ints
from otpop.jit.compiler import compiled, vectorisable
from otpop.pro.noise import Family
from otpop.quadrature import NODES, ORDER, PARTIAL, WEIGHTS

_TINY = 1e-300
_CROWD = 5
_NEGLIGIBLE = 1e-18  # a share of a sum that is lost in rounding


class Scale:
    """Quadrature nodes down the scale, and each symbol's density there times the panel's width."""

    def __init__(self, means: Floats, sds: Floats, family: Family, longest: int) -> None:
        edges = _panels(means, sds, family, longest)
        halves = np.repeat(-np.diff(edges) / 2, ORDER)
        nodes = np.repeat(edges[:-1], ORDER) - halves * np.tile(1 + NODES, len(edges) - 1)
        self._z, self._units = (nodes - means[:, None]) / sds[:, None], halves / sds[:, None]
        self._sds, self._family = sds, family
        self.densities = family.density(self._z) * self._units
        self.weights = np.tile(WEIGHTS, len(edges) - 1)

    def running(self, integrands: Floats) -> tuple[Floats, Floats]:
        """Each row's integral down to each node, as a share of its total; and the totals."""
        shares, ones = np.empty(integrands.shape), np.ones(len(self.weights))
        rows = zip(np.ascontiguousarray(integrands), shares, strict=True)
        return shares, np.array([_integrate(row, ones, share) for row, share in rows])

    def log_probabilities(self, orders: Ints) -> Floats:
        """For orders of equal length, given as rows of symbol numbers."""
        above = np.ones((orders.shape[1] + 1, len(self.weights)))
        return np.array([_descend(order, self.densities, above) for order in orders])

    def score(self, orders: Ints, counts: Floats) -> tuple[float, Floats]:
        """The log-likelihood, and its gradient in the means and then the log sds."""
        above = np.ones((orders.shape[1] + 1, len(self.weights)))
        upwards, below = self.densities[:, ::-1].copy(), np.empty((2, len(self.weights)))
        value, rising = 0.0, np.zeros_like(upwards)
        for order, count in zip(orders, counts.astype(float), strict=True):
            value += count * _descend(order, self.densities, above)
            _ascend(order, count, upwards, self.weights, above, below, rising)
        pressure = rising[:, ::-1]
        slopes = pressure * self._family.slope(self._z) * self._units
        by_sd = -(slopes * self._z + pressure * self.densities) @ self.weights
        return float(value), np.concatenate([-slopes @ self.weights / self._sds, by_sd])


@compiled
def _integrate(density: Floats, previous: Floats, shares: Floats) -> float:
    """Integrate density × previous. Return the total, and put its share so far in `shares`."""
    passed = 0.0
    for first in range(0, len(shares), ORDER):
        f, g, panel = density[first:], previous[first:], shares[first:]
        gain = 0.0
        for i in range(ORDER):
            gain += f[i] * g[i] * WEIGHTS[i]
        for j in range(ORDER):
            panel[j] = passed
        if gain > _NEGLIGIBLE * passed:  # in most panels the integral stays flat
            for j in range(ORDER):
                within = 0.0
                for i in range(ORDER):
                    within += f[i] * g[i] * PARTIAL[i, j]
                panel[j] += within
        passed += gain
    total = max(passed, _TINY)
    factor = 1 / total
    for node in range(len(shares)):
        shares[node] = max(shares[node] * factor, 0.0)
    return total


@compiled
def _descend(order: Ints, densities: Floats, chances: Floats) -> float:
    """Fill row j of `chances` with g_j, rescaled, and return the order's log-probability."""
    log_probability = 0.0
    for j in range(len(order)):
        log_probability += np.log(_integrate(densities[order[j]], chances[j], chances[j + 1]))
    return log_probability


@compiled
def _ascend(
    order: Ints,
    count: float,
    densities: Floats,
    weights: Floats,
    above: Floats,
    below: Floats,
    pressure: Floats,
) -> None:
    """Add to `pressure` the slope of count × ln P(order) in each symbol's density at each node.

    `above` is what `_descend` filled. The other arrays run from the bottom of the scale up, and
    `below` has two rows to work in.
    """
    lower, following = below[0], below[1]
    lower[:] = 1
    for j in range(len(order) - 1, -1, -1):
        symbol = order[j]
        _integrate(densities[symbol], lower, following)
        chance = _enclose(lower, above[j], densities[symbol], weights)
        factor, row = count / max(chance, 1e-290), pressure[symbol]
        for node in range(len(row)):
            row[node] += factor * lower[node]
        lower, following = following, lower


@vectorisable
def _enclose(lower: Floats, higher: Floats, density: Floats, weights: Floats) -> float:
    """Multiply `lower` by `higher`, which runs the other way; integrate that times `density`."""
    chance, last = 0.0, len(lower) - 1
    for node in range(len(lower)):
        lower[node] *= higher[np.uint64(last - node)]  # unsigned, to spare a test for negatives
        chance += lower[node] * density[node] * weights[node]
    return chance


def _panels(means: Floats, sds: Floats, family: Family, longest: int) -> Floats:
    """Edges from the top down: up to 2 sds apart within a symbol's reach, and wider beyond it."""
    reaches, width = family.reach * sds, min(2, 8 / np.sqrt(longest))
    edges, bottom = [(means + reaches).max()], (means - reaches).min()
    while edges[-1] > bottom:
        step = np.maximum(width * sds, (np.abs(edges[-1] - means) - reaches) / 2).min()
        # Rounding errors multiply if a panel is likely to hold many of an order's symbols.
        near = np.abs(edges[-1] - step / 2 - means) < 3 * sds
        crowded = near.sum() * longest / len(means) > _CROWD
        step = min(step, 2.5 * _CROWD / (near / sds).sum()) if crowded else step
        edges.append(min(edges[-1] - step, np.nextafter(edges[-1], -np.inf)))
    return np.unique([*edges, *(means + np.outer(family.kinks, sds)).ravel()])[::-1]
