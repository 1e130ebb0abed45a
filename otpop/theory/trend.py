"""Log-linear models of counts by cell, with variances that allow for dependent tokens."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from otpop.arrays import Floats, Ints
from otpop.theory.regularity import row_space

_STEPS = 100  # of Newton's method, at most
_FLAT = 1e-6  # tokens' worth of information, below which the data do not fix a direction


@dataclass(frozen=True, eq=False)
class CellFit:
    """A MaxEnt fit. `features` are by cell, outcome and parameter, and `counts` by the first two.

    The features are negated violations, in a basis of the directions that change a probability.
    """

    features: Floats
    counts: Floats
    basis: Floats  # by given feature and parameter
    parameters: Floats

    @classmethod
    def of(cls, features: Floats, counts: Floats) -> "CellFit":
        """By maximum likelihood. Where that has no peak, parameters end large but finite."""
        differences = features - features[:, :1]
        flat = differences[counts.any(axis=1)].reshape(-1, features.shape[-1])
        basis = row_space(flat.T @ flat)
        fit = cls(differences @ basis, counts, basis, np.zeros(basis.shape[1]))
        for _ in range(_STEPS):
            information = fit.information(counts) + 1e-12 * np.eye(basis.shape[1])
            step, before = np.linalg.solve(information, fit.score(counts)), fit
            for share in 0.5 ** np.arange(30):
                fit = cls(fit.features, counts, basis, before.parameters + share * step)
                if fit.log_likelihood >= before.log_likelihood:
                    break
            if fit.log_likelihood - before.log_likelihood < 1e-10:
                break
        return fit

    @property
    def probabilities(self) -> Floats:
        """By cell and outcome."""
        return np.asarray(softmax(self.features @ self.parameters, axis=1))

    @property
    def log_likelihood(self) -> float:
        """Σ ln P over the tokens."""
        return float((self.counts * np.log(self.probabilities.clip(1e-300))).sum())

    @property
    def spare(self) -> int:
        """The residual degrees of freedom."""
        cells = int(self.counts.any(axis=1).sum())
        return int(cells * (self.counts.shape[1] - 1) - len(self.parameters))

    @property
    def dispersion(self) -> float:
        """Pearson's χ² over its degrees of freedom, if it has any: 1 for independent tokens."""
        expected = self.counts.sum(axis=1, keepdims=True) * self.probabilities
        chi_squared = ((self.counts - expected) ** 2 / expected.clip(1e-12)).sum()
        return float(chi_squared / self.spare) if self.spare > 0 else np.nan

    def score(self, counts: Floats, cells: Ints | slice = slice(None)) -> Floats:
        """The gradient of the log-likelihood of these counts in some cells."""
        features, p = self._at(cells)
        residuals = counts - counts.sum(axis=1, keepdims=True) * p
        return np.asarray(np.einsum("co,cok->k", residuals, features))

    def information(self, counts: Floats, cells: Ints | slice = slice(None)) -> Floats:
        """Minus its Hessian."""
        features, p = self._at(cells)
        centred = features - np.einsum("co,cok->ck", p, features)[:, None]
        scaled = centred * np.sqrt(counts.sum(axis=1, keepdims=True) * p)[..., None]
        flat = scaled.reshape(-1, features.shape[-1])
        return np.asarray(flat.T @ flat)

    def covariance(self) -> Floats:
        """That of the parameters, if tokens were independent."""
        return _inverse(self.information(self.counts))

    def clustered_covariance(self, counts: Floats, cells: Ints, clusters: Ints) -> Floats:
        """The jackknife over clusters, each left out by one step of Newton's method.

        The arguments split `self.counts` into rows, each of one cell and one cluster. It is the
        estimator CR3, which stays cautious with few clusters (MacKinnon, Nielsen and Webb 2023).
        """
        whole, order = self.information(self.counts), np.argsort(clusters, kind="stable")
        shifts = np.array(
            [
                _inverse(whole - self.information(counts[own], cells[own]))
                @ self.score(counts[own], cells[own])
                for own in np.split(order, np.flatnonzero(np.diff(clusters[order])) + 1)
            ]
        )
        return np.asarray(shifts.T @ shifts * (len(shifts) - 1) / len(shifts))

    def _at(self, cells: Ints | slice) -> tuple[Floats, Floats]:
        features = self.features[cells]
        return features, softmax(features @ self.parameters, axis=1)


def _inverse(information: Floats) -> Floats:
    values, vectors = np.linalg.eigh(information)
    return np.asarray(vectors / values.clip(_FLAT) @ vectors.T)
