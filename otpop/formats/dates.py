"""Dates as corpora give them, as years with a fraction. A decade or a period is its midpoint."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime

from otpop.arrays import Floats
from otpop.formats.records import Column

_YEAR = re.compile(r"(?:ca?\.? ?)?(-?\d{1,4}(?:[.,]\d+)?)", re.I)
_THOUSANDS = re.compile(r"[12][.,]\d{3}")
_DECADE = re.compile(r"(\d{2,3}0)['’]?s", re.I)
_PERIOD = re.compile(r"(\d{3,4}) ?(?:[-–—/]|to) ?(\d{2,4})")
_DIGITS = re.compile(r"(\d\d?)[./-](\d\d?)[./-](\d{4})")
_SPELT = ("%Y/%m/%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d-%b-%Y", "%B %Y", "%b %Y")


def years_in(column: Column) -> Floats:
    """The time in each row."""
    day_first = day_comes_first(column.texts)
    return column.values(lambda text: year_of(text, day_first))


def day_comes_first(texts: Collection[str]) -> bool | None:
    """Of dates such as 3/4/1950, if any of these has a day that cannot be a month."""
    found = list(filter(None, map(_DIGITS.fullmatch, texts)))
    first, second = (any(int(date[place]) > 12 for date in found) for place in (1, 2))
    return first if first != second else None


def year_of(text: str, day_first: bool | None = None) -> float:
    """The time that a text names. A ValueError says why it names none.

    >>> [year_of(text) for text in ("1400", "1950s", "1400–1425", "1475-99", "2020-07-02")]
    [1400.0, 1955.0, 1412.5, 1487.0, 2020.5]
    """
    if _THOUSANDS.fullmatch(text):
        raise ValueError("could be a year with a mark for thousands; write it without one")
    if year := _YEAR.fullmatch(text):
        return float(year[1].replace(",", "."))
    if decade := _DECADE.fullmatch(text):
        return int(decade[1]) + 5.0
    if period := _PERIOD.fullmatch(text):
        start, end = int(period[1]), int(period[1][: -len(period[2])] + period[2])
        if len(period[2]) == 2 and 1 <= int(period[2]) <= 12:
            if end > start:
                raise ValueError("could be a month or a period; write it in full")
            return start + (int(period[2]) - 0.5) / 12
        if end < start:
            raise ValueError("ends before it starts")
        return (start + end) / 2
    day = _day(text, day_first)
    length = datetime(day.year, 12, 31).timetuple().tm_yday
    return day.year + (day.timetuple().tm_yday - 1) / length


def _day(text: str, day_first: bool | None) -> datetime:
    if digits := _DIGITS.fullmatch(text):
        if day_first is None and digits[1] != digits[2]:
            raise ValueError("could have its day or its month first; write it as year-month-day")
        day, month = (digits[1], digits[2]) if day_first else (digits[2], digits[1])
        text = f"{digits[3]}/{month}/{day}"
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    for layout in _SPELT:
        with suppress(ValueError):
            return datetime.strptime(text.replace(",", ""), layout)
    raise ValueError("is no year, decade, period or date")
