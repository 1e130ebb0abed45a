"""A scenario's `history`: dated counts to hold its runs against."""

from collections import Counter
from collections.abc import Sequence
from os import PathLike
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator

from otpop.errors import OtpopError, unknown
from otpop.grammar.dated import DatedCount, dated_counts, without_places
from otpop.grammar.tableaux import Tableaux


def _read(value: Any) -> tuple[DatedCount, ...]:
    if isinstance(value, str | PathLike) or hasattr(value, "columns"):
        from otpop.formats.history import read_history  # which imports pandas

        return read_history(value)
    return dated_counts(value)


History = Annotated[tuple[Any, ...], PlainValidator(_read), PlainSerializer(without_places)]


def check_history(
    rows: Sequence[DatedCount], tableaux: Tableaux, span: tuple[float, float]
) -> None:
    """Refuse the first row with an unknown label, or a date outside the span of a run."""
    outputs: dict[str, set[str]] = {}
    for name, own in zip(tableaux.inputs, tableaux.rows(), strict=True):
        outputs.setdefault(name, set()).update(tableaux.outputs[own])
    twice = {name for name, count in Counter(tableaux.inputs).items() if count > 1}
    for number, row in enumerate(rows, 1):
        problem = ""
        if row.input not in outputs:
            problem = unknown("input", row.input, outputs)
        elif row.input in twice:
            problem = f"two tableaux have the input '{row.input}'; rename one"
        elif row.output not in outputs[row.input]:
            problem = unknown("candidate", row.output, sorted(outputs[row.input]))
        elif not span[0] <= row.date <= span[1]:
            remedy = "lower calendar.start" if row.date < span[0] else "raise 'generations'"
            problem = f"{row.date:g} is outside the run, from {span[0]:g} to {span[1]:g}; {remedy}"
        if problem:
            raise OtpopError(f"{row.place or f'row {number}'}: {problem}")
    if not any(row.frequency for row in rows):
        raise OtpopError("every frequency is 0")
