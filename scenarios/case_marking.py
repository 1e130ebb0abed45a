"""Differential case marking by bidirectional learning, after Jäger (2003).

A clause has an animate or inanimate subject and object, each marked or not, in either order. The
founders mark at random. A bidirectional learner also learns when it would have swapped subject and
object, which happens most in the rare clauses. Like Jäger's, these speakers also avoid forms that
they would themselves misunderstand; unlike his, they do so only when they speak to others. The
controls have one of the two, or neither. The clause frequencies are illustrative, and no number is
published.
"""

import itertools

from matplotlib.figure import Figure
from otpop.scenarios import main
from xarray import DataArray, Dataset

import otpop

#: The frequency of clauses by the animacy of subject and object.
CLAUSES = {("anim", "inan"): 80, ("anim", "anim"): 10, ("inan", "inan"): 8, ("inan", "anim"): 2}
#: What picks out each kind of noun phrase in an input, and its marker.
PHRASES = {
    "animate subjects": ("anim>", "ERG"),
    "inanimate subjects": ("inan>", "ERG"),
    "animate objects": (">anim", "ACC"),
    "inanimate objects": (">inan", "ACC"),
}
CONSTRAINTS = ["*su/a/Z", "*su/i/Z", "*ob/a/Z", "*ob/i/Z", "*Struc", "SubjectFirst"]

rows = []
for (su, ob), count in CLAUSES.items():
    for erg, acc, swapped in itertools.product((0, 1), repeat=3):
        words = [su + "-ERG" * erg, ob + "-ACC" * acc][:: -1 if swapped else 1]
        unmarked = [
            int(noun == kind and not marked)
            for noun, marked in ((su, erg), (ob, acc))
            for kind in ("anim", "inan")
        ]
        rows.append((f"{su}>{ob}", " ".join(words), count, [*unmarked, erg + acc, swapped]))

scenario = otpop.Scenario(
    description="Chains of bidirectional learners, with illustrative frequencies of animacy.",
    tableaux=otpop.Tableaux.from_rows(CONSTRAINTS, rows),
    replicates=100,
    generations=25,
    steps=10,
    utterances=1000,
    learner={
        "kernel": "stochastic-ot",
        "plasticity": 0.05,
        "hearer": "bidirectional",
        "recoverability": 1,
    },
    network={"graph": "empty", "n": 1},
)


def marking(result: Dataset) -> dict[str, DataArray]:
    """The share of each kind of noun phrase that has a case marker."""
    tokens, shares = result.probability * result.input_share, {}
    for name, (role, marker) in PHRASES.items():
        clauses = tokens * result.input.str.contains(role)
        marked = clauses * result.output.str.contains(marker)
        shares[name] = marked.sum("candidate") / clauses.sum("candidate")
    return shares


def conclude(result: Dataset) -> tuple[Figure, str]:
    """Marking in the last generation, with both forces, with each, and with neither."""
    own = otpop.scenario_of(result)
    informed, careless = {"learner.hearer": "informed"}, {"learner.recoverability": 0}
    found = {
        "Learners with both": marking(result),
        "Bidirectional learners": marking(otpop.run(own.replace(careless))),
        "Speakers with recoverability": marking(otpop.run(own.replace(informed))),
        "Learners with neither": marking(otpop.run(own.replace(informed | careless))),
    }
    figure = otpop.plots.curves(
        *((title, "share marked", lines) for title, lines in found.items()), within=(0, 1)
    )
    return figure, " ".join(
        f"{title} mark "
        + ", ".join(f"{share[:, -1].mean().item():.0%} of {name}" for name, share in lines.items())
        + "."
        for title, lines in found.items()
    )


if __name__ == "__main__":
    main(scenario, conclude, __file__)
