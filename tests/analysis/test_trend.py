"""The trend against published counts with independent fits, closed forms, and planted changes."""

import io
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from otpop.scenarios.do_support import COUNTS, PERIODS
from support import Z, shares_agree, sigmoid

import otpop
from otpop.reports.trend import describe_trend

ELLEGARD = pd.DataFrame(
    [
        (context, *period, plain, do)
        for context, counts in COUNTS.items()
        for period, plain, do in zip(PERIODS, *counts, strict=True)
    ],
    columns=["context", "from", "to", "plain", "do"],
)
ROLES = {"outcome": ["plain", "do"], "factors": "context", "date": ["from", "to"]}


@pytest.mark.parametrize(
    ("until", "slope", "error", "likelihoods", "ratio", "dispersions", "p"),
    [  # from binomial regressions by statsmodels
        (1575, 3.6775, 0.1636, (-2004.5384, -2004.3004), 0.476, (2.03, 2.30), 0.995),
        (None, 1.6213, 0.0481, (-4252.8743, -4234.2723), 37.204, (8.13, 8.05), 0.34),
    ],
)
def test_the_rise_of_do(until, slope, error, likelihoods, ratio, dispersions, p):
    found = otpop.trend(otpop.read_tokens(ELLEGARD, **ROLES), until=until)
    assert 100 * found.slope == pytest.approx(slope, abs=5e-5)
    plain_error = 100 * found.common[0].standard_error / found.dispersion**0.5
    assert plain_error == pytest.approx(error, abs=5e-5)
    assert (found.log_likelihood, found.free_log_likelihood) == pytest.approx(likelihoods, abs=5e-5)
    assert (found.dispersion, found.free_dispersion) == pytest.approx(dispersions, abs=5e-3)
    assert found.constant_rate[:3] == pytest.approx((ratio, 4, p), abs=5e-3)
    assert ("would reject" in describe_trend(found)["Constant rate"]) == (until is None)
    if until:
        own = [100 * each.slope for each in found.own]
        assert own == pytest.approx([3.757, 3.710, 3.448, 3.988, 3.581], abs=5e-4)


def test_three_variants_of_negation_cluster_by_text():
    path = Path(os.environ.get("OTPOP_CORPUS", "")).parent / "usage/negation.csv"
    if not path.exists():
        pytest.skip("needs usage/negation.csv beside the folder OTPOP_CORPUS")
    found = otpop.trend(otpop.read_tokens(path, outcome="negation", factors="clause", date="year"))
    assert found.log_likelihood == pytest.approx(-3204.7218, abs=5e-5)
    assert [100 * each.slope for each in found.common] == pytest.approx([0.8653, 3.8854], abs=5e-5)
    assert found.clusters == 55


def test_contexts_with_two_dates_have_the_slopes_of_their_log_odds():
    rows = [
        ("a", 1900, 900, 100),
        ("a", 1950, 500, 500),
        ("b", 1900, 500, 500),
        ("b", 1950, 800, 200),
    ]
    frame = pd.DataFrame(rows, columns=["style", "born", "old", "new"])
    found = otpop.trend(
        otpop.read_tokens(frame, outcome=["old", "new"], factors="style", date="born")
    )
    assert [each.slope for each in found.own] == pytest.approx([np.log(9) / 50, -np.log(4) / 50])
    error = (1 / 900 + 1 / 100 + 2 / 500) ** 0.5 / 50
    assert found.own[0].standard_error == pytest.approx(error)
    assert describe_trend(found)["Moves"].startswith("*new/a falls; *new/b rises")
    figure = otpop.plots.trend(found)
    figure.savefig(io.BytesIO(), format="svg")
    assert figure.axes[0].get_xlabel() == "born"


def test_a_slope_that_the_data_do_not_fix_is_not_given():
    frame = pd.DataFrame([(1900, 50, 0), (1950, 0, 50)], columns=["year", "old", "new"])
    found = otpop.trend(otpop.read_tokens(frame, outcome=["old", "new"], date="year"))
    assert np.isnan(found.slope)
    assert "fix no slope" in describe_trend(found)["Moves"]


def test_clustered_tokens_keep_intervals_and_the_test_honest():
    """Thirty speakers each lean their own way in each of two styles. Nothing changes."""
    misses, rejections, naive, count = 0, 0, 0, 150
    for seed in range(count):
        rng, rows = np.random.default_rng(seed), []
        for speaker, born in enumerate(rng.integers(1900, 2000, 30)):
            own = rng.normal(0, 0.8)
            for style, offset in (("casual", 0.5), ("careful", -0.5)):
                tokens = rng.integers(5, 150)
                p = sigmoid(offset + own + rng.normal(0, 0.4))
                new = rng.binomial(tokens, p)
                rows.append((f"s{speaker}", born, style, tokens - new, new))
        frame = pd.DataFrame(rows, columns=["Speaker", "born", "style", "old", "new"])
        table = otpop.read_tokens(frame, outcome=["old", "new"], factors="style", date="born")
        found = otpop.trend(table)
        misses += not found.common[0].low < 0 < found.common[0].high
        rejections += found.constant_rate.p < 0.05
        naive += found.constant_rate.p_independent < 0.05
    assert found.clusters == 30
    assert max(misses, rejections) <= 0.05 * count + Z * (0.05 * 0.95 * count) ** 0.5
    assert not shares_agree([naive, count - naive], [0.05, 0.95])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from,to,a,b\n1400,1450,1,2\n1500,1450,2,1", "line 3: this period ends before it starts"),
        ("from,to,a,b\n1400,1450,1,2\n1500,later,2,1", "line 3: to is 'later'"),
        ("from,to,a,b\n1400,1450,1,2\n1400,1450,2,1", "at least two dates"),
        ("from,to,a,b\n1400,1450,1,0\n1500,1550,2,0", "no token has the outcome 'b'"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(otpop.OtpopError, match=message):
        otpop.trend(otpop.read_tokens(tmp_path / "a.csv", outcome=["a", "b"], date=["from", "to"]))
