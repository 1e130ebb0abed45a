import gc
import weakref

import mesa
import networkx as nx
import numpy as np
import pytest
from support import final_rankings, shares_agree, small_scenario, theta, two_candidates

import otpop
from otpop.population import sources

TIMINGS = ["synchronous", "sequential"]
MIXED = [{"name": "ot", "share": 0.5, "kernel": "stochastic-ot"}]


class Faithful(otpop.Speaker):
    """Overrides both methods and changes nothing."""

    def speak(self, input):
        return super().speak(input)

    def hear(self, token):
        super().hear(token)


@pytest.mark.parametrize("timing", TIMINGS)
@pytest.mark.parametrize(
    "changes",
    [
        {"replicates": 300},
        {"network__n": 9000},
        {"network__n": 3000, "hearing": {"elders": 1}},
    ],
)
def test_threads_change_no_byte(timing, changes):
    scenario = small_scenario(timing=timing, groups=MIXED, generations=2, **changes)
    one, two = (otpop.run(scenario, threads=threads) for threads in (1, 2))
    assert one.identical(two)
    assert one.ranking.values.tobytes() == two.ranking.values.tobytes()


@pytest.mark.parametrize("timing", TIMINGS)
def test_regrouping_steps_and_utterances_changes_nothing(timing):
    first, *others = (
        final_rankings(small_scenario(timing=timing, steps=steps, utterances=60 // steps))
        for steps in (1, 6, 60)
    )
    assert all(np.array_equal(first, other) for other in others)
    assert not np.array_equal(
        first, final_rankings(small_scenario(timing=timing, utterances=15, seed=2))
    )


def test_a_replicate_is_the_same_alone_and_has_its_own_graph():
    scenario = small_scenario(replicates=4, groups=MIXED)
    together = final_rankings(scenario)
    assert np.array_equal(final_rankings(scenario, replicates=range(2, 3))[0], together[2])
    assert not np.array_equal(together[2], together[3])
    model, fixed = (
        otpop.Population(each) for each in (scenario, scenario.replace({"network.seed": 7}))
    )
    assert model.graph(0).edges != model.graph(1).edges
    assert fixed.graph(0).edges == fixed.graph(1).edges


def test_recording_changes_no_ranking():
    scenario = small_scenario(groups=MIXED)
    sampled = otpop.run(scenario.replace(recording={"sample": 3, "panel": 2}))
    assert np.array_equal(sampled.ranking.isel(generation=-1), final_rankings(scenario))


@pytest.mark.parametrize("timing", TIMINGS)
def test_speak_and_hear_agree_with_the_compiled_step(timing):
    scenario = small_scenario(timing=timing, replicates=2, groups=MIXED)
    assert np.array_equal(final_rankings(scenario, agent=Faithful), final_rankings(scenario))


@pytest.mark.parametrize("hearing", [{"elders": 1}, {"peers": 1}])
def test_an_override_of_speak_is_what_others_hear(hearing):
    class Contrary(otpop.Speaker):
        def speak(self, input):
            return 1

    scenario = small_scenario(tableaux=two_candidates(0.99), hearing=hearing, generations=2)
    assert (theta(final_rankings(scenario, agent=Contrary)) < -1).all()
    assert not (theta(final_rankings(scenario)) < -1).all()


def test_an_override_of_hear_replaces_learning():
    class Counter(otpop.Speaker):
        def hear(self, token):
            self.ranking[token] += 1

    scenario = small_scenario(
        tableaux=two_candidates(), hearing={"corpus": 1}, generations=1, utterances=100
    )
    counts = final_rankings(scenario, agent=Counter)[0]
    assert (counts.sum(axis=1) == 400).all()
    assert (counts > 0).all()
    assert shares_agree(counts.sum(axis=0), [0.8, 0.2])


def test_agents_are_mesa_agents_whose_rankings_are_the_models_rows():
    model = otpop.Population(small_scenario(groups=MIXED))
    assert isinstance(model, mesa.Model)
    assert all(isinstance(agent, mesa.Agent) for agent in model.agents)
    ot = model.agents.select(lambda agent: agent.kernel.name == "stochastic-ot")
    assert set(ot.get("group")) == {"ot"}
    ot.set("ranking", [1, 2, 3, 4])
    assert (model.rankings[0] == [1, 2, 3, 4]).all(axis=1).sum() == len(ot) == 6
    agent = next(iter(model.agents))
    for bad in (lambda: agent.speak(3), lambda: agent.hear(10)):
        with pytest.raises(IndexError):
            bad()


def test_a_data_collector_keeps_the_history():
    model, history = otpop.Population(small_scenario()), []
    collector = mesa.DataCollector({"generation": "generation"}, {"ranking": "ranking"})
    while model.running:
        model.step()
        collector.collect(model)
        history.append(model.state.rankings.copy())
    assert np.array_equal(
        np.stack(collector.get_agent_vars_dataframe().ranking), np.vstack(history)
    )
    assert list(collector.get_model_vars_dataframe().generation) == [1] * 4 + [2] * 4 + [3] * 4


def test_a_finished_run_frees_its_model():
    seen = []
    otpop.run(small_scenario(), progress=lambda model: seen.append(weakref.ref(model)))
    gc.collect()
    assert seen[0]() is None


def test_synchronous_peers_speak_from_the_start_of_the_round():
    """Two certain speakers who are converted by one token swap views, or else one wins."""
    scenario = otpop.Scenario(
        tableaux=two_candidates(),
        replicates=50,
        steps=1,
        utterances=1,
        learner={"plasticity": 50, "domain": "free", "initial": [25, -25]},
        groups=[{"name": "second", "nodes": [1], "initial": [-25, 25]}],
        network={"graph": "path", "n": 2},
        hearing={"peers": 1},
    )
    assert (theta(final_rankings(scenario)) == [-50, 50]).all()
    sequential = theta(final_rankings(scenario.replace(timing="sequential")))
    assert (sequential[:, 0] == sequential[:, 1]).all()


def test_sources_and_speakers_are_drawn_by_share_and_weight():
    heard = []

    class Witness(otpop.Speaker):
        def speak(self, input):
            self.model.source = (self.node, self.is_elder)
            return 0

        def hear(self, token):
            source = vars(self.model).pop("source", "corpus")
            if self.node == "c" and self.model.generation == 2:
                heard.append(source)

    graph = nx.DiGraph()
    graph.add_weighted_edges_from([("a", "c", 3), ("b", "c", 1), ("a", "b", 9), ("b", "a", 9)])
    hearing = {"corpus": 0.1, "elders": 0.5, "peers": 0.4}
    scenario = small_scenario(network=graph, hearing=hearing, generations=2, utterances=1000)
    final_rankings(scenario.replace(timing="sequential"), agent=Witness)
    expected = {"corpus": 0.1, ("a", False): 0.3, ("b", False): 0.1}
    expected |= {("a", True): 0.3, ("b", True): 0.1, ("c", True): 0.1}
    assert set(heard) == set(expected)
    assert shares_agree([heard.count(source) for source in expected], list(expected.values()))


@pytest.mark.parametrize(
    ("inputs", "shares"),
    [
        ("corpus", [0.25, 0.5, 0.25]),
        ("uniform", [1 / 3] * 3),
        ({"in0": 1, "in2": 3}, [0.25, 0, 0.75]),
    ],
)
@pytest.mark.parametrize("source", ["corpus", "peers"])
def test_inputs_are_drawn_as_the_scenario_says(inputs, shares, source):
    tokens = []

    class Witness(otpop.Speaker):
        def hear(self, token):
            tokens.append(token)

    scenario = small_scenario(inputs=inputs, hearing={source: 1}, utterances=25)
    final_rankings(scenario, agent=Witness)
    assert shares_agree(np.bincount(scenario.tableaux.tableau_of[tokens], minlength=3), shares)


def test_starts_are_drawn_from_their_distribution():
    initial = {"distribution": "normal", "mean": [0, 1, 2, 3], "sd": 2}
    scenario = small_scenario(network__n=5000, learner={"initial": initial, "domain": "free"})
    below = (otpop.Population(scenario).rankings[0] < np.array([0, 1, 2, 3]) + 2).sum()
    assert shares_agree([below, 20_000 - below], [0.8413447, 0.1586553])
    uniform = scenario.replace(
        {"learner.initial": {"distribution": "uniform", "low": 2, "high": 6}}
    )
    counts, _ = np.histogram(otpop.Population(uniform).rankings, [0, 2, 3, 6, 9])
    assert shares_agree(counts, [0, 0.25, 0.75, 0])


def test_agents_without_neighbours_cannot_hear_peers():
    with pytest.raises(otpop.OtpopError, match=r"hearing\.peers: 1 agents have no neighbour.*'a'"):
        otpop.Population(small_scenario(network=nx.DiGraph([("a", "b")])))


@pytest.mark.parametrize("kernel", ["maxent", "hg", "ot", "exponential-maxent"])
def test_tabulated_elders_say_what_they_would_have_said(kernel, monkeypatch):
    ages = [{"name": "old", "since": 1, "production_bias": {"C1": 1}}]
    scenario = small_scenario(learner={"kernel": kernel}, utterances=400, lifespan=1.5, ages=ages)
    tables = []

    def noted(*arguments):
        tables.append(sources.elders_speech(*arguments))
        return tables[-1]

    monkeypatch.setattr("otpop.population.model.elders_speech", noted)
    tabulated = final_rankings(scenario.replace(cohorts=2))
    assert min(map(len, tables)) == 12
    monkeypatch.setattr(sources, "_CACHED", 0)
    np.testing.assert_array_equal(final_rankings(scenario.replace(cohorts=2)), tabulated)
