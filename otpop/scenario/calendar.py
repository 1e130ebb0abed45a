"""The `[calendar]` table, and lengths of time that may be given in years."""

import math
import re
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from otpop.errors import OtpopError
from otpop.scenario.descriptions import described
from otpop.scenario.settings import Amount, Number, Settings, expecting

_DURATION = re.compile(r"\s*(\d{1,12}(?:\.\d*)?)\s*(years?)?\s*", re.IGNORECASE)
_EXPECTED = 'a number of generations, or years such as "17 years"'


class Calendar(Settings):
    """The dates of a run. They change no number in it."""

    start: Number = described(..., "Start", "The founders' year.", default="required")
    years: Annotated[Amount, Field(gt=0)] = described(25.0, "Years", "Those of a generation.")

    def generations_until(self, year: float) -> int:
        """How many it takes to reach this year, which is at least one."""
        return max(1, math.ceil((year - self.start) / self.years - 1e-9))

    def year(self, generations: Any) -> Any:
        """The year after so many generations."""
        return self.start + self.years * generations


def _parsed(duration: float | str) -> tuple[float, bool]:
    """Its number, and whether that counts years."""
    if not isinstance(duration, str):
        return duration, False
    if not (match := _DURATION.fullmatch(duration)):
        raise OtpopError(f"should be {_EXPECTED}, but it is {duration!r:.60}")
    return float(match[1]), bool(match[2])


def _tidied(duration: float | str) -> float | str:
    number, in_years = _parsed(duration)
    return duration if in_years else number


Duration = Annotated[Amount | str, expecting(_EXPECTED), AfterValidator(_tidied)]


def in_generations(duration: float | str, calendar: Calendar | None) -> float:
    """The length of a `Duration`."""
    number, in_years = _parsed(duration)
    if not in_years:
        return number
    if calendar is None:
        raise OtpopError("years need a [calendar], which says how many make a generation")
    return number / calendar.years
