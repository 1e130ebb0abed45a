"""Frequencies of (input, output) pairs, kept apart from the tableaux that they belong to."""

from collections import defaultdict
from collections.abc import Callable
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


class Pairs(NamedTuple):
    """The entries of a file, and what its reader left out."""

    entries: list[Pair]
    notes: list[str]
    line_of: Callable[[int], int]  # an entry's line, given its index

    def join(self, tableaux: Tableaux) -> Tableaux:
        """Give the tableaux these frequencies. An overt form's is shared among its parses."""
        rows, frequencies = _rows_by_label(tableaux), [0.0] * len(tableaux.candidates)
        for k, (name, output, frequency) in enumerate(self.entries):
            key = name and name.strip()
            if key in rows and (parses := rows[key].get(output.strip())):
                for row in parses:
                    frequencies[row] += frequency / len(parses)
            elif frequency and key not in rows:
                inputs = dict.fromkeys(tableaux.inputs)
                raise LineError(self.line_of(k), unknown("input", name or "", inputs))
            elif frequency:
                what = f"output of {name}:" if name else "output"
                raise LineError(self.line_of(k), unknown(what, output, rows[key]))
        notes = (*tableaux.notes, *self.notes)
        return replace(tableaux, frequencies=np.array(frequencies), notes=notes)


def _rows_by_label(tableaux: Tableaux) -> dict[str | None, dict[str, list[int]]]:
    """For each input, and for None, which is any input, the rows that each label can mean."""
    found: dict[str | None, dict[str, list[int]]] = {None: defaultdict(list)}
    outputs, candidates = tableaux.outputs, tableaux.candidates
    for name, rows in zip(tableaux.inputs, tableaux.rows(), strict=True):
        if name in found:  # as in Praat, only the first of that name counts
            continue
        labelled = found.setdefault(name, defaultdict(list))
        for row in range(rows.start, rows.stop):
            labelled[outputs[row]].append(row)
            labelled[outputs[row] + ARROW + candidates[row]].append(row)
            found[None][outputs[row]].append(row)
    return found
