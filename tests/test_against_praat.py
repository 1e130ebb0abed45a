"""otpop against Praat itself, on random tableaux. Both are seeded."""

import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from support import Z, ambiguous_language, learners, make_tableaux, shares_agree

import otpop
from otpop.formats.praat import STRATEGIES
from otpop.formats.praat_writer import distribution_text, grammar_text

pytestmark = pytest.mark.skipif(not shutil.which("praat"), reason="Praat is not on the PATH")

KERNELS = list(STRATEGIES.values())


def ranked(tableaux, kernel, ranking):
    return grammar_text(replace(tableaux, learner={"kernel": kernel, "initial": ranking}))


@pytest.fixture
def praat(tmp_path):
    def run(script, **files):
        seeded = "random_initializeWithSeedUnsafelyButPredictably (1)\n"
        for name, text in (files | {"script": seeded + script}).items():
            (tmp_path / name).write_text(text, "utf-8")
        return np.array(
            subprocess.check_output(["praat", "--run", "script"], cwd=tmp_path).split(), float
        )

    return run


def random_tableaux(seed):
    rng = np.random.default_rng(seed)
    sizes = [2, 3, 4, 6, 9]
    violations = [rng.choice([-1, 0, 0, 0, 1, 1, 2], (size, 5)) for size in sizes]
    return make_tableaux(violations, [rng.integers(1, 5, size) for size in sizes])


@pytest.mark.parametrize("noise", [0, 1.5])
@pytest.mark.parametrize("kernel", KERNELS)
def test_output_distributions(praat, kernel, noise):
    tableaux, ranking = random_tableaux(len(kernel)), np.array([1.5, 0.5, 1.5, -0.5, 2])
    script = f"""
        Read from file: "grammar"
        To output Distributions: 20000, {noise}
        for row to {len(tableaux.candidates)}
            count = Get value: row, 1
            appendInfoLine: count
        endfor
    """
    counts = praat(script, grammar=ranked(tableaux, kernel, ranking))

    def matches(ranking):
        found = otpop.Grammar(tableaux, kernel, ranking, noise=noise).predict(draws=10**6)
        return all(
            shares_agree(counts[rows], found.probabilities[rows]) for rows in tableaux.rows()
        )

    assert matches(ranking)
    assert not matches(2 - ranking)


def praats_learners(praat, command, grammar, data, constraints):
    script = f"""
        data = Read from file: "data"
        for learner to 400
            grammar = Read from file: "grammar"
            plusObject: data
            {command}
            selectObject: grammar
            for k to {constraints}
                value = Get ranking value: k
                appendInfoLine: value
            endfor
            Remove
        endfor
    """
    return praat(script, grammar=grammar, data=data).reshape(-1, constraints)


def same_distribution(ours, theirs):
    """Whether the means and variances of two samples of rankings agree."""
    centre = ours.mean(axis=0)
    one, other = (np.hstack([each, (each - centre) ** 2]) for each in (ours, theirs))
    error = np.sqrt(one.var(axis=0) / len(one) + one.var(axis=0) / len(other))
    return (np.abs(one.mean(axis=0) - other.mean(axis=0)) <= Z * error + 1e-9).all()


@pytest.mark.parametrize(
    ("kernel", "rule", "praats_rule"),
    [(kernel, None, "Symmetric all") for kernel in KERNELS]
    + [
        ("stochastic-ot", "weighted-uncancelled", "Weighted uncancelled"),
        ("noisy-hg", "weighted-uncancelled", "Weighted uncancelled"),
        ("stochastic-ot", "demotion-only", "Demotion only"),
        ("stochastic-ot", "edcd", "EDCD"),
        ("stochastic-ot", "magri", "Weighted all up, high down (2012)"),
    ],
)
def test_learners_end_in_the_same_distribution(praat, kernel, rule, praats_rule):
    tableaux, start = random_tableaux(0), np.array([2, 1, 0, 1, 2.5])
    command = f'nowarn Learn: 1, "{praats_rule}", 0.2, 50, 0.5, 3, 0.1, "yes", 1'
    grammar = ranked(tableaux, kernel, start)
    theirs = praats_learners(praat, command, grammar, distribution_text(tableaux), 5)

    def ours(first):
        stages = {"schedule": "stages", "start": first, "stages": 3, "factor": 0.5}
        settings = {"noise": 1, "initial": start, "domain": "free", "spreading": 0.1}
        return learners(
            tableaux, 4000, 150, kernel=kernel, rule=rule, plasticity=stages, **settings
        )

    assert same_distribution(ours(0.2), theirs)
    assert not same_distribution(ours(0.05), theirs)


@pytest.mark.parametrize(("parsing", "suffix"), [("robust", ""), ("expected", " (eip)")])
def test_learning_from_overt_forms(praat, parsing, suffix):
    tableaux, start = ambiguous_language(), np.array([2.0, 1, 0])
    labels = tuple(f"[{form}]{row}" for row, form in enumerate(tableaux.overt))
    grammar = ranked(replace(tableaux, candidates=labels, overt=()), "stochastic-ot", start)
    data = '"ooTextFile"\n"Distributions"\n1 "" 3 "[a]" 8 "[b]" 2 "[c]" 6\n'
    command = (
        f'Learn from partial outputs{suffix}: 1, 2, "Symmetric all", 0.1, 300, 1, 1, 0, "no", 1, 0'
    )
    theirs = praats_learners(praat, command, grammar, data, 3)

    def ours(hearer):
        settings = {"kernel": "stochastic-ot", "initial": start, "plasticity": 0.1}
        return learners(tableaux, 4000, 300, parsing=parsing, hearer=hearer, **settings)

    assert same_distribution(ours("inferring"), theirs)
    assert not same_distribution(ours("informed"), theirs)
