"""What the theory predicts of a run, where its assumptions hold and only there."""

from typing import ClassVar

import numpy as np
import xarray as xr

from otpop.arrays import Floats
from otpop.measures.convergence import divergence
from otpop.measures.curves import tracked_candidates
from otpop.measures.language import Language
from otpop.measures.measure import EACH, Measure, Record, Variable
from otpop.measures.sample import Sample
from otpop.population.mixing import Mixing
from otpop.population.snapshot import Snapshot
from otpop.scenario.scenario import Scenario
from otpop.theory.graphs import is_connected
from otpop.theory.likelihood import log_probabilities
from otpop.theory.potential import Theory

_SMALL = 0.25  # the most that one update may move a log-odds, on average over the inputs
_CLEAR = 4  # standard deviations by which weights must stay above a floor
_SETTLED = 4  # relaxation times in a life
_AGENTS, _CONSTRAINTS = 300, 200  # at most, so that a forecast stays quick


class Forecast(Measure):
    """The mean path of the first generation, and the lasting variation between speakers."""

    variables: ClassVar = {
        "theory_variation_between": Variable(EACH, "variation_between, as the theory predicts it")
    }

    def __init__(self, spec: Scenario, first: Snapshot, language: Language) -> None:
        self.spec, self._language = spec, language
        self._path: Floats | None = None
        self._covariance: Floats | None = None  # of the rankings, once they have settled
        if not _is_textbook(spec):
            return
        if spec.hearing.peers == 1:
            self._predict_peers(first.mixing)
        elif not spec.hearing.peers:
            self._predict_learners()

    def _predict_peers(self, mixing: Mixing) -> None:
        learning = self.spec.resolved_learners[0].learning
        is_small = 1 < mixing.size <= _AGENTS and mixing.ties.shape[0] == mixing.size
        is_free = np.isinf(learning.floor).all()
        if learning.schedule.is_constant and is_small and is_free and is_connected(mixing.ties):
            self._covariance = mixing.predicted_variance() * np.eye(len(learning.floor))

    def _predict_learners(self) -> None:
        spec, tableaux, learner = self.spec, self.spec.tableaux, self.spec.resolved_learners[0]
        schedule = learner.learning.schedule
        theory = Theory(tableaux.with_frequencies(spec.roles[-1].corpus_tokens))
        times = schedule.elapsed(np.arange(spec.steps + 1) * spec.utterances)
        path = theory.mean_path(learner.start.base, times)
        near_floor = path < learner.learning.floor + _CLEAR * np.sqrt(schedule.start)
        if near_floor[:, tableaux.differences.any(axis=0)].any():
            return
        if not learner.start.scale.any():
            self._path = path
        lasting = schedule.is_constant and spec.hearing.corpus == 1 and theory.is_regular
        if lasting and spec.lifetime > _SETTLED * theory.relaxation_time(schedule.start):
            self._covariance = theory.stationary_covariance(schedule.start) * (1 - 1 / spec.size)

    def constants(self, first: Snapshot, sample: Sample) -> xr.Dataset:
        if self._path is None:
            return xr.Dataset()
        spec, tableaux = self.spec, self.spec.tableaux
        harmonies = -self._path @ tableaux.differences.T
        languages = np.exp([log_probabilities(each, tableaux.tableau_of) for each in harmonies])
        divergences = divergence(tableaux, spec.corpus_shares(), spec.observed, languages)
        return xr.Dataset(
            {
                "theory_ranking": (("step", "constraint"), self._path),
                "theory_probability": (("step", "tracked"), languages[:, tracked_candidates(spec)]),
                "theory_divergence": ("step", divergences),
            }
        )

    def __call__(self, end: Snapshot, sample: Sample) -> Record:
        """The predicted `variation_between` about each mean language, to first order."""
        if self._covariance is None:
            return {}
        languages = self._language.latest
        tableaux, predicted = self.spec.tableaux, []
        weights = self.spec.input_shares()[tableaux.tableau_of]
        for part in np.array_split(
            languages, max(1, len(languages) * tableaux.violations.size // 10**6)
        ):
            weighted = part[:, None] * tableaux.differences.T
            slopes = weighted - part[:, None] * tableaux.totals(weighted)[..., tableaux.tableau_of]
            predicted.append((slopes * (self._covariance @ slopes)).sum(axis=1) @ weights)
        return {"theory_variation_between": np.concatenate(predicted)}


def _is_textbook(spec: Scenario) -> bool:
    """Whether all agents are Fischer's learner, taking small steps, and hear without error."""
    learning, tableaux = spec.resolved_learners[0].learning, spec.tableaux
    if learning.schedule.adaptive or len(tableaux.constraints) > _CONSTRAINTS:
        return False
    if tableaux.has_hidden_structure or not all(each.theory for each, _ in spec.departures()):
        return False
    largest = np.maximum.reduceat((tableaux.differences**2).sum(axis=1), tableaux.starts[:-1])
    return bool(0 < learning.schedule.start * largest @ spec.input_shares() <= _SMALL)
