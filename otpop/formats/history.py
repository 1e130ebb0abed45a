"""A file of dated counts: `date`, `input`, `candidate` and `frequency`."""

from pathlib import Path
from typing import Any

import numpy as np

from otpop.errors import LineError, OtpopError
from otpop.formats.dates import years_in
from otpop.formats.records import reading_records
from otpop.grammar.dated import DatedCount, dated_counts

_COLUMNS = ("date", "input", "candidate", "frequency")


def read_history(source: Any) -> tuple[DatedCount, ...]:
    """The rows of a file or a DataFrame. A period stands at its midpoint."""
    with reading_records(source, _COLUMNS) as records:
        empty = np.array([records.columns[name].is_empty for name in _COLUMNS])
        if not (filled := np.asarray(~empty.all(axis=0))).any():
            raise OtpopError("found a header but no counts")
        for name, lacking in zip(_COLUMNS, empty & filled, strict=True):
            if lacking.any():
                line = records.columns[name].lines[lacking.argmax()]
                raise LineError(int(line), f"this row has no {name}")
        dates, inputs, outputs, counts = (records.columns[n].keeping(filled) for n in _COLUMNS)
        columns = (
            years_in(dates),
            [inputs.texts[code] for code in inputs.codes],
            [outputs.texts[code] for code in outputs.codes],
            counts.amounts(records.number),
            [place_in(source, line) for line in dates.lines],
        )
        return dated_counts(zip(*columns, strict=True))


def place_in(source: Any, line: int) -> str:
    """A line of a file or a DataFrame, as a message names it."""
    return f"line {line}" if hasattr(source, "columns") else f"{Path(source).name}, line {line}"
