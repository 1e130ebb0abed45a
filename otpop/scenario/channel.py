"""The `[channel]` table: what goes wrong between speaker and listener."""

import functools
import unicodedata
from collections import defaultdict
from typing import Any

import numpy as np
from scipy import sparse

from otpop.arrays import offsets
from otpop.errors import OtpopError, check_limit, setting, unknown
from otpop.grammar.tableaux import Tableaux
from otpop.scenario.descriptions import described
from otpop.scenario.settings import Settings, Share


class Channel(Settings):
    """What goes wrong between speaker and listener."""

    slips: Share = described(
        0.0,
        "Slips",
        "The rate at which an agent says another candidate than it meant, drawn evenly.",
        methods="Speakers slipped to another candidate at the rate {value}.",
    )
    mishearing: Share = described(
        0.0,
        "Mishearing",
        "The same for the listener. It affects the corpus too.",
        methods="Tokens were misheard as another candidate at the rate {value}.",
    )
    confusion: dict[str, dict[str, Share]] = described(
        {},
        "Confusion",
        "`{pat = {pa = 0.1}}`: the chance that one output is heard as another. If the input has no "
        "such output, the listener mistakes the input too.",
        methods="Outputs were heard as others with the chances {value}.",
    )

    @property
    def is_clear(self) -> bool:
        """Whether every token arrives as it was meant."""
        return not (self.slips or self.mishearing or self.confusion)

    def matrices(self, tableaux: Tableaux) -> tuple[Any, Any]:
        """From each row to the row that is heard: for the corpus, and for an agent's speech."""
        with setting("confusion"):
            heard = _scrambling(tableaux, self.mishearing) @ self._confusion(tableaux)
        return heard, _scrambling(tableaux, self.slips) @ heard

    def _confusion(self, tableaux: Tableaux) -> Any:
        if not self.confusion:
            return _identity(len(tableaux.candidates))
        rows_of = defaultdict(list)
        for row, output in enumerate(tableaux.outputs):
            rows_of[output].append(row)

        def rows(output: str) -> list[int]:
            if (name := unicodedata.normalize("NFC", output)) not in rows_of:
                raise OtpopError(unknown("output", name, rows_of))
            return rows_of[name]

        matrix, tableau = sparse.eye_array(len(tableaux.outputs), format="lil"), tableaux.tableau_of
        for said, chances in self.confusion.items():
            if (total := sum(chances.values())) > 1 + 1e-9:
                raise OtpopError(f"the chances for '{said}' add up to more than 1")
            for row in rows(said):
                matrix[row, row] = max(0, 1 - total)
                for heard, chance in chances.items():
                    targets = [each for each in rows(heard) if tableau[each] == tableau[row]]
                    targets = [row] if heard == said else targets or rows(heard)
                    for target in targets:
                        matrix[row, target] += chance / len(targets)
        return matrix.tocsr()


def _scrambling(tableaux: Tableaux, rate: float) -> Any:
    rows = len(tableaux.candidates)
    if not rate:
        return _identity(rows)
    check_limit("pairs of rival candidates in a noisy channel", sum(n * n for n in tableaux.sizes))
    sizes = np.array(tableaux.sizes)[tableaux.tableau_of]
    starts, meant = offsets(sizes), np.repeat(np.arange(rows), sizes)
    heard = np.arange(starts[-1]) - starts[meant] + tableaux.starts[tableaux.tableau_of[meant]]
    rivals = sizes[meant] - 1
    chances = np.where(heard == meant, 1 - rate * (rivals > 0), rate / rivals.clip(1))
    return sparse.csr_array((chances, heard, starts), (rows, rows))


@functools.lru_cache(4)
def _identity(rows: int) -> Any:
    return sparse.eye_array(rows, format="csr")
