"""Tableaux and kernels, packed into the arrays that compiled code reads."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from otpop.arrays import U32, Floats, Ints, Records, aligned, indices, record_type, records
from otpop.grammar.kernels import Evaluator
from otpop.grammar.tableaux import Tableaux
from otpop.jit.compiler import Function
from otpop.jit.lanes import LANES

_SPAN = record_type(row=U32, height=U32, column=U32, width=U32, room=U32, cell=U32)
_EVALUATOR = record_type(
    decision=U32,
    floor=float,
    scale=float,
    sd=float,
    noisy=bool,
    even=bool,
    transformed=bool,
    exponential=bool,
)


class Contests(NamedTuple):
    """Sets of competing candidates, each with only the constraints that tell them apart.

    A span says where a contest's part of the other arrays starts. It has `height` candidates and
    `width` constraints, which are padded to `room`, a whole number of lanes.
    """

    spans: Records
    members: Ints  # rows of the tableaux
    active: Ints  # constraints, padded with copies of the first
    excess: Floats  # as `otpop.grammar.decisions` describes them
    violations: Floats


class PackedEvaluators(NamedTuple):
    """How each group of speakers evaluates."""

    settings: Records
    noise: Floats

    @property
    def are_usual(self) -> bool:
        """Whether they need no `Extras`."""
        return bool(self.settings["even"].all() and not self.settings["transformed"].any())


def pack_contests(tableaux: Tableaux, contests: Iterable[tuple[Ints, Ints]]) -> Contests:
    """Pack contests, sharing equal blocks of violations.

    Each is given as its rows of the tableaux, and the rows that its constraints tell apart.
    """
    members, scopes = zip(*contests, strict=True)
    telling = _telling(tableaux, scopes)
    # A loop whose length varies costs a wrong guess, so contests get the same room if it is cheap.
    rooms = np.array([max(1, -(-len(each) // LANES)) * LANES for each in telling])
    usual = np.sort(rooms)[len(rooms) * 19 // 20]
    rooms = np.maximum(rooms, usual * (usual <= rooms.mean() + LANES))
    spans, active, tables = [], [], list[Floats]()
    cells: dict[tuple[int, bytes], int] = {}
    row = column = filled = 0
    for rows, constraints, room in zip(members, telling, rooms.tolist(), strict=True):
        padded = np.concatenate([rows, np.full(-len(rows) % LANES, rows[0])])
        violations = np.zeros((len(padded), room))
        violations[:, : len(constraints)] = tableaux.violations[padded][:, constraints]
        if (cell := cells.setdefault((room, violations.tobytes()), filled)) == filled:
            tables.append(violations)
            filled += violations.size
        spans.append((row, len(rows), column, len(constraints), room, cell))
        active += [
            *constraints,
            *[constraints[0] if len(constraints) else 0] * (room - len(constraints)),
        ]
        row, column = row + len(rows), column + room
    return Contests(
        np.array(spans, _SPAN),
        indices(np.concatenate(members)),
        indices(active + [0] * LANES),  # noise is drawn for two blocks at once
        aligned(np.concatenate([_excess(violations) for violations in tables])),
        aligned(np.concatenate([violations.ravel() for violations in tables])),
    )


def _telling(tableaux: Tableaux, scopes: Iterable[Ints]) -> list[Ints]:
    """The constraints that tell each set of rows apart. A set that recurs is examined once."""
    known: dict[bytes, Ints] = {}
    telling = []
    for rows in scopes:
        if (key := rows.tobytes()) not in known:
            known[key] = np.flatnonzero(np.ptp(tableaux.violations[rows], axis=0))
        telling.append(known[key])
    return telling


def _excess(violations: Floats) -> Floats:
    excess: Floats = violations - violations.min(axis=0)
    return excess.reshape(-1, LANES, violations.shape[1]).swapaxes(1, 2).ravel()


def productions(tableaux: Tableaux) -> Contests:
    """The contest among each input's candidates."""
    return pack_contests(tableaux, ((np.r_[rows], np.r_[rows]) for rows in tableaux.rows()))


def pack_evaluators(
    evaluators: Sequence[Evaluator],
) -> tuple[tuple[Function, ...], PackedEvaluators]:
    """The distinct decisions of these evaluators, and their settings as arrays."""
    decisions = tuple(dict.fromkeys(evaluator.kernel.decide for evaluator in evaluators))
    settings = [
        {
            "decision": decisions.index(e.kernel.decide),
            "floor": e.kernel.floor,
            "scale": 1 / e.temperature,
            "sd": e.noise[0],
            "noisy": e.noise.any(),
            "even": not np.ptp(e.noise),
            "transformed": e.kernel.floor > -np.inf or e.kernel.exponential or e.temperature != 1,
            "exponential": e.kernel.exponential,
        }
        for e in evaluators
    ]
    return decisions, PackedEvaluators(
        records(settings, _EVALUATOR), np.array([e.noise for e in evaluators])
    )
