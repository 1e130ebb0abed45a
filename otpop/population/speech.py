"""The languages of whole populations, as agents speak them with their biases."""

import numpy as np

from otpop.arrays import Floats, Ints
from otpop.errors import check_limit
from otpop.grammar.languages import Languages
from otpop.jit.streams import Key
from otpop.scenario.derived import ScenarioSettings

_EFFORT, _DRAWS = 200, 16  # for kernels with noise


class Speech:
    """Gives a row of probabilities for each agent. It knows no words and no recoverability."""

    def __init__(self, spec: ScenarioSettings) -> None:
        self._spec, (self._distinct, self._twin) = spec, spec.tableaux.distinct
        self._biases = np.array([role.learner.bias for role in spec.roles])
        self._by_evaluator = [
            Languages(self._distinct, evaluator, _EFFORT, _DRAWS, rough=True)
            for evaluator in spec.evaluators
        ]

    def __call__(self, rankings: Floats, roles: Ints, keys: Key, threads: int) -> Floats:
        """Each candidate's probability. A ranking of NaN, where there is nobody, counts as 0."""
        return self._of_distinct(rankings, roles, keys, threads)[:, self._twin]

    def comparable(self, rankings: Floats, roles: Ints, keys: Key, threads: int) -> Floats:
        """Rows whose absolute differences sum to the languages' total variation distance."""
        tableaux = self._spec.tableaux
        columns = len(self._twin if tableaux.has_hidden_structure else self._distinct.candidates)
        check_limit(
            "probabilities compared for homophily (agents × candidates)", len(keys) * columns
        )
        shares = self._spec.input_shares()[tableaux.tableau_of] / 2
        if tableaux.has_hidden_structure:
            return np.ascontiguousarray(
                tableaux.form_means(self(rankings, roles, keys, threads)) * shares
            )
        return self._of_distinct(rankings, roles, keys, threads) * np.bincount(self._twin, shares)

    def _of_distinct(self, rankings: Floats, roles: Ints, keys: Key, threads: int) -> Floats:
        spoken, evaluators = (
            np.nan_to_num(rankings) + self._biases[roles],
            self._spec.evaluator_of[roles],
        )
        if len(self._by_evaluator) == 1:
            return self._by_evaluator[0](spoken, keys, threads).probabilities
        found = np.zeros((len(rankings), len(self._distinct.candidates)))
        for number, languages in enumerate(self._by_evaluator):
            members = evaluators == number
            found[members] = languages(spoken[members], keys[members], threads).probabilities
        return found
