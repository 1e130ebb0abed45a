"""The two objectives. Each maps means and log sds to a log-likelihood and its gradient."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import log_ndtr

from otpop.arrays import Floats
from otpop.pro.integration import Scale
from otpop.pro.model import by_length
from otpop.pro.noise import FAMILIES, Family

Likelihood = Callable[[Floats], tuple[float, Floats]]


def full_order(orders: Sequence[Sequence[int]], counts: Floats, family: Family) -> Likelihood:
    """Σ count × ln P(order)."""
    tables, longest = by_length(orders), max(map(len, orders))

    def likelihood(parameters: Floats) -> tuple[float, Floats]:
        means, log_sds = parameters.reshape(2, -1)
        scale = Scale(means, np.exp(log_sds), family, longest)
        scores = [scale.score(table, counts[places]) for places, table in tables]
        return sum(value for value, _ in scores), sum((g for _, g in scores), 0 * parameters)

    return likelihood


def pairwise(precedence: Floats, family: Family) -> Likelihood:
    """Σ count × ln P(a before b), as if the pairs were independent."""
    if family is not FAMILIES["gaussian"]:
        return full_order(np.argwhere(precedence).tolist(), precedence[precedence > 0], family)

    def likelihood(parameters: Floats) -> tuple[float, Floats]:
        means, log_sds = parameters.reshape(2, -1)
        variances = np.exp(2 * log_sds)
        spreads = np.sqrt(np.add.outer(variances, variances))
        z = np.subtract.outer(means, means) / spreads
        logs = log_ndtr(z)
        pulls = precedence * np.exp(-(z**2) / 2 - logs) / (np.sqrt(2 * np.pi) * spreads)
        widening = -pulls * z / spreads
        by_sd = variances * (widening + widening.T).sum(axis=1)
        return float((precedence * logs).sum()), np.concatenate(
            [(pulls - pulls.T).sum(axis=1), by_sd]
        )

    return likelihood
