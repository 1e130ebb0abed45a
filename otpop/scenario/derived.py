"""What follows from a scenario's settings."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from otpop.arrays import Floats
from otpop.errors import OtpopError, SettingError, setting, unknown
from otpop.grammar.kernels import Evaluator
from otpop.grammar.lexicon import Lexicon
from otpop.grammar.tableaux import Tableaux
from otpop.jit.streams import Key, derive
from otpop.learning.words import NO_INDEXING, Indexing
from otpop.scenario.changes import with_value
from otpop.scenario.descriptions import descriptions
from otpop.scenario.fields import ScenarioFields
from otpop.scenario.groups import OTHERS, Group
from otpop.scenario.learner import Learner
from otpop.scenario.lexicon import LexiconSettings, in_force
from otpop.scenario.network import takes_size
from otpop.scenario.resolved import ResolvedLearner


class ScenarioSettings(ScenarioFields):
    """The settings in force at one time. `Scenario` adds the checks that they hold together."""

    @cached_property
    def size(self) -> int:
        """The number of agents in each replicate."""
        return self.network.extent[0]

    @property
    def links_generations(self) -> bool:
        """Whether one generation is more than a repetition of the one before."""
        inherited = any(learner.inherit for learner in self.learners.values())
        return bool(self.hearing.elders or self.lifespan or self.events or inherited)

    @property
    def generation_count(self) -> int:
        """`generations`, whose default is 10 if they are linked, and otherwise 1."""
        return self.generations or (10 if self.links_generations else 1)

    @property
    def rounds(self) -> int:
        """The number of rounds in a generation."""
        return self.steps * self.utterances

    @property
    def lifetime(self) -> int:
        """The number of rounds that an agent lives."""
        return round((self.lifespan or 1) * self.rounds)

    @property
    def cohort_count(self) -> int:
        """`cohorts`: by default 10 if there is a lifespan; otherwise all are born at once."""
        return self.cohorts or (min(10, self.lifetime) if self.lifespan else 1)

    @property
    def event_order(self) -> list[int]:
        """The positions of the events, from the earliest on."""
        return sorted(range(len(self.events)), key=lambda n: self.events[n].time(self.rounds))

    @cached_property
    def epochs(self) -> list[tuple[int, "ScenarioSettings"]]:
        """The round from which each state of affairs holds: this one, then one for each event."""
        epochs, length = [(0, self)], self.generation_count
        for number in self.event_order:
            time = self.events[number].time(self.rounds)
            with setting(f"events.{number}"):
                if not 0 < time < length * self.rounds:
                    raise OtpopError(f"this is not within the run, of {length} generations")
                for key in self.events[number].changes:
                    _check_changeable(key)
                changed = epochs[-1][1]._changed({**self.events[number].changes, "events": []})
                epochs.append((time, ScenarioSettings(**changed)))
                if epochs[-1][1].size != self.size:
                    raise OtpopError(f"the network must keep its {self.size} nodes")
        return epochs

    @property
    def hears_elders(self) -> bool:
        """Whether elders are heard at any time."""
        return any(epoch.hearing.elders for _, epoch in self.epochs)

    @property
    def is_adaptive(self) -> bool:
        """Whether any learner ever has an adaptive schedule."""
        resolved_learners = (
            learner for _, epoch in self.epochs for learner in epoch.resolved_learners
        )
        return any(learner.learning.schedule.adaptive for learner in resolved_learners)

    @cached_property
    def panel_size(self) -> int:
        """`recording.panel`: by default 32, and down to 8 where noise makes them costly."""
        noisy = any(learner.evaluator.noise.any() for learner in self.resolved_learners)
        tokens = self.size * self.replicates * self.utterances  # in a step
        affordable = tokens // (150 * len(self.tableaux.distinct[0].candidates)) if noisy else 32
        return self.recording.panel or min(max(affordable, 8), 32)

    @property
    def learners(self) -> dict[str, Learner]:
        """The settings of each group by name, ending with those of all other agents."""
        return {g.name: g.over(self.learner) for g in self.groups} | {OTHERS: self.learner}

    @cached_property
    def resolved_learners(self) -> list[ResolvedLearner]:
        """`learners`, resolved for the tableaux."""
        corpus = self.words.pooled if self.words else self.tableaux
        context = self.tableaux, corpus, self.classes, self.lifetime
        with setting("learner"):
            others = ResolvedLearner(self.learner, *context)
        resolved_learners = []
        for number, group in enumerate(self.groups):
            with setting(f"groups.{number}"):
                resolved_learners.append(ResolvedLearner(group.over(self.learner), *context))
        return [*resolved_learners, others]

    @cached_property
    def lexicon_settings(self) -> LexiconSettings | None:
        """`lexicon`, over any words that the tableaux bring."""
        return in_force(self.lexicon, self.tableaux)

    @cached_property
    def words(self) -> Lexicon | None:
        """The lexicon, resolved for the tableaux."""
        if self.lexicon_settings is None:
            return None
        with setting("lexicon"):
            if self.lexicon_settings.words is None:
                raise SettingError("file", "a lexicon needs a file of words")
            return Lexicon.from_rows(self.tableaux, self.lexicon_settings.words)

    @cached_property
    def indexing(self) -> Indexing:
        """The constraints on which its words differ."""
        if self.lexicon_settings is None or self.words is None:
            return NO_INDEXING
        with setting("lexicon"):
            return self.lexicon_settings.indexing(self.words, self.lifetime)

    @property
    def evaluators(self) -> list[Evaluator]:
        """Each group's kernel with its noise and temperature, which no event changes."""
        return [learner.evaluator for learner in self.resolved_learners]

    @property
    def placing(self) -> list[Any]:
        """The settings that say who is in which group."""
        return [(group.share, group.nodes, group.where) for group in self.groups]

    @cached_property
    def spoken_tableaux(self) -> Tableaux:
        """The tableaux of the inputs that are in use."""
        return self.tableaux.select(np.flatnonzero(self.input_shares()).tolist())

    def replicate_keys(self, replicates: Any) -> Key:
        """The key of each of these replicates, from which all their draws derive."""
        return derive(self.seed, 0, replicates)

    def input_shares(self) -> Floats:
        """How often each input is spoken."""
        tableaux = self.tableaux
        if isinstance(self.inputs, dict):
            if missing := self.inputs.keys() - tableaux.inputs:
                raise SettingError("inputs", unknown("input", missing.pop(), tableaux.inputs))
            _, name, copies = np.unique(tableaux.inputs, return_inverse=True, return_counts=True)
            weights = (
                np.array([self.inputs.get(each, 0) for each in tableaux.inputs]) / copies[name]
            )
        elif self.inputs == "uniform":
            weights = np.ones(len(tableaux.inputs))
        elif self.words:
            weights = self.words.input_frequencies
        else:
            weights = tableaux.totals(tableaux.frequencies)
        if not weights.any():
            raise SettingError(
                "inputs", 'no input has a frequency; give some, or set it to "uniform"'
            )
        return np.asarray(weights / weights.sum())

    def corpus_shares(self, group: int = -1) -> Floats:
        """How often each input is heard in a group's corpus, which lacks those without data."""
        corpus = self.resolved_learners[group].corpus
        weights = self.input_shares() * (corpus.totals(corpus.frequencies) > 0)
        return np.asarray(weights / (weights.sum() or 1))

    def corpus_tokens(self, group: int = -1) -> Floats:
        """Each candidate's share of all the tokens in a group's corpus."""
        corpus = self.resolved_learners[group].corpus
        return corpus.observed * self.corpus_shares(group)[corpus.tableau_of]

    @property
    def observed(self) -> Floats:
        """Each candidate's share of its input in the corpus of `[learner]`."""
        return self.resolved_learners[-1].corpus.observed

    def hears_corpus(self, groups: Sequence[int] | None = None) -> bool:
        """Whether a population of these groups, or of all, ever hears a corpus."""
        resolved_learners = (
            self.resolved_learners
            if groups is None
            else [self.resolved_learners[each] for each in groups]
        )
        unfounded = any(learner.founders is None for learner in resolved_learners)
        return bool(self.hearing.corpus or (self.hearing.elders and unfounded))

    def check_corpora(self, groups: Sequence[int]) -> None:
        """Refuse a population of these groups if it would hear an empty corpus."""
        for group in groups if self.hears_corpus(groups) else ():
            if not self.resolved_learners[group].corpus.frequencies.any():
                raise SettingError(
                    "tableaux", "every frequency is 0, so there is no corpus to hear"
                )
            if not self.corpus_shares(group).any():
                raise SettingError("inputs", "none of these inputs has data in the corpus")

    @cached_property
    def transmission(self) -> tuple[Any, Any]:
        """The channel's matrices for the tableaux."""
        with setting("channel"):
            return self.channel.matrices(self.tableaux)

    def _changed(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        given = self.given()
        if "network.graph" in changes:  # one generator's arguments mean nothing to another
            kept = "n" in self.network.given() and takes_size(changes["network.graph"])
            given["network"] = {"n": self.size} if kept else {}
        for key, value in changes.items():
            with setting(key):
                given = with_value(given, key.split("."), value)
        return given


def _check_changeable(key: str) -> None:
    """Refuse a dotted key that no event may change."""
    tables = [name for name, each in descriptions(ScenarioSettings).items() if each.event]
    of_learners = [name for name, each in descriptions(Group).items() if each.event]
    top, *rest = key.split(".")
    own = {"learner": rest[:1], "groups": rest[1:2]}.get(top)
    if top not in tables and not (own and own[0] in of_learners):
        raise SettingError(
            key,
            f"an event can change only {', '.join(tables)}, and these keys of learner or of "
            f"groups.NAME: {', '.join(of_learners)}",
        )
