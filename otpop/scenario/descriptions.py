"""The one description of each setting, which stands on its field.

Events, control runs, the theory, the methods paragraph, the dashboard's forms and the reference
page all follow from it. So a new setting needs only its field, and the code that gives it effect.
"""

import functools
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel, BeforeValidator, Field
from pydantic_core import PydanticUndefined

from otpop.errors import look_up

#: In place of a sentence for the methods: the paragraph's own sentences tell of this setting.
TOLD = ""


@dataclass(frozen=True)
class Description:
    """What is known of a setting, apart from its type."""

    label: str
    help: str
    default: str = ""  # in words, if its value does not say it
    choices: Collection[str] = ()
    table: type[BaseModel] | None = None  # whose fields are the keys within this one
    form: str = ""  # the heading under which the dashboard offers it, if it does
    applies: Callable[[Any], Any] | None = None  # whether the form offers it for a scenario
    event: bool = False  # whether an event may change it
    neutral: Any = PydanticUndefined  # the value that makes no difference; by default the default
    # These three matter where its value is not neutral.
    methods: str = "The {label} was {value}."
    theory: bool = False  # whether the theory's curves still hold
    force: str = ""  # what to call it as a cause of change, if a control run is to test it

    def is_neutral(self, value: Any) -> bool:
        """Whether a value makes no difference, as none does that is empty or left out."""
        return value in (None, [], (), {}, self.neutral)


def described(value: Any, label: str, help: str, **more: Any) -> Any:
    """A field with this default value, or a function that gives one, and its `Description`."""
    field = Field(default_factory=value) if callable(value) else Field(value)
    description = Description(label, help, **more)
    if description.neutral is PydanticUndefined:
        description = replace(description, neutral=field.default)
    field.metadata.append(description)
    if description.choices:
        field.metadata.append(BeforeValidator(functools.partial(_chosen, description)))
    return field


def _chosen(description: Description, name: Any) -> str | None:
    """One of the choices in its proper spelling, however it was spelt."""
    if name is None:
        return None
    names = {choice: choice for choice in description.choices}
    return look_up(description.label.lower(), str(name), names)


def descriptions(table: type[BaseModel]) -> dict[str, Description]:
    """The description of each of a table's own keys."""
    return {
        key: next(each for each in field.metadata if isinstance(each, Description))
        for key, field in table.model_fields.items()
    }


def departures(
    table: type[BaseModel], values: Mapping[str, Any]
) -> Iterator[tuple[Description, Any]]:
    """Each of a table's values that is not neutral."""
    for key, description in descriptions(table).items():
        if not description.is_neutral(value := values.get(key)):
            yield description, value
