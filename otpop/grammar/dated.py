"""Observations of a language at known dates."""

import unicodedata
from collections.abc import Iterable
from typing import Any, NamedTuple

from otpop.errors import LARGEST, OtpopError


class DatedCount(NamedTuple):
    """How often an input had an output at some date. `place` is where a file says so."""

    date: float
    input: str
    output: str
    frequency: float
    place: str = ""


def dated_counts(rows: Iterable[Any]) -> tuple[DatedCount, ...]:
    """From rows of a date, an input, an output and a frequency, and perhaps a place."""
    if isinstance(rows, tuple) and all(isinstance(row, DatedCount) for row in rows):
        return rows
    try:
        found = tuple(
            DatedCount(float(date), _label(name), _label(output), float(count), *map(str, place))
            for date, name, output, count, *place in rows
        )
    except (TypeError, ValueError):
        raise OtpopError("a history has rows of a date, an input, an output and a count") from None
    if not all(abs(row.date) <= LARGEST and 0 <= row.frequency <= LARGEST for row in found):
        raise OtpopError("a history needs finite dates, and counts that are not negative")
    return found


def without_places(rows: Iterable[DatedCount]) -> list[list[Any]]:
    """The plain data that is stored of them."""
    return [list(row[:4]) for row in rows]


def _label(text: Any) -> str:
    return unicodedata.normalize("NFC", str(text))
