"""Fischer's (2005) definition 1.1 of an evaluation kernel, held against every kernel."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import learner_of, make_tableaux, shares_agree, small_language, violation_tables

import otpop
from otpop.grammar.kernels import KERNELS

VARIANTS = [(name, {}) for name in KERNELS] + [
    ("maxent", {"noise": 1, "temperature": 2}),
    ("stochastic-ot", {"noise": {"C0": 0.5}}),
]


def broken_axioms(kernel, options, violations, ranking):
    """Sampled kernels reuse their noise, so the axioms hold draw by draw and need no tolerance."""
    violations = np.vstack([violations, violations[:1]])

    def language(ranking):
        grammar = otpop.Grammar(make_tableaux([violations]), kernel, ranking, **options)
        return grammar.predict(draws=200).probabilities

    before, broken = language(ranking), set()
    if before.min() < 0 or abs(before.sum() - 1) > 1e-9:
        broken.add("a distribution")
    if abs(before[0] - before[-1]) > 1e-12:
        broken.add("equal violations, equal probability")
    for k, marks in enumerate(violations.T):
        gain = language(ranking + (np.arange(len(ranking)) == k)) - before
        if (gain[marks == marks.min()] < -1e-9).any():
            broken.add("promotion never harms the best")
    return broken


@pytest.mark.parametrize(("kernel", "options"), VARIANTS)
@settings(max_examples=30)
@given(violation_tables(least=-1), st.lists(st.integers(-2, 4), min_size=5, max_size=5))
def test_the_axioms(kernel, options, violations, ranking):
    assert not broken_axioms(
        kernel, options, violations / 2, np.array(ranking[: violations.shape[1]]) / 2
    )


def test_the_axioms_reject_a_wrong_kernel():
    @otpop.register_kernel("perverse")
    def perverse(values, violations, odds):
        for c in range(len(odds)):
            odds[c] = (c + 1) * np.exp((values * violations[c]).sum())

    broken = broken_axioms("perverse", {}, np.eye(2), np.ones(2))
    assert broken == {"equal violations, equal probability", "promotion never harms the best"}


@pytest.mark.parametrize(("kernel", "options"), VARIANTS)
def test_an_agent_speaks_with_its_grammars_probabilities(kernel, options):
    agent = learner_of(small_language(), kernel=kernel, initial=[0.5, 1.5, 0.5, 0], **options)
    tokens = np.array([agent.speak(2) for _ in range(4000)]) - 5
    probabilities = agent.grammar.predict(draws=400_000).probabilities[5:]
    assert shares_agree(np.bincount(tokens, minlength=5), probabilities)
    assert not shares_agree(np.bincount(tokens, minlength=5), np.roll(probabilities, 1))
