"""Incrementation and the adolescent peak, after Labov (2001).

Small children learn from adults of their parents' age. Adolescents hear their own age and the
adults, and have momentum: they go beyond what they hear, the way in which younger speakers differ
from older ones. Adults no longer learn. Nothing favours either form, so a small bias in the first
ten years starts the change. The control has that bias too, but no momentum. Momentum also follows
a downturn, so a longer run swings back. All numbers are illustrative; none is published.
"""

from matplotlib.figure import Figure
from otpop.scenarios import main
from xarray import Dataset

import otpop

rows = [("form", "new", 1, [0, 1]), ("form", "old", 19, [1, 0])]
scenario = otpop.Scenario(
    description="Adolescents carry a change further than the adults from whom they learned.",
    tableaux=otpop.Tableaux.from_rows(["*Old", "*New"], rows),
    calendar={"start": 1900, "years": 10},
    replicates=10,
    generations=14,
    lifespan="72 years",
    cohorts=24,
    steps=1,
    utterances=2000,
    learner={"plasticity": 0.02, "domain": "free", "initial": [0, 3], "founders": [0, 3]},
    ages=[
        {"name": "children", "until": "6 years", "listens_to_ages": {"parents": 1}},
        {
            "name": "adolescents",
            "since": "6 years",
            "until": "18 years",
            "plasticity": 0.01,
            "listens_to_ages": {"adolescents": 0.5, "adults": 0.5},
            "momentum": 0.7,
            "production_bias": {"*Old": 0.3},
        },
        {"name": "adults", "since": "18 years", "exposure": 0},
        {"name": "parents", "since": "21 years", "until": "42 years"},
    ],
    network={"graph": "complete", "n": 240},
    hearing={"peers": 1},
    events=[{"year": 1910, "ages.adolescents.production_bias": 0}],
)


def conclude(result: Dataset) -> tuple[Figure, str]:
    """The rise in real time, and the profile by age as it passes a half."""
    control = otpop.run(otpop.scenario_of(result).replace({"ages.adolescents.momentum": 0}))
    runs = {"with momentum": result, "without": control}
    real = {name: run.probability.sel(candidate=0) for name, run in runs.items()}
    midway = abs(real["with momentum"].mean("replicate") - 0.5).idxmin().item()
    apparent = {
        name: otpop.by_age(run, int(midway)).isel(candidate=0) for name, run in runs.items()
    }
    year = f"{result.year.sel(generation=midway).item():g}"
    dated = {name: rates.swap_dims(generation="year") for name, rates in real.items()}
    figure = otpop.plots.curves(
        ("Real time", "share of the new form", dated),
        (f"Apparent time in {year} (age in years)", "share of the new form", apparent),
        within=(0, 1),
    )
    ages, flat = (rates.mean("replicate") for rates in apparent.values())
    return figure, (
        f"In {year} the new form peaks at {ages.max():.0%} at the age of {ages.idxmax():.0f}; the "
        f"youngest have {ages[0]:.0%} and the oldest {ages[-1]:.0%}. Without momentum no age has "
        f"over {flat.max():.0%}."
    )


if __name__ == "__main__":
    main(scenario, conclude, __file__)
