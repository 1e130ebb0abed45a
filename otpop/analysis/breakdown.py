"""Break a result's measures down by group, age or an attribute of the nodes."""

import copy
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import xarray as xr

from otpop.arrays import Bools, Ints
from otpop.errors import OtpopError, check_limit, look_up
from otpop.jit.threads import usable_cores
from otpop.measures.catalogue import VARIABLES
from otpop.measures.language import Language, survey_for
from otpop.measures.measure import Measure, Record
from otpop.measures.recorded_cumulativity import Cumulativity
from otpop.measures.recorded_orderings import Orderings
from otpop.measures.sample import Sample
from otpop.population.snapshot import Snapshot
from otpop.results.schema import calendar_attributes, replicates_of, scenario_of, stack
from otpop.results.snapshots import lives_of, restore

_BANDS = 10  # of age, at most
_DRAWS = 32  # for each speaker, where probabilities are sampled, since a part may be small
_TOPICS = ("language", "cumulativity", "orderings")


class Subpopulations:
    """The parts of a population, one for each combination of the values of some criteria."""

    def __init__(self, result: xr.Dataset, by: Sequence[str]) -> None:
        criteria = {"group": _groups, "age": _age_bands}
        criteria |= {str(n)[5:]: _attribute for n in result.coords if str(n).startswith("node_")}
        self.coords: dict[str, Any] = {}
        self._places = []
        for name in (look_up("breakdown", name, {c: c for c in criteria}) for name in by):
            self.coords[name], places = criteria[name](result, name)
            self._places.append(places)
        if len(self.coords) < len(by):
            raise OtpopError("a breakdown names the same thing twice")
        self._result, self._shape = result, result.group_of.isel(generation=0).shape
        check_limit("parts in a breakdown", math.prod(len(each) for each in self.coords.values()))
        self.parts = list(itertools.product(*(range(len(each)) for each in self.coords.values())))

    def members(self, generation: int) -> list[Bools]:
        """For each part, who is in it at the end of a generation, by replicate and node."""
        places = np.zeros((len(self._places), *self._shape), int)
        for row, find in zip(places, self._places, strict=True):
            row[:] = find(generation)
        lives = np.ones(self._shape, bool)
        if "occupied" in self._result:
            lives = self._result.occupied.sel(generation=generation).values
        return [lives & (places == np.reshape(part, (-1, 1, 1))).all(axis=0) for part in self.parts]

    def joined(self, dimensions: Sequence[str] | str, values: Sequence[Any]) -> tuple[Any, Any]:
        """One variable, from its values for each part."""
        inner = [dimensions] if isinstance(dimensions, str) else dimensions
        outer = list(map(len, self.coords.values()))
        return [*self.coords, *inner], np.reshape(values, [*outer, *np.shape(values[0])])


def breakdown(result: xr.Dataset, *by: str, topics: Sequence[str] = _TOPICS) -> xr.Dataset:
    """The measures of each generation again, for each part of the population.

    Parameters
    ----------
    result : Dataset
        From `run` or `open_result`.
    *by : str
        `"group"`, `"age"` or a node attribute. An age is the upper end of its band.
    topics : sequence of str, optional
        Of `"language"`, `"cumulativity"` and `"orderings"`. Fewer take less time.

    Returns
    -------
    Dataset
        With a new dimension for each criterion. `agents` counts the members, and a measure is NaN
        where there are none.

    Examples
    --------
    >>> otpop.breakdown(result, "group").probability.dims
    ('group', 'replicate', 'generation', 'candidate')
    """
    subpopulations, spec = Subpopulations(result, by), scenario_of(result)
    if spec.words:
        raise OtpopError("this needs each agent's word weights, which a result does not hold")
    survey = survey_for(spec, max(_DRAWS, 1000 // spec.size))
    makers: dict[str, Callable[[], Measure]] = {
        "language": lambda: Language(spec, survey),
        "cumulativity": lambda: Cumulativity(spec, survey),
        "orderings": lambda: Orderings(spec),
    }
    measures = [look_up("topic", topic, makers)() for topic in topics]
    lives, everyone = lives_of(result, spec), Sample(spec, replicates_of(result), usable_cores())
    followers = [[copy.copy(each) for each in measures] for _ in subpopulations.parts]
    founders = everyone.living(lives.snapshot())
    for measure in measures:
        measure.begin(lives.snapshot(), founders)
    blank = _measure(measures, lives.snapshot(), founders)  # the shapes, for a part with nobody
    records: list[list[Record]] = [[] for _ in subpopulations.parts]
    for generation in result.generation.values.tolist():
        samples = [everyone.of(members) for members in subpopulations.members(generation)]
        for own, sample in zip(followers, samples, strict=True):
            for measure in own:
                measure.begin(lives.snapshot(), sample.living(lives.snapshot()))
        restore(lives, result, generation)
        for own, sample, kept in zip(followers, samples, records, strict=True):
            # Only the language can be measured on nobody, and it must follow every generation.
            able = [each for each in own if sample.sizes.any() or isinstance(each, Language)]
            record = blank | _measure(able, lives.snapshot(), sample)
            kept.append(_without_empty(record, sample.sizes) | {"agents": sample.sizes})
        lives.next_generation()
    stacked = list(map(stack, records))
    found = xr.Dataset(
        {
            name: (
                *subpopulations.joined(dimensions, [each[name] for each in stacked]),
                {"long_name": text},
            )
            for name, (dimensions, text) in VARIABLES.items()
            if name in stacked[0]
        },
        subpopulations.coords,
        calendar_attributes(spec),
    )
    labels = {
        n: c for n, c in result.coords.items() if {*c.dims} <= {*found.dims} - {*found.coords}
    }
    return found.assign_coords(labels | {"tracked": result.tracked})


def _measure(measures: list[Measure], end: Snapshot, sample: Sample) -> Record:
    return {name: value for measure in measures for name, value in measure(end, sample).items()}


def _without_empty(record: Record, sizes: Ints) -> Record:
    """The record with NaN for the replicates that have no members, or for all if none has."""
    cleared = {}
    for name, values in record.items():
        each = VARIABLES[name].dimensions[0] == "replicate"
        empty = (sizes == 0).reshape(-1, *[1] * (values.ndim - 1)) if each else not sizes.any()
        cleared[name] = np.where(empty, -1 if name == "likely_order" else np.nan, values)
    return cleared


def _groups(result: xr.Dataset, name: str) -> tuple[Any, Callable[[int], Any]]:
    """The groups; the last, of all other agents, only if it ever has a member."""
    count = max(result.sizes["group"] - 1, int(result.group_of.max()) + 1)
    return result.group.values[:count], lambda g: result.group_of.sel(generation=g).values


def _age_bands(result: xr.Dataset, name: str) -> tuple[Any, Callable[[int], Any]]:
    if "age" not in result:
        raise OtpopError("all agents have the same age; for ages to differ, set a 'lifespan'")
    spec = scenario_of(result)
    oldest, bands = spec.lifetime / spec.rounds * spec.age_unit[1], min(spec.cohort_count, _BANDS)
    if spec.survival:
        oldest, bands = float(result.age.max()), _BANDS
    ends = np.linspace(0, oldest, bands + 1)[1:]
    return ends.round(10), lambda g: ends.searchsorted(result.age.sel(generation=g).values - 1e-10)


def _attribute(result: xr.Dataset, name: str) -> tuple[Any, Callable[[int], Any]]:
    values, places = np.unique(result[f"node_{name}"].values, return_inverse=True)
    return values, lambda generation: places
