"""The probability of a whole order, by one running integral for each of its symbols.

Let g₀ = 1, and g_j(x) be the chance that the first j symbols lie in order above x. Then g_j is the
integral from above of f_j g_{j-1}, and the order's probability is g_N(-∞). The same recursion from
the other end gives the gradient. Each g is rescaled, so that very improbable orders keep their
relative accuracy.
"""

from typing import Any

import numpy as np

from otpop.arrays import Floats, Ints
from otpop.pro.noise import Family
from otpop.quadrature import NODES, ORDER, PARTIAL, WEIGHTS

_TINY = 1e-300
_CROWD = 5
_CELLS = 60_000  # orders × nodes that are worked on at once, to stay in the processor's cache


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
        panels, rows = integrands.reshape(-1, ORDER), len(integrands)
        gains = (panels @ WEIGHTS).reshape(rows, -1)
        within = (panels @ PARTIAL).reshape(rows, -1, ORDER)
        passed = gains.cumsum(axis=1)
        within[:, 1:] += passed[:, :-1, None]
        totals = np.maximum(passed[:, -1], _TINY)
        within *= 1 / totals[:, None, None]
        return np.maximum(within, 0, out=within).reshape(rows, -1), totals

    def log_probabilities(self, orders: Ints) -> Floats:
        """For orders of equal length, given as rows of symbol numbers."""
        return np.concatenate([self._down(part)[1] for part in self._parts(orders)])

    def score(self, orders: Ints, counts: Floats) -> tuple[float, Floats]:
        """The log-likelihood, and its gradient in the means and then the log sds."""
        value, pressure = 0.0, np.zeros_like(self.densities)
        for part, weights in zip(self._parts(orders), self._parts(counts), strict=True):
            above, logs = self._down(part)
            value += float(weights @ logs)
            below = np.ones_like(above[0])
            for symbols, higher in zip(part.T[::-1], above[::-1], strict=True):
                densities, room = self.densities[symbols], higher * below
                chances = np.maximum((room * densities) @ self.weights, 1e-290)
                pressure += (
                    (np.arange(len(pressure))[:, None] == symbols) * (weights / chances) @ room
                )
                below = self.running((densities * below)[:, ::-1])[0][:, ::-1]
        slopes = pressure * self._family.slope(self._z) * self._units
        by_sd = -(slopes * self._z + pressure * self.densities) @ self.weights
        return float(value), np.concatenate([-slopes @ self.weights / self._sds, by_sd])

    def _parts(self, rows: Any) -> list[Any]:
        return np.array_split(rows, 1 + (len(rows) - 1) * len(self.weights) // _CELLS)

    def _down(self, orders: Ints) -> tuple[list[Floats], Floats]:
        above, logs = [np.ones((len(orders), len(self.weights)))], np.zeros(len(orders))
        for symbols in orders.T:
            g, totals = self.running(self.densities[symbols] * above[-1])
            above.append(g)
            logs += np.log(totals)
        return above[:-1], logs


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
