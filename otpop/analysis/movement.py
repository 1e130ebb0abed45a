"""Which outputs of a result moved, and whether in a direction or by chance."""

import math
from functools import cached_property

import numpy as np
import xarray as xr

from otpop.analysis import reruns
from otpop.analysis.drift import drift_variances
from otpop.analysis.outputs import MOVED, Outputs
from otpop.arrays import Bools, Floats
from otpop.measures.moves import Move, net_move
from otpop.results.schema import require, scenario_of

#: The least directed move that is called a change of the language.
CHANGED = 0.05
#: An output that moves less than this in the last third of a run has come to rest.
AT_REST = 0.01
_ALPHA = 0.01  # for all outputs together, at each look at them
_REPLICATES = 20  # that are enough
_WORK, _LITTLE_WORK = 3.5e8, 6e7  # that further seeds may take


class Movement:
    """The rates of all outputs over generations or, if nothing links those, through the last life.

    Unless `rerun` is false, it runs further seeds where the result's own do not decide.
    """

    def __init__(self, result: xr.Dataset, rerun: bool = True) -> None:
        require(result, "language", "curves")
        self.result, self.spec = result, scenario_of(result)
        self.outputs = Outputs(self.spec)
        self.may_rerun = rerun and not result.attrs["agent_class"]
        self.by_generation = self.spec.links_generations
        self.span = math.ceil(self.spec.lifetime / self.spec.rounds)
        #: By replicate, time and output.
        self.rates: Floats
        if self.by_generation:
            self.times = result.generation.values
            self.rates = result.probability.values[..., self.outputs.rows]
        else:
            self.times = result.tokens.values
            self.rates = _through_a_life(result)[None, :, self.outputs.rows]
        self.mean: Floats = self.rates.mean(axis=0)
        self.size: Floats = self.mean[-1] - self.mean[0]
        #: The position in `times` at which the last third of the run starts.
        self.late = (len(self.times) - 1) * 2 // 3

    @property
    def shown(self) -> list[int]:
        """The outputs that the summary's table and the figure both show."""
        rates = self.mean if self.by_generation else self.mean[::-1]  # a newborn's tell little
        # Further seeds are left out of this, since a figure is drawn without them.
        changed = self._is_directed(self._move(self.rates, 0)) & (np.abs(self.size) >= CHANGED)
        return self.outputs.shown(rates, changed)

    @cached_property
    def evidence(self) -> Floats:
        """`rates`, with those of any further seeds."""
        largest, generations = np.abs(self.size).max(), len(self.times)
        if not (self.by_generation and self.may_rerun) or largest < MOVED:
            return self.rates
        wanted, each = _REPLICATES - len(self.rates), reruns.work(self.spec, generations)
        if self._decides_alone():  # but a small population is quickly checked in full
            more = wanted if wanted * each <= _LITTLE_WORK else 0
        else:
            more = min(wanted, int((_WORK if largest >= CHANGED else _LITTLE_WORK) / each))
        if more < 1:
            return self.rates
        seeds = range(self.spec.replicates, self.spec.replicates + more)
        further = reruns.languages(self.spec, generations, seeds)
        return np.concatenate([self.rates, further[..., self.outputs.rows]])

    @cached_property
    def whole(self) -> Move:
        """The move from first to last, on all the evidence."""
        return self._move(self.evidence, 0)

    @cached_property
    def lately(self) -> Move:
        """The move in the last third."""
        return self._move(self.evidence, self.late)

    @cached_property
    def directed(self) -> Bools:
        """The outputs that moved one way by more than drift explains."""
        return self._is_directed(self.whole) & (self.size * np.sign(self.whole.size) >= MOVED)

    @cached_property
    def changed(self) -> Bools:
        """Those of them that moved far enough to matter."""
        return self.directed & (np.abs(self.size) >= CHANGED)

    @cached_property
    def on_its_way(self) -> Bools:
        """The directed outputs that have not stopped."""
        return self.directed & _goes_on(self.whole, self.lately)

    @cached_property
    def set_off(self) -> Bools:
        """The outputs with a directed change in the last third, whatever they did before."""
        own = self.mean[-1] - self.mean[self.late]
        far = own * np.sign(self.lately.size) >= CHANGED
        return np.asarray(self._is_directed(self.lately) & far)

    def _decides_alone(self) -> bool:
        """Whether its own seeds show that the largest move is directed, and if it has ended."""
        whole, lately = self._move(self.rates, 0), self._move(self.rates, self.late)
        has_ended = np.ptp(self.mean[self.late :], axis=0) < AT_REST / 2
        is_known = _goes_on(whole, lately) | has_ended
        return bool((self._is_directed(whole) & is_known)[np.abs(self.size).argmax()])

    def _move(self, rates: Floats, start: int) -> Move:
        """The move from this time on, with the bound on drift wherever that is the sharper."""
        move = net_move(rates[:, start:], self.span)
        if self._drift is None or len(rates) > 1:
            return move
        speakers = min(self.spec.size, self.spec.recording.sample)
        error = np.sqrt(self._drift[start:].sum(axis=0))
        bounded = Move(move.size, error, np.full(len(error), speakers - 1))
        return Move(*np.where(bounded.p_value < move.p_value, bounded, move))

    @cached_property
    def _drift(self) -> Floats | None:
        if not self.by_generation or len(self.rates) > 1 or self.result.attrs["agent_class"]:
            return None
        return drift_variances(self.result, self.spec, self.outputs)

    def _is_directed(self, move: Move) -> Bools:
        """Bonferroni's correction counts the rates that are free: all but one of each input."""
        free = len(self.outputs.rows) - len(np.unique(self.outputs.tableau_of))
        return move.p_value < _ALPHA / max(free, 1)


def _goes_on(whole: Move, lately: Move) -> Bools:
    """Whether the last third has half the pace of the whole, or a clear move in its direction."""
    onward = lately.size * np.sign(whole.size)
    is_clear = onward >= np.maximum(2 * lately.error, AT_REST)
    return np.asarray(is_clear | (onward >= np.abs(whole.size) / 6))


def _through_a_life(result: xr.Dataset) -> Floats:
    """The panel's language at each step. Format 1 has only the tracked outputs."""
    last = result.isel(generation=-1)
    if "curve_language" in last:
        return np.asarray(last.curve_language.values)
    rates = np.tile(last.probability.mean("replicate").values, (last.sizes["step"], 1))
    rates[:, last.tracked.values] = last.curve_probability.values
    return rates
