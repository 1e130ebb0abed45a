"""Further runs of a result's scenario, with other seeds or settings, as evidence about it."""

from otpop.arrays import Floats
from otpop.scenario.scenario import Scenario
from otpop.simulation import batches

# Work is counted in the tokens of a small tableau, so that no finding depends on the clock.
_AN_AGENT, _A_GENERATION, _A_SMALL_TABLEAU = 3_000, 5_000, 60


def work(spec: Scenario, generations: int) -> float:
    """About how much one replicate of so many generations takes."""
    tableaux = spec.tableaux
    cells = float(spec.input_shares() @ tableaux.sizes) * len(tableaux.constraints)
    token = max(1, cells / _A_SMALL_TABLEAU) * (10 if tableaux.has_hidden_structure else 1)
    generation = spec.size * spec.rounds * token + _A_GENERATION
    return float(spec.size * _AN_AGENT + generations * generation)


def languages(spec: Scenario, generations: int, replicates: range) -> Floats:
    """The `probability` of these replicates, which may lie beyond the scenario's own."""
    spec = spec.replace(replicates=replicates.stop, steps=1, utterances=spec.rounds)
    return batches.languages(spec, generations, replicates)
