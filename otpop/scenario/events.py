"""The `[[events]]` tables: changes to the scenario that come at a given time."""

import json
import re
from typing import Annotated, Any

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from otpop.errors import OtpopError, SettingError, setting
from otpop.scenario.calendar import Calendar
from otpop.scenario.changes import dotted
from otpop.scenario.corpus import as_counts
from otpop.scenario.descriptions import described
from otpop.scenario.network import Network, names_a_file, read_graph, write_graph
from otpop.scenario.settings import Count, Number, Settings

_OWN_KEY = re.compile(r"^(network|learner)\.[^.]*")  # which may have any letter case


class Event(Settings):
    """Changes that come at the start of a `generation` or a `year`, or some `rounds` after it.

    Its other keys are those of the scenario. Any file that they name is read at once.
    """

    model_config = ConfigDict(extra="allow")

    generation: Count | None = described(None, "Generation", "It comes at its start.")
    year: Number | None = described(None, "Year", "In place of that, with a `calendar`.")
    rounds: Annotated[int, Field(ge=0)] = described(0, "Rounds", "So many rounds later.")
    keep_grammars: bool | None = described(
        None,
        "Keep grammars",
        "Whether agents whose group it changes live on. Otherwise founders replace them.",
    )

    @property
    def changes(self) -> dict[str, Any]:
        """Plain data by dotted key."""
        return self.model_extra or {}

    def time(self, rounds: int, calendar: Calendar | None) -> int:
        """The round at which it comes, if a generation has so many."""
        if (self.generation is None) == (self.year is None):
            raise OtpopError("give an event either a 'generation' or a 'year'")
        if self.year is None:
            return ((self.generation or 1) - 1) * rounds + self.rounds
        if calendar is None:
            raise SettingError("year", "this needs a [calendar]")
        return round((self.year - calendar.start) / calendar.years * rounds) + self.rounds

    @model_validator(mode="before")
    @classmethod
    def _as_plain_changes(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        changes = {
            _OWN_KEY.sub(lambda key: key[0].casefold(), k): v for k, v in dotted(values).items()
        }
        if "network" in changes:
            changes["network.graph"] = changes.pop("network")
        if not changes.keys() - cls.model_fields:
            raise SettingError("", "an event must change something")
        if names_a_file(graph := changes.get("network.graph")):
            with setting("network"):
                directed = changes.pop("network.directed", None)
                changes["network.graph"] = Network(graph=graph, directed=directed).graph
        for key in changes.keys() - cls.model_fields:
            with setting(key):
                changes[key] = _plain(key.split("."), changes[key])
        return changes


def _plain(path: list[str], value: Any) -> Any:
    """A change as JSON would hold it."""
    depth = {"learner": 1, "groups": 2, "ages": 2}.get(path[0], len(path))
    own = path[depth] if depth < len(path) else None
    if value is None:
        raise SettingError("", "an event must give a value")
    if path == ["network", "graph"]:
        value = write_graph(read_graph(value))
    value = as_counts(value) if own == "corpus" else value
    try:
        return json.loads(json.dumps(value, default=lambda each: np.asarray(each).tolist()))
    except ValueError:
        raise SettingError("", "an event can change only numbers, text and tables") from None
