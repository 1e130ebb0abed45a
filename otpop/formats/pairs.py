"""Frequencies of (input, output) pairs, kept apart from the tableaux that they belong to."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from otpop.errors import LineError, unknown
from otpop.grammar.tableaux import Tableaux

#: Praat's mark between two levels of a form, as in `overt \-> parse`.
ARROW = " \\-> "


class Pair(NamedTuple):
    """One entry. A bare overt form has no input."""

    input: str | None
    output: str
    frequency: float
    line: int


class Pairs(NamedTuple):
    """The entries of a file, and what its reader left out."""

    entries: list[Pair]
    notes: list[str]

    def join(self, tableaux: Tableaux) -> Tableaux:
        """Give the tableaux these frequencies. An overt form's is shared among its parses."""
        first = {name: t for t, name in reversed(list(enumerate(tableaux.inputs)))}
        rows: dict[tuple[str | None, str], list[int]] = defaultdict(list)
        for row, (t, output) in enumerate(zip(tableaux.tableau_of, tableaux.outputs, strict=True)):
            if first[name := tableaux.inputs[t]] == t:  # as in Praat, the first of that name
                for label in {output, output + ARROW + tableaux.candidates[row]}:
                    rows[name, label].append(row)
                rows[None, output].append(row)
        frequencies = np.zeros(len(tableaux.candidates))
        for name, output, frequency, line in self.entries:
            key = (name and name.strip(), output.strip())
            if key in rows:
                frequencies[rows[key]] += frequency / len(rows[key])
            elif frequency and name is not None and key[0] not in first:
                raise LineError(line, unknown("input", name, first))
            elif frequency:
                rivals = [label for each, label in rows if each == key[0]]
                raise LineError(
                    line, unknown(f"output{f' of {name}:' * bool(name)}", output, rivals)
                )
        return replace(tableaux, frequencies=frequencies, notes=(*tableaux.notes, *self.notes))
