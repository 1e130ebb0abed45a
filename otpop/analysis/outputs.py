"""The outputs that a result is about, each taken once."""

import numpy as np

from otpop.arrays import Bools, Floats, Ints
from otpop.scenario.scenario import Scenario

#: The least move of an output's rate that counts as one.
MOVED = 0.02
_SHOWN, _MOVERS = 8, 5  # outputs in a table or figure, and the most that are there for moving


class Outputs:
    """The overt forms of the inputs that are spoken.

    Inputs with the same violations are alike unless they have words or homonyms that matter, so
    the most spoken one stands for them all. The arrays have an entry for each form that is left.
    """

    def __init__(self, spec: Scenario) -> None:
        self.tableaux = tableaux = spec.tableaux
        shares = np.mean([role.input_shares for role in spec.all_roles], axis=0)
        use = shares[tableaux.tableau_of]
        first_parses = np.unique(tableaux.form_of, return_index=True)[1]
        spoken = first_parses[use[first_parses] > 0]
        spoken = spoken[np.argsort(-use[spoken], kind="stable")]
        all_differ = tableaux.has_hidden_structure or spec.words or spec.has_recoverability
        kinds = spoken if all_differ else tableaux.distinct[1][spoken]
        _, first, places = np.unique(kinds, return_index=True, return_inverse=True)

        #: Its row in the tableaux, how many inputs it stands for, and their share of all tokens.
        self.rows: Ints = spoken[first]
        self.alike: Ints = np.bincount(places)
        self.use: Floats = np.asarray(np.bincount(places, use[spoken]), float)
        #: For every spoken form's row, the position of the one that stands for it.
        self.position_of: dict[int, int] = dict(zip(spoken.tolist(), places.tolist(), strict=True))
        heard = spec.corpus_shares()[tableaux.tableau_of[spoken]]
        totals = np.bincount(places, heard)
        tokens = np.bincount(places, heard * tableaux.form_totals(spec.observed)[spoken])
        #: Its rate in the corpus over all those inputs, or NaN if they have no data.
        self.corpus: Floats = tokens / np.where(totals > 0, totals, np.nan)
        self.tableau_of: Ints = tableaux.tableau_of[self.rows]

    def input(self, position: int) -> str:
        """The input's name, and how many more it stands for."""
        name, more = self.tableaux.inputs[self.tableau_of[position]], self.alike[position] - 1
        return f"{name} (and {more:,} alike)" if more else name

    def output(self, position: int) -> str:
        """The form itself."""
        return self.tableaux.outputs[int(self.rows[position])]

    def name(self, position: int) -> str:
        """Input and output, as a sentence names them."""
        return f"{self.input(position)} → {self.output(position)}"

    def one_for_each_input(self, scores: Floats) -> list[int]:
        """The position with the highest score for each input, the highest first.

        Of two forms that tie, as an input's only two do in how far they move, it is the earlier.
        """
        order = np.lexsort((self.rows, -scores.round(9)))
        first = np.unique(self.tableau_of[order], return_index=True)[1]
        return [int(position) for position in order[np.sort(first)]]

    def shown(self, rates: Floats, changed: Bools) -> list[int]:
        """Those that `changed`, others that moved most in `rates`, and then the most telling.

        `rates` are by time and position. A telling input is much spoken and variable, and is shown
        by its commonest output.
        """
        moves = np.ptp(rates, axis=0)
        movers = [each for each in self.one_for_each_input(moves + changed) if moves[each] >= MOVED]
        chosen = {int(self.tableau_of[each]): each for each in movers[:_MOVERS]}
        commonest = np.array(self.one_for_each_input(rates[0].round(2)))
        interest = self.use[commonest] * (1.02 - rates[0, commonest])
        for each in commonest[np.argsort(-interest, kind="stable")].tolist():
            chosen.setdefault(int(self.tableau_of[each]), each)
        return list(chosen.values())[:_SHOWN]
