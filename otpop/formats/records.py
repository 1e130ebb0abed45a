"""Some named columns of a table with a row for each token, which may have a million of them."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from otpop.arrays import Bools, Floats, Ints
from otpop.errors import LineError, OtpopError, unknown
from otpop.formats.grid import Grid, Row, split_rows
from otpop.formats.sheets import Workbook, frame_grid, is_workbook
from otpop.formats.text import decode, naming, read_bytes

_MISSING = ("", "NA", "N/A", "n/a", "#N/A", "NaN")
_SPARE = 3  # columns past the header, in which stray separators may leave empty cells
_PREAMBLE = 100  # lines, within which the header must be


class Column(NamedTuple):
    """The distinct texts of a column in sorted order, and each row's position among them."""

    title: str
    texts: list[str]
    codes: Ints
    lines: Ints  # of each row

    @classmethod
    def of(cls, title: str, cells: Any, lines: Ints) -> "Column":
        """From the text of each row."""
        codes, raw = pd.factorize(cells)
        texts, trimmed = np.unique(np.array([t.strip() for t in raw], object), return_inverse=True)
        return cls(title, texts.tolist(), trimmed[codes], lines)

    @property
    def missing(self) -> Bools:
        """Which rows have no value."""
        return np.array([text in _MISSING for text in self.texts], bool)[self.codes]

    @property
    def is_empty(self) -> Bools:
        """Which rows have not even a mark for a missing value."""
        return np.array([not text for text in self.texts], bool)[self.codes]

    def keeping(self, rows: Bools) -> "Column":
        """Only these rows, and only the texts that they have."""
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return Column(self.title, [self.texts[k] for k in used], codes, self.lines[rows])

    def refusal(self, code: int, problem: str) -> LineError:
        """An error on the first line that has one of the texts."""
        line = int(self.lines[(self.codes == code).argmax()])
        return LineError(line, f"{self.title} is '{self.texts[code][:40]}', which {problem}")

    def values(self, parse: Callable[[str], float]) -> Floats:
        """Each row's number, by a function whose ValueError says why a text has none."""
        numbers = np.empty(len(self.texts))
        for code, text in enumerate(self.texts):
            try:
                numbers[code] = parse(text)
            except ValueError as error:
                raise self.refusal(code, str(error)) from None
        return numbers[self.codes]

    def amounts(self, parse: Callable[[str], float]) -> Floats:
        """The same for counts, which cannot be negative."""
        values = self.values(parse)
        if values.min() < 0:
            raise self.refusal(self.codes[values.argmin()], "is a negative count")
        return values


class Records(NamedTuple):
    """The columns by the names that were asked for, how to read a number, and any notes."""

    columns: dict[str, Column]
    number: Callable[[str], float]
    notes: list[str]


@contextmanager
def reading_records(
    source: Any, names: Sequence[str], sheet: str | None = None, optional: Sequence[str] = ()
) -> Iterator[Records]:
    """These columns of a DataFrame or a file. Errors raised while they are used name the file."""
    if hasattr(source, "columns"):
        yield _of_grid(frame_grid(source), names, optional)
    else:
        with naming(source):
            yield _of_file(read_bytes(source), names, sheet, optional)


def _of_file(
    data: bytes, names: Sequence[str], sheet: str | None, optional: Sequence[str]
) -> Records:
    """These columns of a file. Of a workbook, it is by default the first sheet that has them."""
    if is_workbook(data):
        book = Workbook(data)
        grids = [book.grid(name) for name in book.choose(sheet)]
        return _of_grid(max(grids, key=lambda grid: _header(grid.rows, names)[0]), names, optional)
    if sheet is not None:
        raise OtpopError("only a workbook has sheets")
    text, notes = decode(data)
    head = "\n".join(text.split("\n", _PREAMBLE)[:_PREAMBLE])
    found = {mark: _header(split_rows(head, mark, keep_margin=True), names) for mark in "\t;,"}
    separator = max(found, key=lambda mark: (found[mark][0], len(found[mark][1].cells)))
    header = found[separator][1]
    places = _places(header, names, optional)
    try:
        frame = pd.read_csv(
            io.StringIO(f"{text}\n\n".split("\n", header.line)[-1]),
            sep=separator,
            header=None,
            names=range(len(header.cells) + _SPARE),
            index_col=False,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except ValueError as error:
        raise OtpopError(f"below the header, the rows cannot be told apart: {error}") from None
    lines = header.line + 1 + np.arange(len(frame))
    for spare in range(len(header.cells), frame.shape[1]):
        if len(beyond := np.flatnonzero(frame[spare].to_numpy() != "")):
            raise LineError(int(lines[beyond[0]]), "this row has more cells than the header")
    columns = {n: Column.of(header.cells[p], frame[p].to_numpy(), lines) for n, p in places.items()}
    samples = [Row(0, ["", *column.texts[:10_000]]) for column in columns.values()]
    return Records(columns, Grid(samples, separator).parse, notes)


def _of_grid(grid: Grid, names: Sequence[str], optional: Sequence[str]) -> Records:
    """These columns of a sheet or a data frame."""
    header = _header(grid.rows, names)[1]
    places = _places(header, names, optional)
    rows = [row for row in grid.rows if row.line > header.line]
    grid.refuse_errors(rows, list(places.values()), allowed="#N/A")
    lines, columns = np.array([row.line for row in rows], int), {}
    for name, place in places.items():
        cells = np.array([row.cell(place) for row in rows], object)
        columns[name] = Column.of(header.cells[place], cells, lines)
    return Records(columns, grid.parse, [])


def _header(rows: list[Row], names: Sequence[str]) -> tuple[int, Row]:
    """How many of the names the likeliest header has, and that row. It passes over any title."""
    wanted = {name.casefold() for name in names}

    def score(row: Row) -> tuple[int, int]:
        return len(wanted & {cell.casefold() for cell in row.cells}), len(row.cells)

    best = max(rows[:_PREAMBLE], key=score, default=Row(1, []))
    return score(best)[0], best


def _places(header: Row, names: Sequence[str], optional: Sequence[str]) -> dict[str, int]:
    """The position of each named column, in any letter case unless two differ only in that."""
    places = {}
    titles = {title.casefold() for title in header.cells}
    for name in (*names, *(name for name in optional if name in titles)):
        exact = [place for place, title in enumerate(header.cells) if title == name]
        loose = [p for p, title in enumerate(header.cells) if title.casefold() == name.casefold()]
        if not (found := exact or loose):
            raise LineError(header.line, unknown("column", name, filter(None, header.cells)))
        if len(found) > 1:
            raise LineError(header.line, f"two columns are both called '{name}'; rename one")
        places[name] = found[0]
    return places
