"""The rise of periphrastic do in five contexts, from one production bias.

The counts are observed: Ellegård (1953), The auxiliary do, tables 7, 19 and 20. The size of the
community and its learners are illustrative. The bias and the founders are the posterior medians of

    otpop infer do-support --set learner.founders= --until 1575 --out do.nc
        --free learner.production_bias.*MoveV=0:2

The model misses the stall after 1575: it goes on along its S-curves, and English did not.
"""

import itertools

from matplotlib.figure import Figure
from otpop.scenarios import main
from xarray import Dataset

import otpop

PERIODS = list(
    itertools.pairwise([1400, 1425, 1475, 1500, 1525, 1535, 1550, 1575, 1600, 1625, 1650, 1700])
)
#: For each context, its clauses without do and with do in each period.
COUNTS = {
    "negative declarative": (
        [177, 892, 660, 558, 562, 530, 194, 479, 176, 235, 148],
        [0, 11, 33, 47, 89, 205, 119, 150, 102, 109, 126],
    ),
    "negative question": (
        [15, 23, 24, 32, 22, 21, 7, 45, 6, 6, 4],
        [2, 2, 3, 46, 34, 63, 41, 83, 89, 32, 48],
    ),
    "transitive question": (
        [3, 50, 64, 69, 8, 35, 15, 36, 63, 6, 4],
        [0, 6, 10, 22, 18, 56, 42, 137, 214, 60, 72],
    ),
    "intransitive question": (
        [7, 86, 68, 71, 61, 79, 41, 114, 118, 18, 39],
        [0, 0, 0, 19, 15, 37, 30, 91, 192, 56, 92],
    ),
    "object question": (
        [1, 27, 50, 55, 57, 65, 48, 74, 120, 31, 23],
        [0, 0, 1, 7, 6, 8, 27, 46, 51, 35, 28],
    ),
}
CONSTRAINTS = ["*MoveV", *(f"*Do/{context}" for context in COUNTS)]

rows, history = [], []
for context, (plain, do) in COUNTS.items():
    rows.append((context, "plain", sum(plain), [1, *(0 for _ in COUNTS)]))
    rows.append((context, "do", sum(do), [0, *(int(each == context) for each in COUNTS)]))
    for output, counts in (("plain", plain), ("do", do)):
        for (start, end), count in zip(PERIODS, counts, strict=True):
            history.append(((start + end) / 2, context, output, count))

scenario = otpop.Scenario(
    description="Learners who favour do a little when they speak, beside Ellegård's counts.",
    tableaux=otpop.Tableaux.from_rows(CONSTRAINTS, rows),
    history=history,
    calendar={"start": 1400, "years": 25},
    replicates=20,
    steps=10,
    utterances=500,
    inputs="uniform",
    learner={"production_bias": {"*MoveV": 0.98}, "founders": [0, 6.90, 4.93, 5.43, 6.75, 7.96]},
    network={"graph": "watts_strogatz", "n": 50, "k": 10, "p": 0.2},
)


def conclude(result: Dataset) -> tuple[Figure, str]:
    """How near the run is to the counts that it was fitted to, and to the later ones."""
    compared = otpop.against_history(result)
    inside = (compared.observed >= compared.low) & (compared.observed <= compared.high)
    early, late = inside[compared.date < 1575].mean(), inside[compared.date > 1575].mean()
    return otpop.plots.run_and_history(result), (
        f"Up to 1575, {early:.0%} of the observed rates lie within their bands. After it only "
        f"{late:.0%} do: the model misses the stall."
    )


if __name__ == "__main__":
    main(scenario, conclude, __file__)
