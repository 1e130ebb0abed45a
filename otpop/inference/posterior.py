"""The posterior of the unknowns, given an emulator and the counts.

A cell's log-odds are the model's, plus drift, plus normal noise of its own: the overdispersion of
the sources. Its counts are multinomial. Drift and noise are integrated out by Laplace's method.
"""

from typing import NamedTuple

import emcee
import numpy as np
from scipy.linalg import block_diag
from scipy.special import logsumexp

from otpop.analysis.history import Observations
from otpop.arrays import Floats
from otpop.inference.emulator import Emulator
from otpop.inference.unknowns import Unknowns

#: The scale of the half-normal prior on the sd of that noise, in log-odds.
OVERDISPERSION_SD = 0.5
_RANK = 16  # directions of drift that are followed; the rest counts as each cell's own
_EVIDENCE_DRAWS, _TAILS = 8000, 6  # of a t distribution with so many degrees of freedom


class Draws(NamedTuple):
    """By step and walker."""

    points: Floats
    log_densities: Floats


class Posterior:
    """A point has the unknowns and then the overdispersion. It is most exact near `reference`."""

    def __init__(
        self, unknowns: Unknowns, seen: Observations, emulator: Emulator, reference: Floats
    ) -> None:
        self._unknowns, self._emulator = unknowns, emulator
        logs = _likeliest_rates(
            seen, emulator, unknowns.smoothed(reference[None, :-1]), reference[-1]
        )
        rates, tokens = seen.rates(logs), seen.counts.sum(axis=1)
        # In these directions each cell's log-likelihood is a sum of parabolas: as if there were
        # one normal measurement in each.
        curvatures, directions = np.linalg.eigh(_information(rates, tokens))
        real = np.arange(rates.shape[1])[::-1] < seen.real.sum(axis=1, keepdims=True) - 1
        self._rotation = block_diag(*directions)[:, real.ravel()]
        precisions = curvatures[real].clip(1e-12)
        slopes = (seen.counts - tokens[:, None] * rates).ravel() @ self._rotation
        self._measured, self._variances = (
            logs.ravel() @ self._rotation + slopes / precisions,
            1 / precisions,
        )
        at_reference = (seen.counts * np.log(rates.clip(1e-300))).sum()
        self._constant = at_reference + (slopes**2 / precisions - np.log(precisions)).sum() / 2

        drift = self._rotation.T @ emulator.covariance @ self._rotation
        values, vectors = np.linalg.eigh(drift)
        self._shared = (vectors * np.sqrt(values.clip(0)))[:, -_RANK:]
        self._own = (drift.diagonal() - (self._shared**2).sum(axis=1)).clip(0)

    def log_density(self, points: Floats) -> Floats:
        """The log of the prior times the likelihood."""
        unknown, noise = points[:, :-1], points[:, -1]
        prior = self._unknowns.log_prior(unknown) - (noise / OVERDISPERSION_SD) ** 2 / 2
        prior += np.log((2 / np.pi) ** 0.5 / OVERDISPERSION_SD)
        smooth = self._unknowns.smoothed(unknown)
        scale = self._emulator.scale(smooth)[:, None]
        gaps = self._measured - self._emulator.mean(smooth) @ self._rotation
        own = self._variances + noise[:, None] ** 2 / 2 + scale * self._own
        # The normal density with the covariance diag(own) + shared sharedᵀ, by Woodbury's identity.
        shared = self._shared * np.sqrt(scale / own)[..., None]
        inner = np.eye(shared.shape[-1]) + shared.swapaxes(1, 2) @ shared
        scaled = gaps / np.sqrt(own)
        along = (scaled[:, None] @ shared)[:, 0]
        explained = (along * np.linalg.solve(inner, along[..., None])[..., 0]).sum(axis=1)
        distance = (scaled**2).sum(axis=1) - explained
        volume = np.log(own).sum(axis=1) + np.linalg.slogdet(inner)[1]
        found = prior + self._constant - (distance + volume) / 2
        return np.where((noise >= 0) & self._emulator.covers(smooth), found, -np.inf)

    def sample(self, candidates: Floats, steps: int, rng: np.random.Generator) -> Draws:
        """Run emcee's ensemble from the best candidates, for so many steps after it has settled."""
        size = candidates.shape[1]
        walkers = max(48, 4 * size)
        moves = emcee.moves.DEMove()
        sampler = emcee.EnsembleSampler(
            walkers, size, self.log_density, moves=moves, vectorize=True
        )
        points = candidates[np.argsort(-self.log_density(candidates), kind="stable")[:walkers]]
        generator = np.random.RandomState(rng.integers(2**32))
        for length in (10 * size + 40, 10 * size + 40, steps):
            sampler.reset()
            state = emcee.State(points, random_state=generator.get_state())
            state = sampler.run_mcmc(state, length, skip_initial_state_check=True)
            generator.set_state(state.random_state)
            points, densities = state.coords.copy(), state.log_prob
            # A walker that is still far out would take long to come in, so it joins another.
            is_lost = ~(densities > np.median(densities) - 2 * size - 5)
            points[is_lost] = points[rng.choice(np.flatnonzero(~is_lost), is_lost.sum())]
        return Draws(sampler.get_chain(), sampler.get_log_prob())

    def log_evidence(self, points: Floats, rng: np.random.Generator) -> float:
        """The log of the density's integral, by importance sampling around draws from it."""
        from scipy.stats import multivariate_t

        shape = np.atleast_2d(np.cov(points.T))
        proposal = multivariate_t(points.mean(axis=0), shape, _TAILS, allow_singular=True, seed=rng)
        drawn = proposal.rvs(_EVIDENCE_DRAWS).reshape(_EVIDENCE_DRAWS, -1)
        densities = np.concatenate(list(map(self.log_density, np.array_split(drawn, 40))))
        return float(logsumexp(densities - proposal.logpdf(drawn)) - np.log(_EVIDENCE_DRAWS))


def _information(rates: Floats, tokens: Floats) -> Floats:
    """Minus the Hessian of each cell's log-likelihood, in the logs of its rates."""
    spread = rates[:, :, None] * (np.eye(rates.shape[1]) - rates[:, None, :])
    return np.asarray(tokens[:, None, None] * spread)


def _likeliest_rates(seen: Observations, emulator: Emulator, point: Floats, noise: float) -> Floats:
    """The logs of the cells' rates that are most probable, given one point and the counts."""
    mean, tokens = emulator.mean(point)[0], seen.counts.sum(axis=1)
    prior = emulator.scale(point) * emulator.covariance + noise**2 / 2 * np.eye(len(mean))
    logs = mean
    for _ in range(50):
        rates = seen.rates(logs.reshape(seen.counts.shape))
        information = block_diag(*_information(rates, tokens))
        pull = information @ (logs - mean) + (seen.counts - tokens[:, None] * rates).ravel()
        step = mean + prior @ np.linalg.solve(np.eye(len(mean)) + information @ prior, pull) - logs
        logs = logs + step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-4:
            break
    return np.asarray(logs).reshape(seen.counts.shape)
