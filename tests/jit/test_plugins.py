import os
import subprocess
import sys

import numpy as np
import pytest
from numba.core import caching
from support import final_rankings, small_language, small_scenario

import otpop
from otpop.jit.compiler import compiled


def test_plug_ins_written_with_numpy_give_the_built_in_numbers():
    @otpop.register_kernel("own", domain="nonnegative")
    def kernel(values, violations, odds):
        penalties = (violations * values).sum(axis=1)
        odds[:] = np.exp(penalties.min() - penalties)

    @otpop.register_rule("own")
    def rule(ranking, difference, plasticity, values):
        ranking += plasticity * difference

    own = [{"name": "own", "share": 0.5, "kernel": "own", "rule": "own"}]
    np.testing.assert_allclose(
        final_rankings(small_scenario(groups=own)), final_rankings(small_scenario())
    )


def test_a_plug_in_can_be_redefined_but_a_built_in_cannot():
    for last in (0, 1):

        @otpop.register_kernel("own")
        def kernel(values, violations, odds):
            odds[last] = 1  # noqa: B023

        assert otpop.Grammar(small_language(), "own", 0).probabilities()[last] == 1
    with pytest.raises(otpop.OtpopError, match="built in"):
        otpop.register_kernel("maxent")(kernel)


def returns(values, violations, odds):
    return 0.5


def too_few(values, odds):
    odds[0] = 1


def writes_violations(values, violations, odds):
    violations[0, 0] = 1


def uses_python(values, violations, odds):
    odds[0] = len(open("file").read())  # noqa: PTH123, SIM115


def out_of_range(values, violations, odds):
    odds[10**9] = 1


def all_zero(values, violations, odds):
    pass


def not_a_number(values, violations, odds):
    odds[:] = np.nan


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (returns, "return nothing"),
        (too_few, "cannot compile"),
        (writes_violations, "cannot compile.*readonly"),
        (uses_python, "cannot compile.*open"),
        (out_of_range, "index out of range"),
        (all_zero, "not all 0"),
        (not_a_number, "finite odds"),
    ],
)
def test_a_wrong_kernel_gets_a_message_that_names_it(function, message):
    def use():
        otpop.register_kernel("wrong")(function)
        otpop.Grammar(small_language(), "wrong", 0).probabilities()

    with pytest.raises(otpop.OtpopError, match=message) as error:
        use()
    assert "kernel 'wrong'" in str(error.value)


def test_a_wrong_rule_stops_a_threaded_run_with_a_message():
    @otpop.register_rule("explosive")
    def explosive(ranking, difference, plasticity, values):
        ranking[0] = np.inf

    with pytest.raises(otpop.OtpopError, match="rule 'explosive' made a ranking value NaN"):
        final_rankings(small_scenario(learner__rule="explosive", replicates=500), threads=2)


def test_code_is_compiled_where_no_cache_can_be_written(monkeypatch):
    def double(x):
        return 2 * x

    monkeypatch.setattr(caching.CacheImpl, "_locator_classes", [])
    assert compiled(double)(21) == 42


SCRIPT = """
import helper, otpop

@otpop.register_kernel("own")
def kernel(values, violations, odds):
    odds[0] = helper.doubled(helper.FIRST[0])
    odds[1] = {second}

codas = otpop.Tableaux.from_rows(["A"], [("a", "b", 1, [0]), ("a", "c", 1, [1])])
print(otpop.Grammar(codas, "own", 0).probabilities()[0])
"""
HELPER = """
import numba, numpy
FIRST = numpy.array([{first}])
doubled = numba.njit(lambda x: {factor} * x)
"""


def test_a_plug_in_is_compiled_once_and_again_after_any_edit_to_what_it_uses(tmp_path):
    def run(first=0.5, factor=2, second=1):
        (tmp_path / "helper.py").write_text(HELPER.format(first=first, factor=factor))
        (tmp_path / "script.py").write_text(SCRIPT.format(second=second))
        done = subprocess.run(
            [sys.executable, "-B", tmp_path / "script.py"],
            env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")},
            capture_output=True,
            text=True,
            check=True,
        )
        return float(done.stdout), "Compiling" in done.stderr

    assert [run(), run()] == [(0.5, True), (0.5, False)]
    assert [run(first=1.5), run(factor=6), run(second=3)] == [(0.75, True)] * 2 + [(0.25, True)]
