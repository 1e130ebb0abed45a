"""One evaluation in compiled code: the arrays that it reads, and the sampler of every kernel."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from otpop.arrays import Floats, Ints, Records, indices, offsets, records
from otpop.grammar.kernels import Evaluator
from otpop.grammar.tableaux import Tableaux
from otpop.jit.compiler import Function, jitable, window
from otpop.jit.lanes import LANES
from otpop.jit.streams import Key, branch, normal, uniform

_SPAN = np.dtype([(name, np.uint32) for name in ("row", "height", "column", "width", "cell")], True)
_VOICE = np.dtype(
    [("decision", int), ("floor", float), ("scale", float)]
    + [(name, bool) for name in ("noisy", "transformed", "exponential")],
    align=True,
)


class Contests(NamedTuple):
    """Sets of competing candidates, each with only the constraints that tell them apart."""

    spans: Records  # where each contest's part of the other three arrays starts, and its shape
    members: Ints  # rows of the tableaux
    active: Ints  # constraints
    violations: Floats  # for each contest, a row per active constraint, padded to whole lanes


class Voices(NamedTuple):
    """How each group of speakers evaluates."""

    settings: Records
    noise: Floats


def pack_contests(tableaux: Tableaux, contests: Iterable[Ints]) -> Contests:
    """Pack contests, each given as rows of the tableaux. Equal blocks of violations are shared."""
    members = list(contests)
    active, cells = [], []
    blocks: dict[bytes, int] = {}
    filled = 0
    for rows in members:
        violations = tableaux.violations[rows]
        active.append(np.flatnonzero((violations != violations[0]).any(axis=0)))
        padding = violations[[0] * (-len(rows) % LANES)]
        block = np.concatenate([violations, padding])[:, active[-1]].T.tobytes()
        if block not in blocks:
            blocks[block], filled = filled, filled + len(block) // 8
        cells.append(blocks[block])
    sizes, widths = list(map(len, members)), list(map(len, active))
    spans = zip(offsets(sizes), sizes, offsets(widths), widths, cells, strict=False)
    return Contests(
        np.array(list(spans), _SPAN),
        indices(np.concatenate(members)),
        indices(np.concatenate(active)),
        np.frombuffer(b"".join(blocks)).copy(),
    )


def productions(tableaux: Tableaux) -> Contests:
    """The contest among each input's candidates."""
    return pack_contests(tableaux, (np.arange(r.start, r.stop) for r in tableaux.rows()))


def pack_voices(evaluators: Sequence[Evaluator]) -> tuple[tuple[Function, ...], Voices]:
    """The distinct decisions of these evaluators, and their settings as arrays."""
    decisions = tuple(dict.fromkeys(evaluator.kernel.decide for evaluator in evaluators))
    settings = [
        {
            "decision": decisions.index(e.kernel.decide),
            "floor": e.kernel.floor,
            "scale": 1 / e.temperature,
            "noisy": e.noise.any(),
            "transformed": e.kernel.floor > -np.inf or e.kernel.exponential or e.temperature != 1,
            "exponential": e.kernel.exponential,
        }
        for e in evaluators
    ]
    return decisions, Voices(records(settings, _VOICE), np.array([e.noise for e in evaluators]))


def room(contests: Contests) -> tuple[int, int]:
    """Lengths that hold any contest's values and odds, with a cache line to spare for lanes."""
    return int(contests.spans["width"].max()) + 8, int(contests.spans["height"].max()) + 8


@jitable
def stride(span: Any) -> Any:
    """The length of a row of a contest's violations."""
    return (np.int64(span.height) + LANES - 1) & -LANES


@jitable
def evaluate(
    decide: Function,
    contests: Contests,
    contest: Any,
    voices: Voices,
    group: Any,
    ranking: Floats,
    key: Key,
    values: Floats,
    odds: Floats,
) -> Any:
    """Fill in the active constraints' noisy values and the members' odds; return their number.

    A constraint's noise depends on that constraint and `key` alone.
    """
    span, voice = contests.spans[contest], voices.settings[group]
    size, width = np.int64(span.height), np.int64(span.width)
    active = window(contests.active, span.column, width)
    values, odds = window(values, 0, width), window(odds, 0, size)
    if voice.noisy:
        for place in range(width):
            k = active[place]
            values[place] = ranking[k] + voices.noise[group, k] * normal(branch(key, k))
    else:
        for place in range(width):
            values[place] = ranking[active[place]]
    if voice.transformed:
        for place in range(width):
            value = max(values[place], voice.floor)
            # The cap keeps every weighted sum of violations finite.
            values[place] = voice.scale * (
                math.exp(min(value, 600.0)) if voice.exponential else value
            )
    violations = window(contests.violations, span.cell, (width, stride(span)))
    decide(voice.decision, values, violations, odds)
    return size


@jitable
def pick(odds: Floats, size: int, key: Key) -> int:
    """Draw an index below `size` in proportion to `odds`, which it overwrites."""
    total = 0.0
    for index in range(size):
        total += odds[index]
        odds[index] = total
    target, picked = uniform(key) * total, 0
    for index in range(size - 1):
        picked += odds[index] <= target
    return picked
