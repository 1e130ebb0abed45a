"""Other programs' files, in and out."""

from os import PathLike

from otpop.formats.grid import split_grid
from otpop.formats.tables import parse_table
from otpop.formats.text import reading
from otpop.grammar.tableaux import Tableaux


def read_tableaux(path: str | PathLike[str], *, rewards: bool = False) -> Tableaux:
    """Read tableaux from a file, whose format is told from its content.

    Some programs write every violation as a negative number, and such a table is flipped. With
    `rewards`, negative numbers are always rewards.
    """
    with reading(path) as text:
        return parse_table(split_grid(text), rewards)
