"""Tableaux as Praat's text files: an OTGrammar, and a PairDistribution of the frequencies."""

import numpy as np

from otpop.arrays import Floats
from otpop.errors import OtpopError
from otpop.grammar.tableaux import Tableaux


def grammar_text(tableaux: Tableaux, strategy: str, ranking: Floats) -> str:
    """An OTGrammar with this decision strategy and ranking."""
    violations = tableaux.violations
    if (violations != np.round(violations)).any() or np.abs(violations).max() >= 2**15:
        raise OtpopError("Praat can hold only whole numbers of violations, below 32,768")
    lines = [*_header("OTGrammar 2"), f"<{strategy}>", "0 ! leak", f"{len(ranking)} constraints"]
    for name, value in zip(tableaux.constraints, ranking.tolist(), strict=True):
        lines.append(f"{_quoted(name)} {value} {value} 1")
    lines += ["0 fixed rankings", f"{len(tableaux.inputs)} tableaus"]
    for name, rows in zip(tableaux.inputs, tableaux.rows(), strict=True):
        lines.append(f"{_quoted(name)} {rows.stop - rows.start}")
        for label, marks in zip(tableaux.candidates[rows], violations[rows], strict=True):
            lines.append(f"    {_quoted(label)} {' '.join(map(str, marks.astype(int)))}")
    return "\n".join([*lines, ""])


def distribution_text(tableaux: Tableaux) -> str:
    """A PairDistribution with each candidate's frequency."""
    pairs = zip(
        tableaux.tableau_of, tableaux.candidates, tableaux.frequencies.tolist(), strict=True
    )
    lines = [f"{_quoted(tableaux.inputs[t])} {_quoted(label)} {count}" for t, label, count in pairs]
    return "\n".join([*_header("PairDistribution"), f"{len(lines)} pairs", *lines, ""])


def _header(kind: str) -> list[str]:
    return ['File type = "ooTextFile"', f'Object class = "{kind}"', ""]


def _quoted(label: str) -> str:
    return '"' + label.replace('"', '""') + '"'
