"""Run many conditions at once, for a few measures."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any

import numpy as np
import xarray as xr

from otpop.arrays import Floats
from otpop.errors import OtpopError, check_limit, unknown
from otpop.jit.threads import serial_algebra
from otpop.measures.agents import Agents
from otpop.measures.language import Language, first_speech, survey_for
from otpop.measures.measure import EACH
from otpop.measures.sample import Sample
from otpop.measures.words import Words
from otpop.population.model import Population
from otpop.results.conditions import dimension_name, joined
from otpop.results.schema import result_bytes
from otpop.scenario.batch import Batch, ConditionError, in_batches, plain
from otpop.scenario.scenario import Scenario
from otpop.signals import stoppable
from otpop.simulation.recorder import labels_of
from otpop.simulation.run import Memory, simulate

#: The variables that each replicate has its own of, and so each condition of a batch.
_VARIABLES = [
    name
    for measure in (Language, Agents, Words)
    for name, variable in measure.variables.items()
    if variable.dimensions[:2] == EACH and name != "agents"
]


@stoppable()
def batch(
    scenario: Scenario,
    settings: Mapping[str, Sequence[Any]],
    measures: Sequence[str] = ("probability",),
    *,
    threads: int | None = None,
) -> xr.Dataset:
    """Run a scenario under many settings at once, in memory, with the numbers of single runs.

    Parameters
    ----------
    scenario : Scenario
        What the conditions change.
    settings : dict or DataFrame
        For each dotted key, its value in every condition. The lists are equally long.
    measures : sequence of str, optional
        Variables of a result that are by replicate and generation, such as `"ranking"`.
    threads : int, optional
        By default, one for each core. It changes no number.

    Returns
    -------
    Dataset
        Those variables by `condition`, with a coordinate for each numeric setting. What a
        condition lacks is NaN.

    Examples
    --------
    >>> found = otpop.batch(scenario, {"learner.production_bias.NoCoda": [0.1, 0.2, 0.3]})
    >>> found.probability.dims
    ('condition', 'replicate', 'generation', 'candidate')
    """
    columns = {str(key): _listed(key, values) for key, values in settings.items()}
    if len({len(values) for values in columns.values()}) != 1:
        raise OtpopError("give some settings, each with one value for every condition")
    names = [measures] if isinstance(measures, str) else list(measures)
    if missing := [name for name in names if name not in _VARIABLES]:
        raise OtpopError(unknown("measure of a batch", missing[0], _VARIABLES))
    conditions = [
        dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
    ]
    check_limit("conditions in a sweep", len(conditions))
    needed = [] if set(names) <= Agents.variables.keys() else ["language"]
    try:
        batches = in_batches(scenario.replace({"recording.measures": needed}), conditions)
    except ConditionError as mistake:
        raise OtpopError(f"with {conditions[mistake.position]}: {mistake.error}") from None
    size = sum(result_bytes(each) for _, each in batches) if names != ["probability"] else 0
    check_limit("bytes of result held in memory (save it to a file instead)", size)
    parts = [_measured(each, names, threads).assign_coords(condition=at) for at, each in batches]
    whole = joined(parts, "condition").sortby("condition")
    if missing := [name for name in names if name not in whole]:
        raise OtpopError(f"none of these conditions has '{missing[0]}'")
    numeric = {k: v for k, v in columns.items() if {type(each) for each in v} <= {int, float}}
    return whole.assign_coords({dimension_name(k): ("condition", v) for k, v in numeric.items()})


def _listed(key: str, values: Any) -> list[Any]:
    if isinstance(values, str | Mapping) or not hasattr(values, "__len__") or not len(values):
        raise OtpopError(f"give a list of the values that '{key}' is to take")
    return list(map(plain, values))


def _measured(conditions: Batch, names: list[str], threads: int | None) -> xr.Dataset:
    if names != ["probability"]:
        result = run_batch(conditions, threads)
        return result[[name for name in names if name in result]].drop_attrs(deep=False)
    generations = conditions.generation_count
    found = languages(conditions, generations, range(conditions.replicates), threads)
    result = xr.Dataset(
        {"probability": (Language.variables["probability"].dimensions, found)},
        labels_of(conditions) | {"generation": np.arange(1, generations + 1)},
    )
    if conditions.calendar:
        result.coords["year"] = conditions.calendar.year(result.generation)
    return _by_condition(result, conditions)


@serial_algebra()
def languages(
    spec: Scenario, generations: int, replicates: range, threads: int | None = None, first: int = 1
) -> Floats:
    """A result's `probability`, without the rest of what a run records.

    If `first` is 0, it starts with what was said before the first generation.
    """
    with closing(Population(spec, replicates=replicates, threads=threads, collect=False)) as model:
        sample, survey, found = Sample(spec, replicates, model.threads), survey_for(spec), []
        if first == 0:
            start = model.lives.snapshot()
            found.append(first_speech(survey, start, sample.living(start)))
        for _ in range(generations):
            model.live_a_generation()
            living = sample.living(end := model.lives.snapshot())
            spoken = survey(living.speakers(end), living.sizes, model.threads).probability
            found.append(spec.tableaux.form_totals(spoken))
    return np.stack(found, axis=1)


def run_batch(conditions: Batch, threads: int | None, **options: Any) -> xr.Dataset:
    """A result in which all that is by replicate is first by `condition`."""
    simulate(conditions, keeper := Memory(), threads=threads, **options)
    return _by_condition(keeper.result(), conditions)


def _by_condition(result: xr.Dataset, conditions: Batch) -> xr.Dataset:
    shape = len(conditions.conditions), conditions.conditions[0].replicates
    parted = {
        name: (("condition", *each.dims), each.values.reshape(*shape, *each.shape[1:]), each.attrs)
        for name, each in result.items()
        if "replicate" in each.dims
    }
    return result.drop_dims("replicate").assign(parted).assign_coords(replicate=range(shape[1]))
