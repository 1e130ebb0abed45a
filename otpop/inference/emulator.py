"""What runs of the model give at the dates of a history, as a normal distribution.

Its mean is a quadratic in the unknowns, fitted to runs. What the runs leave over is drift, with a
covariance whose size may depend on the unknowns. This is a synthetic likelihood (Wood 2010).
"""

import numpy as np

from otpop.arrays import Bools, Floats

_RUNS_A_TERM = 6  # below which the products of two unknowns are left out


class Emulator:
    """Fitted to the `outcomes` of runs at some `points`, a row each."""

    def __init__(self, points: Floats, outcomes: Floats) -> None:
        runs, size = points.shape
        self._centre = points.mean(axis=0)
        values, vectors = np.linalg.eigh(np.atleast_2d(np.cov(points.T)) if size else np.eye(0))
        self._whitening = vectors / np.sqrt(values.clip(1e-12))
        self._reach = (self._whitened(points) ** 2).sum(axis=1).max() * 1.2
        pairs = np.triu_indices(size)
        self._pairs = pairs if _RUNS_A_TERM * len(pairs[0]) < runs else np.diag_indices(size)
        terms, self._growth = self._terms(points), np.zeros(size)
        for _ in range(3):  # runs with more drift count for less
            weights = self.scale(points)[:, None] ** -0.5
            self._coefficients = np.linalg.lstsq(terms * weights, outcomes * weights)[0]
            residuals = outcomes - terms @ self._coefficients
            sizes = np.log((residuals**2).mean(axis=1) + 1e-12)
            self._growth = np.linalg.lstsq(terms[:, : size + 1], sizes)[0][1:]
        residuals /= np.sqrt(self.scale(points))[:, None]
        # The error of the fitted mean is counted as further drift.
        inflation = (1 + terms.shape[1] / runs) / (runs - terms.shape[1])
        #: That of the outcomes, where the `scale` is 1.
        self.covariance = residuals.T @ residuals * inflation

    def mean(self, points: Floats) -> Floats:
        """The expected outcomes."""
        return np.asarray(self._terms(points) @ self._coefficients)

    def scale(self, points: Floats) -> Floats:
        """The factor of the covariance."""
        return np.asarray(np.exp((self._whitened(points) @ self._growth).clip(-20, 20)))

    def covers(self, points: Floats, share: float = 1) -> Bools:
        """Whether they lie among the runs, or within a share of their squared reach."""
        return np.asarray((self._whitened(points) ** 2).sum(axis=1) <= share * self._reach)

    def _whitened(self, points: Floats) -> Floats:
        return np.asarray((points - self._centre) @ self._whitening)

    def _terms(self, points: Floats) -> Floats:
        own, (first, second) = self._whitened(points), self._pairs
        return np.column_stack([np.ones(len(own)), own, own[:, first] * own[:, second]])
