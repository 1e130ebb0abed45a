"""Calendar time, and the figures of a change in real and in apparent time."""

import io
import re
from typing import get_args

import numpy as np
import pytest
import xarray as xr
from support import make_tableaux, sigmoid, small_scenario, two_candidates

import otpop
from otpop.cli.options import FigureName

CALENDAR = {"start": 1400, "years": 20}


def drawn(figure):
    figure.savefig(io.BytesIO(), format="svg")
    return figure.axes


def test_a_calendar_dates_a_run_and_changes_no_number(tmp_path):
    change = {"learner.production_bias": {"C0": 2}}
    plain = small_scenario(lifespan=2, events=[{"generation": 2, "rounds": 5} | change])
    dated = plain.replace(calendar=CALENDAR, lifespan="40 years", events=[{"year": 1425} | change])
    result, undated = otpop.run(dated, out=tmp_path / "a.nc"), otpop.run(plain)
    np.testing.assert_array_equal(result.ranking, undated.ranking)
    np.testing.assert_allclose(result.age, 20 * undated.age)
    assert xr.load_dataset(tmp_path / "a.nc").probability.year.values.tolist() == [1420, 1440, 1460]
    assert otpop.breakdown(result, "age").age.values.tolist() == list(range(4, 41, 4))
    summary = otpop.summarise(result, rerun=False)
    assert summary["Change"].startswith("From 1420 to 1460")
    assert re.search(r"\(1400 to 1460\).* life of 40 years", summary["Population"])
    assert "At the start of 1425" in otpop.methods(result)


def test_no_figure_of_a_dated_run_has_an_axis_of_generations():
    groups = [{"name": "some", "share": 0.5}]
    result = otpop.run(small_scenario(calendar=CALENDAR, lifespan=2, replicates=2, groups=groups))
    for name in set(otpop.plots.figures_of(result)) - {"apparent-time"}:
        axes = drawn(otpop.plots.FIGURES[name](result))
        assert not any("generation" in each.get_xlabel() for each in axes)
        dated = next(each for each in axes if each.get_xlabel() == "year")
        years = [float(tick.get_text()) for tick in dated.get_xticklabels()]
        np.testing.assert_allclose(years, 1400 + 20 * dated.get_xticks())


def test_an_event_outside_the_calendar_is_refused():
    with pytest.raises(otpop.SettingError, match="to 1460"):
        small_scenario(calendar=CALENDAR, events=[{"year": 1500, "learner.plasticity": 1}])
    with pytest.raises(otpop.SettingError, match="calendar"):
        small_scenario(events=[{"year": 1500, "learner.plasticity": 1}])


def test_the_s_curve_gives_each_contexts_slope():
    """Nobody learns, and events raise a bias by 0.3 a generation; one context feels it twice."""
    scenario = otpop.Scenario(
        tableaux=make_tableaux([[[0, 1], [1, 0]], [[0, 1], [2, 0]]]),
        generations=12,
        steps=1,
        utterances=1,
        calendar=CALENDAR,
        learner={"plasticity": 0, "initial": [0, 2]},
        events=[{"generation": g + 1, "learner.production_bias.C0": 0.3 * g} for g in range(1, 12)],
    )
    _, slopes = drawn(otpop.plots.s_curve(otpop.run(scenario)))
    assert [text.get_text() for text in slopes.get_legend().get_texts()] == ["3", "1.5"]
    assert slopes.get_yscale() == "logit"
    with pytest.raises(otpop.OtpopError, match="no S-curve"):
        otpop.plots.s_curve(otpop.run(scenario.replace(events=None)))


def test_apparent_time_has_what_each_age_says():
    scenario = otpop.Scenario(
        tableaux=two_candidates(),
        generations=2,
        steps=1,
        utterances=4,
        calendar=CALENDAR,
        lifespan="80 years",
        cohorts=4,
        learner={"plasticity": 0},
        ages=[{"name": "young", "until": "40 years", "production_bias": [1, 0]}],
    )
    (axes,) = drawn(otpop.plots.apparent_time(otpop.run(scenario)))
    assert [line.get_label() for line in axes.lines] == ["1420", "1440"]
    expected = [[20, 40, 60, 80], sigmoid([1, 1, 0, 0])]
    np.testing.assert_allclose(axes.lines[0].get_data(), expected, atol=1e-6)


def test_the_command_line_offers_every_figure():
    names = get_args(get_args(get_args(FigureName)[0])[0])
    assert names == tuple(otpop.plots.FIGURES)
