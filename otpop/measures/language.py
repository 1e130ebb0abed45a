"""Each replicate's language, and how far it is from the corpus, its teachers and a newborn's."""

from typing import ClassVar

import numpy as np
import xarray as xr

from otpop.arrays import Bools, Floats, indices
from otpop.measures.convergence import divergence, identifiable, ranking_shift, shortfall
from otpop.measures.measure import EACH, Measure, Record, Variable
from otpop.measures.sample import Sample
from otpop.measures.speech import Speech
from otpop.measures.survey import Measurements, Speakers, Survey
from otpop.population.snapshot import Snapshot
from otpop.population.sources import engine_for
from otpop.scenario.scenario import Scenario

DISTANCES = {
    "divergence": "divergence of the population's language from the corpus (nats a token)",
    "teacher_divergence": "divergence from the generation's own teachers (nats a token)",
    "variation_between": "further chance that two speakers differ, beyond variation_within",
    "variation_within": "chance that one speaker gives two different outputs for an input",
}


def survey_for(spec: Scenario, draws: int | None = None) -> Survey:
    """The survey of a run's samples. Unless `draws` are given, they come to 1,000 a sample."""
    draws = draws or max(4, 1000 // min(spec.recording.sample, spec.size))
    speech = Speech(spec, draws) if spec.words else None
    checking = next((epoch for _, epoch in spec.epochs[::-1] if epoch.has_recoverability), None)
    engine = engine_for(checking) if checking else None
    roles = indices(np.unique(spec.evaluator_of, return_index=True)[1])
    return Survey(spec.tableaux, spec.evaluators, spec.input_shares(), draws, speech, engine, roles)


def first_speech(survey: Survey, first: Snapshot, sample: Sample) -> Floats:
    """What is said before the first round, by replicate: by the founders, or else the corpus."""
    spec = sample.spec
    if spec.learner.founders is None and spec.hears_corpus():
        return np.tile(spec.tableaux.form_totals(spec.observed), (len(sample.sizes), 1))
    found = survey(sample.speakers(first), sample.sizes, sample.threads)
    return spec.tableaux.form_totals(found.probability)


class Language(Measure):
    """After `begin`, `teachers` has the language that is heard, and `shares` its use of inputs.

    `latest` is the language that was last measured.
    """

    variables: ClassVar = {
        "probability": Variable(
            (*EACH, "candidate"), "mean probability of the output, given its input"
        ),
        "grammar_probability": Variable(
            (*EACH, "candidate"), "the same by the rankings alone, where speech departs from them"
        ),
        "parse_probability": Variable((*EACH, "candidate"), "the same for each parse of an output"),
        **{name: Variable(EACH, meaning) for name, meaning in DISTANCES.items()},
        "ranking_shift": Variable(
            EACH, "Wasserstein distance from the previous generation's rankings"
        ),
        "shortfall": Variable(
            EACH, "share of the way from a newborn to the teachers that was not learned"
        ),
    }

    def __init__(self, spec: Scenario, survey: Survey) -> None:
        self.spec, self.survey = spec, survey
        self._corpus_shares = spec.corpus_shares()
        self._projectors = [identifiable(spec.spoken_tableaux, each) for each in spec.evaluators]
        self._newborn: Floats | None = None
        # The last sample and its language as it is heard, if those agents are the next elders.
        self._elders: tuple[Sample, Floats] | None = None

    def constants(self, first: Snapshot, sample: Sample) -> xr.Dataset:
        assert self._newborn is not None
        newborn = self.spec.tableaux.form_totals(self._newborn)
        found = {"newborn_probability": newborn}
        if self.spec.observations:
            found["start_probability"] = first_speech(self.survey, first, sample)
        return xr.Dataset(
            {name: (("replicate", "candidate"), each) for name, each in found.items()}
        )

    def begin(self, start: Snapshot, sample: Sample) -> None:
        tableaux = self.spec.tableaux
        if self._newborn is None:
            speakers = sample.speakers(start)
            self._previous = self._identified(speakers)
            rankings = start.timeline.starts(sample.rows.ravel(), founding=False)
            newborns = speakers._replace(rankings=rankings.reshape(speakers.rankings.shape))
            self._newborn = self.survey(newborns, sample.sizes, sample.threads).probability
        heard = self._heard(start, sample)
        self.shares = tableaux.totals(heard)
        self.teachers = heard / np.maximum(self.shares, 1e-300)[:, tableaux.tableau_of]

    def __call__(self, end: Snapshot, sample: Sample) -> Record:
        spec, tableaux = self.spec, self.spec.tableaux
        speakers = sample.speakers(end, attention=self._attention)
        found = self.survey(speakers, sample.sizes, sample.threads)
        self.latest = found.probability
        previous, self._previous = self._previous, self._identified(speakers)
        if sample.members.all() and self._is_heard_alike and end.mixing is self._mixing:
            self._elders = sample, found.taught
        assert self._newborn is not None
        record = self.distances(end, found, self.teachers, self.shares) | {
            "probability": tableaux.form_totals(found.probability),
            "ranking_shift": ranking_shift(previous, self._previous),
            "shortfall": shortfall(
                tableaux, self.shares, self._newborn, self.teachers, found.probability
            ),
        }
        if spec.has_bias or spec.has_recoverability:
            plain = Speakers.of(*speakers[:3])._replace(present=speakers.present)
            grammars = self.survey(plain, sample.sizes, sample.threads).probability
            record["grammar_probability"] = tableaux.form_totals(grammars)
        if tableaux.has_hidden_structure:
            record["parse_probability"] = found.probability
        return record

    def distances(
        self, snapshot: Snapshot, found: Measurements, teachers: Floats, shares: Floats
    ) -> Record:
        """The `DISTANCES` of some samples, whose teachers use the inputs by `shares`."""
        spec, language = self.spec, found.probability
        if snapshot.mixing.spec.hears_only("peers"):  # they have no teachers but one another
            teachers = language
        return {
            "divergence": divergence(spec.tableaux, self._corpus_shares, spec.observed, language),
            "teacher_divergence": divergence(spec.tableaux, shares, teachers, language),
            "variation_between": found.between,
            "variation_within": found.within,
        }

    def _heard(self, start: Snapshot, sample: Sample) -> Floats:
        """By replicate, each candidate's share in what the members learn from corpus and elders."""
        self._mixing, parts = start.mixing, start.mixing.alike_listeners()
        self._is_heard_alike = len(parts) == 1 and not (self.spec.lifespan or self.spec.events)
        heard = sum(self._heard_by(start, sample, *part) for part in parts)
        return np.asarray(heard / np.maximum(np.sum(heard, axis=1, keepdims=True), 1e-300))

    def _heard_by(self, start: Snapshot, sample: Sample, role: int, listeners: Bools) -> Floats:
        """The tokens of each candidate, as they count, for members who listen as this role does."""
        has_elder = np.zeros(listeners.shape, bool)
        if start.mixing.society.hears_elders:
            has_elder = ~np.isnan(start.state.elders[:, 0]).reshape(has_elder.shape)
        heard, self._attention = start.mixing.teaching(sample.members & listeners, has_elder)
        roles = [condition.roles[role] for condition in start.mixing.spec.conditions]
        if len({each.perception for each in roles}) == 1:
            roles = roles[:1]
        by_role = heard.reshape(len(roles), -1, heard.shape[1])
        if (teaches := has_elder & (self._attention > 0)).any():
            weights = (self._attention * teaches).sum(axis=1, keepdims=True)
            if self._elders and self._elders[0] is sample:
                language = self._elders[1]
            else:
                elders = sample.of(teaches)
                speakers = elders.elders(start, self._attention)
                language = self.survey(speakers, elders.sizes, sample.threads).taught
            taught = (weights * language).reshape(by_role.shape)
            by_role += [each.learns_from(own) for each, own in zip(roles, taught, strict=True)]
        by_role *= np.array([each.learner.variant_prestige for each in roles])[:, None]
        return by_role.reshape(heard.shape)

    def _identified(self, speakers: Speakers) -> Floats:
        """Their rankings without the directions that change no probability."""
        identified = np.full_like(speakers.rankings, np.nan)
        for group, projector in enumerate(self._projectors):
            members = (speakers.groups == group) & speakers.present
            identified[members] = np.einsum("ak,kl->al", speakers.rankings[members], projector)
        return identified
