"""What each force, and each kind of hearing and demography, costs a whole run."""

import itertools
import time

import numpy as np

import otpop

HALF = {"name": "half", "share": 0.5}
YOUNG = {"name": "young", "until": 0.3}
FEATURES = {
    "Production bias": {"learner.production_bias.C0": 0.2},
    "Prestige of variants": {"learner.variant_prestige.a": 1.1},
    "Momentum": {"ages": [YOUNG | {"momentum": 0.5}]},
    "Recoverability": {"learner.recoverability": 1},
    "`listens`": {"groups": [HALF | {"listens": {"half": 0.8, "others": 0.2}}]},
    "Hearing by age": {"ages": [YOUNG | {"hearing": {"elders": 1}, "exposure": 0.5}]},
    "Prestige and attention by degree": {"prestige_by.degree": 1, "attention_by.degree": 1},
    "Homophily": {"learner.homophily": 10},
    "A life table": {"lifespan": {"survivors": {0: 10, 0.5: 6, 2: 0}}},
    "Growth": {"occupied": 0.9, "growth": 0.02},
    "Migration": {"migration": 0.2},
}
#: Agents, and their tokens in a generation.
SIZES = ((100, 50_000), (20_000, 500))


def tableaux() -> otpop.Tableaux:
    """Twenty inputs of four candidates. A quarter of the forms belong to two inputs."""
    rng = np.random.default_rng(1)
    rows = [
        (
            f"in{t}",
            "a" if c == t == 0 else f"{c}.{t if c else t // 2}",
            1 + c,
            rng.integers(3, size=12),
        )
        for t, c in itertools.product(range(20), range(4))
    ]
    return otpop.Tableaux.from_rows([f"C{k}" for k in range(12)], rows)


def seconds(scenario: otpop.Scenario) -> float:
    otpop.run(scenario.replace(generations=1, steps=1, utterances=100))  # which compiles
    times = []
    for _ in range(2):
        start = time.perf_counter()
        otpop.run(scenario)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    base = otpop.Scenario(
        tableaux=tableaux(),
        generations=3,
        steps=10,
        lifespan=1,
        learner={"founders": 1},
        hearing={"elders": 0.5, "peers": 0.5},
    )
    plain = [base.replace({"network.n": n, "utterances": tokens // 10}) for n, tokens in SIZES]
    print("| With |", " | ".join(f"{n:,} agents" for n, _ in SIZES), "|\n|---|--:|--:|")
    for name, changes in FEATURES.items():
        speeds = (seconds(each) / seconds(each.replace(changes)) for each in plain)
        print(f"| {name} | {' | '.join(f'{speed:.2f}' for speed in speeds)} |", flush=True)


if __name__ == "__main__":
    main()
