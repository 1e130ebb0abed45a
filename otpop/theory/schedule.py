"""The steps and the length of life with which a MaxEnt learner masters some tableaux.

Both rules were found by simulation. `benchmarks/neutrality.py` checks them.
"""

import functools
from typing import NamedTuple

import numpy as np

from otpop.grammar.tableaux import Tableaux
from otpop.learning.scales import usual_differences
from otpop.theory.fitting import fit
from otpop.theory.likelihood import Likelihood

_START, _POWER, _TOKENS = 4, 2, 150_000  # which suit most tableaux
_VARIABLE = 1e-3  # the variance of a constraint's violations, above which its outputs vary
_DOUBLINGS = 6  # of the start, at most
_DENSE = 4  # the overlap of constraints, above which tableaux are hard at any size of step
_LARGE, _NOISY = 16, 8  # a large start, and its product with the overlap that makes them hard too
_LONGER = 8  # times as long is a life with hard tableaux
_CELLS, _CONSTRAINTS = 200_000, 300  # beyond which a fit would keep the user waiting


class Needs(NamedTuple):
    """The `start` and `power` of an adaptive schedule, and the `tokens` in a life."""

    start: float = _START
    power: float = _POWER
    tokens: int = _TOKENS


@functools.lru_cache(16)
def needs(tableaux: Tableaux) -> Needs:
    """What it takes to come within a point or two of the best fit.

    The first steps should be about as large as the largest weight, or half of that where its
    outputs never vary. Larger steps must fade sooner. Where outputs do vary they make noise, the
    more so if many constraints overlap. Such hard tableaux get half the step and a longer life.
    """
    if not tableaux.frequencies.any():
        return Needs()
    if tableaux.has_hidden_structure:  # where large steps lock learners into wrong parses
        return Needs(start=1.5, power=1)
    if tableaux.violations.size > _CELLS or len(tableaux.constraints) > _CONSTRAINTS:
        is_categorical = np.isin(tableaux.observed, (0, 1)).all()
        return _doubled(2) if is_categorical else Needs()
    shares = tableaux.frequencies / tableaux.frequencies.sum()
    units = usual_differences(tableaux)
    # The prior keeps the weights of categorical data finite.
    weights = fit(tableaux.with_frequencies(shares * _TOKENS), sigma=3 / units).weights
    variances = Likelihood.of(tableaux.with_frequencies(shares)).curvatures(weights)
    variances = variances.clip(0) / units**2
    largest = (weights * units * np.where(variances > _VARIABLE, 1, 0.5)).max()
    doublings = min(round(np.log2(max(largest / _START, 1))), _DOUBLINGS)
    overlap = np.sqrt(variances).sum()  # which is about how many constraints each error moves
    start = _doubled(doublings).start
    if overlap > _DENSE or (start >= _LARGE and start * overlap > _NOISY):
        return _doubled(doublings - 1)._replace(tokens=_LONGER * _TOKENS)
    return _doubled(doublings)


def _doubled(times: int) -> Needs:
    return Needs(_START * 2.0**times, _POWER + times / 2)
