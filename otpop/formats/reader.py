"""Open a file as whatever its content shows it to be."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from otpop.errors import OtpopError, unknown
from otpop.formats.grid import Row, split_grid
from otpop.formats.pairs import Pairs
from otpop.formats.praat import is_praat, parse_praat
from otpop.formats.priors import prior_rows
from otpop.formats.sheets import Workbook, frame_grid, is_workbook
from otpop.formats.tables import has_tableaux, parse_table
from otpop.formats.text import FileName, decode, naming, read_bytes
from otpop.formats.token_advice import TokenTableError, refuse_tokens
from otpop.grammar.tableaux import Tableaux

if TYPE_CHECKING:
    from pandas import DataFrame

Content = Tableaux | Pairs | list[Row]


def read_tableaux(
    source: "FileName | DataFrame",
    *,
    frequencies: FileName | None = None,
    rewards: bool = False,
    sheet: str | None = None,
    **roles: Any,
) -> Tableaux:
    r"""Read tableaux from a table, a workbook, a Praat grammar or a pandas DataFrame.

    Parameters
    ----------
    source : path or DataFrame
        The format is told from the content; see `docs/formats.md`.
    frequencies : path, optional
        A distribution to join with them. Tableaux without any are joined with the
        `.PairDistribution` of the same name, if there is one.
    rewards : bool, optional
        Do not flip a table whose violations are all written as negative numbers.
    sheet : str, optional
        Of a workbook; by default the first visible one with tableaux.
    **roles
        For a table of tokens: its `outcome`, `factors`, `count`, `date` and `word`, as in
        `read_tokens`. The words become the lexicon of a scenario with these tableaux.

    Returns
    -------
    Tableaux
        Whose `notes` say what was assumed or left out.

    Examples
    --------
    >>> _ = Path("a.csv").write_text("input,candidate,frequency,NoCoda\npat,pat,3,1\npat,pa,1,0")
    >>> otpop.read_tableaux("a.csv")
    <Tableaux: 1 inputs, 2 candidates, 1 constraints>
    """
    if roles := {role: names for role, names in roles.items() if names}:
        return _from_tokens(source, roles, sheet, is_plain=not (frequencies or rewards))
    if hasattr(source, "columns"):
        return _joined(parse_table(frame_grid(source), rewards), frequencies)
    content = read_any(source, rewards, sheet)
    if not isinstance(content, Tableaux):
        kind = "frequencies; give them" if isinstance(content, Pairs) else "a prior; give it"
        raise OtpopError(f"{source}: this holds only {kind} together with a file of tableaux")
    return with_corpus(content, source, frequencies)


def _from_tokens(source: Any, roles: dict[str, Any], sheet: str | None, is_plain: bool) -> Tableaux:
    from otpop.formats.tokens import ROLES, table_of  # which imports pandas

    if stray := roles.keys() - set(ROLES):
        raise OtpopError(unknown("option", min(stray), ROLES))
    if not is_plain:
        raise OtpopError("'frequencies' and 'rewards' apply only to tableaux, and not to tokens")
    return table_of(source, roles, sheet, as_lexicon=True).tableaux


def with_corpus(tableaux: Tableaux, source: FileName, frequencies: FileName | None) -> Tableaux:
    """Join the tableaux of `source` with `frequencies`, or else with a distribution beside it."""
    sibling = Path(source).with_suffix(".PairDistribution")
    if frequencies is None and not tableaux.frequencies.any() and sibling.is_file():
        return _joined(_noted(tableaux, [f"The frequencies come from {sibling.name}."]), sibling)
    return _joined(tableaux, frequencies)


def _joined(tableaux: Tableaux, frequencies: FileName | None) -> Tableaux:
    if frequencies is None:
        return tableaux
    pairs = read_any(frequencies)
    with naming(frequencies):
        if not isinstance(pairs, Pairs):
            raise OtpopError("this is no PairDistribution, Distributions or list of pairs")
        return pairs.join(tableaux)


def read_any(path: FileName, rewards: bool = False, sheet: str | None = None) -> Content:
    """Tableaux, frequencies, or the rows of a prior."""
    with naming(path):
        try:
            return parse_any(read_bytes(path), rewards, sheet)
        except TokenTableError as error:
            name = shlex.quote(str(path))
            raise OtpopError(str(error).replace("fit FILE ", f"fit {name} ")) from None


def parse_any(data: bytes, rewards: bool = False, sheet: str | None = None) -> Content:
    """As `read_any`, for the content of a file."""
    if is_workbook(data):
        return _parse_workbook(Workbook(data), rewards, sheet)
    if sheet is not None:
        raise OtpopError("only a workbook has sheets")
    text, notes = decode(data)
    if is_praat(text):
        content = parse_praat(text)
    elif prior := prior_rows(grid := split_grid(text)):
        if not {"mu", "mean", "μ"} & {row.cell(1).casefold() for row in grid.rows[:3]}:
            refuse_tokens(grid)  # counts of two outcomes by context have the same shape
        return prior
    else:
        content = parse_table(grid, rewards)
    if isinstance(content, Pairs):
        return content._replace(notes=[*notes, *content.notes])
    return _noted(content, notes)


def _parse_workbook(book: Workbook, rewards: bool, sheet: str | None) -> Tableaux:
    names = book.choose(sheet)
    grids = {name: book.grid(name) for name in names}
    chosen, *others = [name for name in names if has_tableaux(grids[name])] or names[:1]
    choice = f"Choose another with --sheet: {', '.join(map(repr, others))}." if others else ""
    if len(book.names) == 1:
        return parse_table(grids[chosen], rewards)
    try:
        tableaux = parse_table(grids[chosen], rewards)
    except TokenTableError:
        raise
    except OtpopError as error:
        raise OtpopError(f"in the sheet '{chosen}', {error}. {choice}".strip()) from None
    is_evident = sheet is not None or (chosen == book.names[0] and not others)
    return _noted(
        tableaux, [] if is_evident else [f"The sheet '{chosen}' is read. {choice}".strip()]
    )


def _noted(tableaux: Tableaux, notes: list[str]) -> Tableaux:
    return replace(tableaux, notes=(*notes, *tableaux.notes)) if notes else tableaux
