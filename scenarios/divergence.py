"""Dialects that nobody planted.

Everyone can hear everyone, and all founders have the same grammar. But agents listen more to those
who speak like them, so chance differences grow until the community has split. In the control they
listen to all alike, and drift together, as they mostly do with half this homophily too. All numbers
are illustrative; none is published.
"""

from matplotlib.figure import Figure
from otpop.scenarios import main
from xarray import Dataset

import otpop

rows = [("far", "far", 1, [1, 0]), ("far", "fa", 1, [0, 1])]
scenario = otpop.Scenario(
    description="One community, whose members prefer speakers like themselves.",
    tableaux=otpop.Tableaux.from_rows(["*Coda-r", "Max"], rows),
    replicates=10,
    generations=30,
    steps=1,
    utterances=1000,
    learner={"plasticity": 0.05, "domain": "free", "inherit": True, "homophily": 60},
    network={"graph": "complete", "n": 100},
    hearing={"peers": 1},
)


def conclude(result: Dataset) -> tuple[Figure, str]:
    """The variation between speakers, beside that of a community without homophily."""
    control = otpop.run(otpop.scenario_of(result).replace({"learner.homophily": 0}))
    runs = {"with homophily": result, "without": control}
    lines = {name: run.variation_between for name, run in runs.items()}
    figure = otpop.plots.curves(
        ("Variation between speakers", "further chance of differing", lines), within=(0, 1)
    )
    return figure, " ".join(
        f"{name.capitalize()}, variation between speakers ends at {lines[name][:, -1].mean():.0%}, "
        f"and the verdict is “{otpop.verdict(run, rerun=False).state}”."
        for name, run in runs.items()
    )


if __name__ == "__main__":
    main(scenario, conclude, __file__)
