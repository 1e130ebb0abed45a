"""Survey a population's language: its mean, and the variation between and within speakers."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from otpop.arrays import Bools, Floats, Ints
from otpop.engine.loop import Engine, Voices
from otpop.grammar.kernels import Evaluator
from otpop.grammar.languages import Languages
from otpop.grammar.tableaux import Tableaux
from otpop.jit.streams import Key
from otpop.measures.speech import Speech
from otpop.scenario.derived import ScenarioSettings

_EFFORT = 200  # terms of the exact integrals for a tableau, beyond which sampling is cheaper
_CELLS = 2_000_000  # probabilities held at once


class Speakers(NamedTuple):
    """Samples of equal size from some populations: the first two axes are sample and speaker."""

    rankings: Floats
    groups: Ints
    keys: Key
    present: Bools  # false of those who only fill a sample up
    attention: Floats  # how much the next generation hears each speaker
    words: Floats  # with a lexicon, its weights for each of the `Slots`; otherwise no slots
    biases: Floats  # by constraint, or for none if nobody has any
    recoverability: Floats

    @classmethod
    def of(cls, rankings: Floats, groups: Ints, keys: Key) -> "Speakers":
        """Speakers who all count alike, and speak by their rankings alone."""
        ones, none = np.ones(groups.shape), np.zeros((*groups.shape, 0, 0))
        return cls(rankings, groups, keys, ones > 0, ones, none, none.sum(axis=-1), 0 * ones)

    def in_roles(self, spec: ScenarioSettings, epoch: ScenarioSettings, roles: Ints) -> "Speakers":
        """The same, as they speak to others in these roles of one of a scenario's epochs."""
        learners, voiced = [role.learner for role in epoch.roles], self
        if spec.has_bias:
            voiced = voiced._replace(biases=np.array([each.bias for each in learners])[roles])
        if spec.has_recoverability:
            shares = np.array([each.recoverability for each in learners])
            voiced = voiced._replace(recoverability=shares[roles])
        return voiced

    @property
    def spoken_rankings(self) -> Floats:
        """With any bias added."""
        return self.rankings + self.biases if self.biases.size else self.rankings

    def part(self, samples: slice, speakers: slice) -> "Speakers":
        """Some speakers of some samples."""
        return Speakers(*(array[samples, speakers] for array in self))  # type: ignore[arg-type]


class Measurements(NamedTuple):
    """For each sample, the mean probability of each candidate, and two kinds of variation.

    `within` is the chance that one speaker says two different things when twice given an input.
    `between` is the further chance when two speakers, drawn independently, are each given it.
    """

    probability: Floats
    taught: Floats  # the mean as the next generation hears it
    between: Floats
    within: Floats


class Survey:
    """Surveys samples of speakers.

    Where probabilities are not exact, each speaker is given each input `draws` times. With the
    `speech` of a lexicon, an input's probabilities are those of all its words' tokens. Speakers
    who check their recoverability are sampled, by the `engine` that they speak with, in which
    each evaluator has one of `roles`.
    """

    def __init__(
        self,
        tableaux: Tableaux,
        evaluators: Sequence[Evaluator],
        input_shares: Floats,
        draws: int,
        speech: Speech | None = None,
        engine: Engine | None = None,
        roles: Ints | None = None,
    ) -> None:
        distinct, self._twin = tableaux.distinct
        self._speech, self._engine, self._draws = speech, engine, draws
        self._roles = roles
        if speech or engine:  # inputs with the same violations have other words or homonyms
            distinct, self._twin = tableaux, np.arange(len(tableaux.candidates))
        self._weights = np.bincount(self._twin, input_shares[tableaux.tableau_of])
        self._languages = [
            Languages(distinct, each, _EFFORT, draws, rough=True) for each in evaluators
        ]

    @property
    def exact(self) -> bool:
        """Whether each speaker's probabilities are computed and not sampled."""
        sampled = self._engine or (self._speech and not self._speech.has_every_word)
        return not sampled and all(languages.exact for languages in self._languages)

    def languages(self, speakers: Speakers, threads: int = 1) -> Floats:
        """Each speaker's probability of each candidate."""
        return self._estimate(speakers, threads)[0, ...].take(self._twin, axis=-1)

    def __call__(self, speakers: Speakers, sizes: Ints | int, threads: int = 1) -> Measurements:
        """Survey samples from populations of these sizes, each as if it came alone."""
        (samples, sampled), rows = speakers.groups.shape, len(self._weights)
        sums = np.zeros((4, samples, rows))
        cells = rows + speakers.words.shape[-2] * speakers.rankings.shape[-1]  # for each speaker
        width = min(sampled, max(1, _CELLS // cells))
        depth = max(1, _CELLS // (cells * width))
        for first, start in itertools.product(range(0, samples, depth), range(0, sampled, width)):
            part = speakers.part(slice(first, first + depth), slice(start, start + width))
            p, error = self._estimate(part, threads)
            terms = (p, p * part.attention[..., None], p * p, error)
            for total, term in zip(sums, terms, strict=True):
                total[first : first + depth] += term.sum(axis=1)
        count = speakers.present.sum(axis=1, keepdims=True).clip(1)
        mean, _, square, error = sums / count
        attention = (speakers.attention * speakers.present).sum(axis=1, keepdims=True)
        taught = sums[1] / attention.clip(1e-300)
        # Unbiased for the whole population, whatever the sampling of speakers and of their speech.
        spread = (square - mean**2) * count / np.maximum(count - 1, 1) - error
        between = (spread * self._weights).sum(axis=1).clip(0) * (1 - 1 / np.maximum(sizes, 1))
        within = ((mean - square + error) * self._weights).sum(axis=1).clip(0)
        return Measurements(mean[:, self._twin], taught[:, self._twin], between, within)

    def _estimate(self, speakers: Speakers, threads: int) -> Floats:
        """Probabilities and their sampling variances, on the distinct tableaux."""
        estimates = np.zeros((2, *speakers.groups.shape, len(self._weights)))
        spoken, checks = speakers.spoken_rankings, speakers.present & (speakers.recoverability > 0)
        for group, languages in enumerate(self._languages):
            members = (speakers.groups == group) & speakers.present & ~checks
            found = languages(spoken[members], speakers.keys[members], threads)
            estimates[0][members], estimates[1][members] = found
        if self._engine and checks.any():
            own = Speakers(*(array[checks] for array in speakers))  # type: ignore[arg-type]
            roles = own.groups if self._roles is None else self._roles[own.groups]
            voices = Voices(roles, own.rankings, own.biases, own.recoverability)
            shares = self._engine.sample(voices, own.keys, self._draws, threads)
            estimates[0][checks] = shares
            estimates[1][checks] = shares * (1 - shares) / (self._draws - 1)
        if self._speech and speakers.words.size:
            here = speakers.present
            rankings, words = spoken[here], speakers.words[here]
            groups, keys = speakers.groups[here], speakers.keys[here]
            rows, said = self._speech.of_inputs(rankings, words, groups, keys, threads)
            for estimate, values in zip(estimates, (said, 0), strict=True):
                present = estimate[here]
                present[:, rows] = values
                estimate[here] = present
        return estimates
