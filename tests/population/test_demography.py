"""Lifespans, growth, migration and arrivals, and that vacant nodes are in no measure."""

import networkx as nx
import numpy as np
import pytest
import xarray as xr
from scipy import stats
from support import agrees, shares_agree, sigmoid, small_scenario, theta, two_candidates

import otpop

STILL = otpop.Scenario(
    tableaux=two_candidates(),
    generations=6,
    steps=1,
    utterances=20,
    learner={"plasticity": 0, "initial": {"distribution": "uniform", "low": 0, "high": 3}},
    network={"graph": "cycle", "n": 40},
    recording={"measures": ["language"]},
)
TABLE = {0: 1000, "5 years": 600, "40 years": 500, "60 years": 300, "80 years": 0}


@pytest.mark.parametrize(
    ("lifespan", "survivors"),
    [
        (
            {"survivors": TABLE},
            lambda age: np.interp(25 * age, [0, 5, 40, 60, 80], list(TABLE.values())),
        ),
        ({"distribution": "exponential", "mean": "25 years"}, stats.expon.sf),
        ({"distribution": "normal", "mean": 2, "sd": 0.5}, stats.norm(2, 0.5).sf),
        ({"distribution": "uniform", "low": 1, "high": 2}, stats.uniform(1, 1).sf),
    ],
)
def test_the_ages_of_the_living_follow_the_life_table(lifespan, survivors):
    changes = {"lifespan": lifespan, "calendar.start": 0, "network.n": 20_000, "generations": 12}
    scenario = STILL.replace(changes, utterances=30)
    ages = otpop.run(scenario).age.values[0] / 25
    step = round(scenario.lifetime / 10) / 30
    expected = survivors((np.arange(200) + 0.5) * step)
    for generation in (0, 11):  # when most are founders, and when none is
        counts = np.bincount(((ages[generation] - 1e-9) // step).astype(int), minlength=200)
        assert shares_agree(counts, expected / expected.sum())
        shorter = survivors((np.arange(200) + 0.5) * step * 1.2)
        assert not shares_agree(counts, shorter / shorter.sum())


def test_a_population_grows_shrinks_and_is_set_anew():
    events = [{"generation": 5, "growth": -0.5}, {"generation": 8, "occupied": 0.2, "growth": 0}]
    result = otpop.run(STILL.replace(occupied=0.1, growth=1, generations=9, events=events))
    assert result.inhabitants.values.tolist() == [[4, 8, 16, 32, 40, 20, 10, 8, 8]]
    assert (result.ranking.notnull() == result.occupied).all()


def test_migration_never_leaves_a_small_population_empty():
    changes = {"network": {"n": 8}, "occupied": 0.125, "migration": 1, "lifespan": 0.5}
    scenario = STILL.replace(**changes, steps=2, utterances=10, generations=6, replicates=20)
    assert otpop.run(scenario).occupied.any("agent").all()


def test_with_overlapping_lives_nobody_dies_early_when_it_shrinks():
    events = [{"generation": 2, "occupied": 0.5}]
    result = otpop.run(STILL.replace(lifespan=4, cohorts=4, events=events)).isel(replicate=0)
    gone = result.occupied[:-1].values & ~result.occupied[1:].values
    assert gone.sum() == 20
    assert (result.age[:-1].values[gone] == 4).all()


def test_a_half_vacant_graph_gives_the_run_of_its_occupied_half():
    graph = nx.circulant_graph(24, [1, 3])
    settings = {"learner": {"founders": 1}, "lifespan": 1, "cohorts": 1, "recording": {"panel": 24}}
    sparse = otpop.run(small_scenario(network=graph, occupied=0.5, **settings))
    small = otpop.run(small_scenario(network=graph.subgraph(range(12)).copy(), **settings))
    for name, values in small.items():
        if not name.startswith("edge_"):
            own = sparse[name].isel(agent=slice(12), missing_dims="ignore")
            xr.testing.assert_allclose(own.variable, values.variable, atol=1e-6)
    for derived in (otpop.typology, lambda result: otpop.breakdown(result, "group")):
        one, other = (
            derived(each).drop_dims("sampled", errors="ignore") for each in (sparse, small)
        )
        xr.testing.assert_allclose(one, other, atol=1e-6)
    with pytest.raises(otpop.OtpopError, match="vacant"):
        otpop.grammar_of(sparse, 20)


def test_settlers_with_no_neighbour_learn_from_inhabitants_and_not_from_the_corpus():
    scenario = STILL.replace(
        {"learner": {"plasticity": 0.05, "domain": "free", "founders": [-1, 0]}},
        network={"graph": "empty", "n": 2000},
        utterances=2000,
        generations=2,
        occupied=0.5,
        growth=1,
    )
    result = otpop.run(scenario)
    settlers, first = (
        sigmoid(theta(result.ranking[0, 1, 1000:])),
        result.probability[0, 0, 0].item(),
    )
    assert agrees(settlers, first)


def test_migrants_keep_their_grammars_and_move_at_their_rate():
    groups = [{"name": "a", "share": 0.25, "migration": {"others": 0.2}}]
    result = otpop.run(STILL.replace({"network.n": 8000}, groups=groups, generations=1))
    end, home = result.isel(replicate=0, generation=0), result.birthplace.values[0, 0]
    assert sorted(home) == list(range(8000))
    np.testing.assert_array_equal(end.ranking, end.start_ranking.values[home])
    # Nine reviews fall within the first generation. Returns make it 0.2% less.
    stayed = np.linalg.matrix_power([[0.98, 0.02], [0.02 / 3, 1 - 0.02 / 3]], 9)[0, 0]
    natives = (end.group_of.values[home] == 0)[end.group_of.values == 0].sum()
    assert shares_agree([natives, 2000 - natives], [stayed, 1 - stayed])


def test_a_migrant_is_the_same_mesa_agent_at_another_node():
    model = otpop.Population(STILL.replace(migration=1, occupied=0.5))
    before = {agent: (agent.node, agent.ranking.copy()) for agent in model.agents}
    model.step()
    assert set(model.agents) == set(model.speakers) == before.keys()
    assert len(before) == model.occupied.sum() == 20
    assert all((agent.ranking == ranking).all() for agent, (_, ranking) in before.items())
    assert any(agent.node != node for agent, (node, _) in before.items())


@pytest.mark.parametrize("keeps", [True, None])
def test_an_event_may_let_agents_change_group_with_their_grammars(keeps):
    event = {"generation": 2, "groups.a.share": 1, "keep_grammars": keeps}
    groups = [{"name": "a", "share": 0, "founders": 9}]
    result = otpop.run(STILL.replace(lifespan=6, cohorts=1, groups=groups, events=[event]))
    assert (result.group_of[0, 1] == 0).all()
    assert (result.ranking[0, 1] == (result.ranking[0, 0] if keeps else 9)).all()


def test_adults_arrive_at_their_age_and_learn_from_then_on():
    adults = {"name": "a", "share": 0.5, "arrival": 2, "initial": [0, 4], "plasticity": 0.002}
    scenario = STILL.replace(
        {"learner": {"initial": [4, 0], "plasticity": 0}, "network.n": 400},
        lifespan=4,
        cohorts=4,
        groups=[adults],
        hearing={"corpus": 1},
    )
    end = otpop.run(scenario).isel(replicate=0, generation=-1)
    ages, odds = (each[end.group_of.values == 0] for each in (end.age.values, theta(end.ranking)))
    assert set(ages[np.isfinite(ages)]) == {3, 4}
    assert np.isnan(ages).any()
    step = 2 * 0.002 * (0.8 - sigmoid(-4))  # of a token, while the learner has hardly moved
    assert agrees(odds[ages == 3], -4 + 20 * step)
    assert agrees(odds[ages == 4], -4 + 40 * step)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"lifespan": {"survivors": {0: 5, 1: 6, 2: 0}}}, "cannot rise"),
        ({"lifespan": {"survivors": {0: 5, 1: 3}}}, "0 survivors"),
        ({"lifespan": {"distribution": "normal", "mean": 2}}, "takes mean and sd"),
        ({"lifespan": "70 days"}, "17 years"),
        ({"growth": 0.1}, "occupied already"),
        ({"occupied": 0}, "needs some agents"),
        ({"groups": [{"name": "a", "share": 1, "arrival": 0.5}]}, "nobody is alive"),
        ({"groups": [{"name": "a", "share": 0.5, "kernel": "ot"}], "migration": 1}, "same kernel"),
    ],
)
def test_a_mistake_is_named(changes, words):
    with pytest.raises(otpop.OtpopError, match=words):
        otpop.run(STILL.replace(changes))
