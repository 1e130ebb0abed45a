"""Workbooks and data frames as grids."""

import io
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from python_calamine import CalamineWorkbook

from otpop.errors import OtpopError, check_limit
from otpop.formats.grid import SHEET, Grid, Row, trimmed


def is_workbook(data: bytes) -> bool:
    """Whether this starts as an `.xls` or `.xlsx` file does."""
    return data.startswith((b"\xd0\xcf\x11\xe0", b"PK\x03\x04"))


def workbook_grid(data: bytes) -> Grid:
    """The first sheet."""
    with suppress(zipfile.BadZipFile, NotImplementedError, UnicodeError):  # an .xls, or damaged
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
        check_limit("bytes in a file", sum(member.file_size for member in members))
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet = book.get_sheet_by_index(0, load_merged_cells=False)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a panic in the library is no `Exception`
        raise OtpopError(f"this workbook cannot be read: {error}") from None
    rows, columns = sheet.end or (0, 0)
    check_limit("cells (candidates × constraints)", rows * columns)
    return _grid(sheet.to_python(skip_empty_area=False))


def frame_grid(frame: Any) -> Grid:
    """A pandas DataFrame, with its column names as the header and missing values as empty cells."""
    cells = frame.astype(object).where(frame.notna(), "")
    return _grid([list(frame.columns), *cells.to_numpy().tolist()])


def _grid(table: Iterable[Iterable[Any]]) -> Grid:
    def text(cell: Any) -> str:
        return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)

    return Grid(
        trimmed([Row(line, list(map(text, row))) for line, row in enumerate(table, 1)]), SHEET
    )
