"""A file of orderings: one a line, symbols parted by spaces, then optionally a tab and a count."""

import math
import re
from collections import Counter
from os import PathLike

from otpop.errors import LineError, OtpopError
from otpop.formats.grid import Grid, Row, is_number, split_rows
from otpop.formats.text import reading
from otpop.pro.orderings import Order, Orderings


def read_orderings(path: str | PathLike[str]) -> Orderings:
    """Read orderings, highest symbol first. A line that starts with "# " is a remark."""
    with reading(path) as text:
        text = re.sub(r"(?m)^[ \t]*# .*", "", text)
        lines = [line for line in text.splitlines() if line.strip()]
        # A comma or semicolon parts cells only if it is on most lines, and not inside brackets.
        bare = [re.sub(r"\([^()]*\)|\[[^][]*\]", "", line) for line in lines]
        common = [mark for mark in ";," if 2 * sum(mark in line for line in bare) > len(lines)]
        separator = "\t" if "\t" in text or not common else common[0]
        rows = split_rows(text, separator)
        grid = Grid(rows, separator)
        entries = [_entry(grid, row) for row in grid.rows]
        if entries and max(len(order) for _, order, _ in entries) < 2:
            raise OtpopError("no ordering has two symbols; part the symbols by spaces")
        counts: dict[Order, float] = {}
        for line, order, count in _without_heading(entries):
            if len(order) == 1 and count and math.isclose(count, sum(counts.values())) and "total" in order[0].casefold():
                continue  # a spreadsheet's sum
            if len(set(order)) < len(order):
                raise LineError(line, f"'{max(order, key=order.count)}' is in this ordering twice")
            counts[order] = counts.get(order, 0) + (1 if count is None else count)
        return Orderings(counts)


def _entry(grid: Grid, row: Row) -> tuple[int, Order, float | None]:
    cells, count = list(row.cells), None
    counted = len(cells) == 2 and " " in cells[0] and row is not grid.rows[0]
    if len(cells) > 1 and (
        (is_number(cells[-1]) and not all(map(is_number, cells)))
        or (counted and not cells[-1].isalpha())
    ):
        count = grid.number(row, len(row.cells) - 1, "the count")
        if count < 0:
            raise LineError(row.line, "a count cannot be negative")
        cells.pop()
    symbols = [symbol for symbol in " ".join(cells).split() if symbol not in ("≫", ">>", ">")]
    if count is None and len(symbols) > 1 and [s for s in symbols if is_number(s)] == symbols[-1:]:
        raise LineError(row.line, f"if '{symbols[-1]}' is a count, put a tab before it")
    return row.line, tuple(symbols), count


def _without_heading(
    entries: list[tuple[int, Order, float | None]],
) -> list[tuple[int, Order, float | None]]:
    """Drop first lines that have no count, where the others have, and refuse a doubtful one."""
    uses = Counter(symbol for _, order, _ in entries for symbol in set(order))
    counted = any(count is not None for _, _, count in entries)
    for place, (line, order, count) in enumerate(entries):
        strange = [symbol for symbol in order if uses[symbol] == 1]
        if (
            count is not None
            or 2 * len(strange) <= len(order)
            or len(entries) - place < 3 - counted
        ):
            for line, order, count in entries[place:]:
                if counted and count is None and uses[order[-1]] == 1:
                    raise LineError(line, f"the count is '{order[-1]}', which is not a number")
            return entries[place:]
        if not counted:
            raise LineError(line, "is this a title? Start it with '# ', or give the line a count")
    return entries
