"""The language of a ranking: the probability of each candidate, given its input."""

import functools
from typing import Any, NamedTuple

import numpy as np

from otpop.arrays import Floats, Ints
from otpop.grammar import decisions
from otpop.grammar.contests import Contests, PackedEvaluators, pack_evaluators, productions
from otpop.grammar.evaluation import Workspace, begin, draw_noise, weigh, workspace_for
from otpop.grammar.exact_ot import integrate, plan_integrals
from otpop.grammar.kernels import Evaluator
from otpop.grammar.probit import Probit
from otpop.grammar.tableaux import Tableaux
from otpop.jit.compiler import Extras, Function, compiled, switch
from otpop.jit.streams import Key, branch
from otpop.jit.threads import share_out

_WORTH_A_THREAD = 50_000  # cheap probabilities
_BATCH = 16  # evaluations at once


class Estimate(NamedTuple):
    """Probabilities, and the sampling variance of each, which is 0 where it is exact."""

    probabilities: Floats
    variances: Floats


class Languages:
    """Gives the languages of many rankings under one evaluator.

    They are exact without noise, where `Probit` applies, and under stochastic OT for each tableau
    whose integrals need at most `effort` terms. The others are averaged over `draws` of the noise.
    A `rough` integral is within 1e-5, and takes under half the time.
    """

    def __init__(
        self, tableaux: Tableaux, evaluator: Evaluator, effort: int, draws: int, rough: bool = False
    ) -> None:
        self.tableaux, self.evaluator = tableaux, evaluator
        self.draws = draws if evaluator.noise.any() else 1
        self._cost = 30 if evaluator.noise.any() else 1  # of a probability, roughly
        self._integrals, self._probit, self._rough = None, Probit(tableaux, evaluator), rough
        solved = np.zeros(len(tableaux.inputs), bool)
        solved[tableaux.tableau_of[self._probit.rows]] = True
        if evaluator.kernel.decide is decisions.domination and evaluator.noise.all():
            self._integrals = _, rows, _ = plan_integrals(tableaux, effort)
            solved[tableaux.tableau_of[rows]] = True
        self._averaged = np.flatnonzero(~solved)
        self._contests = productions(tableaux) if len(self._averaged) else None

    @property
    def exact(self) -> bool:
        """Whether no tableau is sampled."""
        return self.draws == 1 or not len(self._averaged)

    def __call__(self, rankings: Floats, keys: Key, threads: int = 1) -> Estimate:
        """One language for each row of `rankings`; any noise is drawn from that row's key."""
        rankings = np.array(rankings, np.float64, order="C")
        means, squares = np.zeros((2, len(rankings), len(self.tableaux.candidates)))

        def fill(start: int, stop: int) -> None:
            part = slice(start, stop)
            if self._contests:
                self._average(
                    self._contests, rankings[part], keys[part], means[part], squares[part]
                )
            means[part, self._probit.rows] = self._probit(rankings[part])
            if self._integrals:
                plan, rows, sets = self._integrals
                shares = integrate(plan, rankings[part], self.evaluator.noise, self._rough)[:, sets]
                means[part, rows] = (shares / np.bincount(sets)[sets]).clip(0, 1)

        share_out(fill, len(rankings), threads if means.size * self._cost > _WORTH_A_THREAD else 1)
        if self.exact:
            return Estimate(means, np.broadcast_to(0.0, means.shape))
        return Estimate(means, (squares - means**2).clip(0) * (squares > 0) / (self.draws - 1))

    def _average(
        self, contests: Contests, rankings: Floats, keys: Key, means: Floats, squares: Floats
    ) -> None:
        decide, evaluators = pack_evaluators([self.evaluator])
        arrays = (contests, self._averaged, evaluators, workspace_for(contests, _BATCH))
        extras = None if evaluators.are_usual else True
        _averager(decide)(*arrays, rankings, np.array(keys), self.draws, means, squares, extras)


@functools.cache
def _averager(functions: tuple[Function, ...]) -> Function:
    decide = switch(functions)

    @compiled
    def average(
        contests: Contests,
        chosen: Ints,
        evaluators: PackedEvaluators,
        space: Workspace,
        rankings: Floats,
        keys: Any,
        draws: int,
        means: Floats,
        squares: Floats,
        extras: Extras,
    ) -> None:
        for contest in chosen:
            first, size = contests.spans[contest].row, contests.spans[contest].height
            for start in range(0, len(rankings) * draws, _BATCH):
                count, used = min(_BATCH, len(rankings) * draws - start), 0
                for slot in range(count):
                    row, draw = divmod(start + slot, draws)
                    task = (
                        contest,
                        0,
                        branch(keys[row], draw),
                    )  # tableaux share noise, to compare sharply
                    used = begin(contests, evaluators, space, slot, task, rankings[row], used)
                draw_noise(space, used)
                for slot in range(count):
                    weigh(decide, contests, evaluators, space, slot, extras)
                    row, odds, total = (start + slot) // draws, space.odds[slot], 0.0
                    for place in range(size):
                        total += odds[place]
                    for place in range(size):
                        share = odds[place] / total
                        means[row, first + place] += share / draws
                        if draws > 1:
                            squares[row, first + place] += share * share / draws

    return average
