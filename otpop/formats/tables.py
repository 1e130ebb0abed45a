"""Tableaux from a grid: OTSoft's layout, and tables with one header such as maxent.ot's."""

import itertools
import re
from dataclasses import dataclass, replace

import numpy as np

from otpop.errors import LineError, OtpopError, check_limit
from otpop.formats.grid import SHEET, Grid, Row, is_number
from otpop.grammar.tableaux import Tableaux

_TITLES = {
    "input": ("input", "inputs"),
    "candidate": ("candidate", "candidates", "output", "outputs"),
    "frequency": ("frequency", "frequencies", "freq", "count", "probability", "prob", "obs.prob"),
    "tab.prob": ("tab.prob",),
    "lexeme": ("lexeme",),
    "hidden": ("hidden",),
}
_ROLES = {title: role for role, titles in _TITLES.items() for title in titles}
# What a constraint's name tends to look like, when a table lacks its column of frequencies.
_CONSTRAINT = re.compile(
    r"^(\*|C\d|max|dep|ident|faith|mark|align|agree|parse|onset|no.?coda)", re.I
)
_END = "[end of tableaux]"
_LEADING = ("input", "candidate", "frequency")


@dataclass
class _Layout:
    roles: dict[str, int]
    constraints: dict[int, str]  # by column
    abbreviations: list[str]
    body: list[Row]


def parse_table(grid: Grid, rewards: bool = False) -> Tableaux:
    """Read the tableaux in a grid. If no violation is positive, flip them, unless `rewards`."""
    notes: list[str] = []
    layout = _find_layout(grid.rows, notes)
    roles = layout.roles
    names, rows = _candidate_rows(layout, notes, remarks=grid.separator == SHEET)
    check_limit("cells (candidates × constraints)", len(rows) * len(layout.constraints))
    labels = {column: f"the cell under '{name}'" for column, name in layout.constraints.items()}
    frequencies, violations = np.zeros(len(rows)), np.zeros((len(rows), len(labels)))
    for index, row in enumerate(rows):
        frequencies[index] = grid.number(row, roles["frequency"], "the frequency")
        if "tab.prob" in roles:
            frequencies[index] *= grid.number(row, roles["tab.prob"], "tab.prob")
        if frequencies[index] < 0:
            raise LineError(row.line, "a frequency cannot be negative")
        violations[index] = [grid.number(row, column, what) for column, what in labels.items()]
    if violations.max() <= 0 and violations.min() < 0 and not rewards:
        violations = -violations
        notes.append("Every violation is written as a negative number, so -1 is read as one mark.")

    # If some rows leave the input out, each one that names it starts a tableau, as in OTSoft.
    # Otherwise a tableau is a run of rows with one input.
    gaps = "" in names
    starts = [
        index
        for index, name in enumerate(names)
        if name and (gaps or index == 0 or name != names[index - 1])
    ]
    if len(starts) == len(rows) > len(set(names)):
        raise OtpopError("no input has its candidates on adjacent rows; sort the rows by input")
    tableaux = Tableaux(
        constraints=tuple(layout.constraints.values()),
        inputs=tuple(names[index] for index in starts),
        sizes=tuple(np.diff([*starts, len(rows)])),
        candidates=tuple(row.cell(roles["candidate"]) for row in rows),
        frequencies=frequencies,
        violations=violations,
        abbreviations=tuple(layout.abbreviations),
        notes=tuple(notes),
    )
    return _with_parses(tableaux, rows, roles["hidden"]) if "hidden" in roles else tableaux


def _with_parses(tableaux: Tableaux, rows: list[Row], column: int) -> Tableaux:
    """HGR's hidden structure: each parse repeats the frequency of its overt form."""
    parses = tuple(row.cell(column) for row in rows)
    hidden = replace(tableaux, candidates=parses, overt=tableaux.candidates)
    stated: dict[int, float] = {}
    for row, form, frequency in zip(rows, hidden.form_of, hidden.frequencies, strict=True):
        if frequency and stated.setdefault(form, frequency) != frequency:
            raise LineError(row.line, "the parses of one output must all repeat its frequency")
    totals = np.array([stated.get(form, 0) for form in hidden.form_of])
    return hidden.with_frequencies(totals / hidden.parse_counts)


def _roles(row: Row) -> dict[str, int]:
    """The columns that a header names by title, or else the first three."""
    titled = [(_ROLES.get(cell.casefold()), column) for column, cell in enumerate(row.cells)]
    roles = {role: column for role, column in reversed(titled) if role}
    return roles if roles.keys() >= {*_LEADING} else dict(zip(_LEADING, range(3), strict=True))


def _find_layout(rows: list[Row], notes: list[str]) -> _Layout:
    """Find the header, passing over any title, and with it the meaning of each column."""

    def likeness(row: Row) -> tuple[bool, int]:
        words = sum(bool(cell) and not is_number(cell) for cell in row.cells[3:])
        otsoft = not any(row.cells[1:3]) and (words > 0 or not row.cell(0))
        titled = {_ROLES.get(cell.casefold()) for cell in row.cells} >= {"input", "candidate"}
        return len(row.cells) > 3 and (otsoft or titled), words

    def is_data(row: Row) -> bool:
        return len(row.cells) > 3 and is_number(row.cell(2)) and not likeness(row)[1]

    preamble = list(itertools.takewhile(lambda row: not is_data(row), rows[:100]))
    known = [row for row in preamble if likeness(row)[0]]
    header = known[0] if known else max(preamble, key=likeness, default=None)
    if header is None or likeness(header) == (False, 0):
        raise OtpopError(
            "found no header row. Columns are the input, the candidate, its frequency, and then "
            "the constraints, parted by tabs, commas or semicolons"
        )
    roles, body = _roles(header), rows[rows.index(header) + 1 :]
    others = [column for column in range(len(header.cells)) if column not in roles.values()]
    columns = [column for column in others if column > min(roles.values())] or others
    if skipped := [header.cell(column) for column in others if column not in columns]:
        notes += [f"The column '{title}' is not read." for title in skipped if title]
    if (title := header.cell(roles["frequency"])) and title.casefold() not in _TITLES["frequency"]:
        if not any(header.cells[:2]) or _CONSTRAINT.search(title):
            raise LineError(
                header.line,
                f"'{title}' stands over the third column, which must hold frequencies; "
                "add that column, or call it 'frequency'",
            )
        notes.append(f"The third column, '{title}', is read as frequencies.")
    names = list(itertools.takewhile(bool, map(header.cell, columns)))
    if not names:
        raise LineError(header.line, "the header names no constraint after the frequency column")
    if len(set(names)) < len(names):
        twice = max(names, key=names.count)
        raise LineError(header.line, f"two constraints are both called '{twice}'; rename one")
    constraints, abbreviations = dict(zip(columns, names, strict=False)), []
    if body and not any(body[0].cells[1:3]) and len(body[0].cells) > 3:
        abbreviations = [body[0].cell(column) or name for column, name in constraints.items()]
        body = body[1:]
    return _Layout(roles, constraints, abbreviations, body)


def _above_notes(layout: _Layout, notes: list[str]) -> list[Row]:
    """The rows before OT-Help's end marker, or before an empty row with no candidate below it."""
    body, candidate = layout.body, layout.roles["candidate"]
    end = next((i for i, row in enumerate(body) if row.cell(0).casefold() == _END), len(body))

    def is_candidate(row: Row) -> bool:
        columns = (layout.roles["frequency"], *layout.constraints)
        return bool(row.cell(candidate)) and any(map(is_number, map(row.cell, columns)))

    last = next((i for i in reversed(range(end)) if is_candidate(body[i])), end)
    # Rows spaced like the tableaux may be candidates with no marks, so only a wider gap ends them.
    gap = max(1, body[1].line - body[0].line) if len(body) > 1 else 1
    while last + 1 < end and body[last + 1].line - body[last].line <= gap:
        last += 1
    if last + 1 < len(body):
        line = body[min(last + 1, end)].line
        notes.append(f"The rows from line {line} on hold no candidates, and are not read.")
    return body[: min(last + 1, end)]


def _candidate_rows(
    layout: _Layout, notes: list[str], remarks: bool
) -> tuple[list[str], list[Row]]:
    """The rows that hold a candidate, and the input that each of them names, if any.

    With `remarks`, as in a workbook, cells right of the constraints are no mistake.
    """
    names, rows, heading = list[str](), list[Row](), ""
    width = max(*layout.constraints, *layout.roles.values()) + 1
    body = _above_notes(layout, notes)
    if remarks and (beside := [row.line for row in body if len(row.cells) > width]):
        notes.append(f"The cells right of the constraints are not read, from row {beside[0]} on.")
        body = [Row(line, cells[:width]) for line, cells in body]
    for row in body:
        name, candidate = (row.cell(layout.roles[role]) for role in ("input", "candidate"))
        if any("/**" in cell for cell in row.cells):
            continue
        if name == "XweightX":
            notes.append(f"Line {row.line} holds starting weights, which are not used.")
        elif not candidate:
            if any(map(is_number, row.cells[layout.roles["frequency"] :])):
                raise LineError(row.line, "this row has numbers but no candidate")
            heading = name or heading  # an input on a row of its own, or else a remark
        elif len(row.cells) > width:
            raise LineError(row.line, f"'{row.cells[-1][:40]}' stands under no constraint's name")
        elif not (name or heading or rows):
            raise LineError(row.line, f"the first candidate, '{candidate[:40]}', has no input")
        else:
            names.append(name or heading)
            rows.append(row)
            heading = ""
    if not rows:
        raise OtpopError("found a header but no candidates")
    return names, rows
