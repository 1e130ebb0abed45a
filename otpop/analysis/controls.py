"""The control runs of a scenario: each lacks one thing that could change its language."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from otpop.learning.domains import AtFloor
from otpop.scenario.descriptions import descriptions
from otpop.scenario.events import Event
from otpop.scenario.groups import PLACING, Group
from otpop.scenario.learner import Learner
from otpop.scenario.resolved import ResolvedLearner
from otpop.scenario.scenario import Scenario
from otpop.theory.diagnosis import listed

_GROUPS = 4  # that get a control, at most


class Control(NamedTuple):
    """The `cause` that it tests, how a sentence tells it, and its changes to the scenario."""

    cause: str
    condition: str
    changes: dict[str, Any]


def of_forces(spec: Scenario) -> Iterator[Control]:
    """A control for each force that the scenario asks for."""
    groups = [f"groups.{number}" for number in range(len(spec.groups))]
    parts = [*groups, *(f"ages.{number}" for number in range(len(spec.ages)))]
    tables = ["learner", *parts]
    if not all(role.channel.is_clear for role in spec.all_roles):
        yield Control(
            "the channel", "with a clear channel", _without(spec, "channel", ["", *parts])
        )

    for key, description in descriptions(Learner).items():
        values = (getattr(role.settings, key) for role in spec.all_roles)
        if (cause := description.force) and not all(map(description.is_neutral, values)):
            condition = "with informed hearers" if key == "hearer" else f"without {cause}"
            yield Control(cause, condition, _without(spec, key, tables))
    for key, description in descriptions(Scenario).items():
        holders = ["", *groups] if key in Group.model_fields else [""]
        given = (getattr(t, key, None) for _, epoch in spec.epochs for t in (epoch, *epoch.groups))
        if (cause := description.force) and not all(map(description.is_neutral, given)):
            yield Control(cause, f"without {cause}", _without(spec, key, holders))
    if any(learner.learning.dominance for learner in spec.resolved_learners):
        changes: dict[str, Any] = {f"{table}.dominance": [] for table in ["learner", *groups]}
        changes |= dict.fromkeys(f"{table}.margin" for table in ["learner", *groups])
        yield Control("the fixed ranking", "without the fixed ranking", changes)

    if spec.indexing.decay and spec.indexing.is_learned.any():
        yield Control("the decay of word weights", "without that decay", {"lexicon.decay": 0})

    for number, group in enumerate(spec.groups[:_GROUPS]):
        place = {k: v for k, v in group.given().items() if k in PLACING}
        own = rf"groups\.({number}|{re.escape(group.name)})\.(?!share|nodes|where)"
        changes = {f"groups.{number}": Group(**place)} | _events_without(spec, own)
        keys = listed([f"`{key}`" for key in group.given() if key not in place]) or "settings"
        condition = f"where “{group.name}” has the others' {keys}"
        yield Control(f"the group “{group.name}”", condition, changes)

    if spec.ages:
        changes = dict.fromkeys(f"{table}.listens_to_ages" for table in ["learner", *groups])
        changes |= {"ages": None} | _events_without(spec, r"ages\.|.*\.listens_to_ages")
        yield Control("the stages of life", "where all ages are alike", changes)

    if spec.events:
        dates = sorted({event.generation or 0 for event in spec.events})
        when = f"generation {', '.join(map(str, dates))}"
        if spec.calendar:
            when = ", ".join(spec.when(t / spec.rounds) for t in sorted(set(spec.event_times)))
        changes = {"events": None, "generations": spec.generation_count}
        yield Control(f"what happens in {when}", "without events", changes)


def of_learning(spec: Scenario) -> Iterator[Control]:
    """Controls for the ways in which learning may fail to copy a language."""
    bounded = any(np.isfinite(learner.learning.floor).any() for learner in spec.resolved_learners)
    if bounded and not spec.tableaux.floor:
        changes = {f"groups.{number}.domain": None for number in range(len(spec.groups))}
        yield Control("the floor at 0", "with free weights", changes | {"learner.domain": "free"})
    later = {f"events.{n}.rounds": 10 * event.rounds for n, event in enumerate(spec.events)}
    longer = {"utterances": 10 * spec.utterances} | later
    yield Control("scarce data", "with ten times the tokens", longer)


def of_rule(spec: Scenario) -> Control | None:
    """The control with MaxEnt learners, if they differ from those only in kernel and rule."""
    learner, given = spec.resolved_learners[0], spec.learner.model_dump(exclude_defaults=True)
    others = spec.groups or spec.ages or given.keys() - {"kernel", "rule", "noise"}
    if others or _follows_the_gradient(learner):
        return None
    cause = f"a bias of the rule {learner.learning.rule.name} under {learner.evaluator.kernel.name}"
    return Control(cause, "with MaxEnt and Jäger's rule", {"learner": {"kernel": "maxent"}})


def copies_in_the_limit(spec: Scenario) -> bool:
    """Whether learners with endless data would hand generation 1's language on exactly.

    They would reach the one peak of the likelihood, where each constraint is violated as often as
    by their teachers. So those frequencies never change, and they fix a MaxEnt language.
    """
    learner = spec.resolved_learners[0]
    pulled_to_corpus = learner.founders is not None and spec.hearing.corpus > 0
    return (
        not any(of_forces(spec))
        and spec.words is None
        and _follows_the_gradient(learner)
        and learner.learning.at_floor == AtFloor.CLIP
        and bool(learner.learning.factors.all())
        and not spec.tableaux.has_hidden_structure
        and spec.hearing.peers < 1
        and not pulled_to_corpus
    )


def _follows_the_gradient(learner: ResolvedLearner) -> bool:
    return learner.evaluator.is_plain_maxent and learner.learning.rule.name == "jaeger"


def _without(spec: Scenario, key: str, tables: list[str]) -> dict[str, Any]:
    """The changes that take a key out of these tables, of which "" is the top, and the events."""
    changes = dict.fromkeys(f"{table}.{key}" if table else key for table in tables)
    return changes | _events_without(spec, rf"(learner\.|(groups|ages)\.[^.]*\.)?{key}(\.|$)")


def _events_without(spec: Scenario, keys: str) -> dict[str, Any]:
    """The change that takes from the events all keys that match a pattern."""
    events = []
    for event in spec.events:
        if kept := {k: v for k, v in event.changes.items() if not re.match(keys, k)}:
            events.append({key: getattr(event, key) for key in Event.model_fields} | kept)
    return {"events": events, "generations": spec.generation_count}
