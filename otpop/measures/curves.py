"""The course of learning within a generation, on a small panel of agents at every step."""

from typing import ClassVar

import numpy as np

from otpop.arrays import Ints
from otpop.measures.language import DISTANCES, Language, survey_for
from otpop.measures.measure import Measure, Record, Variable
from otpop.measures.sample import Sample
from otpop.measures.survey import Speakers
from otpop.population.snapshot import Snapshot
from otpop.scenario.scenario import Scenario

_TRACKED = 8  # candidates followed at every step
_DRAWS = 32  # for each member of the panel, where probabilities are sampled
_BATCH = 2_000_000  # probabilities of the panel that may wait to be measured together
_CURVE = ("generation", "step")


class Curves(Measure):
    """The panel is the first few of the sample. It is compared with the teachers of `language`."""

    variables: ClassVar = {
        **{f"curve_{name}": Variable(_CURVE, f"panel: {text}") for name, text in DISTANCES.items()},
        "curve_probability": Variable(
            (*_CURVE, "tracked"), "panel: mean probability of the candidate"
        ),
        "curve_language": Variable(
            (*_CURVE, "candidate"), "panel: mean probability of every candidate"
        ),
        "curve_ranking_mean": Variable((*_CURVE, "constraint"), "panel: mean ranking value"),
        "curve_ranking_sd": Variable(
            (*_CURVE, "constraint"), "panel: standard deviation of ranking values"
        ),
    }

    def __init__(self, spec: Scenario, sample: Sample, language: Language) -> None:
        self.spec, self._language, self._tracked = spec, language, tracked_candidates(spec)
        replicates, sampled = sample.rows.shape
        width = min(spec.panel_size, sampled)
        self._panel = np.s_[: min(replicates, spec.panel_size // width), :width]
        self._survey = survey_for(spec, _DRAWS * spec.panel_size // width)

    def begin(self, start: Snapshot, sample: Sample) -> None:
        self._waiting = [sample.speakers(start, self._panel)]
        self._sizes = [sample.sizes[self._panel[0]]]
        self._batches: list[Record] = []

    def observe(self, snapshot: Snapshot, sample: Sample) -> None:
        """Look at the panel after a step."""
        self._waiting.append(sample.speakers(snapshot, self._panel))
        self._sizes.append(sample.sizes[self._panel[0]])
        cells = len(self.spec.tableaux.candidates) + self._waiting[-1].words[0, 0].size
        if len(self._waiting) * self.spec.panel_size * cells > _BATCH:
            self._measure_waiting(snapshot, sample)

    def __call__(self, end: Snapshot, sample: Sample) -> Record:
        """The curves so far, which need not be at the end. Steps still to come are NaN."""
        self._measure_waiting(end, sample)
        record = {}
        for name in self._batches[0]:
            so_far = np.concatenate([batch[name] for batch in self._batches])
            to_come = np.full((self.spec.steps - end.step, *so_far.shape[1:]), np.nan)
            record[f"curve_{name}"] = np.concatenate([so_far, to_come])
        return record

    def _measure_waiting(self, snapshot: Snapshot, sample: Sample) -> None:
        if not (steps := len(self._waiting)):
            return
        panel = Speakers(*map(np.concatenate, zip(*self._waiting, strict=True)))
        found = self._survey(panel, np.concatenate(self._sizes), sample.threads)
        replicates = self._panel[0]
        teachers = np.tile(self._language.teachers[replicates], (steps, 1))
        shares = np.tile(self._language.shares[replicates], (steps, 1))
        measured = self._language.distances(snapshot, found, teachers, shares)
        language = self.spec.tableaux.form_totals(found.probability)
        measured["probability"] = language[:, self._tracked]
        if not self.spec.links_generations:  # then the verdict is on the course of one life
            measured["language"] = language
        curves = {k: v.reshape(steps, -1, *v.shape[1:]).mean(axis=1) for k, v in measured.items()}
        rankings = panel.rankings.reshape(steps, -1, panel.rankings.shape[-1])
        present = panel.present.reshape(steps, -1, 1)
        curves["ranking_mean"] = rankings.mean(axis=1, where=present)
        curves["ranking_sd"] = rankings.std(axis=1, where=present)
        self._batches.append(curves)
        self._waiting, self._sizes = [], []


def tracked_candidates(spec: Scenario) -> Ints:
    """One candidate for each of the unlike inputs that are most used and most variable."""
    tableaux = spec.tableaux
    heard = tableaux.form_totals(spec.observed)
    variability = tableaux.totals(spec.observed * (1 - heard))
    interest = spec.input_shares() * (variability + 0.02) * (np.array(tableaux.sizes) > 1)
    order = np.argsort(-interest, kind="stable")
    kinds = tableaux.distinct[1][tableaux.starts[order]]
    _, first_of_its_kind = np.unique(kinds, return_index=True)
    chosen = np.sort(order[np.sort(first_of_its_kind)[:_TRACKED]])
    rows = [np.arange(*tableaux.starts[t : t + 2]) for t in chosen]
    return np.array([r[0] if len(r) == 2 else r[heard[r].argmax()] for r in rows])
