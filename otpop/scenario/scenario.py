"""The scenario: all that a run depends on, validated once."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import model_validator

from otpop.scenario import coherence
from otpop.scenario.channel import Channel
from otpop.scenario.derived import ScenarioSettings
from otpop.scenario.descriptions import Description, departures, descriptions
from otpop.scenario.learner import Learner

#: The version of stored scenarios and results.
FORMAT_VERSION = 2


class Scenario(ScenarioSettings):
    """A study of one population.

    Parameters
    ----------
    tableaux : Tableaux, path or DataFrame
        The constraints and the corpus.
    **settings
        Any others, with a dict for each table. `docs/settings.md` describes them all.

    Raises
    ------
    SettingError
        If a setting is wrong, or would have no effect.

    Examples
    --------
    >>> otpop.Scenario(tableaux=codas, network={"graph": "cycle", "n": 20}).size
    20
    """

    def replace(self, changes: Mapping[str, Any] | None = None, /, **more: Any) -> "Scenario":
        """A copy with some settings changed. A dotted key reaches into a table, and None
        brings back the default.

        >>> scenario.replace({"network.n": 500}, seed=2).size
        500
        """
        return Scenario(**self.changed({**(changes or {}), **more}))

    def to_dict(self) -> dict[str, Any]:
        """Plain data for `Scenario(**data)`, with the tableaux, the graph and every default."""
        return {"tableaux": self.tableaux.to_dict()} | self.settings()

    def given_learners(self) -> dict[str, Any]:
        """The `learner` and `groups` tables without defaults, which depend on the kernel."""
        only = {"learner", "groups"}
        given = self.model_dump(mode="json", include=only, exclude_unset=True, exclude_none=True)
        return {"learner": {}, "groups": []} | given

    def settings(self) -> dict[str, Any]:
        """The value in force for every setting but the tableaux, as plain data."""
        data = self.model_dump(mode="json", exclude_none=True, exclude={"tableaux"})
        data["generations"] = self.generation_count
        data["network"] |= self.network.arguments
        data["learner"] |= self.learner.defaults(self.tableaux)
        data["cohorts"] = self.cohort_count if self.lifespan else None
        if self.words:
            data["lexicon"] = data.get("lexicon", {})
            if self.indexing.is_learned.any():
                data["lexicon"]["decay"] = self.indexing.decay
        data["ages"] = [
            age.model_dump(mode="json", exclude_unset=True, exclude_none=True) for age in self.ages
        ]
        data["events"] = self._spelt_out_events()
        for table, group in zip(data["groups"], self.groups, strict=True):
            learner = group.over(self.learner)
            table |= learner.model_dump(mode="json", exclude_none=True) | learner.defaults(
                self.tableaux
            )
        return {key: value for key, value in data.items() if value is not None}

    def departures(self) -> list[tuple[Description, Any]]:
        """The settings in force that are not neutral, with those in `learner` and `channel`."""
        values = self.settings()
        return [
            *departures(Learner, values["learner"]),
            *departures(Channel, values["channel"]),
            *departures(ScenarioSettings, values),
        ]

    def _spelt_out_events(self) -> list[dict[str, Any]]:
        """The events, with each change to `[learner]` repeated for the groups that inherit it."""
        tables = []
        events = [self.events[number] for number in self.event_order]
        for event, (_, epoch) in zip(events, self.epochs[1:], strict=True):
            inherited = {
                f"groups.{number}.{key.partition('.')[2]}": value
                for key, value in event.changes.items()
                for number, group in enumerate(epoch.groups)
                if key.startswith("learner.") and key.split(".")[1] not in group.given()
            }
            tables.append(event.model_dump(exclude_none=True) | inherited)
        return tables

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scenario) and self.to_dict() == other.to_dict()

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        coherence.check(self)
        return self


def describe_settings() -> dict[str, Description]:
    """The description of every setting of a scenario.

    Returns
    -------
    dict
        By dotted key. Each has a `label`, a line of `help`, any `choices`, and whether an `event`
        may change it. Groups and ages also take keys of `learner`, which are listed only there.

    Examples
    --------
    >>> otpop.describe_settings()["learner.rule"].help
    'What a learner does when it errs.'
    """
    return _described_within(ScenarioSettings, "")


def _described_within(table: Any, prefix: str) -> dict[str, Description]:
    found = {}
    for key, description in descriptions(table).items():
        if table is not Learner and issubclass(table, Learner) and key in Learner.model_fields:
            continue
        found[prefix + key] = description
        if description.table:
            found |= _described_within(description.table, f"{prefix}{key}.")
    return found
