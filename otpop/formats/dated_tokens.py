"""The tokens of a table that has dates, counted by context, date and source."""

import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from otpop.arrays import Floats, Ints
from otpop.errors import LineError
from otpop.formats.dates import years_in
from otpop.formats.history import place_in
from otpop.formats.records import Column
from otpop.grammar.dated import DatedCount


class DatedTokens(NamedTuple):
    """A row for each context, date and cluster that has tokens, with its first line in the file.

    Without a column of clusters, all are of one.
    """

    title: str
    cluster_title: str
    contexts: Ints
    dates: Floats
    clusters: Ints
    lines: Ints
    counts: Floats  # by outcome

    @classmethod
    def of(
        cls, dates: list[Column], contexts: Ints, counts: Floats, sources: Column | None
    ) -> "DatedTokens":
        """From each row of a table. Two columns of dates are a period, which has its midpoint."""
        years, lines = [years_in(column) for column in dates], dates[0].lines
        if (is_reversed := years[-1] < years[0]).any():
            row = is_reversed.argmax()
            raise LineError(int(lines[row]), "this period ends before it starts")
        clusters = np.zeros(len(lines), int)
        if sources:
            clusters = sources.codes[np.searchsorted(sources.lines, lines)]
        middles = np.mean(years, axis=0)
        rows = row_numbers([contexts, middles, clusters], len(lines))
        totals = np.column_stack([np.bincount(rows, column) for column in counts.T])
        first = np.unique(rows, return_index=True)[1][totals.any(axis=1)]
        titles = "year" if len(dates) > 1 else dates[0].title, sources.title if sources else ""
        arrays = (array[first] for array in (contexts, middles, clusters, lines))
        return cls(*titles, *arrays, totals[totals.any(axis=1)])  # type: ignore[arg-type, call-arg]

    def until(self, last: float | None) -> "DatedTokens":
        """Those of no later date."""
        kept = self.dates <= (np.inf if last is None else last)
        return DatedTokens(*self[:2], *(array[kept] for array in self[2:]))  # type: ignore[arg-type]

    def history(
        self, inputs: Sequence[str], outcomes: Sequence[str], source: Any
    ) -> tuple[DatedCount, ...]:
        """The counts of all clusters together."""
        rows = row_numbers([self.dates, self.contexts], len(self.dates))
        totals = np.column_stack([np.bincount(rows, column) for column in self.counts.T])
        first = np.unique(rows, return_index=True)[1]
        dates, contexts, lines = (
            a[first].tolist() for a in (self.dates, self.contexts, self.lines)
        )
        return tuple(
            DatedCount(
                dates[row],
                unicodedata.normalize("NFC", inputs[contexts[row]]),
                unicodedata.normalize("NFC", outcomes[k]),
                float(totals[row, k]),
                place_in(source, lines[row]),
            )
            for row, k in np.argwhere(totals).tolist()
        )


def row_numbers(columns: Sequence[Any], size: int) -> Ints:
    """A number for each row, which it shares with those that have the same values."""
    numbers = np.zeros(size, np.int64)
    for column in columns:
        codes = np.unique(column, return_inverse=True)[1]
        numbers = np.unique(numbers * (codes.max() + 1) + codes, return_inverse=True)[1]
    return numbers
