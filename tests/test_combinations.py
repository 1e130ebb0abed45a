"""Any mix of settings runs to finite, repeatable numbers, or is refused with a reason."""

import io

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from support import PATER, ambiguous_language, make_tableaux, small_language, two_candidates

import otpop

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


# Kernels and rules that share their compiled code, so that the test stays quick.
LEARNERS = some(
    kernel=["maxent", "exponential-maxent", "stochastic-ot", "ot"],
    rule=["jaeger", "gla"],
    plasticity=[0, 0.01, 1e6, {"schedule": "stages"}],
    domain=["free", "nonnegative", "held"],
    initial=[3, {"distribution": "uniform", "low": 0, "high": 9}],
    spreading=[2],
    frozen=[["C0"]],
    dominance=[[["C0", "C1"]]],
    prior=[{"decay": 5}],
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
)


@settings(max_examples=60)
@given(st.sampled_from(TABLEAUX), LEARNERS, SETTINGS, st.booleans(), st.integers(0, 11))
def test_a_scenario_runs_or_is_refused(tableaux, learner, more, grouped, figure):
    groups = [{"name": "some", "share": 0.5, "plasticity": 0.5}] * grouped
    small = {"steps": 2, "utterances": 7, "generations": 2, "network": {"n": 8}}
    try:
        scenario = otpop.Scenario(tableaux=tableaux, learner=learner, groups=groups, **small | more)
        otpop.Population(scenario)
    except otpop.OtpopError:
        return
    result = otpop.run(scenario)
    assert [name for name, values in result.items() if not np.isfinite(values).all()] == []
    assert otpop.run(otpop.scenario_of(result)).equals(result)
    assert "nan" not in " ".join(otpop.summarise(result).values()).split()
    plots = otpop.plots
    for draw in (plots.convergence, plots.learners, plots.cumulativity, plots.orderings)[
        figure : figure + 1
    ]:
        draw(result).savefig(io.BytesIO(), format="svg")
