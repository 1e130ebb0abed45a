"""All that compiled code needs to know of the tableaux and of each group's kind of learner."""

import enum
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from otpop.arrays import Floats, Ints, Records, indices, records
from otpop.grammar.contests import Contests, PackedEvaluators, pack_contests
from otpop.grammar.evaluation import Workspace, begin, draw_noise, pick, weigh
from otpop.grammar.tableaux import Tableaux
from otpop.jit.compiler import Function, jitable
from otpop.jit.streams import Key
from otpop.learning.adjustment import PackedLearning
from otpop.learning.words import Indexing


class Parsing(enum.IntEnum):
    """How a listener finds the candidate behind an overt form."""

    NONE = 0  # it is told
    ROBUST = 1  # it lets the candidates with that form compete
    EXPECTED = 2  # it produces until it comes upon one of them


@dataclass(frozen=True)
class Hearer:
    """What a group of listeners must work out for themselves."""

    parsing: Parsing
    infers_input: bool
    bidirectional: bool

    @property
    def is_told_all(self) -> bool:
        """Whether it learns from whole candidates, and only as a speaker."""
        return not (self.parsing or self.infers_input or self.bidirectional)


class Forces(NamedTuple):
    """With a row for each group. The first two have no columns if no group has that force."""

    biases: Floats  # by constraint
    variant_prestige: Floats  # by token
    recoverability: Floats


_HEARER = np.dtype([("parsing", int), ("infers_input", bool), ("bidirectional", bool)], align=True)
_CONTESTS_OF_ROW = np.dtype(
    [(name, np.uint32) for name in ("parses", "meanings", "place")], align=True
)


class PackedLearners(NamedTuple):
    """The first contests are the tableaux. `contests_of` gives each row its two other contests.

    Those are among the `parses` of its overt form for its input, and among that form's `meanings`
    across all inputs, where the row has its `place`.
    """

    contests: Contests
    contests_of: Records
    tableau_of: Ints
    evaluators: PackedEvaluators
    learning: PackedLearning
    hearers: Records
    indexing: Indexing
    forces: Forces

    @property
    def are_usual(self) -> bool:
        """Whether they need none of the loop's `Extras`."""
        rules, forces = self.learning.settings, self.forces
        if any(rules[name].any() for name in ("decays", "spreading", "centred", "pairs")):
            return False
        if forces.biases.size or forces.variant_prestige.size or len(self.indexing.places):
            return False
        return self.evaluators.are_usual and bool(rules["plain"].all())


def pack_learners(
    tableaux: Tableaux,
    evaluators: PackedEvaluators,
    learning: PackedLearning,
    hearers: Sequence[Hearer],
    indexing: Indexing,
    forces: Forces,
) -> PackedLearners:
    """Pack the tableaux, with the hearer's contests if any group needs them."""
    contests = [(np.r_[rows], np.r_[rows]) for rows in tableaux.rows()]
    contests_of = np.zeros(len(tableaux.candidates), _CONTESTS_OF_ROW)
    if forces.recoverability.any() or not all(hearer.is_told_all for hearer in hearers):
        _, sounds = np.unique(np.array(tableaux.outputs, object), return_inverse=True)
        for field, labels in (("parses", tableaux.form_of), ("meanings", sounds)):
            contests_of[field] = len(contests) + labels
            order = np.argsort(labels, kind="stable")
            for rows in np.split(order, np.cumsum(np.bincount(labels))[:-1]):
                contests_of["place"][rows] = np.arange(len(rows))
                # Parses have their tableau's constraints, so that they can share its values.
                whole = contests[tableaux.tableau_of[rows[0]]][0] if field == "parses" else rows
                contests.append((rows, whole))
    packed, settings = pack_contests(tableaux, contests), records(list(map(vars, hearers)), _HEARER)
    inputs = indices(tableaux.tableau_of)
    return PackedLearners(
        packed, contests_of, inputs, evaluators, learning, settings, indexing, forces
    )


@jitable
def choose(
    decide: Function,
    learners: PackedLearners,
    space: Workspace,
    slot: Any,
    task: tuple[Any, Any, Key],
    ranking: Floats,
    key: Key,
) -> Any:
    """The winner's place in an evaluation. The task's key is for noise, and `key` for the draw."""
    contests, evaluators = learners.contests, learners.evaluators
    draw_noise(space, begin(contests, evaluators, space, slot, task, ranking, 0))
    weigh(decide, contests, evaluators, space, slot)
    space.trials[slot].key = key
    return pick(contests, space, slot)


@jitable
def member(learners: PackedLearners, contest: Any, place: int) -> Any:
    """The row of the tableaux at a place in a contest."""
    return np.int64(learners.contests.members[learners.contests.spans[contest].row + place])
