"""Open a file as whatever its content shows it to be."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from otpop.errors import OtpopError
from otpop.formats.grid import Row, split_grid
from otpop.formats.pairs import Pairs
from otpop.formats.praat import is_praat, parse_praat
from otpop.formats.priors import prior_rows
from otpop.formats.sheets import frame_grid, is_workbook, workbook_grid
from otpop.formats.tables import parse_table
from otpop.formats.text import FileName, decode, naming, read_bytes
from otpop.grammar.tableaux import Tableaux

if TYPE_CHECKING:
    from pandas import DataFrame


def read_tableaux(
    source: "FileName | DataFrame", *, frequencies: FileName | None = None, rewards: bool = False
) -> Tableaux:
    """Read tableaux from a table, a workbook, a Praat grammar or a pandas DataFrame.

    `frequencies` names a distribution to join with them. Tableaux without any are joined with the
    `.PairDistribution` of the same name, if there is one. Some programs write every violation as a
    negative number, and such a table is flipped, unless `rewards` says that they are rewards.
    """
    if hasattr(source, "columns"):
        return _joined(parse_table(frame_grid(source), rewards), frequencies)
    content = read_any(source, rewards)
    if not isinstance(content, Tableaux):
        kind = "frequencies; give them" if isinstance(content, Pairs) else "a prior; give it"
        raise OtpopError(f"{source}: this holds only {kind} together with a file of tableaux")
    return with_corpus(content, source, frequencies)


def with_corpus(tableaux: Tableaux, source: FileName, frequencies: FileName | None) -> Tableaux:
    """Join the tableaux of `source` with `frequencies`, or else with a distribution beside it."""
    sibling = Path(source).with_suffix(".PairDistribution")
    if frequencies is None and not tableaux.frequencies.any() and sibling.is_file():
        note = f"The frequencies come from {sibling.name}."
        return _joined(replace(tableaux, notes=(*tableaux.notes, note)), sibling)
    return _joined(tableaux, frequencies)


def _joined(tableaux: Tableaux, frequencies: FileName | None) -> Tableaux:
    if frequencies is None:
        return tableaux
    pairs = read_any(frequencies)
    with naming(frequencies):
        if not isinstance(pairs, Pairs):
            raise OtpopError("this is no PairDistribution, Distributions or list of pairs")
        return pairs.join(tableaux)


def read_any(path: FileName, rewards: bool = False) -> Tableaux | Pairs | list[Row]:
    """Tableaux, frequencies, or the rows of a prior."""
    with naming(path):
        return parse_any(read_bytes(path), rewards)


def parse_any(data: bytes, rewards: bool = False) -> Tableaux | Pairs | list[Row]:
    """As `read_any`, for the content of a file."""
    if is_workbook(data):
        return parse_table(workbook_grid(data), rewards)
    if is_praat(text := decode(data)):
        return parse_praat(text)
    grid = split_grid(text)
    return prior_rows(grid) or parse_table(grid, rewards)
