"""A tab's state, without a browser."""

import functools
import gc
import io
import time
import weakref

import numpy as np
import pytest
from otpop.dashboards import controls
from otpop.dashboards.player import Player
from otpop.dashboards.server import Opening
from otpop.dashboards.tab import Tab
from support import ambiguous_language, eventful_scenario, small_scenario

import otpop


def open_tab(scenario, connected=lambda: True):
    return Tab(Opening("small", scenario, {}, None), lambda: None, connected)


def settle(tab):
    while tab.worker.wait_for(lambda: tab.playing):
        time.sleep(0.01)


@pytest.mark.parametrize("tableaux", [small_scenario().tableaux, ambiguous_language()])
def test_every_entry_of_every_menu_gives_a_scenario_that_shows_it(tableaux):
    scenario = small_scenario(
        tableaux=tableaux, lifespan=2, learner={"initial": 5, "temperature": 2}
    )
    for control in (each for section in controls.sections(scenario).values() for each in section):
        for choice in control.choices:
            after = controls.sections(controls.changed(scenario, {control.key: choice})).values()
            assert {each.key: each.value for section in after for each in section}[
                control.key
            ] == choice


def test_only_the_controls_that_apply_are_offered():
    def keys(**changes):
        return {
            c.key
            for section in controls.sections(small_scenario(**changes)).values()
            for c in section
        }

    assert keys(learner={"kernel": "ot"}) ^ keys(
        learner={"kernel": "stochastic-ot", "plasticity": 1}
    ) == {"learner.noise"}
    assert keys() ^ keys(hearing={"corpus": 1}, lifespan=2) == {"timing", "cohorts"}


def test_a_refused_entry_waits_while_others_take_effect():
    tab = open_tab(small_scenario())
    tab.type("cell.0.0", "-1")
    tab.type("seed", "5")
    assert (tab.scenario.seed, tab.typed, list(tab.mistakes)) == (
        5,
        {"cell.0.0": "-1"},
        ["cell.0.0"],
    )
    player = tab.player
    tab.type("cell.0.0", "5")
    assert (tab.player, tab.typed, tab.mistakes) == (player, {}, {})


def test_a_tab_that_loses_its_page_pauses():
    tab = open_tab(small_scenario(generations=500), connected=lambda: False)
    tab.do(tab.play)
    settle(tab)
    assert tab.player.run.finished < 5


def test_closing_a_tab_stops_its_runs_and_frees_them():
    tab = open_tab(small_scenario(generations=100_000))
    tab.do(tab.play)
    tab.worker.wait_for(functools.partial(tab.replicate, "3"))
    model = weakref.ref(tab.player.model)
    tab.close()
    del tab
    for _ in range(300):
        time.sleep(0.05)
        gc.collect()
        if model() is None:
            break
    assert model() is None


def test_an_entry_is_dropped_with_its_control_and_no_job_reads_a_file(tmp_path):
    tab = open_tab(small_scenario())
    tab.type("learner.temperature", "warm")
    tab.type("learner.kernel", "ot")
    assert (tab.typed, tab.mistakes) == ({}, {})
    otpop.write_tableaux(tab.scenario.tableaux, path := tmp_path / "private.csv")
    with pytest.raises(otpop.OtpopError, match=r"private\.csv"):
        tab.worker.wait_for(lambda: otpop.read_scenario(path))


def test_a_player_shows_vacant_nodes_and_forces():
    player = Player(eventful_scenario())
    player.advance(until=1, seconds=60, hurry=True)
    for colour in player.colours:
        player.colour = colour
        player.network().savefig(io.BytesIO(), format="svg")
    living, vacant = (int((player.model.occupied[0] == each).argmax()) for each in (True, False))
    shares = player.run.probabilities(0, np.array([living, vacant]))
    np.testing.assert_allclose(shares.sum(axis=1), [1, np.nan])
    player.agent = vacant
    assert player.agent_tableau()["caption"].endswith("is vacant.")
    otpop.plots.history(player.run.history(0, vacant)).savefig(io.BytesIO(), format="svg")
