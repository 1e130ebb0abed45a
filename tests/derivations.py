"""Reference values by brute force, with no code of otpop's."""

import itertools

import numpy as np
from scipy import sparse, stats
from scipy.integrate import cumulative_simpson
from scipy.sparse.linalg import spsolve
from scipy.special import expit


def order_probability(means, sds, points=100_001):
    """P(x₁ > x₂ > …) for independent normals, by integrating from the lowest up on a fine grid."""
    x, dx = np.linspace(min(means) - 9 * max(sds), max(means) + 9 * max(sds), points, retstep=True)
    below = np.ones(points)  # the chance that the later ones are in order, and all below x
    for mean, sd in zip(means[::-1], sds[::-1], strict=True):
        below = cumulative_simpson(stats.norm.pdf(x, mean, sd) * below, dx=dx, initial=0)
    return below[-1]


def stochastic_ot(violations, ranking, noise):
    """Each candidate's probability: the sum over all orders of the constraints in which it wins."""
    violations, ranking = np.array(violations), np.array(ranking, float)
    sds, shares = np.broadcast_to(noise, len(ranking)), np.zeros(len(violations))
    for order in map(list, itertools.permutations(range(len(ranking)))):
        profiles = list(map(tuple, violations[:, order]))
        wins = np.array([profile == min(profiles) for profile in profiles])
        shares += wins / wins.sum() * order_probability(ranking[order], sds[order], 10_001)
    return shares


def birth_and_death(up, down):
    """The stationary law of a walk with these chances of a step, from its detailed balance."""
    logs = np.concatenate([[0], np.cumsum(np.log(up[:-1]) - np.log(down[1:]))])
    law = np.exp(logs - logs.max())
    return law / law.sum()


def chain_of_learners(first, step, tokens, generations, bias=0):
    """The log-odds θ of two candidates, and their law in each generation of a chain.

    A learner starts at θ = 0. Hearing the first candidate with the chance p, it steps up with the
    chance p (1 − σ(θ)) and down with (1 − p) σ(θ). The first teacher has the log-odds `first`.
    Every later teacher speaks with its own log-odds plus `bias`.
    """
    odds = step * np.arange(-80, 81)
    p, own = expit(np.append(odds + bias, first))[:, None], expit(odds)
    learned = np.tile(odds == 0, (len(p), 1)).astype(float)  # a row for each teacher
    for _ in range(tokens):
        up, down = learned * p * (1 - own), learned * (1 - p) * own
        learned += np.roll(up, 1, axis=1) + np.roll(down, -1, axis=1) - up - down
    laws = [learned[-1]]
    while len(laws) < generations:
        laws.append(laws[-1] @ learned[:-1])
    return odds, np.array(laws)


def cancelling_learner(violations, shares, plasticity, size=150):
    """The stationary mean of two MaxEnt weights whose updates are dropped if either goes below 0.

    Each weight is a whole number and a half of steps.
    """
    steps = np.array(list(itertools.product(range(size), repeat=2)))
    weights = (steps + 0.5) * plasticity
    odds = np.exp(-weights @ violations.T)
    own, moves = odds / odds.sum(axis=1, keepdims=True), sparse.csr_array((size**2, size**2))
    for produced, heard in itertools.permutations(range(len(shares)), 2):
        after = steps + (violations[produced] - violations[heard]).astype(int)
        kept = np.flatnonzero(((after >= 0) & (after < size)).all(axis=1))
        places = after[kept] @ [size, 1], kept
        moves += sparse.csr_array((own[kept, produced] * shares[heard], places), moves.shape)
    # What flows into each state equals what flows out. One state is fixed, to set the scale.
    balance, fixed = (moves - sparse.diags_array(moves.sum(axis=0))).tolil(), 5 * size + 1
    balance[fixed] = np.arange(size**2) == fixed
    balance[0, 0] = balance[-1, -1] = 1  # no update leads to or from these two corners
    law = spsolve(balance.tocsc(), (np.arange(size**2) == fixed).astype(float))
    return law @ weights / law.sum()
