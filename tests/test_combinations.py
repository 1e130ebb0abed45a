"""Any mix of settings runs to finite, repeatable numbers, unless it has a known mistake."""

import io
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import (
    PATER,
    ambiguous_language,
    final_rankings,
    make_tableaux,
    small_language,
    small_scenario,
    two_candidates,
)

import otpop
from otpop.scenario.groups import Age, Group

TABLEAUX = [
    small_language(),
    ambiguous_language(),
    two_candidates(1),
    PATER,
    make_tableaux([[[1, 1]], [[0, 0], [0, 0]]]),  # nothing to learn
    make_tableaux([[[0.5, -2], [300, 0]], [[1, 0], [0, 1]]], [[1, 2], [0, 0]]),
]


def some(**choices):
    return st.fixed_dictionaries({}, optional={k: st.sampled_from(v) for k, v in choices.items()})


# One kernel and rule of each kind, since every pair has to be compiled.
LEARNERS = some(
    kernel=["maxent", "exponential-maxent", "stochastic-ot", "ot", "noisy-hg"],
    rule=["jaeger", "gla", "magri"],
    parsing=["robust", "none"],
    hearer=["bidirectional", "inferring"],
    plasticity=[0, 0.01, 1e6, {"schedule": "stages"}],
    domain=["free", "nonnegative", "held"],
    initial=[3, {"distribution": "uniform", "low": 0, "high": 9}],
    spreading=[2],
    frozen=[["C0"]],
    dominance=[[["C0", "C1"]]],
    prior=[{"decay": 5}],
    founders=[1, {"distribution": "normal", "mean": 2, "sd": 1, "per": "replicate"}],
    inherit=[True],
    bottleneck=[1, 3],
    prestige=[0, 4],
    corpus=[{"in0": {"out0.0": 1}}],
    production_bias=[{"C0": -2}],
    exposure=[0, 0.5],
)
SETTINGS = some(
    replicates=[3],
    generations=[1, 6],
    steps=[1, 5],
    timing=["sequential"],
    inputs=["uniform"],
    network=[{"n": 1}, {"graph": "star", "n": 2}, {"graph": "empty", "n": 4}],
    hearing=[{"corpus": 1}, {"peers": 1}, {"corpus": 0.3, "elders": 0.3, "peers": 0.4}],
    channel=[{"mishearing": 1}, {"slips": 0.1}],
    recording=[{"sample": 1, "panel": 5, "probed": 1}],
    lifespan=[0.3, 2.5, {"distribution": "exponential", "mean": 1}],
    calendar=[{"start": 1400}],
    occupied=[0.5],
    growth=[-0.4],
    migration=[1],
    ages=[[{"name": "old", "since": 0.15, "production_bias": 1, "plasticity": 0}]],
    events=[
        [{"generation": 2, "network.graph": "cycle"}],
        [{"generation": 1, "rounds": 3, "learner.plasticity": 0.3, "hearing": {"elders": 1}}],
        [{"generation": 2, "groups.some.share": 0.25}],
    ],
)


def mistakes(tableaux, learner, more, grouped):
    """The settings that the manual says are refused here, each with the key that is blamed."""
    events, hearing = more.get("events", [{}])[0], more.get("hearing", {"elders": 1})
    alone = more.get("network") == {"n": 1}
    if events.get("generation") == 2 and more.get("generations") == 1:
        yield "events", "events"
    if "groups.some.share" in events and (not grouped or alone):
        yield "events", "events"
    if "parsing" in learner and learner["parsing"] != "none" and not tableaux.has_hidden_structure:
        yield "learner.parsing", "learner.parsing"
    if "hearer" in learner and not tableaux.has_hidden_structure:
        yield "learner.hearer", "learner.hearer"
    if hearing.get("peers") and (alone or more.get("network", {}).get("graph") == "empty"):
        yield "network", "hearing.peers"
    if hearing == {"corpus": 1} and "hearing" not in events:
        if "prestige" in learner:
            yield "learner.prestige", "learner.prestige"
        if "slips" in more.get("channel", {}):
            yield "channel", "channel.slips"
    meets_elders = hearing.get("elders") or "hearing" in events
    hears_corpus = hearing.get("corpus") or (meets_elders and "founders" not in learner)
    if "corpus" in learner and not hears_corpus:
        yield "learner.corpus", "learner.corpus"


@settings(max_examples=110)
@given(st.sampled_from(TABLEAUX), LEARNERS, SETTINGS, st.booleans(), st.integers(0, 15))
def test_a_scenario_runs_once_its_known_mistakes_are_mended(
    tableaux, learner, more, grouped, figure
):
    def build():
        group = {"name": "some", "share": 0.5, "plasticity": 0.5, "place": "centre"}
        small = {"steps": 2, "utterances": 7, "generations": 2, "network": {"n": 8}}
        groups = [group] if grouped else []
        return otpop.Scenario(tableaux=tableaux, learner=learner, groups=groups, **small | more)

    learner, more = dict(learner), dict(more)
    while found := dict(mistakes(tableaux, learner, more, grouped)):
        with pytest.raises(otpop.SettingError) as refusal:
            otpop.Population(build())
        assert refusal.value.key.startswith(tuple(found.values()))
        table, _, key = min(found).rpartition(".")
        del (learner if table else more)[key]
    scenario = build()
    result = otpop.run(scenario)
    # These are NaN until someone dies, where a case applies to nobody, and where undetermined.
    may_be_missing = ["elder_ranking", "cumulativity", "pro_mean", "pro_sd"]
    measured = result.drop_vars(may_be_missing, errors="ignore")
    if "occupied" in result:
        of_agents = [name for name in measured if "agent" in result[name].dims]
        assert (result.ranking.notnull() == result.occupied).all()
        measured = measured.drop_vars(of_agents)
    assert [name for name, values in measured.items() if not np.isfinite(values).all()] == []
    assert otpop.run(otpop.scenario_of(result)).equals(result)
    assert not re.search(r"\b(nan|inf)\b", " ".join(otpop.summarise(result).values()))
    figures = [otpop.plots.FIGURES[name] for name in otpop.plots.figures_of(result)]
    for draw in [*figures[::-1], otpop.plots.learners][figure : figure + 1]:
        draw(result).savefig(io.BytesIO(), format="svg")


PAIR = {"name": "pair", "nodes": [0, 1], "plasticity": 0}
SHARE = {"name": "some", "share": 0.25, "plasticity": 0}
LEARNING = {"name": "some", "share": 0.5}
OLD = {"name": "old", "since": 0.5}
CORPUS = {"in0": {"out0.0": 1}}
LEXICON = {"words": [("a", "in0", "", 9), ("b", "in0", "out0.1", 1)], "indexed": ["C0"]}
#: For each setting, another value, and what it needs in order to matter.
CHANGES = {
    "tableaux": (two_candidates(), {}),
    "seed": (2, {}),
    "replicates": (2, {}),
    "generations": (2, {}),
    "steps": (3, {}),
    "utterances": (3, {}),
    "lifespan": (2, {}),
    "cohorts": (2, {"lifespan": 2}),
    "timing": ("sequential", {}),
    "pairing": ("edge", {"timing": "sequential"}),
    "inputs": ("uniform", {}),
    "classes": ({"M": ["C1"]}, {"classes": {"M": ["C0"]}, "learner.frozen": ["M"]}),
    "lexicon": (LEXICON, {}),
    "lexicon.indexed": (["C1"], {"lexicon": LEXICON}),
    "lexicon.decay": (1, {"lexicon": LEXICON}),
    "lexicon.scaled": ({"C1": 2}, {"lexicon": LEXICON}),
    "network.p": (1, {}),
    "network.seed": (5, {}),
    "hearing": ({"peers": 1}, {}),
    "channel.slips": (0.2, {}),
    "channel.mishearing": (0.2, {}),
    "channel.confusion": ({"out0.0": {"out0.1": 0.5}}, {}),
    "events": ([{"generation": 2, "learner.corpus": CORPUS}], {}),
    "learner.kernel": ("stochastic-ot", {}),
    "learner.noise": (1, {}),
    "learner.temperature": (2, {}),
    "learner.rule": ("gla", {}),
    "learner.plasticity": (0.3, {}),
    "learner.constraint_plasticity": ({"C1": 2}, {}),
    "learner.spreading": (0.5, {}),
    "learner.frozen": (["C1"], {}),
    "learner.domain": ("held", {}),
    "learner.initial": (2, {}),
    "learner.founders": (2, {}),
    "learner.inherit": (True, {}),
    "learner.corpus": (CORPUS, {}),
    "learner.bottleneck": (3, {}),
    "learner.prestige": (2, {}),
    "learner.prior": ({"decay": 0.1}, {}),
    "learner.dominance": ([["C0", "C1"]], {}),
    "learner.margin": (2, {"learner.dominance": [["C0", "C1"]]}),
    "learner.parsing": ("none", {"tableaux": ambiguous_language()}),
    "learner.hearer": ("bidirectional", {"tableaux": ambiguous_language()}),
    "learner.production_bias": ({"C1": 1}, {}),
    "learner.variant_prestige": ({"out0.1": 2}, {}),
    "learner.momentum": (1, {"lifespan": 2}),
    "learner.recoverability": (1, {"tableaux": ambiguous_language()}),
    "learner.exposure": (0.5, {}),
    "learner.listens": ({"some": 0.9, "others": 0.1}, {"groups": [SHARE]}),
    "learner.listens_to_ages": ({"old": 1}, {"lifespan": 2, "ages": [OLD]}),
    "learner.homophily": (20, {}),
    "ages": ([OLD | {"plasticity": 0}], {}),
    "ages.0.since": (0.2, {"ages": [OLD | {"plasticity": 0}]}),
    "ages.0.until": (0.7, {"ages": [OLD | {"plasticity": 0}]}),
    "ages.0.groups": (["some"], {"ages": [OLD | {"plasticity": 0}], "groups": [SHARE]}),
    "occupied": (0.5, {}),
    "growth": (-0.5, {}),
    "migration": (1, {}),
    "prestige_by": ({"degree": 1}, {}),
    "attention_by": ({"degree": 2}, {}),
    "groups.0.arrival": (0.5, {"groups": [SHARE]}),
    "groups.0.hearing": ({"peers": 1}, {"groups": [LEARNING]}),
    "groups.0.channel": ({"slips": 0.5}, {"groups": [LEARNING]}),
    "groups.0.inputs": ("uniform", {"groups": [LEARNING]}),
    "groups.0.occupied": (0.5, {"groups": [LEARNING]}),
    "groups.0.growth": (-0.5, {"groups": [LEARNING]}),
    "groups.0.migration": ({"others": 1}, {"groups": [LEARNING]}),
    "groups.0.nodes": ([2], {"groups": [PAIR]}),
    "groups.0.share": (0.5, {"groups": [SHARE]}),
    "groups.0.where": ({"club": "Officer"}, {"groups": [SHARE], "network.graph": "karate_club"}),
    "groups.0.place": ("centre", {"groups": [SHARE]}),
    "groups.0.centrality": (
        "closeness",
        {"groups": [SHARE | {"place": "centre"}], "network.graph": "karate_club"},
    ),
}


def test_every_setting_is_tried_below():
    tried = {part for key in CHANGES for part in key.split(".")}
    others = {
        "description",
        "name",
        "recording",
        "calendar",
        "history",
    }  # which by design change no number
    assert {*otpop.Scenario.model_fields, *Group.model_fields, *Age.model_fields} - tried == others


@pytest.mark.parametrize("key", CHANGES)
def test_no_setting_is_ignored(key):
    value, needed = CHANGES[key]
    scenario = small_scenario().replace(needed)
    assert not np.array_equal(
        final_rankings(scenario), final_rankings(scenario.replace({key: value}))
    )


@pytest.mark.parametrize(
    ("changes", "key"),
    [
        ({"hearing": {"corpus": 1}, "learner.prestige": 2}, "learner.prestige"),
        ({"hearing": {"peers": 1}, "groups": [SHARE | {"corpus": CORPUS}]}, "groups.0.corpus"),
        (
            {"hearing": {"elders": 1}, "learner": {"founders": 1, "corpus": CORPUS}},
            "learner.corpus",
        ),
        ({"hearing": {"elders": 1}, "events": CHANGES["events"][0]}, "events.0"),
    ],
)
def test_a_setting_that_could_have_no_effect_is_refused(changes, key):
    with pytest.raises(otpop.SettingError) as refusal:
        small_scenario().replace(changes)
    assert refusal.value.key == key


def test_an_event_may_end_a_settings_effect():
    events = [{"generation": 2, "hearing": {"corpus": 1}}]
    assert small_scenario(learner={"prestige": 2}, events=events).epochs[1][1].hearing.corpus == 1
