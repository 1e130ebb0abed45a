"""Output probabilities against brute force and reference values."""

import itertools

import numpy as np
from hypothesis import given
from support import make_tableaux, violation_tables

from otpop.grammar.kernels import Evaluator
from otpop.grammar.languages import Languages
from otpop.jit.streams import derive


def language(violations, kernel, ranking, noise=None, effort=10**6):
    tableaux = make_tableaux([violations])
    languages = Languages(tableaux, Evaluator.of(tableaux, kernel, noise), effort, 100_000)
    return [each[0] for each in languages([ranking], derive(1))]


@given(violation_tables(candidates=11, least=-2))
def test_maxent_is_the_gibbs_distribution(violations):
    ranking = np.linspace(-1, 2, violations.shape[1])
    odds = np.exp(-violations @ ranking)
    np.testing.assert_allclose(language(violations, "maxent", ranking)[0], odds / odds.sum())


def test_huge_weights_neither_overflow_nor_give_nan():
    assert list(language([[1, 0], [0, 1], [1, 0]], "maxent", [-1e12, 1e12])[0]) == [0.5, 0, 0.5]


@given(violation_tables(candidates=7))
def test_equally_ranked_stochastic_ot_makes_every_order_equally_likely(violations):
    orders = list(itertools.permutations(range(violations.shape[1])))
    expected = np.zeros(len(violations))
    for order in orders:
        profiles = [tuple(row) for row in violations[:, order]]
        winners = np.array([profile == min(profiles) for profile in profiles])
        expected += winners / winners.sum() / len(orders)
    found, _ = language(violations, "stochastic-ot", [100] * violations.shape[1])
    np.testing.assert_allclose(found, expected, atol=1e-9)
