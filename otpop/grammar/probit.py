"""Exact probabilities under noise on linear weights, for tableaux with few distinct candidates.

The penalty differences between candidates are then jointly normal. Noisy HG needs a normal cdf for
two candidates and a bivariate one for three. Noisy MaxEnt with two needs one smooth integral.
"""

import numpy as np
from scipy.special import expit, ndtr, owens_t

from otpop.arrays import Floats
from otpop.grammar.decisions import gibbs
from otpop.grammar.kernels import Evaluator

_STEP = 0.5  # of the trapezoid rule, whose error on these integrands is below 1e-15
_LOGISTIC, _NORMAL = np.arange(-34, 34.1, _STEP), np.arange(-8, 8.1, _STEP)


def applies(evaluator: Evaluator, violations: Floats) -> bool:
    """Whether `probabilities` can be used for this tableau."""
    most = 2 if evaluator.kernel.decide is gibbs else 3
    if not (evaluator.kernel.linear and evaluator.noise.all()):
        most = 1
    return bool(evaluator.noise.any()) and len(np.unique(violations, axis=0)) <= most


def probabilities(evaluator: Evaluator, violations: Floats, rankings: Floats) -> Floats:
    """Each candidate's probability under each ranking. Identical candidates share equally."""
    profiles, which, copies = np.unique(violations, axis=0, return_inverse=True, return_counts=True)
    if len(profiles) == 1:
        return np.full((len(rankings), len(violations)), 1 / len(violations))
    shares = np.empty((len(rankings), len(profiles)))
    for winner, profile in enumerate(profiles):
        excess = np.delete(profiles, winner, axis=0) - profile
        leads = np.einsum("ak,rk->ra", rankings, excess)
        covariance = (excess * evaluator.noise**2) @ excess.T
        sds = np.sqrt(covariance.diagonal())
        if evaluator.kernel.decide is gibbs:
            odds = leads[0] / evaluator.temperature + np.log(copies[winner] / copies[1 - winner])
            shares[:, winner] = _logistic_normal(odds, sds[0] / evaluator.temperature)
        elif len(sds) == 1:
            shares[:, winner] = ndtr(leads[0] / sds[0])
        else:
            h, k = leads / sds[:, None]
            shares[:, winner] = _bivariate(h, k, covariance[0, 1] / sds.prod())
    return (shares / copies).take(which, axis=1).clip(0, 1)


def _logistic_normal(means: Floats, sd: float) -> Floats:
    """E σ(mean + sd Z), integrated over the narrower of the normal and the logistic variable."""
    if sd < 1:
        terms = (
            expit(means[:, None] + sd * _NORMAL) * np.exp(-(_NORMAL**2) / 2) / np.sqrt(2 * np.pi)
        )
    else:
        terms = ndtr((means[:, None] - _LOGISTIC) / sd) * expit(_LOGISTIC) * expit(-_LOGISTIC)
    return np.asarray(terms.sum(axis=1) * _STEP)


def _bivariate(h: Floats, k: Floats, correlation: float) -> Floats:
    """P(X < h, Y < k) for standard normals, by Owen's (1956) T function."""
    if abs(correlation) > 1 - 1e-14:
        return np.asarray(
            ndtr(np.minimum(h, k)) if correlation > 0 else (ndtr(h) - ndtr(-k)).clip(0)
        )
    h, k = (np.where(np.abs(each) < 1e-100, 1e-100, each) for each in (h, k))
    root = np.sqrt(1 - correlation**2)
    wedges = sum(owens_t(a, (b - correlation * a) / (a * root)) for a, b in ((h, k), (k, h)))
    return np.asarray((ndtr(h) + ndtr(k) - (h * k < 0)) / 2 - wedges)
