"""Infer planted histories: do 90% intervals hold the truth, and is drift taken for selection?

    uv run python benchmarks/calibration.py [HISTORIES]

A history is one run of a small community, whose counts are then drawn with overdispersion.
"""

import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from scipy.special import expit, logit

import otpop

BIAS, RANGE, GENERATIONS = "learner.production_bias.*Old", (-0.6, 0.6), 8
ROWS = [
    (context, output, 1, marks)
    for context, new in (("a", [0, 1, 0]), ("b", [0, 0, 1]))
    for output, marks in (("old", [1, 0, 0]), ("new", new))
]
COMMUNITY = otpop.Scenario(
    tableaux=otpop.Tableaux.from_rows(["*Old", "*New/a", "*New/b"], ROWS),
    calendar={"start": 1400, "years": 25},
    generations=GENERATIONS,
    steps=1,
    utterances=400,
    learner={"domain": "free"},
    network={"graph": "complete", "n": 8},
)


def planted(
    number: int, bias: float, scenario: otpop.Scenario = COMMUNITY, tokens: int = 0
) -> otpop.Scenario:
    """The scenario with a history from random founders. Given `tokens`, it is not overdispersed."""
    rng = np.random.default_rng(number)
    founders = [0, *rng.normal(bias * GENERATIONS / 2, 0.7, 2)]
    truth = {BIAS: bias, "learner.founders": founders, "seed": 10**6 + number}
    result = otpop.run(scenario.replace(truth | {"recording.measures": ["language"]}))
    rates, rows = result.probability.values[0, :, 1::2], []
    noise = 0 if tokens else abs(rng.normal(0, 0.3))
    for (generation, context), rate in np.ndenumerate(rates):
        count = tokens or int(rng.integers(20, 300))
        new = int(rng.binomial(count, expit(logit(rate) + rng.normal(0, noise))))
        year = 1425 + 25 * generation
        rows += [(year, "ab"[context], "new", new), (year, "ab"[context], "old", count - new)]
    return scenario.replace(history=rows, seed=number + 1)


def coverage(number: int) -> tuple[float, bool]:
    """The share of the posterior below a bias that is drawn from the prior, and if it converged."""
    bias = float(np.random.default_rng([number, 1]).uniform(*RANGE))
    found = otpop.infer(planted(number, bias), {BIAS: RANGE}, threads=1)
    below = (found["posterior"].dataset["learner_production_bias__Old"] < bias).mean()
    return float(below), "not converged" not in found.attrs["warnings"]


def takes_drift_for_selection(number: int) -> bool:
    """Whether the comparison favours a bias, where there was none."""
    scenario = planted(10_000 + number, 0.0)
    explanations = {"bias": {BIAS: RANGE}, "drift": {}}
    found = otpop.compare_explanations(
        {name: otpop.infer(scenario, free, threads=1) for name, free in explanations.items()}
    )
    return found.best == "bias" and not found.rivals


def main(count: int = 100) -> None:
    with ProcessPoolExecutor() as pool:
        below, converged = np.array(list(pool.map(coverage, range(count)))).T
        print("| Interval | Holds the truth | Standard error |\n|--:|--:|--:|")
        for level in (0.5, 0.9):
            inside, error = np.abs(below - 0.5) <= level / 2, (level * (1 - level) / count) ** 0.5
            print(f"| {level:.0%} | {inside.mean():.0%} | {error:.0%} |")
        print(f"\nOf {count}, {converged.sum():.0f} converged.", flush=True)
        mistakes = sum(pool.map(takes_drift_for_selection, range(count)))
        print(f"Drift alone was taken for a bias {mistakes} times in {count}.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
