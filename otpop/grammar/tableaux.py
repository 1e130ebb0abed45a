"""Tableaux: inputs, their candidates, and each candidate's violations and frequency."""

import itertools
import json
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from otpop.arrays import Floats, Ints, offsets
from otpop.errors import LARGEST, OtpopError, check_limit, unknown
from otpop.grammar import markup
from otpop.grammar.dated import DatedCount, dated_counts, without_places

_SHOWN = 60  # candidates in a notebook, about
#: One number for all constraints, one for each in order, or a table by name.
ByConstraint = float | Sequence[float] | Mapping[str, float]


@dataclass(frozen=True, eq=False, repr=False)
class Tableaux:
    """A set of tableaux over the same constraints, stored as one row per candidate.

    A tableau has one input and some consecutive rows. Inputs and candidates may share labels;
    constraints may not. `from_rows` and `read_tableaux` are the usual ways to make them.

    Parameters
    ----------
    constraints : tuple of str
        Their names.
    inputs, sizes : tuple
        Each tableau's input, and its number of rows.
    candidates : tuple of str
        Each row's label.
    frequencies, violations : ndarray
        By row, and by row and constraint.
    overt : tuple of str, optional
        What is heard of each row. Rows of a tableau that sound alike are parses of one form.
    abbreviations : tuple of str, optional
        Other names for the constraints.
    floor : tuple of float, optional
        The weights from which tableaux that were cut from an infinite generator are right.
    learner : dict, optional
        The settings that a Praat grammar brings.
    notes : tuple of str, optional
        What a reader assumed or left out.
    lexicon : dict, optional
        The settings of `[lexicon]` that a token table with words brings.
    history : tuple, optional
        The dates, inputs, outputs and counts that a token table with dates brings.

    References
    ----------
    Prince and Smolensky (1993), Optimality Theory.

    Examples
    --------
    >>> codas.candidates, codas.observed
    (('pat', 'pa'), array([0.75, 0.25]))
    """

    constraints: tuple[str, ...]
    inputs: tuple[str, ...]
    sizes: tuple[int, ...]
    candidates: tuple[str, ...]
    frequencies: Floats
    violations: Floats
    overt: tuple[str, ...] = ()
    abbreviations: tuple[str, ...] = ()
    floor: tuple[float, ...] = ()
    learner: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    lexicon: Mapping[str, Any] = field(default_factory=dict)
    history: tuple[DatedCount, ...] = ()

    def __post_init__(self) -> None:
        for name in (each.name for each in fields(self)):
            object.__setattr__(self, name, _frozen(name, getattr(self, name)))
        rows, columns = len(self.candidates), len(self.constraints)
        check_limit("constraints", columns)
        check_limit("cells (candidates × constraints)", rows * columns)
        if not rows or not columns:
            raise OtpopError("tableaux need at least one candidate and one constraint")
        if len(self.sizes) != len(self.inputs) or sum(self.sizes) != rows or min(self.sizes) < 1:
            raise OtpopError("sizes must give each input its number of candidates")
        if self.violations.shape != (rows, columns) or self.frequencies.shape != (rows,):
            raise OtpopError(f"each candidate needs one frequency and {columns} violation counts")
        if {len(self.abbreviations), len(self.floor)} - {0, columns}:
            raise OtpopError("give every constraint an abbreviation and a floor, or none")
        if len(self.overt) not in (0, rows):
            raise OtpopError("give every candidate an overt form, or none")
        if (self.frequencies < 0).any():
            raise OtpopError("a frequency cannot be negative")
        if len(set(self.constraints)) < columns:
            twice = max(self.constraints, key=self.constraints.count)
            raise OtpopError(f"two constraints are both called '{twice}'; rename one")

    @classmethod
    def from_rows(
        cls, constraints: Iterable[str], rows: Iterable[tuple[str, str, float, Sequence[float]]]
    ) -> Self:
        """Build from (input, candidate, frequency, violations); a run of one input is a tableau.

        >>> rows = [("pat", "pat", 3, [1, 0]), ("pat", "pa", 1, [0, 1])]
        >>> Tableaux.from_rows(["NoCoda", "Max"], rows)
        <Tableaux: 1 inputs, 2 candidates, 2 constraints>
        """
        table = list(rows)
        runs = [(name, len(list(run))) for name, run in itertools.groupby(row[0] for row in table)]
        columns: list[Any] = [[row[column] for row in table] for column in (1, 2, 3)]
        inputs, sizes = tuple(name for name, _ in runs), tuple(size for _, size in runs)
        return cls(tuple(constraints), inputs, sizes, *columns)

    def to_dict(self) -> dict[str, Any]:
        """Plain data, from which `Tableaux(**data)` rebuilds these tableaux."""
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        values["history"] = without_places(self.history)
        values = {k: v for k, v in values.items() if k not in ("lexicon", "history") or v}
        plain: dict[str, Any] = json.loads(json.dumps(values, default=np.ndarray.tolist))
        return plain

    def with_frequencies(self, frequencies: ArrayLike) -> Self:
        """The same tableaux with another corpus."""
        return replace(self, frequencies=np.asarray(frequencies))

    def with_overt(self, forms: Iterable[str]) -> Self:
        """The same tableaux with hidden structure, given what is heard of each candidate."""
        return replace(self, overt=tuple(forms))

    def without(self, constraints: Iterable[str]) -> Self:
        """The same tableaux less some constraints."""
        dropped = set(map(self.constraint_index, constraints))
        kept = [k not in dropped for k in range(len(self.constraints))]
        return replace(
            self,
            constraints=tuple(itertools.compress(self.constraints, kept)),
            abbreviations=tuple(itertools.compress(self.abbreviations, kept)),
            learner={},
            lexicon={},
            history=(),
            floor=tuple(itertools.compress(self.floor, kept)),
            violations=self.violations[:, kept],
        )

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Tableaux) and self.to_dict() == other.to_dict())

    def __hash__(self) -> int:
        return hash((self.constraints, self.sizes))

    def __repr__(self) -> str:
        return (
            f"<Tableaux: {len(self.inputs)} inputs, {len(self.candidates)} candidates, "
            f"{len(self.constraints)} constraints>"
        )

    def _repr_html_(self) -> str:
        count = int((self.starts[:-1] < _SHOWN).sum())
        more = f"\n<p>… {len(self.inputs) - count:,} more inputs</p>"
        first = markup.html(itertools.islice(self.tables(), count))
        return first + more if count < len(self.inputs) else first

    def tables(self) -> Iterator[markup.Table]:
        """Each tableau's cells, with its constraints from the highest down if it has a ranking."""
        ranking = self.by_constraint(self.learner.get("initial", 0))
        order = np.argsort(-ranking, kind="stable")
        names = [self.constraints[k] for k in order]
        if ranking.any():
            names = [f"{self.constraints[k]} ({ranking[k]:.4g})" for k in order]
        for name, rows in zip(self.inputs, self.rows(), strict=True):
            table = [[name, "frequency", *names]]
            for row in range(rows.start, rows.stop):
                cells = [f"{v:.10g}" if v else "" for v in self.violations[row, order]]
                table.append([self.candidates[row], f"{self.frequencies[row]:.10g}", *cells])
            yield table

    @cached_property
    def starts(self) -> Ints:
        """The first row of each tableau, and the number of rows."""
        return offsets(self.sizes)

    @cached_property
    def tableau_of(self) -> Ints:
        """The tableau that each row belongs to."""
        return np.repeat(np.arange(len(self.inputs)), self.sizes)

    def rows(self) -> Iterator[slice]:
        """The rows of each tableau."""
        return itertools.starmap(slice, itertools.pairwise(self.starts.tolist()))

    def totals(self, values: Floats) -> Floats:
        """Sum the last axis, which runs over rows, within each tableau."""
        return np.add.reduceat(values, self.starts[:-1], axis=-1)

    @property
    def outputs(self) -> tuple[str, ...]:
        """What is heard of each candidate."""
        return self.overt or self.candidates

    @cached_property
    def form_of(self) -> Ints:
        """For each row, a number that it shares with the other parses of its overt form."""
        forms = zip(self.tableau_of.tolist(), self.overt or itertools.count(), strict=False)
        numbers: dict[Any, int] = {}
        return np.array([numbers.setdefault(form, len(numbers)) for form in forms])

    @property
    def has_hidden_structure(self) -> bool:
        """Whether any overt form has more than one parse."""
        return bool(self.form_of.max() < len(self.candidates) - 1)

    @cached_property
    def parse_counts(self) -> Ints:
        """For each row, the number of parses of its overt form."""
        return np.bincount(self.form_of)[self.form_of]

    def form_totals(self, values: Floats) -> Floats:
        """Give each row, on the last axis, the sum over all parses of its overt form."""
        if not self.has_hidden_structure:
            return values
        order, starts = np.argsort(self.form_of), offsets(np.bincount(self.form_of))[:-1]
        return np.add.reduceat(values[..., order], starts, axis=-1).take(self.form_of, axis=-1)

    def form_means(self, values: Floats) -> Floats:
        """As `form_totals`, but shared equally among the parses."""
        return self.form_totals(values) / self.parse_counts

    @cached_property
    def observed(self) -> Floats:
        """Each candidate's share of its input's tokens; 0 throughout a tableau with no data."""
        totals = self.totals(self.frequencies)[self.tableau_of]
        return self.frequencies / np.where(totals > 0, totals, 1)

    @cached_property
    def differences(self) -> Floats:
        """Each candidate's violations less those of the first candidate in its tableau."""
        return self.violations - self.violations[self.starts[self.tableau_of]]

    @cached_property
    def distinct(self) -> tuple["Tableaux", Ints]:
        """One tableau for each pattern of differences, and the row there of each row here.

        Every kernel treats tableaux of one pattern alike, and experimental files often repeat them.
        """
        seen: dict[bytes, int] = {}
        kept, twin = [], np.empty(len(self.candidates), np.int64)
        size = 0
        for rows in self.rows():
            pattern = self.violations[rows] * self.differences[rows].any(axis=0)
            first = seen.setdefault(pattern.tobytes(), size)
            twin[rows] = first + np.arange(len(pattern))
            if first == size:
                kept.append(int(self.tableau_of[rows.start]))
                size += len(pattern)
        return self.select(kept), twin

    def select(self, tableaux: Sequence[int]) -> Self:
        """Only the tableaux with these indices."""
        rows = np.concatenate([np.arange(*self.starts[t : t + 2]) for t in tableaux])
        return replace(
            self,
            lexicon={},
            history=(),
            inputs=tuple(self.inputs[t] for t in tableaux),
            sizes=tuple(self.sizes[t] for t in tableaux),
            candidates=tuple(self.candidates[row] for row in rows),
            overt=tuple(self.overt[row] for row in rows if self.overt),
            frequencies=self.frequencies[rows],
            violations=self.violations[rows],
        )

    def constraint_index(self, name: str) -> int:
        """The position of a constraint, given its name or abbreviation."""
        name = unicodedata.normalize("NFC", name)
        for names in (self.constraints, self.abbreviations):
            if names.count(name) == 1:
                return names.index(name)
        raise OtpopError(unknown("constraint", name, self.constraints))

    def by_constraint(
        self, values: ByConstraint | Floats, default: float | Floats | None = None
    ) -> Floats:
        """One value for each constraint. Those that a table leaves out get `default`."""
        count = len(self.constraints)
        if isinstance(values, Mapping):
            given = {self.constraint_index(name): value for name, value in values.items()}
            if default is None and (missing := set(range(count)) - set(given)):
                raise OtpopError(f"no value for the constraint '{self.constraints[min(missing)]}'")
            rest = np.full(count, 0 if default is None else default)
            return _numbers("values", [given.get(k, rest[k]) for k in range(count)])
        numbers = _numbers("values", values)
        if numbers.shape not in ((), (count,)):
            raise OtpopError(f"got {numbers.size} values for {count} constraints")
        return np.full(count, numbers)


def _frozen(field: str, value: Any) -> Any:
    if field in ("frequencies", "violations"):
        array = _numbers(field, value)
        array.flags.writeable = False
        return array
    if field in ("learner", "lexicon"):
        return dict(value)
    if field == "history":
        return dated_counts(value)
    if field == "floor":
        return tuple(_numbers(field, value).tolist())
    if field == "sizes":
        return tuple(map(int, value))
    return tuple(unicodedata.normalize("NFC", str(label)) for label in value)


def _numbers(what: str, values: Any) -> Floats:
    try:
        array: Floats = np.array(values, dtype=np.float64, order="C") + 0.0  # turns -0 into 0
    except (TypeError, ValueError):
        raise OtpopError(f"{what} must be numbers, in rows of equal length") from None
    if not (np.abs(array) <= LARGEST).all():
        raise OtpopError(f"{what} must be finite, and no larger than {LARGEST:g}")
    return array
