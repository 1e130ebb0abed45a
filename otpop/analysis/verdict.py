"""The verdict on a run: changing, drifting, converged, diverging, or split into dialects."""

from typing import NamedTuple

import numpy as np
import xarray as xr

from otpop.analysis.dialects import variation_ratios
from otpop.analysis.movement import AT_REST, CHANGED, Movement
from otpop.analysis.outputs import MOVED
from otpop.analysis.words import BANDS, by_word
from otpop.arrays import Bools, Floats
from otpop.scenario.scenario import Scenario
from otpop.theory.diagnosis import listed

_DIVIDED = 0.05  # the least `variation_between` that can make dialects
_REPLICATES = 5  # whose languages are compared
_ANCHORED = 2  # generations, or steps, of hearing only the corpus, to which its share must add up
_ENOUGH = 5  # generations or steps, to call a language settled


class Verdict(NamedTuple):
    """`state` is changing, diverging, dialects, undecided, changed, drifting or converged.

    A converged run has `since`: a generation or, if nothing links those, a number of tokens.
    """

    state: str
    evidence: str
    since: int | None = None


def verdict(result: xr.Dataset, *, rerun: bool = True) -> Verdict:
    """Judge a run by each of its outputs. `docs/change.md` gives the criteria.

    Parameters
    ----------
    result : Dataset
        From `run` or `open_result`.
    rerun : bool, optional
        Whether further seeds and controls may be run, which takes seconds.

    Returns
    -------
    Verdict
        Its `state`, such as `"converged"` or `"changing"`, and the `evidence` in a sentence.

    Examples
    --------
    >>> otpop.verdict(result, rerun=False).state == "changing"
    False
    """
    return verdict_on(Movement(result, rerun))


def verdict_on(movement: Movement) -> Verdict:
    """The same, from what has been worked out already."""
    result, spec = movement.result, movement.spec
    return (
        _changing(movement)
        or _diverging(result, spec)
        or _dialects(result, spec)
        or _undecided(movement)
        or _words_on_their_way(movement)
        or _drifting(movement)
        or _converged(movement)
    )


def _diverging(result: xr.Dataset, spec: Scenario) -> Verdict | None:
    """Rankings that run on at an undiminished pace, though the language gains nothing by it."""
    if spec.steps < 4 or spec.lifespan or spec.ages or spec.has_vacancies or spec.has_migration:
        return None
    steps = np.array([spec.steps // 4, spec.steps // 2, 3 * spec.steps // 4, spec.steps])
    schedule = max(
        (p.learning.schedule for p in spec.resolved_learners), key=lambda each: each.start
    )
    times, squares = (schedule.elapsed(steps * spec.utterances, power) for power in (1, 2))
    last = result.isel(generation=-1)
    moves = np.diff(last.curve_ranking_mean.values[steps], axis=0)
    early, _, late = np.abs(moves) / np.maximum(np.diff(times), 1e-300)[:, None]
    # No random walk with these steps has a larger standard deviation.
    walk = np.sqrt(squares[3] - squares[1]) * np.abs(spec.tableaux.differences).max(axis=0).clip(1)
    travelled = moves[1:].sum(axis=0)
    running = (np.abs(travelled) > np.maximum(walk / 2, 1)) & (late > 0.7 * early)
    running &= np.abs(travelled) > 4 * last.curve_ranking_sd.values[-1] / np.sqrt(spec.panel_size)
    first, second = np.array_split(last.curve_probability.values[steps[1] :], 2)
    if not running.any() or np.abs(first.mean(axis=0) - second.mean(axis=0)).max() > 0.05:
        return None
    return Verdict(
        "diverging",
        f"{listed(list(result.constraint.values[running]))} moved by up to "
        f"{np.abs(travelled[running]).max():.3g} in the second half of a life without slowing, "
        "while the language stood still.",
    )


def _dialects(result: xr.Dataset, spec: Scenario) -> Verdict | None:
    """Speakers who differ much, but far less from those whom they hear than from others."""
    between = result.variation_between.values[:, -1]
    if spec.hears_only("corpus") or np.median(between) < _DIVIDED:
        return None
    divided = np.flatnonzero(between >= _DIVIDED)[:_REPLICATES].tolist()
    if not (ratios := variation_ratios(result, spec, divided)) or np.median(ratios) > 0.5:
        return None
    return Verdict(
        "dialects",
        f"Variation between speakers is {np.median(between):.1%}, but between an agent and those "
        f"it hears only {np.median(ratios):.0%} of that.",
    )


def _changing(movement: Movement) -> Verdict | None:
    under_way = (movement.changed & movement.on_its_way) | movement.set_off
    if not under_way.any():
        return None
    output = _largest(movement, under_way)
    before, now = movement.evidence[:, [movement.late, -1], output].mean(axis=0)
    rising = movement.lately.size[output] > 0
    return Verdict(
        "changing",
        f"{movement.outputs.name(output)} is {'rising' if rising else 'falling'} by more than "
        f"drift explains. It went from {before:.1%} to {now:.1%} {_in_the_last_third(movement)}"
        f"{_seeds(movement)}.",
    )


def _undecided(movement: Movement) -> Verdict | None:
    times = "generations" if movement.by_generation else "steps"
    if len(movement.times) < _ENOUGH:
        return Verdict("undecided", f"It takes {_ENOUGH} {times} to tell.")
    if not movement.on_its_way.any():
        return None
    output = _largest(movement, movement.on_its_way)
    way = "up" if movement.size[output] > 0 else "down"
    return Verdict(
        "undecided",
        f"{movement.outputs.name(output)} is creeping {way}, but by under {100 * CHANGED:.0f} "
        f"points so far. More {times} would tell how far it goes.",
    )


def _words_on_their_way(movement: Movement) -> Verdict | None:
    """An input's rate can stand still while its exceptions and its other words change places."""
    if movement.spec.words is None or not movement.by_generation:
        return None
    found, moves = by_word(movement.result), {}
    for band in BANDS:
        for kind, is_exception in (("exceptions", True), ("regular words", False)):
            members = (found.band.values == band) & (found.exception.values == is_exception)
            if members.any():
                rates = found.regular.values[..., members].mean(axis=(0, 2))
                moves[f"{band} {kind}"] = rates[movement.late], rates[-1]
    name = max(moves, key=lambda each: abs(moves[each][1] - moves[each][0]))
    before, now = moves[name]
    if abs(now - before) < AT_REST:
        return None
    return Verdict(
        "undecided",
        f"No input's rate is on its way, but words have not settled: the regular outputs of {name} "
        f"went from {before:.1%} to {now:.1%} {_in_the_last_third(movement)}.",
    )


def _drifting(movement: Movement) -> Verdict | None:
    """Outputs that wander, perhaps after a change. A corpus that is much heard pulls them back."""
    pull = min(role.hearing.corpus for role in movement.spec.epochs[-1][1].roles)
    if pull * len(movement.times) >= _ANCHORED:
        return None
    whole, lately = (_wandering(movement, start) for start in (0, movement.late))
    wandering = (whole >= MOVED) & (lately >= AT_REST / 2)
    wandering &= ~movement.changed | (lately >= MOVED)  # a change may end with a short tail
    if not wandering.any():
        return None
    output = int(np.where(wandering, whole, 0).round(9).argmax())
    if movement.changed.any():
        name = movement.outputs.name(_largest(movement, movement.changed))
        return Verdict(
            "changed",
            f"{name} moved by more than drift explains{_seeds(movement)}, and has levelled off. "
            f"Outputs still wander over up to {100 * lately.max():.1f} points "
            f"{_in_the_last_third(movement)}.",
        )
    typical = " in a typical replicate" if len(movement.rates) > 1 else ""
    weak = (
        " One run can miss a weak trend; replicates would show it."
        if len(movement.evidence) == 1
        else ""
    )
    return Verdict(
        "drifting",
        f"{movement.outputs.name(output)} has wandered over {100 * whole[output]:.1f} points"
        f"{typical}, with no trend beyond chance{_seeds(movement)}.{weak}",
    )


def _converged(movement: Movement) -> Verdict:
    """`since` is when all outputs first came as near their end as they stay in the last third."""
    late = movement.mean[movement.late :]
    gaps = np.abs(movement.mean - late.mean(axis=0)).max(axis=1)
    since = int(movement.times[(gaps <= max(AT_REST, gaps[movement.late :].max())).argmax()])
    when = movement.spec.when(since) if movement.by_generation else f"{since:,} tokens"
    bound = (np.floor(1000 * np.ptp(late, axis=0).max()) + 1) / 10
    pooled = " An input's words are taken together." if movement.spec.words else ""
    return Verdict(
        "converged",
        f"No output is still on its way: the language settled by {when}, and each rate stayed "
        f"within {bound:.1f} points {_in_the_last_third(movement)}.{pooled}",
        since,
    )


def _wandering(movement: Movement, start: int) -> Floats:
    """The range of each output from this time on, as a root mean square over replicates."""
    return np.asarray(np.sqrt((np.ptp(movement.rates[:, start:], axis=1) ** 2).mean(axis=0)))


def _largest(movement: Movement, among: Bools) -> int:
    return movement.outputs.one_for_each_input(np.where(among, np.abs(movement.size), -1))[0]


def _in_the_last_third(movement: Movement) -> str:
    start = movement.times[movement.late]
    if movement.by_generation:
        return f"from {movement.spec.when(start)} on"
    return f"after {start:,} tokens"


def _seeds(movement: Movement) -> str:
    further = len(movement.evidence) - len(movement.rates)
    return f", over this run and {further} more seed{'s' * (further > 1)}" if further else ""
