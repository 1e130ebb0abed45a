"""What agents with a lexicon say: for single words, and for each input over all its words."""

import functools

import numpy as np

from otpop.arrays import Floats, Ints
from otpop.grammar.languages import Languages
from otpop.jit.streams import Key, derive, uniform
from otpop.population.snapshot import Snapshot
from otpop.scenario.scenario import Scenario

_SLOTS = 500  # over all inputs, about
_EFFORT = 200  # terms of the exact integrals for a tableau, beyond which sampling is cheaper


def word_weights(snapshot: Snapshot, rows: Ints, words: Ints, of_elders: bool = False) -> Floats:
    """All that these agents add to their rankings for these words. The indices broadcast."""
    weights = snapshot.state.words
    learned = weights.elders[rows, words] if of_elders else weights.current(rows, words)
    return np.asarray(learned + snapshot.mixing.spec.indexing.fixed[words])


class Slots:
    """Some entries for each speaker, whose mean by `weights` stands for its speech of each input.

    An input's frequent words have a slot each. The others share some slots, evenly spaced by their
    frequency, from a start that differs between speakers. So over speakers it is unbiased.
    """

    def __init__(self, spec: Scenario) -> None:
        assert spec.words is not None
        self._lexicon = lexicon = spec.words
        self._ends = np.cumsum(lexicon.frequencies)  # of each entry, on a line of all tokens
        firsts = np.searchsorted(lexicon.tableau_of, np.arange(len(spec.tableaux.inputs) + 1))
        starts, lengths = [], []
        weights: list[float] = []
        #: The slots of each tableau that is spoken.
        self.of_tableau: dict[int, slice] = {}
        for t in np.flatnonzero(lexicon.input_frequencies).tolist():
            frequencies = lexicon.frequencies[firsts[t] : firsts[t + 1]]
            frequencies, total = frequencies[frequencies > 0], frequencies.sum()
            room = max(4, round(_SLOTS * total / self._ends[-1]))
            head = (
                frequencies if len(frequencies) <= room else frequencies[frequencies > total / room]
            )
            shared = 0 if len(head) == len(frequencies) else room - len(head)
            own = np.append(head, np.full(shared, (total - head.sum()) / max(shared, 1)))
            self.of_tableau[t] = slice(len(weights), len(weights) + len(own))
            starts.append(self._ends[firsts[t]] - frequencies[0] + np.cumsum(own) - own)
            lengths.append(own)
            weights += (own / total).tolist()
        self._starts, self._lengths = np.concatenate(starts), np.concatenate(lengths)
        self.weights = np.array(weights)

    def words(self, keys: Key) -> Ints:
        """The word in each slot, on a new last axis, for the speakers with these keys."""
        points = self._starts + self._lengths * uniform(keys)[..., None]
        entries = np.searchsorted(self._ends, points).clip(max=len(self._ends) - 1)
        return np.asarray(self._lexicon.word_of[entries])


class Speech:
    """Probabilities under rankings with words' weights added, under each group's kernel."""

    def __init__(self, spec: Scenario, draws: int) -> None:
        assert spec.words is not None
        self.spec, self._draws, self._slots = spec, draws, Slots(spec)
        self._constraints = np.flatnonzero(spec.indexing.places >= 0)
        self._languages = functools.cache(self._languages_of)
        #: Whether no words share a slot, so that none is sampled.
        self.has_every_word = len(self._slots.weights) == np.count_nonzero(spec.words.frequencies)

    def of_words(
        self, tableau: int, rankings: Floats, weights: Floats, groups: Ints, keys: Key, threads: int
    ) -> Floats:
        """By speaker, word and candidate, given each speaker's `weights` for some words."""
        speakers, words, _ = weights.shape
        values = np.repeat(rankings[:, None], words, axis=1)
        values[..., self._constraints] += weights
        found = np.zeros((speakers, words, self.spec.tableaux.sizes[tableau]))
        for group in np.unique(groups).tolist():
            own = values[groups == group].reshape(-1, values.shape[-1])
            own_keys = derive(keys[groups == group, None], np.arange(words)).ravel()
            estimate = self._languages(group, tableau)(own, own_keys, threads)
            found[groups == group] = estimate[0].reshape(-1, *found.shape[1:])
        return found

    def of_inputs(
        self, rankings: Floats, weights: Floats, groups: Ints, keys: Key, threads: int
    ) -> tuple[Ints, Floats]:
        """The rows of the spoken inputs and each speaker's probabilities, given those by slot."""
        rows, parts, starts = [], [], self.spec.tableaux.starts
        for t, slots in self._slots.of_tableau.items():
            by_word = self.of_words(t, rankings, weights[:, slots], groups, keys, threads)
            parts.append(np.einsum("swc,w->sc", by_word, self._slots.weights[slots]))
            rows.append(np.arange(starts[t], starts[t + 1]))
        return np.concatenate(rows), np.hstack(parts)

    def _languages_of(self, group: int, tableau: int) -> Languages:
        alone, evaluator = self.spec.tableaux.select([tableau]), self.spec.evaluators[group]
        return Languages(alone, evaluator, _EFFORT, self._draws, rough=True)
