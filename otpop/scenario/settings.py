"""What every table of a scenario has in common: strict keys, and errors that name the key."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from otpop.errors import LARGEST, OtpopError, SettingError, look_up, setting, unknown


class Settings(BaseModel):
    """A table of settings, validated when it is made and immutable afterwards."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", arbitrary_types_allowed=True, defer_build=True
    )

    def __init__(self, /, **values: Any) -> None:
        fields = type(self).model_fields
        values = {
            re.sub(r"^[^.]*", lambda head: head[0].casefold(), k): v for k, v in values.items()
        }
        for key in values:
            if key not in fields and self.model_config["extra"] == "forbid":
                raise SettingError(key, self._unknown_key(key))
        try:
            super().__init__(**values)
        except ValidationError as error:
            first = error.errors()[0]
            key = ".".join(map(str, first["loc"]))
            with setting(key):
                if isinstance(cause := first.get("ctx", {}).get("error"), OtpopError):
                    raise cause from None
                if first["type"] == "missing":
                    raise OtpopError("this setting is required") from None
                expected = first["msg"].removeprefix("Input ").split(" or instance of")[0]
                expected = expected.replace("a valid dictionary", "a table").split(", unable")[0]
                raise OtpopError(f"{expected}, but it is {first['input']!r:.60}") from None

    @classmethod
    def _unknown_key(cls, key: str) -> str:
        """Suggest a key of this table or, since keys get misplaced, of a table within it."""
        for name, field in cls.model_fields.items():
            if key in getattr(field.annotation, "model_fields", ()):
                return f"unknown key '{key}'; did you mean '{name}.{key}'?"
        return unknown("key", key, cls.model_fields)

    def given(self) -> dict[str, Any]:
        """The settings that were given, with their values as they stand."""
        return {key: value for key, value in self if key in self.model_fields_set}


def one_of(what: str, names: Mapping[str, Any] | tuple[str, ...]) -> BeforeValidator:
    """Accept one of these names, however it is spelt, and keep its proper spelling."""
    return BeforeValidator(lambda name: look_up(what, str(name), {each: each for each in names}))


def expecting(description: str) -> WrapValidator:
    """Give one plain message for a value that fits none of several types."""

    def check(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        try:
            return handler(value.tolist() if isinstance(value, np.ndarray) else value)
        except ValidationError:
            raise OtpopError(f"should be {description}, but it is {value!r:.60}") from None

    return WrapValidator(check)


def or_table(table: type[Settings], other: Any, key: str | None = None) -> BeforeValidator:
    """Accept a table of these settings, known by having `key`, or else a value of type `other`."""
    plain = TypeAdapter(other | None)

    def check(value: Any) -> Any:
        if isinstance(value, dict) and (key is None or key in value):
            return table(**value)
        return value if isinstance(value, table) else plain.validate_python(value)

    return BeforeValidator(check)


def _no_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise OtpopError(f"should be a number, but it is {str(value).lower()}")
    return value


Number = Annotated[
    float, Field(allow_inf_nan=False, ge=-LARGEST, le=LARGEST), BeforeValidator(_no_boolean)
]
Amount = Annotated[Number, Field(ge=0)]
Share = Annotated[Number, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1, le=int(LARGEST)), BeforeValidator(_no_boolean)]
Seed = Annotated[int, Field(ge=0, lt=2**63), BeforeValidator(_no_boolean)]
BY_CONSTRAINT = "a number, a list of numbers, or a table of numbers by constraint"
ByConstraint = Annotated[Number | list[Number] | dict[str, Number], expecting(BY_CONSTRAINT)]
