"""Time Praat's `Learn` and otpop on the same tableaux, on one core, and print a Markdown table.

    uv run python benchmarks/against_praat.py [FILE ...]

Any files are timed after the three random shapes. `praat` must be on the PATH.
A ratio of nan means that Praat refused to learn, as some rules do on identical candidates.
"""

import math
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import softmax

import otpop
from otpop.formats.praat import STRATEGIES
from otpop.formats.praat_writer import distribution_text, grammar_text

SHAPES = [(8, 2, 12), (20, 8, 19), (60, 100, 24)]  # inputs, candidates, constraints
PLASTICITY, LEARNERS, REPEATS = 0.1, 16, 2
#: otpop's kernel and rule, and Praat's decision strategy and update rule.
CASES = [
    ("maxent", "jaeger", "MaximumEntropy", "Symmetric all"),
    ("stochastic-ot", "gla", "OptimalityTheory", "Symmetric all"),
    ("ot", "edcd", "OptimalityTheory", "EDCD"),
    ("hg", "jaeger", "HarmonicGrammar", "Symmetric all"),
    ("noisy-hg", "jaeger", "HarmonicGrammar", "Symmetric all"),
    ("linear-ot", "jaeger", "LinearOT", "Symmetric all"),
    ("positive-hg", "jaeger", "PositiveHG", "Symmetric all"),
    ("exponential-hg", "jaeger", "ExponentialHG", "Symmetric all"),
    ("exponential-maxent", "jaeger", "ExponentialMaximumEntropy", "Symmetric all"),
    ("stochastic-ot", "weighted-uncancelled", "OptimalityTheory", "Weighted uncancelled"),
    ("stochastic-ot", "demotion-only", "OptimalityTheory", "Demotion only"),
    ("stochastic-ot", "edcd", "OptimalityTheory", "EDCD"),
    ("stochastic-ot", "magri", "OptimalityTheory", "Weighted all up, high down (2012)"),
    ("stochastic-ot", "magri-all", "OptimalityTheory", "Weighted all up, high down (2012)"),
    ("own-maxent", "own-jaeger", "MaximumEntropy", "Symmetric all"),
]


@otpop.register_kernel("own-maxent", domain="nonnegative")
def own_maxent(values, violations, odds):
    for c in range(len(odds)):
        for k in range(len(values)):
            odds[c] += values[k] * violations[c, k]
    least = odds.min()
    for c in range(len(odds)):
        odds[c] = math.exp(least - odds[c])


@otpop.register_rule("own-jaeger")
def own_jaeger(ranking, difference, plasticity, values):
    for k in range(len(ranking)):
        ranking[k] += plasticity[k] * difference[k]


def random_tableaux(inputs: int, candidates: int, constraints: int) -> otpop.Tableaux:
    """Half the cells have 1 or 2 violations; the corpus comes from random MaxEnt weights."""
    rng = np.random.default_rng(0)
    violations = rng.choice([0, 0, 1, 2], (inputs, candidates, constraints))
    shares = softmax(-violations @ rng.random(constraints), axis=1)
    rows = [(f"i{t}", f"o{c}", shares[t, c], violations[t, c]) for t, c in np.ndindex(shares.shape)]
    return otpop.Tableaux.from_rows([f"C{k}" for k in range(constraints)], rows)


def praat_rate(scenario: otpop.Scenario, strategy: str, rule: str) -> float:
    """Tokens a second, by Praat's own stopwatch; NaN where Praat stops with an error."""
    tableaux, profile, tokens = scenario.tableaux, scenario.profiles[0], scenario.lifetime
    script = f"""
        grammar = Read from file: "grammar"
        pairs = Read from file: "pairs"
        selectObject: grammar, pairs
        stopwatch
        Learn: {profile.evaluator.noise[0]}, "{rule}", {PLASTICITY}, {tokens}, 1, 1, 0, "no", 1
        seconds = stopwatch
        writeInfo: seconds
    """
    learner = {"kernel": STRATEGIES[strategy], "initial": profile.start.base}
    files = {
        "grammar": grammar_text(replace(tableaux, learner=learner)),
        "pairs": distribution_text(tableaux),
        "script": script,
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text, "utf-8")
        praat = subprocess.run(["praat", "--run", "script"], cwd=folder, capture_output=True)
    return math.nan if praat.returncode else tokens / float(praat.stdout)


def otpop_rate(scenario: otpop.Scenario) -> float:
    """Tokens a second in `model.step()`."""
    model = otpop.Population(scenario, threads=1)
    start = time.perf_counter()
    model.step()
    return scenario.size * scenario.lifetime / (time.perf_counter() - start)


def compare(tableaux: otpop.Tableaux, kernel: str, rule: str, *praat: str) -> tuple[float, float]:
    """The best rates of Praat and otpop, whose learners each hear as many tokens as Praat's."""
    scenario = otpop.Scenario(
        tableaux=tableaux,
        steps=1,
        utterances=max(10_000, 200_000 // max(tableaux.sizes)),
        learner={"kernel": kernel, "rule": rule, "plasticity": PLASTICITY},
        network={"graph": "empty", "n": LEARNERS},
        hearing={"corpus": 1},
    )
    rates = [(praat_rate(scenario, *praat), otpop_rate(scenario)) for _ in range(REPEATS)]
    theirs, ours = map(max, zip(*rates, strict=True))
    return theirs, ours


def main() -> None:
    problems = {" × ".join(map(str, shape)): random_tableaux(*shape) for shape in SHAPES}
    problems |= {Path(name).stem[:20]: otpop.read_tableaux(name) for name in sys.argv[1:]}
    print("| Kernel | Rule |", " | ".join(problems), "|")
    print("|---|---|" + "--:|" * len(problems))
    ratios = []
    for case in CASES:
        rates = [compare(tableaux, *case) for tableaux in problems.values()]
        ratios.append([ours / theirs for theirs, ours in rates])
        cells = (f"{ours / theirs:.1f}× ({ours / 1e6:.1f})" for theirs, ours in rates)
        print(f"| {case[0]} | {case[1]} |", " | ".join(cells), "|", flush=True)
    mean = statistics.geometric_mean(np.ravel([row[: len(SHAPES)] for row in ratios[:2]]))
    print(f"\nGeometric mean of the first two rows on the random shapes: {mean:.1f}×")


if __name__ == "__main__":
    main()
