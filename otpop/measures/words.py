"""Each word's outputs and weights, and the outputs of a word that nobody has heard."""

from typing import ClassVar

import numpy as np
import xarray as xr

from otpop.measures.measure import EACH, Measure, Record, Variable
from otpop.measures.sample import Sample
from otpop.measures.speech import Speech, word_weights
from otpop.measures.survey import Survey
from otpop.population.snapshot import Snapshot
from otpop.scenario.scenario import Scenario

_PAIRS = 500_000  # of an agent and an entry, that are measured in each replicate
_FEWEST = 10  # agents, however many entries there are
_DRAWS = 20  # for each such pair, where probabilities are sampled


class Words(Measure):
    """Follows `recording.words` of the entries, evenly spaced by their rank in frequency."""

    variables: ClassVar = {
        "word_probability": Variable((*EACH, "form"), "mean probability of the word's output"),
        "word_weight": Variable((*EACH, "word", "indexed"), "mean of what the word adds"),
        "wug_probability": Variable((*EACH, "candidate"), "the same with no word's weights"),
    }

    def __init__(self, spec: Scenario, survey: Survey) -> None:
        assert spec.words is not None
        self.spec, self._lexicon, self._survey = spec, spec.words, survey
        ranked = np.argsort(-spec.words.frequencies, kind="stable")
        count = min(len(ranked), spec.recording.words)
        self._entries = np.sort(ranked[np.linspace(0, len(ranked) - 1, count).round().astype(int)])
        self._words = np.unique(spec.words.word_of[self._entries])
        self._speech = Speech(spec, _DRAWS)

    def constants(self, first: Snapshot, sample: Sample) -> xr.Dataset:
        lexicon, names = self._lexicon, np.array(self._lexicon.words, object)
        forms = np.flatnonzero(np.isin(lexicon.entry_of, self._entries))
        entries, indexed = lexicon.entry_of[forms], self.spec.indexing.places >= 0
        return xr.Dataset(
            {
                "word_observed": ("form", lexicon.observed[forms]),
                "word_frequency": ("word", lexicon.word_frequencies[self._words]),
            },
            {
                "word": names[self._words],
                "indexed": np.array(self.spec.tableaux.constraints, object)[indexed],
                "form_word": ("form", names[lexicon.word_of[entries]]),
                "form_candidate": ("form", lexicon.row_of[forms]),
                "form_frequency": ("form", lexicon.frequencies[entries]),
            },
        )

    def __call__(self, end: Snapshot, sample: Sample) -> Record:
        lexicon, speakers = self._lexicon, sample.speakers(end)
        width = max(_FEWEST, _PAIRS // len(self._entries))
        tableaux, firsts = np.unique(lexicon.tableau_of[self._entries], return_index=True)
        by_tableau = np.split(lexicon.word_of[self._entries], firsts[1:])
        probabilities, weights = [], []
        spoken = speakers.spoken_rankings
        for replicate, size in enumerate(sample.sizes.tolist()):
            some = replicate, slice(min(width, size))
            rows, keys, groups = sample.rows[some], speakers.keys[some], speakers.groups[some]
            parts = []
            for tableau, words in zip(tableaux.tolist(), by_tableau, strict=True):
                own = word_weights(end, rows[:, None], words)
                found = self._speech.of_words(
                    tableau, spoken[some], own, groups, keys, sample.threads
                )
                parts.append(found.mean(axis=0).ravel())
            probabilities.append(np.concatenate(parts))
            weights.append(word_weights(end, rows[:, None], self._words).mean(axis=0))
        plain = speakers._replace(words=speakers.words[..., :0, :])
        return {
            "word_probability": np.array(probabilities),
            "word_weight": np.array(weights),
            "wug_probability": self._survey(plain, sample.sizes, sample.threads).probability,
        }
