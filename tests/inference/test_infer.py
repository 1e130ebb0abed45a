"""Inference from dated counts. `benchmarks/calibration.py` has the planted histories."""

import functools
import io
import json

import calibration
import distributed
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from calibration import BIAS, COMMUNITY, planted
from scipy import stats
from scipy.special import logsumexp
from support import Z, sigmoid, two_candidates

import otpop
from otpop.inference import runs
from otpop.inference.tree import intervals

PRESTIGE = "learner.variant_prestige.new"
RISING = functools.cache(lambda: planted(1, 0.35))


def warnings_of(tree):
    return " ".join(json.loads(tree.attrs["warnings"]))


@pytest.mark.parametrize("first", [0, 6])
def test_the_truth_lies_anywhere_in_the_posterior(first):
    """If it is calibrated, the truth's quantiles are uniform, and their normal scores give a χ²."""
    below, converged = np.array([calibration.coverage(first + n) for n in range(6)]).T
    scores = (stats.norm.ppf(below.clip(1e-4, 1 - 1e-4)) ** 2).sum()
    assert 0.001 < stats.chi2.cdf(scores, 6) < 0.999
    assert converged.all()


def test_drift_is_not_taken_for_selection():
    assert sum(map(calibration.takes_drift_for_selection, range(3))) == 0


def test_without_drift_the_evidence_is_an_integral_over_the_overdispersion():
    firsts, tokens = np.array([150, 120, 170, 95, 140, 160]), 200
    rows = [
        (1410 + 10 * n, "in0", f"out0.{k}", count)
        for n, first in enumerate(firsts.tolist())
        for k, count in enumerate((first, tokens - first))
    ]
    scenario = otpop.Scenario(
        tableaux=two_candidates(),
        calendar={"start": 1400},
        history=rows,
        steps=1,
        utterances=1,
        learner={"plasticity": 0, "initial": [1, 0], "founders": [1, 0]},
        network={"n": 1},
    )
    sds, noise = np.linspace(0.005, 3, 600), np.linspace(-6, 6, 2401)
    p = sigmoid(1 + sds[:, None, None] * noise[:, None])
    terms = (
        firsts * np.log(p) + (tokens - firsts) * np.log1p(-p) + stats.norm.logpdf(noise)[:, None]
    )
    by_sd = logsumexp(terms, axis=1, b=0.005).sum(axis=1) + stats.halfnorm.logpdf(sds, scale=0.5)
    found = otpop.infer(scenario)
    # Laplace's method errs by about 1 / (tokens × p × q) in each cell.
    assert found.attrs["log_evidence"] == pytest.approx(logsumexp(by_sd, b=0.005), abs=6 / 30)
    mean = np.average(sds, weights=np.exp(by_sd - by_sd.max()))
    chains = found["posterior"].overdispersion.mean("draw")
    assert abs(chains.mean() - mean) < Z * chains.std() / len(chains) ** 0.5 + mean / 30


def test_with_complete_learning_in_a_large_population_the_bias_is_the_trends_slope():
    large = COMMUNITY.replace({"network.n": 60, "utterances": 3000})
    scenario = planted(3, 0.4, large, tokens=400)
    frame = pd.DataFrame([row[:4] for row in scenario.history], columns=["year", "in", "out", "n"])
    table = otpop.read_tokens(frame, outcome="out", factors="in", date="year", count="n")
    slope = otpop.trend(table).common[0]  # of "old", which sorts last
    found = intervals(otpop.infer(scenario, {BIAS: (0, 1)}, runs=80))[BIAS]
    assert abs(found["median"] + 25 * slope.slope) < 25 * slope.standard_error
    assert found["high"] - found["low"] < 2 * 25 * (slope.high - slope.low)


def test_a_bias_and_a_prestige_cannot_be_told_apart_but_drift_can():
    explanations = {"bias": {BIAS: (0, 1)}, "prestige": {PRESTIGE: (1, 2.7)}, "drift": {}}
    found = {name: otpop.infer(RISING(), free) for name, free in explanations.items()}
    comparison = otpop.compare_explanations(found)
    assert {comparison.best, *comparison.rivals} == {"bias", "prestige"}
    assert "cannot tell" in comparison.conclusion
    bias, prestige = intervals(found["bias"])[BIAS], intervals(found["prestige"])[PRESTIGE]
    assert bias["low"] < np.log(prestige["median"]) < bias["high"]
    assert not any(map(warnings_of, found.values()))
    with pytest.raises(otpop.OtpopError, match="different counts"):
        otpop.compare_explanations(found | {"early": otpop.infer(RISING(), until=1500, runs=60)})


@pytest.mark.parametrize(
    ("free", "words"),
    [
        ({BIAS: (0, 0.6), PRESTIGE: (1, 1.8)}, "are not identified apart"),
        ({BIAS: (0, 0.25)}, "presses on its upper bound, 0.25"),
        ({BIAS: (0, 1), "network.n": (8, 16)}, "network.n is not identified"),
        ({BIAS: (0, 1), "hearing.corpus": (0, 0.001)}, "hearing.corpus is not identified"),
    ],
)
def test_what_a_posterior_leaves_open_is_said(free, words):
    assert words in warnings_of(otpop.infer(RISING(), free, runs=150))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"_ROUNDS": range(1, 2)}, "The search has not"),
        ({"_STEPS": 30, "_LONGER": 0}, "The sampler has not"),
    ],
)
def test_stopping_too_early_is_said(monkeypatch, changes, words):
    for name, value in changes.items():
        monkeypatch.setattr(f"otpop.inference.rounds.{name}", value)
    assert words in warnings_of(otpop.infer(RISING(), {BIAS: (-3, 3)}, runs=60))


def test_it_resumes_and_runs_on_a_cluster_to_the_same_numbers(tmp_path, monkeypatch):
    infer = functools.partial(otpop.infer, RISING(), {BIAS: (0, 1)}, until=1550, runs=60)
    whole, path, parts = infer(threads=1), tmp_path / "a.nc", []

    def stop(stage, share):
        if stage.startswith("Round 3"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        infer(out=path, progress=stop)
    assert not path.exists()
    with monkeypatch.context() as patch:
        plain = runs._courses
        patch.setattr(runs, "_courses", lambda *given: parts.append(given) or plain(*given))
        assert infer(out=path).identical(whole)
    assert 60 * (len(parts) + 2) == whole.attrs["runs"]
    assert list(tmp_path.iterdir()) == [path]
    opened = otpop.open_inference(path)
    assert opened.equals(whole)
    assert xr.load_dataset(path, group="posterior").founders.dims == ("chain", "draw", "constraint")
    assert opened["observed_data"].held_out.sum() == 2 * 2 * 2
    otpop.plots.forecast(opened).savefig(io.BytesIO(), format="svg")
    with pytest.raises(otpop.OtpopError, match="already exists"):
        infer(out=path)
    with pytest.raises(otpop.OtpopError, match="is an inference"):
        otpop.open_result(path)

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "n_workers": 1}
    with distributed.LocalCluster(**local, scheduler_kwargs={"dashboard": False}) as cluster:
        assert infer(scheduler=cluster.scheduler_address).identical(whole)


@pytest.mark.parametrize(
    ("changes", "free", "message"),
    [
        ({"history": None}, {}, "needs a scenario with a 'history'"),
        ({}, {BIAS: (1, 0)}, "must be below"),
        ({}, {"learner.exposure": (0, 2)}, "less than or equal to 1"),
        ({}, {"learner.production_bias.Nope": (0, 1)}, "unknown constraint"),
        ({}, {"seed": (0, 9)}, "cannot be inferred"),
        ({"learner.kernel": "stochastic-ot"}, {}, "only MaxEnt founders"),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(changes, free, message):
    with pytest.raises(otpop.OtpopError, match=message):
        otpop.infer(RISING().replace(changes), free, progress=pytest.fail)
