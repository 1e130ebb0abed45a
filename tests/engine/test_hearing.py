"""Hidden structure and the hearer: the mean of one update, against its closed form."""

import numpy as np
import pytest
from scipy.special import softmax
from support import agrees, ambiguous_language, final_rankings, learners, small_scenario

import otpop
from otpop.theory.likelihood import Likelihood

LANGUAGE, START = ambiguous_language(), np.array([0.5, 1.0, 0.2])
MARKS = LANGUAGE.violations
SAME_INPUT = LANGUAGE.tableau_of[:, None] == LANGUAGE.tableau_of
SAME_SOUND = np.array(LANGUAGE.overt)[:, None] == LANGUAGE.overt
HEARD = LANGUAGE.frequencies / LANGUAGE.frequencies.sum()


def given(rivals, odds=None):
    """From each row, the probability of each of its rivals."""
    weights = rivals * (softmax(-MARKS @ START) if odds is None else odds)
    return weights / weights.sum(axis=1, keepdims=True)


def steps(**settings):
    return (
        learners(LANGUAGE, 100_000, 1, initial=START, plasticity=1, domain="free", **settings)
        - START
    )


@pytest.mark.parametrize("parsing", ["robust", "expected"])
def test_parsing_under_maxent_follows_the_gradient_of_the_overt_likelihood(parsing):
    gradient = Likelihood.of(LANGUAGE).value_and_gradient(START)[1] / LANGUAGE.frequencies.sum()
    by_hand = HEARD @ (given(SAME_INPUT) - given(SAME_INPUT & SAME_SOUND)) @ MARKS
    np.testing.assert_allclose(gradient, by_hand)
    assert agrees(steps(parsing=parsing), gradient)
    assert not agrees(steps(parsing="none"), gradient)


def test_expected_parsing_samples_the_conditional_under_noise():
    p = otpop.Grammar(LANGUAGE, "stochastic-ot", START).probabilities()
    expected = HEARD @ (given(SAME_INPUT, p) - given(SAME_INPUT & SAME_SOUND, p)) @ MARKS
    assert agrees(steps(kernel="stochastic-ot", rule="jaeger", parsing="expected"), expected)
    assert not agrees(steps(kernel="stochastic-ot", rule="jaeger", parsing="robust"), expected)


def test_an_inferring_hearer_learns_from_the_input_that_it_understood():
    expected = HEARD @ given(SAME_SOUND) @ (given(SAME_INPUT) - np.eye(len(MARKS))) @ MARKS
    assert agrees(steps(hearer="inferring"), expected)
    assert not agrees(steps(), expected)


def test_a_bidirectional_learner_also_learns_from_misunderstanding():
    mistaken = given(SAME_SOUND) * ~SAME_INPUT
    as_hearer = mistaken - np.diag(mistaken.sum(axis=1))
    expected = HEARD @ (given(SAME_INPUT) - np.eye(len(MARKS)) + as_hearer) @ MARKS
    assert agrees(steps(hearer="bidirectional", parsing="none"), expected)
    assert not agrees(steps(parsing="none"), expected)


def test_every_kind_of_hearer_lives_in_one_population():
    class Faithful(otpop.Speaker):
        def hear(self, token):
            super().hear(token)

    groups = [
        {"name": name, "share": 0.3, "hearer": name} for name in ("inferring", "bidirectional")
    ]
    scenario = small_scenario(tableaux=LANGUAGE, groups=groups)
    result = otpop.run(scenario)
    assert np.array_equal(result.ranking[:, -1], final_rankings(scenario, agent=Faithful))
    parses = result.parse_probability.values
    np.testing.assert_allclose(result.probability[..., 0], parses[..., 0] + parses[..., 1])


def test_a_population_learns_the_overt_forms_as_well_as_the_fit():
    result = otpop.run(otpop.Scenario(tableaux=LANGUAGE, generations=1, learner={"domain": "free"}))
    forms = LANGUAGE.form_totals(LANGUAGE.observed)
    saturated = LANGUAGE.frequencies @ np.log(forms)
    best = (saturated - otpop.fit(LANGUAGE, domain="free").log_likelihood) / 16
    assert best - 0.01 < result.divergence.item() < best + 0.01
