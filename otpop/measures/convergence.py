"""Distances between languages, and between distributions of rankings.

A language is a probability for each candidate given its input, on the last axis. `shares` says
how often each input is used.
"""

import numpy as np
from scipy.special import rel_entr

from otpop.arrays import Floats
from otpop.grammar.kernels import Evaluator
from otpop.grammar.tableaux import Tableaux

#: A divergence counts no probability as less than this, so that it stays finite when a grammar
#: cannot produce a form at all. Each such token then costs about 14 nats.
LEAST_PROBABILITY = 1e-6


def divergence(tableaux: Tableaux, shares: Floats, target: Floats, language: Floats) -> Floats:
    """Kullback–Leibler divergence of `language` from `target`, in nats a token."""
    floor = np.minimum(target, LEAST_PROBABILITY)
    terms = tableaux.totals(rel_entr(target, np.maximum(language, floor)))
    return np.asarray((terms * shares).sum(axis=-1).clip(0))


def distance(tableaux: Tableaux, shares: Floats, one: Floats, other: Floats) -> Floats:
    """Total variation distance: the share of tokens on which two languages must differ."""
    return np.asarray((tableaux.totals(np.abs(one - other)) * shares).sum(axis=-1) / 2)


def shortfall(
    tableaux: Tableaux, shares: Floats, newborn: Floats, teachers: Floats, language: Floats
) -> Floats:
    """The share of the way from a newborn's language to the teachers' that is still to go.

    When learning is complete, learners scatter evenly about their teachers and its mean is 0.
    """
    way = (newborn - teachers) * shares[tableaux.tableau_of]
    whole = (way * (newborn - teachers)).sum(axis=-1)
    left = (way * (language - teachers)).sum(axis=-1)
    return np.asarray(np.where(whole > 1e-12, left / np.maximum(whole, 1e-12), 0.0))


def identifiable(tableaux: Tableaux, evaluator: Evaluator) -> Floats:
    """The projector that removes from a ranking the directions that change no probability."""
    differences = tableaux.distinct[0].differences
    if evaluator.kernel.weighted:
        directions = differences.T @ differences
    else:  # only the gaps between constraints that meet in a tableau matter
        meet = tableaux.distinct[0].totals(np.abs(differences).T) > 0
        linked = meet.astype(float) @ meet.T
        directions = np.diag(linked.sum(axis=1)) - linked
    values, vectors = np.linalg.eigh(directions)
    basis = vectors[:, values > 1e-10 * values.max()]
    return np.asarray(basis @ basis.T)


def ranking_shift(before: Floats, after: Floats) -> Floats:
    """Wasserstein distance between two equal samples of rankings, averaged over constraints.

    The last two axes are agent and constraint.
    """
    gaps = np.abs(np.sort(before, axis=-2) - np.sort(after, axis=-2))
    return np.asarray(gaps.mean(axis=(-2, -1)))
