"""A scenario's history, and a run beside it."""

import io

import numpy as np
import pytest
from scipy import stats
from support import make_tableaux, sigmoid, two_candidates

import otpop

#: Nobody learns, and the log-odds of the first output are 0 at the start and 2 from 1450 on.
JUMP = otpop.Scenario(
    tableaux=two_candidates(),
    calendar={"start": 1400, "years": 25},
    generations=4,
    steps=1,
    utterances=1,
    learner={"plasticity": 0, "founders": 0},
    events=[{"year": 1425, "learner.production_bias.C0": 2}],
)
HEADER = "date,input,candidate,frequency\n"


def counts(*dated):
    return [(d, "in0", f"out0.{k}", n) for d, *both in dated for k, n in enumerate(both)]


def test_the_run_is_read_between_generations_and_its_bands_are_binomial():
    history = counts((1400, 50, 50), (1437.5, 70, 30), (1500, 20, 80))
    result = otpop.run(JUMP.replace(history=history))
    found = otpop.against_history(result).isel(observation=slice(None, None, 2))
    np.testing.assert_allclose(found.simulated, sigmoid([0, 1, 2]), atol=1e-6)
    for end, quantile in ((found.low, 0.025), (found.high, 0.975)):
        exact = stats.binom.ppf(quantile, 100, sigmoid([0, 1, 2])) / 100
        np.testing.assert_allclose(end, exact, atol=0.0101)  # one token
    sentence = otpop.summarise(result, rerun=False)["History"]
    assert sentence.startswith(
        "The model parts from the history at 1500 (1 of 3 dates). In 1500, in0"
    )
    assert "out0.0 is 20% of 100 tokens, and 88% in the model" in sentence
    assert otpop.plots.figures_of(result)[0] == "history"
    otpop.plots.run_and_history(result).savefig(io.BytesIO(), format="svg")


def test_a_true_model_is_seldom_said_to_part_from_overdispersed_sources():
    dates, parted = np.linspace(1450, 1500, 12), 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        firsts = rng.binomial(400, sigmoid(2 + rng.normal(0, 0.4, 12)))
        history = counts(*zip(dates, firsts.tolist(), (400 - firsts).tolist(), strict=True))
        result = otpop.run(JUMP.replace(history=history))
        parted += "parts" in otpop.summarise(result, rerun=False)["History"]
    assert parted <= 8  # each date has 1%, so 2.3 ± 1.4 are expected; binomial bands give 20


def test_tokens_with_dates_of_their_own_are_pooled_into_periods():
    history = counts(*((1400 + day / 30, 1, day % 2) for day in range(3000)))
    found = otpop.against_history(otpop.run(JUMP.replace(history=history)))
    assert found.tokens.values.tolist() == [150] * 60
    np.testing.assert_allclose(found.date[::2], 1400 + (np.arange(30) + 0.5) * 10 / 3, atol=0.1)


def test_outputs_that_were_never_observed_are_pooled():
    tableaux = make_tableaux([[[0, 1], [1, 0], [1, 1], [2, 2]]])
    result = otpop.run(JUMP.replace(tableaux=tableaux, history=[(1410, "in0", "out0.1", 9)]))
    found = otpop.against_history(result)
    assert found.output.values.tolist() == ["out0.1", "(others)"]
    np.testing.assert_allclose(found.simulated, [0.25, 0.75])


def test_a_file_and_a_dated_token_table_give_the_same_history(tmp_path):
    (tmp_path / "a.csv").write_text("when,old,new\n1400-1450,9,1\n1470s,2,8\n1400-1450,3,1")
    rows = [("1425", "old", 12), ("1425", "new", 2), ("1475", "old", 2), ("1475", "new", 8)]
    lines = "".join(f"{date};any context;{output};{n}\n" for date, output, n in rows)
    (tmp_path / "b.csv").write_text(
        f"My counts\nDate;Input;Candidate;Frequency\n\n{lines}", "utf-16"
    )
    text = '[tableaux]\nfile = "a.csv"\noutcome = ["old", "new"]\ndate = "when"\n'
    found = []
    for start in ("", 'history = "b.csv"\n'):
        (tmp_path / "s.toml").write_text(f"{start}utterances = 2\ncalendar.start = 1400\n{text}")
        scenario = otpop.read_scenario(tmp_path / "s.toml")
        assert scenario.generation_count == 3
        result = otpop.run(scenario)
        assert otpop.scenario_of(result) == scenario
        found.append(otpop.against_history(result))
    assert found[0].identical(found[1])
    with pytest.raises(otpop.SettingError, match=r"a\.csv, line 2: 1425 is outside the run"):
        scenario.replace({"history": None, "calendar.start": 1430})


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("soon,in0,out0.0,1", "line 3: date is 'soon'"),
        ("1.450,in0,out0.0,1", "line 3: date is '1.450', which could be a year with a mark"),
        ("1450,in9,out0.0,1", "line 3: unknown input 'in9'"),
        ("1450,in0,out,1", "line 3: unknown candidate 'out'"),
        ("1450,in0,out0.0,-1", "line 3: frequency is '-1'"),
        ("1450,in0,,1", "line 3: this row has no candidate"),
        ("1350,in0,out0.0,1", "line 3: 1350 is outside the run, from 1400 to 1500"),
        ("1500-1550,in0,out0.0,1", "line 3: 1525 is outside the run.*raise 'generations'"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, row, message):
    (tmp_path / "a.csv").write_text(f"{HEADER}1450,in0,out0.0,1\n{row}\n")
    with pytest.raises(otpop.SettingError, match=rf"a\.csv, {message}"):
        JUMP.replace(history=tmp_path / "a.csv")


def test_a_history_needs_a_calendar():
    with pytest.raises(otpop.SettingError, match="calendar"):
        JUMP.replace(history=counts((1450, 1, 1)), calendar=None, events=None)
