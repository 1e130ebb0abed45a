"""Conditions that differ only in some numbers, side by side as the replicates of one scenario.

Each has its own copy of every role, so the engine needs to know nothing of conditions.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from otpop.arrays import Ints, indices
from otpop.errors import OtpopError
from otpop.grammar.kernels import Evaluator
from otpop.jit.streams import Key, derive
from otpop.scenario.derived import ScenarioSettings
from otpop.scenario.roles import Role
from otpop.scenario.scenario import Scenario

Changes = Mapping[str, Any]
#: The keys whose numbers may differ within a batch. Any other sets the shape or the timeline.
_OF_ROLES = (
    "noise|temperature|plasticity|constraint_plasticity|spreading|initial|founders|bottleneck|"
    "prestige|production_bias|variant_prestige|momentum|recoverability|exposure|listens|"
    "listens_to_ages|homophily|prior|margin|hearing|channel"
)
_FREE = re.compile(
    rf"seed$|network\.(p|seed|p_in|p_out|radius)$|(hearing|channel)\."
    rf"|(learner|(groups|ages)\.[^.]+)\.({_OF_ROLES})(\.|$)"
)
#: What a condition takes over from the first, since none of those keys changes it.
_SHARED = (
    "_input_shares",
    "lexicon_settings",
    "words",
    "indexing",
    "lifetime",
    "age_limits",
    "generation_count",
)
_CONDITIONS, _AGENTS, _TOKENS = 500, 200_000, 2e8  # in a batch, at most, unless it has only one


class ConditionError(OtpopError):
    """A mistake in the condition at some position."""

    def __init__(self, position: int, error: OtpopError) -> None:
        super().__init__(position, error)
        self.position, self.error = position, error


class Batch(Scenario):
    """Its own settings are those of its first condition, but for the number of replicates."""

    @classmethod
    def of(cls, conditions: Sequence[ScenarioSettings]) -> "Batch":
        """These conditions, which have been checked."""
        first = conditions[0]
        fields = _fields(first)
        fields["replicates"] *= len(conditions)
        batch = cls.model_construct(first.model_fields_set, **fields)
        vars(batch).update({name: getattr(first, name) for name in _SHARED}, conditions=conditions)
        return batch

    @cached_property
    def epochs(self) -> list[tuple[int, ScenarioSettings]]:
        """A batch for each."""
        _, *later = zip(*(condition.epochs for condition in self.conditions), strict=True)
        return [(0, self), *((each[0][0], Batch.of([e for _, e in each])) for each in later)]

    @cached_property
    def roles(self) -> list[Role]:
        """Those of one condition after another."""
        return [role for condition in self.conditions for role in condition.roles]

    def role_of(self, groups: Ints, ages: Any) -> Ints:
        """Given all agents, by replicate and node."""
        first = self.conditions[0]
        offsets = np.arange(len(groups))[:, None] // first.replicates * len(first.roles)
        return indices(first.role_of(groups, ages) + offsets)

    @cached_property
    def evaluators(self) -> list[Evaluator]:
        """Those of one condition after another, or only the first's if they are all alike."""
        first, *others = ([*condition.evaluators] for condition in self.conditions)
        alike = all(
            one.temperature == other.temperature and (one.noise == other.noise).all()
            for each in others
            for one, other in zip(first, each, strict=True)
        )
        return first if alike else [*first, *(each for own in others for each in own)]

    def replicate_keys(self, replicates: Any) -> Key:
        """Each has the key that it would have in its condition's own run."""
        conditions, own = np.divmod(replicates, self.conditions[0].replicates)
        return derive(np.array([each.seed for each in self.conditions])[conditions], 0, own)


def in_batches(scenario: Scenario, conditions: Sequence[Changes]) -> list[tuple[list[int], Batch]]:
    """All these changes of a scenario in batches, each with the positions of its conditions.

    Only the first of a batch is checked as a whole. Of the rest, only the changed tables are.
    """
    kinds: dict[Any, list[int]] = {}
    for position, changes in enumerate(conditions):
        kinds.setdefault(tuple(map(_kind, changes.items())), []).append(position)
    batches = []
    for positions in kinds.values():
        while positions:
            first = checked(scenario, conditions[positions[0]], positions[0])
            agents = first.replicates * first.size
            room = int(min(_CONDITIONS, _AGENTS / agents, _TOKENS / tokens_in(first))) or 1
            found: list[ScenarioSettings] = [first]
            for position in positions[1:room]:
                try:
                    found.append(variant(first, free_numbers(conditions[position])))
                except OtpopError as error:
                    raise ConditionError(position, error) from None
            batches.append((positions[:room], Batch.of(found)))
            del positions[:room]
    return batches


def checked(scenario: Scenario, changes: Changes, position: int) -> Scenario:
    """One condition as a whole scenario."""
    try:
        return scenario.replace(changes)
    except OtpopError as error:
        raise ConditionError(position, error) from None


def stored_scenario(spec: Scenario) -> Scenario:
    """The scenario that a result carries, which for a batch is its first condition."""
    first = spec.conditions[0]
    assert isinstance(first, Scenario)
    return first


def plain(value: Any) -> Any:
    """One of NumPy's numbers as Python's, which is how a batch knows a number."""
    return value.item() if isinstance(value, np.generic) else value


def tokens_in(spec: ScenarioSettings) -> int:
    """The tokens of a whole run."""
    return spec.replicates * spec.size * spec.generation_count * spec.rounds


def free_numbers(changes: Changes) -> dict[str, Any]:
    """Those changes in which the conditions of one batch may differ."""
    return {key: value for key, value in changes.items() if is_free(key, value)}


def _fields(spec: ScenarioSettings) -> dict[str, Any]:
    return {name: getattr(spec, name) for name in ScenarioSettings.model_fields}


def is_free(key: str, value: Any) -> bool:
    """Whether this is a number, or a list of them, that may differ within a batch."""
    numbers = value if isinstance(value, list) else [value]
    return all(type(each) in (int, float) for each in numbers) and bool(_FREE.match(key))


def _kind(change: tuple[str, Any]) -> Any:
    """What a batch's conditions have in common. A 0 or a 1 may switch a whole feature off."""
    key, value = change
    if not is_free(key, value):
        return key, type(value), value if isinstance(value, int | float | str) else id(value)
    return key, value if value in (0, 1) and not key.endswith("seed") else None


def variant(first: Scenario, numbers: Changes) -> ScenarioSettings:
    """Another condition of the first one's batch."""
    other = ScenarioSettings(**_fields(first) | first.changed(numbers))
    shared = list(_SHARED)
    if other.channel is first.channel:
        shared.append("transmission")
    if all(key.startswith(("seed", "network")) for key in numbers):
        shared += ["resolved_learners", "roles"]
    vars(other).update({name: getattr(first, name) for name in shared})
    _ = other.all_roles  # which resolves its learners
    return other
