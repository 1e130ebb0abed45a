"""Simplification by adult learners, after Trudgill (2011).

Natives mostly use a case ending. Some people arrive as adults, from a language that has none, and
hear too little ever to master it. Children learn from all who are over 30, and so a little less of
it in each life. In the control the incomers hear as much as children do. All numbers are
illustrative; none is published.
"""

from matplotlib.figure import Figure
from otpop.scenarios import main
from xarray import DataArray, Dataset, concat

import otpop

SHARES = [0, 0.05, 0.1, 0.2, 0.4]
rows = [("noun", "noun-CASE", 19, [1, 0]), ("noun", "noun", 1, [0, 1])]
scenario = otpop.Scenario(
    description="A fifth of the nodes are settled by adults who learn the language imperfectly.",
    tableaux=otpop.Tableaux.from_rows(["*Struc", "RealiseCase"], rows),
    calendar={"start": 1000, "years": 25},
    replicates=10,
    generations=12,
    lifespan="75 years",
    cohorts=15,
    steps=1,
    utterances=3000,
    learner={
        "plasticity": 0.05,
        "domain": "free",
        "founders": [0, 3],
        "listens_to_ages": {"grown": 1},
    },
    ages=[
        {"name": "settled", "since": "20 years", "groups": ["others"], "exposure": 0},
        {"name": "grown", "since": "30 years"},
    ],
    groups=[
        {
            "name": "incomers",
            "share": 0.2,
            "arrival": "25 years",
            "initial": [3, 0],
            "exposure": 0.01,
        }
    ],
    network={"graph": "watts_strogatz", "n": 200, "k": 20, "p": 0.5},
    hearing={"peers": 1},
)


def natives_endings(result: Dataset) -> DataArray:
    """The natives' use of the ending, by replicate and generation."""
    parts = otpop.breakdown(result, "group", topics=["language"])
    return parts["probability"].sel(group="others", candidate=0)


def conclude(result: Dataset) -> tuple[Figure, str]:
    """The natives' last use of the ending, against the share of nodes that adults settle."""
    own, lines = otpop.scenario_of(result), {}
    for name, exposure in (("adults hear little", 0.01), ("adults hear all", 1)):
        changes = {"groups.incomers.exposure": exposure, "recording.measures": ["language"]}
        runs = (otpop.run(own.replace(changes | {"groups.incomers.share": s})) for s in SHARES)
        ends = [natives_endings(run).isel(generation=-1) for run in runs]
        lines[name] = concat(ends, "share of nodes").assign_coords({"share of nodes": SHARES})
    figure = otpop.plots.curves(
        ("After 300 years of adult learners", "natives' use of the ending", lines), within=(0, 1)
    )
    little, all_ = (line.mean("replicate").values for line in lines.values())
    return figure, (
        f"Natives end with {little[0]:.0%} endings if no adults come, {little[2]:.0%} if they "
        f"settle a tenth of the nodes, and {little[-1]:.0%} at two fifths. If those adults hear "
        f"all, it is {all_[-1]:.0%}."
    )


if __name__ == "__main__":
    main(scenario, conclude, __file__)
