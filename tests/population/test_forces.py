"""The laws of change, for two candidates. Each test also rejects a wrong variant of its law.

At a constant plasticity a learner's mean probability comes to equal exactly that of its tokens, as
they count. So one generation from given founders shows a law without any bias of learning.
"""

import itertools

import numpy as np
import pytest
from derivations import chain_of_learners
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import solve_ivp
from support import (
    agrees,
    ambiguous_language,
    final_rankings,
    make_tableaux,
    shares_agree,
    sigmoid,
    theta,
    two_candidates,
)

import otpop

LEARNER = {"plasticity": 0.05, "domain": "free"}


def learned(founders, **changes):
    """The first candidate's probability in each grammar learned from founders of these log-odds."""
    scenario = otpop.Scenario(
        tableaux=two_candidates(),
        generations=1,
        steps=1,
        utterances=3000,
        learner=LEARNER | {"founders": [founders, 0]},
        network={"graph": "cycle", "n": 3000},
    )
    return sigmoid(theta(final_rankings(scenario.replace(changes))[0]))


@pytest.mark.parametrize("start", [-2, 0, 1])
def test_without_a_force_the_probability_stays(start):
    assert agrees(learned(start), sigmoid(start))
    assert not agrees(learned(start), sigmoid(start + 0.05))


@pytest.mark.parametrize("start", [-2, 0, 1])
def test_a_production_bias_adds_to_the_log_odds(start):
    found = learned(start, **{"learner.production_bias": {"C0": 0.4}})
    assert agrees(found, sigmoid(start + 0.4))
    assert not agrees(found, sigmoid(start))  # as if learners checked themselves with the bias too


@pytest.mark.parametrize("start", [-2, 0, 1])
def test_a_variants_prestige_adds_its_logarithm(start):
    found = learned(start, **{"learner.variant_prestige": {"out0.0": 1.5}})
    assert agrees(found, sigmoid(start + np.log(1.5)))
    assert not agrees(found, sigmoid(start + 0.5))


@pytest.mark.parametrize("start", [-2, 0, 1])
def test_mishearing_takes_a_share_of_the_old_variant(start):
    found, p = learned(start, channel={"confusion": {"out0.1": {"out0.0": 0.2}}}), sigmoid(start)
    assert agrees(found, p + 0.2 * (1 - p))
    assert not agrees(found, sigmoid(start + 0.2))


@pytest.mark.parametrize("graph", [{"graph": "complete", "n": 900}, {"n": 900, "k": 60}])
def test_groups_level_by_the_shares_in_which_they_listen(graph):
    shares, before = np.array([[0.9, 0.1], [0.3, 0.7]]), np.array([2.0, -1.0])
    groups = [
        {"name": name, "share": size, "founders": [start, 0], "listens": {"a": a, "b": b}}
        for name, size, start, (a, b) in zip("ab", (0.6, 0.4), before, shares, strict=True)
    ]
    scenario = otpop.Scenario(
        tableaux=two_candidates(), generations=1, steps=1, learner=LEARNER, network=graph
    ).replace({"groups": groups, "learner.founders": 0})
    result = otpop.run(scenario)
    found, group_of = sigmoid(theta(result.ranking[0, 0])), result.group_of.values[0, 0]
    for group in (0, 1):
        assert agrees(found[group_of == group], shares[group] @ sigmoid(before))
        assert not agrees(found[group_of == group], [0.6, 0.4] @ sigmoid(before))
    parts = otpop.breakdown(result, "group", topics=["language"])
    assert (parts.teacher_divergence < 1e-3).all()  # so the measures see the same shares


def test_among_peers_a_bias_follows_its_differential_equation():
    h, bias, rounds = 0.01, 1.0, 1000
    scenario = otpop.Scenario(
        tableaux=two_candidates(),
        replicates=20,
        steps=1,
        utterances=rounds,
        learner={"plasticity": h / 2, "domain": "free", "production_bias": [bias, 0]},
        network={"graph": "complete", "n": 100},
        hearing={"peers": 1},
    )
    ends = theta(final_rankings(scenario)).mean(axis=1)
    path = solve_ivp(
        lambda _, x: h * (sigmoid(x + bias) - sigmoid(x)), (0, rounds), [0.0], rtol=1e-8
    )
    assert agrees(ends, path.y[0, -1])
    assert not agrees(ends, h * rounds * (sigmoid(bias) - 0.5))  # as if it were logistic


def test_a_chain_with_a_bias_has_its_exact_transition_matrix():
    def moments(odds):
        return np.stack([sigmoid(odds), sigmoid(odds) * sigmoid(-odds), odds**2], axis=-1)

    chains = otpop.Scenario(
        tableaux=two_candidates(sigmoid(-2)),
        replicates=20_000,
        generations=8,
        steps=1,
        utterances=40,
        learner={"plasticity": 0.2, "domain": "free"},
        network={"graph": "empty", "n": 1},
    )
    result = otpop.run(chains.replace({"learner.production_bias.C0": 0.5}))
    odds = theta(result.ranking.sel(agent=0))

    def holds(bias):
        grid, laws = chain_of_learners(-2, step=0.4, tokens=40, generations=8, bias=bias)
        return [agrees(moments(odds[:, g]), laws[g] @ moments(grid)) for g in (1, 3, 7)]

    assert all(holds(0.5))
    assert not any(holds(0.4))
    np.testing.assert_allclose(result.probability[..., 0], sigmoid(odds + 0.5), atol=1e-6)
    np.testing.assert_allclose(result.grammar_probability[..., 0], sigmoid(odds), atol=1e-6)


def test_a_force_can_belong_to_a_group_and_come_with_an_event():
    scenario = otpop.Scenario(
        tableaux=two_candidates(),
        generations=3,
        steps=1,
        utterances=2,
        learner={"plasticity": 0, "founders": 0},
        groups=[{"name": "some", "share": 0.25}],
        events=[{"generation": 3, "groups.some.production_bias": {"C0": 1}}],
    )
    spoken = otpop.run(scenario).probability.values[0, :, 0]
    np.testing.assert_allclose(spoken, [0.5, 0.5, 0.75 * 0.5 + 0.25 * sigmoid(1)], atol=1e-6)


@pytest.mark.parametrize("momentum", [0.3, 1.5])  # the second makes the old count below 0
def test_momentum_aims_beyond_the_mean_by_the_way_from_old_to_young(momentum):
    young, old = sigmoid(0.3), sigmoid(-0.3)
    scenario = otpop.Scenario(
        tableaux=two_candidates(),
        replicates=30,
        generations=1,
        steps=1,
        lifespan=2,
        cohorts=2,
        hearing={"peers": 1},
        network={"graph": "complete", "n": 200},
        learner=LEARNER | {"plasticity": 0.02, "momentum": momentum, "listens": {"fixed": 1}},
        groups=[{"name": "fixed", "share": 0.5, "plasticity": 0}],
        ages=[
            {"name": "young", "until": 1, "groups": ["fixed"], "production_bias": [0.3, 0]},
            {"name": "old", "since": 1, "groups": ["fixed"], "production_bias": [-0.3, 0]},
        ],
    )
    result = otpop.run(scenario).isel(generation=0)
    fixed = result.group_of.values == 0
    share = ((result.age.values == 1) & fixed).sum(axis=1) / 100
    found = (sigmoid(theta(result.ranking)) * ~fixed).sum(axis=1) / 100
    beyond = found - (share * young + (1 - share) * old)
    assert agrees(beyond - momentum * (young - old) * 2 * np.sqrt(share * (1 - share)), 0)
    assert not agrees(beyond, 0)


def recoverable_speech(tableaux, weights, bias):
    """MaxEnt speech, summed over every set of forms that the speaker may understand rightly."""
    odds = np.exp(-tableaux.violations @ weights)
    spoken = np.exp(-tableaux.violations @ (weights + bias))
    outputs, inputs, found = np.array(tableaux.outputs), tableaux.tableau_of, np.zeros(len(odds))
    for own in (inputs == each for each in set(inputs)):
        forms = sorted(set(outputs[own]))
        right = [odds[own & (outputs == f)].sum() / odds[outputs == f].sum() for f in forms]
        for kept in map(np.array, itertools.product((False, True), repeat=len(forms))):
            rivals = own & np.isin(outputs, np.array(forms)[kept]) if kept.any() else own
            chance = np.where(kept, right, 1 - np.array(right)).prod()
            found += chance * spoken * rivals / spoken[rivals].sum()
    return found


@pytest.mark.parametrize("share", [1, 0.4])
def test_a_maxent_speaker_chooses_among_the_forms_that_it_would_understand(share):
    tableaux, weights, bias = ambiguous_language(), np.array([1, 0.5, 0.2]), np.array([0, 0.7, 0])
    learner = {"plasticity": 0, "initial": weights, "founders": weights, "production_bias": bias}
    scenario = otpop.Scenario(
        tableaux=tableaux,
        replicates=100,
        generations=1,
        steps=1,
        utterances=1,
        learner=learner | {"recoverability": share},
        network={"graph": "empty", "n": 1},
    )
    plain = otpop.Grammar(tableaux, "maxent", weights + bias).probabilities()
    expected = share * recoverable_speech(tableaux, weights, bias) + (1 - share) * plain
    found = otpop.run(scenario).parse_probability.values[:, 0]
    assert agrees(found, expected)
    assert not agrees(found, plain)

    heard = []

    class Listener(otpop.Speaker):
        def hear(self, token):
            heard.append(token)

    final_rankings(scenario.replace(utterances=100, inputs={"in0": 1}), agent=Listener)
    assert shares_agree(np.bincount(heard), expected[:4])


@settings(max_examples=25)
@given(st.integers(0, 10**6))
def test_an_ot_speaker_says_the_best_form_from_which_its_input_is_the_best(seed):
    rng = np.random.default_rng(seed)
    marks = rng.permutation(list(itertools.product(range(3), repeat=4)))[:18].reshape(3, 6, 4)
    forms = [rng.permutation(list("abcdefg"))[:6] for _ in marks]
    tableaux = make_tableaux(marks.tolist()).with_overt(np.concatenate(forms).tolist())
    profiles, expected = list(map(tuple, tableaux.violations)), np.zeros(18)
    for rows in np.arange(18).reshape(3, 6).tolist():
        homonyms = [
            [r for r in range(18) if tableaux.outputs[r] == tableaux.outputs[row]] for row in rows
        ]
        safe = [
            row
            for row, same in zip(rows, homonyms, strict=True)
            if min(same, key=profiles.__getitem__) == row
        ]
        expected[min(safe or rows, key=profiles.__getitem__)] = 1
    scenario = otpop.Scenario(
        tableaux=tableaux,
        generations=1,
        steps=1,
        utterances=1,
        learner={"kernel": "ot", "plasticity": 0, "initial": [4, 3, 2, 1], "recoverability": 1},
        network={"graph": "empty", "n": 1},
        recording={"measures": ["language"]},
    )
    np.testing.assert_allclose(otpop.run(scenario).probability[0, 0], expected, atol=1e-9)
