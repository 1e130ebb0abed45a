"""A result as an xarray dataset: its variables, and the scenario that it carries."""

import itertools
import json
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr

from otpop.arrays import Floats
from otpop.errors import OtpopError
from otpop.formats.text import confined
from otpop.measures.catalogue import MEASURES, VARIABLES
from otpop.measures.intervals import ESTIMATE, mean_interval
from otpop.measures.measure import EACH, Record
from otpop.scenario.calendar import Calendar
from otpop.scenario.learner import choices
from otpop.scenario.migration import migrated
from otpop.scenario.scenario import FORMAT_VERSION, Scenario

Range = tuple[float, float]
SHARES, AMOUNTS = (0.0, 1.0), (0.0, np.inf)
#: The values that each measure can take, where not all can.
RANGES: dict[str, Range] = {
    **dict.fromkeys(("divergence", "teacher_divergence", "ranking_shift"), AMOUNTS),
    **dict.fromkeys(("agents", "inhabitants"), AMOUNTS),
    **dict.fromkeys(("probability", "variation_within", "variation_between"), SHARES),
    "theory_variation_between": SHARES,
}


def stack(records: Sequence[Record]) -> dict[str, Any]:
    """Each variable's values over these generations."""
    return {
        name: np.stack(
            [record[name] for record in records], VARIABLES[name].dimensions.index("generation")
        )
        for name in records[0]
    }


def scenario_attributes(spec: Scenario) -> dict[str, Any]:
    """A scenario as a result carries it: with every default, and its learners also without."""
    tables = {"scenario": spec.to_dict(), "given": spec.given_learners()}
    texts = {name: json.dumps(table, ensure_ascii=False) for name, table in tables.items()}
    return {"format_version": FORMAT_VERSION, **texts}


def assemble(fixed: xr.Dataset, records: Sequence[Record]) -> xr.Dataset:
    """The result of these generations."""
    result = fixed.assign(
        {
            name: (VARIABLES[name].dimensions, values, {"long_name": VARIABLES[name].meaning})
            for name, values in stack(records).items()
        }
    )
    return result.set_coords("year") if "year" in result else result


def result_bytes(scenario: Scenario) -> int:
    """About how much memory a whole result takes."""
    tableaux, copies = scenario.tableaux, 4 if scenario.lifespan else 1
    width = len(tableaux.constraints)
    each = scenario.size * (width + 1) * copies + len(tableaux.candidates)
    if lexicon := scenario.words:
        recorded = min(1, scenario.recording.words / len(lexicon.word_of))
        each += int(recorded * (len(lexicon.row_of) + scenario.indexing.fixed.size))
    pooled = scenario.steps * (2 * width + 12) + min(width, scenario.recording.ordered) ** 2
    pooled += scenario.steps * len(tableaux.candidates) * (not scenario.links_generations)
    return 8 * scenario.generation_count * (scenario.replicates * each + pooled)


def replicates_of(result: xr.Dataset) -> range:
    """The replicates that a result holds."""
    numbers = result.replicate.values.tolist()
    evenly = range(numbers[0], numbers[-1] + 1, max(1, np.diff(numbers[:2]).sum()))
    if numbers != list(evenly):
        raise OtpopError("the replicates of this result are not evenly spaced")
    return evenly


def over_replicates(values: xr.DataArray, within: Range | None = None) -> xr.DataArray:
    """The mean over replicates, with its 95% interval.

    Parameters
    ----------
    values : DataArray
        With the dimension `replicate`.
    within : tuple of float, optional
        The least and greatest value that is possible, between which the interval stays.

    Returns
    -------
    DataArray
        With the dimension `estimate` in its place: value, low and high.

    Examples
    --------
    >>> otpop.over_replicates(result.probability, within=(0, 1)).dims
    ('generation', 'candidate', 'estimate')
    """
    found: xr.DataArray = xr.apply_ufunc(
        lambda each: mean_interval(np.moveaxis(each, -1, 0)).clip(*within or (-np.inf, None)),
        values.compute(),
        input_core_dims=[["replicate"]],
        output_core_dims=[["estimate"]],
    )
    return found.assign_coords(estimate=ESTIMATE)


def calendar_attributes(spec: Scenario) -> dict[str, float]:
    """Its calendar, as a result and the datasets that are made from it carry that."""
    if spec.calendar is None:
        return {}
    return {"start_year": spec.calendar.start, "generation_years": spec.calendar.years}


def calendar_of(data: xr.Dataset) -> Calendar | None:
    """The calendar in those attributes, if there is one."""
    if not {"start_year", "generation_years"} <= data.attrs.keys():
        return None
    return Calendar(start=data.attrs["start_year"], years=data.attrs["generation_years"])


def measures_of(result: xr.Dataset) -> list[str]:
    """The variables that have one value for each replicate and generation."""
    return [str(name) for name, values in result.items() if values.dims[-2:] == EACH]


def has_recorded(result: xr.Dataset, *measures: str) -> bool:
    """Whether a result has all these measures, which `recording.measures` may have left out."""
    return all(any(name in result for name in MEASURES[each].variables) for each in measures)


def living_rankings(result: xr.Dataset) -> Floats:
    """All its rankings, a row each, without those of vacant nodes."""
    rankings = result.ranking.values.reshape(-1, result.sizes["constraint"])
    return np.asarray(rankings[np.isfinite(rankings[:, 0])] if "occupied" in result else rankings)


def general_probability(result: xr.Dataset) -> xr.DataArray:
    """What the constraints alone give. Two inputs' speech may also differ by words or forces."""
    names = ("grammar_probability", "wug_probability", "probability")
    return result[next(name for name in names if name in result)]


def require(result: xr.Dataset, *measures: str) -> None:
    """Refuse a result that lacks one of these measures."""
    for measure in measures:
        if not has_recorded(result, measure):
            raise OtpopError(
                f"this needs '{measure}', which recording.measures left out of the run"
            )


def check_version(result: xr.Dataset) -> None:
    """Refuse a dataset that is no result, or one in a later format."""
    version = result.attrs.get("format_version")
    if version is None or "scenario" not in result.attrs:
        raise OtpopError("this is not an otpop result")
    if version > FORMAT_VERSION:
        raise OtpopError(
            f"this result has format version {version}, and this otpop reads up to "
            f"{FORMAT_VERSION}; upgrade otpop"
        )


@confined(os.devnull)  # a result holds all of its scenario, so it may name no file
def scenario_of(result: xr.Dataset) -> Scenario:
    """The scenario that gave a result. Running it gives the same numbers again.

    Parameters
    ----------
    result : Dataset
        From `run` or `open_result`.

    Returns
    -------
    Scenario
        With the defaults that were in force then.

    Examples
    --------
    >>> otpop.scenario_of(result) == scenario
    True
    """
    check_version(result)
    stored, given = (json.loads(result.attrs[name]) for name in ("scenario", "given"))
    for learner, (key, known) in itertools.product(
        [stored["learner"], *stored["groups"]], choices().items()
    ):
        if learner[key] not in known:
            raise OtpopError(
                f"this needs the plug-in {key} '{learner[key]}'; import the script that registers "
                "it, or start the command with: otpop --plug-in SCRIPT.py"
            )
    # What was left out stays out, so that another kernel brings its own defaults; but only as long
    # as the defaults are still those of the run.
    spec = migrated(stored | given, result.attrs["format_version"])
    filled = spec.settings()
    return spec if all(filled[table] == stored[table] for table in given) else Scenario(**stored)
