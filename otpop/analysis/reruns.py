"""Further runs of a result's scenario, with other seeds or settings, as evidence about it."""

from contextlib import closing

import numpy as np

from otpop.arrays import Floats
from otpop.jit.threads import serial_algebra
from otpop.measures.language import survey_for
from otpop.measures.sample import Sample
from otpop.population.model import Population
from otpop.scenario.scenario import Scenario

# Work is counted in the tokens of a small tableau, so that no finding depends on the clock.
_AN_AGENT, _A_GENERATION, _A_SMALL_TABLEAU = 3_000, 5_000, 60


def work(spec: Scenario, generations: int) -> float:
    """About how much one replicate of so many generations takes."""
    tableaux = spec.tableaux
    cells = float(spec.input_shares() @ tableaux.sizes) * len(tableaux.constraints)
    token = max(1, cells / _A_SMALL_TABLEAU) * (10 if tableaux.has_hidden_structure else 1)
    generation = spec.size * spec.rounds * token + _A_GENERATION
    return float(spec.size * _AN_AGENT + generations * generation)


@serial_algebra()
def languages(spec: Scenario, generations: int, replicates: range) -> Floats:
    """A result's `probability`, without the rest of what a run records."""
    spec = spec.replace(replicates=replicates.stop, steps=1, utterances=spec.rounds)
    with closing(Population(spec, replicates=replicates, collect=False)) as model:
        sample, survey, found = Sample(spec, replicates, model.threads), survey_for(spec), []
        for _ in range(generations):
            model.step()
            living = sample.living(end := model.lives.snapshot())
            found.append(survey(living.speakers(end), living.sizes, model.threads).probability)
    return spec.tableaux.form_totals(np.stack(found, axis=1))
