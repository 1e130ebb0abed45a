"""What follows from a scenario's settings."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from otpop.arrays import Floats, Ints, indices
from otpop.errors import OtpopError, SettingError, check_limit, setting
from otpop.grammar.dated import DatedCount
from otpop.grammar.kernels import Evaluator
from otpop.grammar.lexicon import Lexicon
from otpop.grammar.tableaux import Tableaux
from otpop.jit.streams import Key, derive
from otpop.learning.words import NO_INDEXING, Indexing
from otpop.scenario.changes import with_value
from otpop.scenario.descriptions import descriptions
from otpop.scenario.groups import OTHERS, Age, Group
from otpop.scenario.hearing import corpus_shares, input_shares
from otpop.scenario.learner import Learner
from otpop.scenario.lexicon import LexiconSettings, in_force
from otpop.scenario.network import takes_size
from otpop.scenario.resolved import ResolvedLearner
from otpop.scenario.roles import Role
from otpop.scenario.times import ScenarioTimes


class ScenarioSettings(ScenarioTimes):
    """The settings in force at one time. `Scenario` adds the checks that they hold together."""

    @cached_property
    def conditions(self) -> Sequence["ScenarioSettings"]:
        """Itself alone, unless it is a `Batch`."""
        return [self]

    @cached_property
    def size(self) -> int:
        """The number of agents in each replicate."""
        return self.network.extent[0]

    @property
    def links_generations(self) -> bool:
        """Whether one generation is more than a repetition of the one before."""
        inherited = any(learner.inherit for learner in self.learners.values())
        tables = [self, *self.groups, *self.ages]
        elders = any(table.hearing and table.hearing.elders for table in tables)  # type: ignore[attr-defined]
        grows = any(self.by_group("growth"))
        return bool(elders or self.lifespan or self.events or inherited or grows)

    @cached_property
    def generation_count(self) -> int:
        """`generations`: by default those of any history, or 10 if they are linked, or 1."""
        if self.calendar and self.observations and not self.generations:
            return self.calendar.generations_until(max(row.date for row in self.observations))
        return self.generations or (10 if self.links_generations else 1)

    @property
    def observations(self) -> tuple[DatedCount, ...]:
        """The history in force. Without a calendar, a token table's dates are not one."""
        return self.history or (self.tableaux.history if self.calendar else ())

    @cached_property
    def epochs(self) -> list[tuple[int, "ScenarioSettings"]]:
        """The round from which each state of affairs holds: this one, then one for each event."""
        epochs, length = [(0, self)], self.generation_count
        for number in self.event_order:
            time = self.event_times[number]
            with setting(f"events.{number}"):
                if not 0 < time < length * self.rounds:
                    dates = f", to {self.when(length)}" if self.calendar else ""
                    raise OtpopError(f"this is not within the run, of {length} generations{dates}")
                for key in self.events[number].changes:
                    _check_changeable(key)
                changed = epochs[-1][1].changed({**self.events[number].changes, "events": []})
                epochs.append((time, ScenarioSettings(**changed)))
                if epochs[-1][1].size != self.size:
                    raise OtpopError(f"the network must keep its {self.size} nodes")
        return epochs

    @cached_property
    def all_roles(self) -> list[Role]:
        """Those of every epoch."""
        return [role for _, epoch in self.epochs for role in epoch.roles]

    @property
    def hears_elders(self) -> bool:
        """Whether elders are heard at any time."""
        return any(role.hearing.elders for role in self.all_roles)

    def hears_only(self, source: str) -> bool:
        """Whether all agents take all their tokens from this source, in this epoch."""
        return all(getattr(role.hearing, source) == 1 for role in self.roles)

    @property
    def is_adaptive(self) -> bool:
        """Whether any learner ever has an adaptive schedule."""
        return any(role.learner.learning.schedule.adaptive for role in self.all_roles)

    @cached_property
    def has_bias(self) -> bool:
        """Whether anyone ever speaks with a production bias."""
        return any(role.learner.bias.any() for role in self.all_roles)

    @cached_property
    def has_recoverability(self) -> bool:
        """Whether anyone ever avoids forms that could be misunderstood."""
        return any(role.learner.recoverability for role in self.all_roles)

    @cached_property
    def has_vacancies(self) -> bool:
        """Whether a node can ever be without an agent."""
        epochs = [epoch for _, epoch in self.epochs]
        return any(self.arrivals) or any(
            min(epoch.by_group("occupied")) < 1 or min(epoch.by_group("growth")) < 0
            for epoch in epochs
        )

    @cached_property
    def has_migration(self) -> bool:
        """Whether agents ever change places."""
        return any(any(epoch.by_group("migration")) for _, epoch in self.epochs)

    def by_group(self, key: str) -> list[Any]:
        """Each group's value of a setting that a group may have its own of."""
        own = [getattr(group, key) for group in self.groups]
        return [getattr(self, key) if value is None else value for value in [*own, None]]

    @cached_property
    def roles(self) -> list[Role]:
        """Every group in the first band of age, then every group in the next, and so on."""
        check_limit("groups × bands of age", len(self.learners) * (len(self.age_limits) + 1))
        starts = [0, *self.age_limits]
        return [self._role(group, age) for age in starts for group in range(len(self.learners))]

    def role_of(self, groups: Ints, ages: Any) -> Ints:
        """The positions in `roles` of agents of these groups who have lived so many rounds."""
        if not self.age_limits:
            return groups
        bands = np.searchsorted(self.age_limits, ages, side="right")
        return indices(groups + bands * (len(self.groups) + 1))

    @cached_property
    def elder_roles(self) -> Ints:
        """For each role, that in which its members end their lives and speak on as elders."""
        own, groups = len(self.conditions[0].roles), len(self.learners)
        roles = np.arange(len(self.roles))
        return indices(roles // own * own + own - groups + roles % groups)

    @cached_property
    def evaluator_of(self) -> Ints:
        """For each role, its position in `evaluators`, which outside a batch is its group's."""
        own, groups = len(self.conditions[0].roles), len(self.learners)
        roles = np.arange(len(self.roles))
        return indices((roles // own * groups + roles % groups) % len(self.evaluators))

    def _role(self, group: int, age: int) -> Role:
        name, settings = list(self.learners.items())[group]
        learner, key = self.resolved_learners[group], f"groups.{group}" if name != OTHERS else ""
        tables: list[Any] = [self, *self.groups[group : group + 1]]
        for number, (stage, span) in enumerate(zip(self.ages, self.age_spans, strict=True)):
            if span[0] <= age < span[1] and name in (stage.groups or [name]):
                tables.append(stage)
                with setting(key := f"ages.{number}"):
                    settings = stage.over(settings)
                    learner = self._resolved(settings)

        def last(key: str) -> Any:
            return [value for table in tables if (value := getattr(table, key)) is not None][-1]

        transmission, shares = self.transmission, self.input_shares()
        with setting(key):
            if last("channel") is not self.channel:
                with setting("channel"):
                    transmission = last("channel").matrices(self.tableaux)
            if last("inputs") is not self.inputs:
                shares = input_shares(last("inputs"), self.tableaux, self.words)
        ages = tuple(table.name for table in tables if isinstance(table, Age))
        hearing, channel = last("hearing"), last("channel")
        return Role(name, ages, settings, learner, hearing, channel, transmission, shares)

    @cached_property
    def panel_size(self) -> int:
        """`recording.panel`: by default 32, and down to 8 where noise makes them costly."""
        noisy = [each.kernel for each in self.evaluators if each.noise.any()]
        cost = (
            150 if all(kernel.weighted for kernel in noisy) else 500
        )  # of a probability, in tokens
        tokens = self.size * self.replicates * self.utterances  # in a step
        affordable = tokens // (cost * len(self.tableaux.distinct[0].candidates)) if noisy else 32
        return self.recording.panel or min(max(affordable, 8), 32)

    @cached_property
    def learners(self) -> dict[str, Learner]:
        """The settings of each group by name, ending with those of all other agents."""
        return {g.name: g.over(self.learner) for g in self.groups} | {OTHERS: self.learner}

    @cached_property
    def resolved_learners(self) -> list[ResolvedLearner]:
        """`learners`, resolved for the tableaux."""
        with setting("learner"):
            others = self._resolved(self.learner)
        resolved_learners = []
        for number, group in enumerate(self.groups):
            with setting(f"groups.{number}"):
                resolved_learners.append(self._resolved(group.over(self.learner)))
        return [*resolved_learners, others]

    def _resolved(self, learner: Learner) -> ResolvedLearner:
        corpus = self.words.pooled if self.words else self.tableaux
        return ResolvedLearner(learner, self.tableaux, corpus, self.classes, self.lifetime)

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
        return self._input_shares

    @cached_property
    def _input_shares(self) -> Floats:
        return input_shares(self.inputs, self.tableaux, self.words)

    def corpus_shares(self) -> Floats:
        """How often each input is heard in the corpus of `[learner]`."""
        return corpus_shares(self.input_shares(), self.resolved_learners[-1].corpus)

    @property
    def observed(self) -> Floats:
        """Each candidate's share of its input in the corpus of `[learner]`."""
        return self.resolved_learners[-1].corpus.observed

    def hears_corpus(self, groups: Sequence[int] | None = None) -> bool:
        """Whether a population of these groups, or of all, ever hears a corpus."""
        roles = self._roles_of(groups)
        unfounded = any(role.learner.founders is None for role in roles)
        return any(role.hearing.corpus or (role.hearing.elders and unfounded) for role in roles)

    def check_corpora(self, groups: Sequence[int]) -> None:
        """Refuse a population of these groups if it would hear an empty corpus."""
        for role in self._roles_of(groups) if self.hears_corpus(groups) else ():
            if not role.learner.corpus.frequencies.any():
                raise SettingError(
                    "tableaux", "every frequency is 0, so there is no corpus to hear"
                )
            if not role.corpus_tokens.any():
                raise SettingError("inputs", "none of these inputs has data in the corpus")

    def _roles_of(self, groups: Sequence[int] | None) -> list[Role]:
        count = len(self.learners)
        roles = enumerate(self.conditions[0].roles)
        return [role for number, role in roles if groups is None or number % count in groups]

    @cached_property
    def transmission(self) -> tuple[Any, Any]:
        """The channel's matrices for the tableaux."""
        with setting("channel"):
            return self.channel.matrices(self.tableaux)

    def changed(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """The settings that were given, with these changes by dotted key."""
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
    own = {"learner": rest[:1], "groups": rest[1:2], "ages": rest[1:2]}.get(top)
    if top not in tables and not (own and own[0] in of_learners):
        raise SettingError(
            key,
            f"an event can change only {', '.join(tables)}, and these keys of learner, "
            f"groups.NAME or ages.NAME: {', '.join(of_learners)}",
        )
