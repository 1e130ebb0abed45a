"""Measure a population: a panel at every step, and a sample at each generation's end."""

from typing import Any

import numpy as np

from otpop.arrays import Floats, Ints
from otpop.jit.streams import Purpose, derive
from otpop.measures.convergence import divergence, identifiable, ranking_shift, shortfall
from otpop.measures.orderings import identified_pairs, measure_orderings
from otpop.measures.survey import Findings, Speakers, Survey
from otpop.population.model import Population
from otpop.population.scenario import Scenario
from otpop.study.forecast import Forecast
from otpop.study.probing import CumulativityTracker

#: What is known of one generation: the values of the result's variables, by name.
Record = dict[str, Any]
_TRACKED = 8  # candidates followed at every step
_PANEL_DRAWS = 32  # for each member of the panel, where probabilities are sampled
_PAIRS = 200_000  # of constraints, over all the agents whose orderings are measured
_BATCH = 2_000_000  # probabilities of the panel that may wait to be measured together


class Recorder:
    """Steps a new model, and gives a record of each generation as it ends."""

    def __init__(self, model: Population) -> None:
        self.model, self.spec = model, model.spec
        spec, size, replicates = model.spec, model.community.size, len(model.replicates)
        evaluators = [profile.evaluator for profile in model.profiles]
        self._shares, self._corpus_shares = spec.input_shares(), spec.corpus_shares()
        used = spec.tableaux.select(np.flatnonzero(self._shares).tolist())
        self._projectors = [identifiable(used, each) for each in evaluators]
        self.identified = np.all(list(map(identified_pairs, self._projectors)), axis=0)
        self.tracked = _tracked_candidates(spec)

        # The same nodes are surveyed in every generation, and the panel is the first few of them.
        lots = derive(model.keys[:, None], Purpose.MEASURES, np.arange(size))
        nodes = lots.argsort(axis=1)[:, : spec.recording.sample]
        self._sample = nodes + size * np.arange(replicates)[:, None]
        self._keys = np.take_along_axis(lots, nodes, axis=1)
        self._attention = np.take_along_axis(model.community.attention(), nodes, axis=1)
        width = min(spec.panel_size, nodes.shape[1])
        self._panel = np.s_[: min(replicates, spec.panel_size // width), :width]
        self.survey = Survey(spec.tableaux, evaluators, self._shares, nodes.shape[1], size)
        draws = _PANEL_DRAWS * spec.panel_size // width
        self._panel_survey = Survey(spec.tableaux, evaluators, self._shares, width, size, draws)

        newborns = self.speakers()
        self.newborn = self.survey(newborns, model.threads).probability
        self._before = self._identified(newborns)
        self._meet_teachers(elders=None)
        self.cumulativity, self.forecast = CumulativityTracker(spec), Forecast(model, self.tracked)
        self.newborn_probes = self.probe()
        self._waiting = [self.speakers(self._panel)]
        self._curves: list[Record] = []

    def step(self) -> Record | None:
        """Take one step, and give the generation's record if that was its last."""
        if self.model.age == self.spec.steps:
            self.model.next_generation()
            self._waiting, self._curves = [self.speakers(self._panel)], []
        self.model.step()
        self._waiting.append(self.speakers(self._panel))
        if self.model.age == self.spec.steps:
            record = self.record()
            self._hand_over()
            return record
        if len(self._waiting) * self._waiting[0].groups.size * self.newborn.shape[1] > _BATCH:
            self._measure_panel()
        return None

    def record(self) -> Record:
        """The record of the living generation so far. Steps still to come are NaN."""
        model, speakers = self.model, self.speakers()
        self._measure_panel()
        self._latest = found = self.survey(speakers, model.threads)
        tableaux, teachers, shares = self.spec.tableaux, self._teachers, self._teacher_shares
        record = self._language(found, teachers, shares) | {
            "generation": model.generation,
            "ranking": model.rankings,
            **({"parse_probability": found.probability} if tableaux.has_hidden_structure else {}),
            "probability": tableaux.form_totals(found.probability),
            "ranking_shift": ranking_shift(self._before, self._identified(speakers)),
            "shortfall": shortfall(tableaux, shares, self.newborn, teachers, found.probability),
        }
        record |= self.probe() | self._orderings() | self.forecast.record(found.probability)
        for name in self._curves[0]:
            so_far = np.concatenate([batch[name] for batch in self._curves])
            to_come = np.full((self.spec.steps - model.age, *so_far.shape[1:]), np.nan)
            record[f"curve_{name}"] = np.concatenate([so_far, to_come])
        return record

    def speakers(self, which: Any = np.s_[:]) -> Speakers:
        """A copy of the sampled agents, or of some of them, by replicate."""
        state, rows = self.model.state, self._sample[which]
        keys = derive(self._keys[which], self.model.generation, self.model.age)
        return Speakers(state.rankings[rows], state.groups[rows], keys, self._attention[which])

    def _hand_over(self) -> None:
        """Make the generation that has just been recorded the next one's point of comparison."""
        self._before = self._identified(self.speakers())
        if self.spec.hearing.elders:
            self._meet_teachers(self._latest.taught)

    def _meet_teachers(self, elders: Floats | None) -> None:
        """Work out the language of the corpus and of any elders, as it is heard."""
        hearing, tableaux = self.spec.hearing, self.spec.tableaux
        misheard, spoken = self.spec.transmission
        heard = self.spec.corpus_tokens() @ misheard
        if elders is not None:
            spoken = (elders * self._shares[tableaux.tableau_of]) @ spoken
            heard = (hearing.corpus * heard + hearing.elders * spoken) / (1 - hearing.peers)
        heard = np.broadcast_to(heard, self.newborn.shape)
        self._teacher_shares = tableaux.totals(heard)
        self._teachers = heard / np.maximum(self._teacher_shares, 1e-300)[:, tableaux.tableau_of]

    def probe(self) -> Record:
        """Cumulativity, on a few agents."""
        agents = self._pooled(self.spec.recording.probed)
        languages = self.survey.languages(agents, self.model.threads)
        return self.cumulativity(agents, languages, self.model.threads)

    def _orderings(self) -> Record:
        recording, constraints = self.spec.recording, len(self.spec.tableaux.constraints)
        if constraints > recording.ordered:
            return {}
        agents = self._pooled(
            max(recording.probed, min(recording.sample, _PAIRS // constraints**2))
        )
        noise = np.array([profile.evaluator.noise for profile in self.spec.profiles])
        return measure_orderings(agents.rankings, noise[agents.groups], agents.keys)

    def _pooled(self, count: int) -> Speakers:
        """Sampled agents, from as many replicates as can be."""
        replicates, sampled = self._sample.shape
        order = np.arange(min(count, replicates * sampled))
        return self.speakers((order % replicates, order // replicates))

    def _language(self, found: Findings, teachers: Floats, shares: Floats) -> Record:
        tableaux, language = self.spec.tableaux, found.probability
        if self.spec.hearing.peers == 1:  # such agents have no teachers but one another
            teachers = language
        return {
            "divergence": divergence(tableaux, self._corpus_shares, tableaux.observed, language),
            "teacher_divergence": divergence(tableaux, shares, teachers, language),
            "variation_between": found.between,
            "variation_within": found.within,
        }

    def _measure_panel(self) -> None:
        if not (steps := len(self._waiting)):
            return
        panel = Speakers(*map(np.concatenate, zip(*self._waiting, strict=True)))
        found = self._panel_survey(panel, self.model.threads)
        taught = (self._teachers, self._teacher_shares)
        measured = self._language(found, *(np.tile(x[self._panel[0]], (steps, 1)) for x in taught))
        measured["probability"] = self.spec.tableaux.form_totals(found.probability)[:, self.tracked]
        curves = {k: v.reshape(steps, -1, *v.shape[1:]).mean(axis=1) for k, v in measured.items()}
        rankings = panel.rankings.reshape(steps, -1, panel.rankings.shape[-1])
        curves |= {"ranking_mean": rankings.mean(axis=1), "ranking_sd": rankings.std(axis=1)}
        self._curves.append(curves)
        self._waiting = []

    def _identified(self, speakers: Speakers) -> Floats:
        identified = np.empty_like(speakers.rankings)
        for group, projector in enumerate(self._projectors):
            members = speakers.groups == group
            identified[members] = np.einsum("ak,kl->al", speakers.rankings[members], projector)
        return identified


def _tracked_candidates(spec: Scenario) -> Ints:
    """One candidate for each of the inputs that are most used and most variable."""
    tableaux = spec.tableaux
    heard = tableaux.form_totals(tableaux.observed)
    variability = tableaux.totals(tableaux.observed * (1 - heard))
    interest = spec.input_shares() * (variability + 0.02) * (np.array(tableaux.sizes) > 1)
    chosen = np.sort(np.argsort(-interest, kind="stable")[:_TRACKED])
    rows = [np.arange(*tableaux.starts[t : t + 2]) for t in chosen]
    return np.array([r[0] if len(r) == 2 else r[heard[r].argmax()] for r in rows])
