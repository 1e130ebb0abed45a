"""Survey a population's language: its mean, and the variation between and within speakers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from otpop.arrays import Floats, Ints
from otpop.grammar.kernels import Evaluator
from otpop.grammar.languages import Languages
from otpop.grammar.tableaux import Tableaux
from otpop.jit.streams import Key

_EFFORT = 200  # terms of the exact sweep for a tableau, beyond which sampling is cheaper
_DRAWS = 1000  # evaluations of each sampled tableau, shared among the speakers surveyed
_CELLS = 2_000_000  # probabilities held at once


class Speakers(NamedTuple):
    """Samples of equal size from some populations: the first two axes are sample and speaker."""

    rankings: Floats
    groups: Ints
    keys: Key
    attention: Floats  # how much the next generation hears each speaker

    def part(self, samples: slice, speakers: slice) -> "Speakers":
        """Some speakers of some samples."""
        return Speakers(*(array[samples, speakers] for array in self))  # type: ignore[arg-type]


class Findings(NamedTuple):
    """For each sample, the mean probability of each candidate, and two kinds of variation.

    `within` is the chance that one speaker says two different things when twice given an input.
    `between` is the further chance when two speakers, drawn independently, are each given it.
    """

    probability: Floats
    taught: Floats  # the mean as the next generation hears it
    between: Floats
    within: Floats


class Survey:
    """Surveys samples of `sampled` speakers from populations of `size`.

    Where probabilities are not exact, each speaker is given each input `draws` times.
    """

    def __init__(
        self,
        tableaux: Tableaux,
        evaluators: Sequence[Evaluator],
        input_shares: Floats,
        sampled: int,
        size: int,
        draws: int | None = None,
    ) -> None:
        distinct, self._twin = tableaux.distinct
        self._weights = np.bincount(self._twin, input_shares[tableaux.tableau_of])
        draws = draws or max(4, _DRAWS // sampled)
        self._languages = [Languages(distinct, each, _EFFORT, draws) for each in evaluators]
        self._sampled, self._size = sampled, size

    @property
    def exact(self) -> bool:
        """Whether each speaker's probabilities are computed and not sampled."""
        return all(languages.exact for languages in self._languages)

    def languages(self, speakers: Speakers, threads: int = 1) -> Floats:
        """Each speaker's probability of each candidate."""
        return self._estimate(speakers, threads)[0, ...].take(self._twin, axis=-1)

    def __call__(self, speakers: Speakers, threads: int = 1) -> Findings:
        """Survey each sample. The findings do not depend on which others come with it."""
        count, rows = self._sampled, len(self._weights)
        sums = np.zeros((4, len(speakers.groups), rows))
        width = min(count, max(1, _CELLS // rows))
        depth = max(1, _CELLS // (rows * width))
        for first in range(0, len(speakers.groups), depth):
            samples = slice(first, first + depth)
            for start in range(0, count, width):
                part = speakers.part(samples, slice(start, start + width))
                p, error = self._estimate(part, threads)
                for total, term in zip(
                    sums, (p, p * part.attention[..., None], p * p, error), strict=True
                ):
                    total[samples] += term.sum(axis=1)
        mean, _, square, error = sums / count
        taught = sums[1] / speakers.attention.sum(axis=1, keepdims=True)
        # Unbiased for the whole population, whatever the sampling of speakers and of their speech.
        spread = (square - mean**2) * count / max(count - 1, 1) - error
        between = (spread * self._weights).sum(axis=1).clip(0) * (1 - 1 / self._size)
        within = ((mean - square + error) * self._weights).sum(axis=1).clip(0)
        return Findings(mean[:, self._twin], taught[:, self._twin], between, within)

    def _estimate(self, speakers: Speakers, threads: int) -> Floats:
        """Probabilities and their sampling variances, on the distinct tableaux."""
        estimates = np.empty((2, *speakers.groups.shape, len(self._weights)))
        for group, languages in enumerate(self._languages):
            members = speakers.groups == group
            found = languages(speakers.rankings[members], speakers.keys[members], threads)
            estimates[0][members], estimates[1][members] = found
        return estimates
