"""The best grammar for a scenario's corpus, as the yardstick of its first generation."""

from typing import NamedTuple

import numpy as np

from otpop.arrays import Floats
from otpop.errors import OtpopError
from otpop.scenario.scenario import Scenario
from otpop.theory.fitting import fit
from otpop.theory.stochastic_ot import fit_stochastic_ot

_CELLS, _CELLS_OF_STOCHASTIC_OT = 200_000, 5_000  # beyond which a fit is not quick


class BestFit(NamedTuple):
    """The kind of grammar, whether it is the learners' own kind, and its language."""

    kind: str
    is_own_kind: bool
    probabilities: Floats


def best_fit(spec: Scenario) -> BestFit | None:
    """In stochastic OT if the learners have that, and otherwise in MaxEnt."""
    tableaux, learner = spec.tableaux, spec.resolved_learners[-1]
    if not spec.corpus_shares().any() or tableaux.has_hidden_structure or spec.words:
        return None
    heard = tableaux.with_frequencies(spec.observed * spec.corpus_shares()[tableaux.tableau_of])
    cells = tableaux.distinct[0].violations.size
    if learner.evaluator.kernel.name == "stochastic-ot" and cells <= _CELLS_OF_STOCHASTIC_OT:
        try:
            best = fit_stochastic_ot(heard, noise=learner.evaluator.noise)
            return BestFit("stochastic OT", True, best.probabilities)
        except OtpopError:  # its probabilities are not exact here
            pass
    if cells > _CELLS:
        return None
    free = np.isinf(learner.learning.floor).all() and not learner.evaluator.kernel.exponential
    domain = "free" if free and learner.evaluator.kernel.linear else "nonnegative"
    return BestFit(
        "MaxEnt", learner.evaluator.is_plain_maxent, fit(heard, domain=domain).probabilities
    )
