"""How a population orders its constraints.

An ordering is one speaker's noisy ranking values, sorted. Without noise it is just the order of the
speaker's values or weights, with ties broken at random.
"""

from typing import Any

import numpy as np
from scipy.special import entr, ndtr, ndtri

from otpop.arrays import Bools, Floats
from otpop.jit.streams import Key, derive, uniform
from otpop.pro import likelihoods
from otpop.pro.fitting import SD_FLOOR, climb
from otpop.pro.noise import FAMILIES

KEPT = 8  # most probable orders
_DRAWS = 2000  # orderings, shared among the speakers
_JITTER = 1e-9  # noise that breaks ties, and no other order


def identified_pairs(projector: Floats) -> Bools:
    """Whether the gap between two constraints lies wholly in the identifiable directions."""
    kept = np.add.outer(projector.diagonal(), projector.diagonal()) - 2 * projector
    return np.asarray(kept > 2 - 1e-8)


def measure_orderings(rankings: Floats, noise: Floats, keys: Key) -> dict[str, Any]:
    """The record of these speakers, each of whom has a row of rankings and of noise."""
    count, size = rankings.shape
    sds = np.maximum(noise, _JITTER)
    gaps = rankings[:, :, None] - rankings[:, None]
    dominance = ndtr(gaps / np.hypot(sds[:, :, None], sds[:, None])).mean(axis=0)

    draws = np.arange(max(1, _DRAWS // count))[:, None, None]
    values = rankings + sds * ndtri(uniform(derive(keys[:, None], draws, np.arange(size))))
    drawn = np.argsort(-values).astype(np.int16).reshape(-1, size)
    _, first, counts = np.unique(drawn.view(f"V{2 * size}"), return_index=True, return_counts=True)
    top = np.argsort(-counts, kind="stable")[:KEPT]
    orders, shares = np.full((KEPT, size), -1, np.int16), np.zeros(KEPT)
    orders[: len(top)], shares[: len(top)] = drawn[first[top]], counts[top] / len(drawn)

    between, within = rankings.var(axis=0), (noise**2).mean(axis=0)
    fits = [_fit(dominance, rankings.mean(axis=0), between + within, model) for model in (1, 2)]
    return {
        "dominance": dominance,
        "pro_mean": np.array([means for means, _ in fits]),
        "pro_sd": np.array([sds for _, sds in fits]),
        "likely_order": orders,
        "likely_order_share": shares,
        "order_entropy": entr(counts / len(drawn)).sum(),
        "speaker_variance": between,
        "noise_variance": within,
    }


def _fit(dominance: Floats, means: Floats, variances: Floats, model: int) -> tuple[Floats, Floats]:
    """The pairwise fit nearest to these moments, with their centre and mean variance."""
    size, spread = len(means), np.sqrt(variances.mean())
    if size < 2 or spread < _JITTER:  # every speaker has one order, which only sds of 0 give
        return means, np.zeros(size)
    sds = np.sqrt(variances).clip(spread * SD_FLOOR) if model == 2 else np.full(size, spread)
    unit = sds.max() * model  # which leaves PRO-2's sds room to grow
    start = np.concatenate([(means - means.mean()) / unit, np.log(sds / unit)])
    likelihood = likelihoods.pairwise(dominance * (1 - np.eye(size)), FAMILIES["gaussian"])
    found = climb(likelihood, start, size * (size - 1) / 2, SD_FLOOR if model == 2 else 1, 1e-7)
    sds = np.exp(found[size:])
    unit = spread / np.sqrt((sds**2).mean())
    return means.mean() + (found[:size] - found[:size].mean()) * unit, sds * unit
