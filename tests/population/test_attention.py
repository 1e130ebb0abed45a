"""Who hears whom: by group, by age, by a node's properties, and by likeness."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest
from support import (
    agrees,
    eventful_scenario,
    final_rankings,
    shares_agree,
    sigmoid,
    small_scenario,
    theta,
    two_candidates,
)

import otpop

STILL = otpop.Scenario(
    tableaux=two_candidates(),
    generations=1,
    steps=1,
    utterances=2000,
    learner={"plasticity": 0, "domain": "free"},
    network={"graph": "complete", "n": 4},
    hearing={"peers": 1},
)


def speakers_heard(scenario):
    """How often each node spoke."""
    counts = Counter()

    class Counted(otpop.Speaker):
        def speak(self, input):
            counts[self.row] += 1
            return super().speak(input)

    final_rankings(scenario, agent=Counted)
    return np.array([counts[row] for row in range(scenario.size)])


def only_node_0_listens(**changes):
    listener = {"name": "listener", "nodes": [0], "exposure": 1}
    groups = [listener, *changes.pop("groups", [])]
    return STILL.replace({"learner.exposure": 0, "groups": groups} | changes)


def with_status(*values):
    graph = nx.complete_graph(len(values))
    nx.set_node_attributes(graph, dict(enumerate(values)), "status")
    return graph


def test_attention_follows_an_attribute_to_its_power():
    scenario = only_node_0_listens(network=with_status(1, 1, 2, 3), attention_by={"status": 2})
    assert shares_agree(speakers_heard(scenario), np.array([0, 1, 4, 9]) / 14)
    assert not shares_agree(speakers_heard(scenario), np.array([0, 1, 2, 3]) / 6)


def test_attention_follows_the_degree():
    graph = nx.Graph([(0, 1), (0, 2), (2, 3), (2, 4)])
    heard = speakers_heard(only_node_0_listens(network=graph, attention_by={"degree": 1}))
    assert shares_agree(heard, [0, 0.25, 0.75, 0, 0])


def test_prestige_follows_an_attribute():
    scenario = STILL.replace(
        replicates=2000,
        network=with_status(1, 1, 3),
        prestige_by={"status": 1},
        groups=[
            {"name": "learner", "nodes": [0], "plasticity": 0.05},
            {"name": "high", "nodes": [2], "initial": [2, 0]},
        ],
    )
    found = sigmoid(theta(final_rankings(scenario)[:, 0]))
    assert agrees(found, (0.5 + 3 * sigmoid(2)) / 4)
    assert not agrees(found, (0.5 + sigmoid(2)) / 2)


def test_homophily_goes_by_the_distance_between_languages():
    odds = np.array([0.0, 1.0, -3.0])
    groups = [
        {"name": f"g{n}", "nodes": [n + 1], "initial": [x, 5]} for n, x in enumerate(odds + 5)
    ]
    scenario = only_node_0_listens(groups=groups, **{"learner.homophily": 4})
    weights = np.exp(-4 * np.abs(sigmoid(odds) - 0.5))
    assert shares_agree(speakers_heard(scenario), [0, *weights / weights.sum()])
    assert not shares_agree(speakers_heard(scenario), [0, 1 / 3, 1 / 3, 1 / 3])


def test_exposure_is_the_share_of_rounds_with_a_token():
    heard = speakers_heard(STILL.replace({"learner.exposure": 0.3})).sum()
    assert shares_agree([heard, 8000 - heard], [0.3, 0.7])


def test_children_hear_adults_first_and_their_own_age_later():
    heard, rounds = Counter(), {}

    class Noted(otpop.Speaker):
        def speak(self, input):
            rounds.setdefault("ages", []).append(self.age)
            return super().speak(input)

        def hear(self, token):
            heard[int(self.age), int(rounds["ages"].pop(0))] += 1

    ages = [
        {"name": "children", "until": 1, "listens_to_ages": {"adults": 1}},
        {
            "name": "youths",
            "since": 1,
            "until": 2,
            "listens_to_ages": {"youths": 0.8, "adults": 0.2},
        },
        {"name": "adults", "since": 2, "exposure": 0},
    ]
    changes = {"lifespan": 3, "cohorts": 3, "generations": 4, "utterances": 100, "network.n": 12}
    final_rankings(STILL.replace(changes, ages=ages), agent=Noted)
    assert heard.keys() == {(0, 2), (1, 1), (1, 2)}
    assert heard[0, 2] == 4 * 4 * 100
    assert shares_agree([heard[1, 1], heard[1, 2]], [0.8, 0.2])


@pytest.mark.parametrize(
    "part",
    [
        lambda own: {"groups": [{"name": "all", "share": 1} | own]},
        lambda own: {"ages": [{"name": "all"} | own]},
    ],
    ids=["group", "age"],
)
@pytest.mark.parametrize(
    "own",
    [
        {"hearing": {"elders": 0.3, "peers": 0.7}},
        {"channel": {"slips": 0.2, "confusion": {"out0.0": {"out1.0": 0.3}}}},
        {"inputs": {"in0": 1, "in2": 5}},
    ],
)
def test_a_part_that_is_everyone_hears_as_the_whole_would(part, own):
    whole, parted = (otpop.run(small_scenario(**each)) for each in (own, part(own)))
    np.testing.assert_array_equal(whole.ranking, parted.ranking)
    np.testing.assert_allclose(whole.teacher_divergence, parted.teacher_divergence)


def test_each_group_learns_through_its_own_channel():
    deaf = {"name": "some", "share": 0.5, "channel": {"confusion": {"out0.0": {"out0.1": 0.5}}}}
    changes = {"hearing": {"corpus": 1}, "learner.plasticity": 0.05, "groups": [deaf]}
    result = otpop.run(STILL.replace(changes, network={"graph": "empty", "n": 2000}))
    found, groups = sigmoid(theta(result.ranking[0, 0])), result.group_of.values[0, 0]
    assert agrees(found[groups == 0], 0.4)
    assert agrees(found[groups == 1], 0.8)
    assert result.teacher_divergence < 1e-3


EVERYTHING = eventful_scenario()


def test_threads_steps_and_replicates_change_no_number():
    large = EVERYTHING.replace({"network.n": 250, "utterances": 100})
    expected = final_rankings(large, threads=1)
    np.testing.assert_array_equal(final_rankings(large, threads=3), expected)
    np.testing.assert_array_equal(final_rankings(large.replace(steps=25, utterances=16)), expected)
    np.testing.assert_array_equal(final_rankings(large, replicates=range(2, 3)), expected[2:])


@pytest.mark.parametrize("timing", ["synchronous", "sequential"])
def test_agents_own_methods_repeat_the_compiled_loop(timing):
    class Plain(otpop.Speaker):
        def speak(self, input):
            return super().speak(input)

    scenario = EVERYTHING.replace(timing=timing)
    assert otpop.run(scenario, agent=Plain).ranking.equals(otpop.run(scenario).ranking)


def test_it_resumes_and_reruns_to_the_same_numbers(tmp_path):
    whole = otpop.run(EVERYTHING)
    otpop.run(EVERYTHING.replace(generations=3), out=tmp_path / "a.nc")
    assert otpop.run(EVERYTHING, out=tmp_path / "a.nc", resume=True).equals(whole)
    otpop.write_scenario(otpop.scenario_of(whole), tmp_path / "a.toml")
    assert otpop.run(otpop.read_scenario(tmp_path / "a.toml")).equals(whole)
    assert otpop.run(otpop.Scenario(**EVERYTHING.to_dict())).equals(whole)
    otpop.write_report(whole, tmp_path / "a.html")


@pytest.mark.parametrize(
    ("changes", "key", "words"),
    [
        ({"learner.listens": {"others": 0.5}}, "learner.listens", "add up to 1"),
        ({"learner.listens": {"other": 1}}, "learner.listens", "did you mean 'others'"),
        ({"learner.variant_prestige": {"out0.9": 2}}, "learner.variant_prestige", "unknown output"),
        ({"learner.momentum": 1}, "learner.momentum", "peers of different ages"),
        ({"learner.recoverability": 1}, "learner.recoverability", "share an output"),
        ({"prestige_by": {"status": 1}}, "prestige_by", "choose from: degree"),
        ({"network": with_status(1, "high"), "prestige_by": {"status": 1}}, "prestige_by", "'1'"),
        ({"ages": [{"name": "a", "kernel": "ot"}]}, "ages.0.kernel", "cannot change with age"),
        ({"ages": [{"name": "a", "until": 17}]}, "ages.0.until", "17 years"),
        ({"ages": [{"name": "a", "until": "17 years"}]}, "ages.0", "calendar"),
        (
            {
                "network.graph": "path",
                "groups": [{"name": "a", "nodes": [0]}],
                "learner.listens.a": 1,
            },
            "listens",
            "no neighbour in the groups",
        ),
    ],
)
def test_a_mistake_is_named(changes, key, words):
    with pytest.raises(otpop.SettingError, match=words) as refusal:
        otpop.Population(STILL.replace(changes))
    assert refusal.value.key == key
