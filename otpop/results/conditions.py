"""A sweep's conditions, and the folder that holds one result for each."""

import hashlib
import itertools
import json
import math
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import metadata
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from otpop.errors import OtpopError, check_limit
from otpop.formats.saving import locked, replacing
from otpop.formats.text import FileName, confined, naming, reading
from otpop.population.ties import graph_count
from otpop.results.schema import scenario_attributes, scenario_of
from otpop.results.storage import open_lazily
from otpop.scenario.batch import (
    ConditionError,
    checked,
    free_numbers,
    in_batches,
    plain,
    stored_scenario,
    tokens_in,
)
from otpop.scenario.changes import dotted
from otpop.scenario.scenario import FORMAT_VERSION, Scenario

_INDEX = "sweep.json"
_MANY, _QUICK = 100, 10**7  # conditions, and the tokens of each


class Condition(NamedTuple):
    """One point of a sweep: its changes to the scenario, and a label for each."""

    file: str
    labels: dict[str, Any]
    changes: dict[str, Any]

    def __str__(self) -> str:
        return _spelt_out(self.labels)


class Job(NamedTuple):
    """What is run at once and saved in one file: a condition, or a `Batch` of them."""

    file: str
    conditions: list[Condition]
    scenario: Scenario

    def __str__(self) -> str:
        more = len(self.conditions) - 1
        return f"{self.conditions[0]}" + f" (and {more} like it)" * bool(more)


def plan(
    scenario: Scenario, vary: Mapping[str, Sequence[Any]], conditions: Sequence[Mapping[str, Any]]
) -> list[Job]:
    """The jobs for each listed condition at each point of the grid. All are validated here.

    Conditions that record no more than the language go in batches. So do many quick ones, which
    then record only that unless the scenario names its measures.
    """
    planned = _conditions(vary, conditions)
    changes, measures = [each.changes for each in planned], scenario.recording.measures
    if measures is None and len(planned) > _MANY:
        measures = ["language"]
    is_own = any(key.startswith("recording") for each in changes for key in each)
    try:
        if measures is not None and set(measures) <= {"language", "words"} and not is_own:
            batches = in_batches(scenario.replace({"recording.measures": measures}), changes)
            is_quick = all(tokens_in(each.conditions[0]) <= _QUICK for _, each in batches)
            if is_quick or scenario.recording.measures is not None:
                return [
                    Job(f"batch-{number:04}.nc", [planned[n] for n in positions], each)
                    for number, (positions, each) in enumerate(batches, 1)
                ]
        return [Job(c.file, [c], checked(scenario, c.changes, n)) for n, c in enumerate(planned)]
    except ConditionError as mistake:
        raise OtpopError(f"with {planned[mistake.position]}: {mistake.error}") from None


def _conditions(
    vary: Mapping[str, Sequence[Any]], conditions: Sequence[Mapping[str, Any]]
) -> list[Condition]:
    if not (vary or conditions):
        raise OtpopError("give some settings to vary, or a list of conditions")
    for key, values in vary.items():
        if not isinstance(values, list | tuple | range | np.ndarray) or not len(values):
            raise OtpopError(f"give a list of the values that '{key}' is to take")
    check_limit(
        "conditions in a sweep",
        max(1, len(conditions)) * math.prod(len(each) for each in vary.values()),
    )
    grid = [list(zip(_labels(values), values, strict=True)) for values in vary.values()]
    listed, planned = [dotted(each) for each in conditions or [{}]], list[Condition]()
    keys = {key for each in listed for key in each}
    if twice := vary.keys() & keys:
        raise OtpopError(f"'{min(twice)}' is both varied and set by a condition")
    columns = {key: _labels([c.get(key) for c in listed]) for key in keys}
    for (row, changes), *point in itertools.product(enumerate(listed), *grid):
        labels = {key: columns[key][row] for key in changes}
        labels |= {key: label for key, (label, _) in zip(vary, point, strict=True)}
        chosen = {key: plain(value) for key, (_, value) in zip(vary, point, strict=True)}
        planned.append(Condition(f"condition-{len(planned) + 1:04}.nc", labels, changes | chosen))
    seen = set()
    for condition in planned:  # 1 and 1.0 are one label
        if (point := frozenset(condition.labels.items())) in seen:
            raise OtpopError(f"the condition {condition} comes twice")
        seen.add(point)
    return planned


@contextmanager
def claimed(folder: Path, jobs: Sequence[Job], grid: Sequence[str]) -> Iterator[None]:
    """Within this, the folder is this sweep's alone. It must hold nothing else."""
    entries = []
    for job in jobs:
        digest = _digest(stored_scenario(job.scenario))
        for place, each in enumerate(job.conditions):
            entry: dict[str, Any] = {"file": each.file, "labels": each.labels, "digest": digest}
            if job.file != each.file:
                entry |= {"batch": job.file, "place": place, "numbers": free_numbers(each.changes)}
            entries.append(entry)
    entries.sort(key=lambda entry: (len(entry["file"]), entry["file"]))
    index = {"format_version": FORMAT_VERSION, "otpop": metadata.version("otpop")}
    text = json.dumps(index | {"grid": grid, "conditions": entries}, ensure_ascii=False, indent=1)
    with naming(folder):
        folder.mkdir(parents=True, exist_ok=True)
    with locked(folder / _INDEX):
        _refuse_others(folder, text)
        with naming(folder), replacing(folder / _INDEX) as draft:
            draft.write_text(text, "utf-8")
        yield


def _refuse_others(folder: Path, text: str) -> None:
    if any(not path.name.startswith(".") and path.name != _INDEX for path in folder.iterdir()):
        if not (folder / _INDEX).exists():
            raise OtpopError(f"{folder} holds other files; choose an empty or new folder")
        if _read_index(folder) != json.loads(text):
            raise OtpopError(
                f"{folder} holds a different study, or one by another version of otpop; "
                "choose another folder"
            )


def open_sweep(folder: FileName, variables: Sequence[str] | None = None) -> xr.Dataset:
    """Open a sweep's finished conditions as one dataset, whose values are read as they are used.

    Parameters
    ----------
    folder : path
        The sweep's `out`.
    variables : sequence of str, optional
        By default all.

    Returns
    -------
    Dataset
        Each varied setting is a dimension, with `_` for `.`. A list of conditions is the dimension
        `condition`, with a coordinate for each setting. What a condition lacks is NaN. `file` names
        each condition's own result.

    Examples
    --------
    >>> _ = otpop.sweep(scenario, {"network.k": [2, 4]}, out="degrees")
    >>> otpop.open_sweep("degrees").divergence.dims
    ('network_k', 'replicate', 'generation')
    """
    index, folder = _read_index(Path(folder)), Path(folder)
    files: dict[str, list[dict[str, Any]]] = {}
    for entry in index["conditions"]:
        files.setdefault(entry.get("batch", entry["file"]), []).append(entry)
    files = {name: entries for name, entries in files.items() if (folder / name).exists()}
    if not files:
        raise OtpopError(f"{folder} holds no finished condition")
    whole = joined([_part(folder / name, variables) for name in files], "run")
    whole = whole.assign_coords(file=("run", [c["file"] for each in files.values() for c in each]))
    finished = [c for c in index["conditions"] if c.get("batch", c["file"]) in files]
    places = {name: place for place, name in enumerate(whole.file.values.tolist())}
    whole = whole.isel(run=[places[each["file"]] for each in finished])
    listed = [{k: v for k, v in c["labels"].items() if k not in index["grid"]} for c in finished]
    axes = {"condition": list(map(_spelt_out, listed))} if any(listed) else {}
    axes |= {
        dimension_name(key): [each["labels"][key] for each in finished] for key in index["grid"]
    }
    whole = whole.assign_coords({name: ("run", values) for name, values in axes.items()})
    if len(axes) == 1:
        whole = whole.swap_dims(run=next(iter(axes)))
    else:
        whole = whole.set_index(run=list(axes)).unstack("run")
        whole = whole.reindex({name: list(dict.fromkeys(values)) for name, values in axes.items()})
    settings = pd.DataFrame(list({_spelt_out(each): each for each in listed}.values()))
    whole = whole.assign_coords(
        {dimension_name(key): ("condition", settings[key].to_numpy()) for key in settings}
    )
    return whole.transpose(*axes, ...).assign_attrs(varied=list(axes))


def joined(parts: Sequence[xr.Dataset], dimension: str) -> xr.Dataset:
    """Results along a dimension. Where they differ in size, the smaller are padded with NaN."""
    indexed = [
        part.assign_coords(
            {d: np.arange(n) for d, n in part.sizes.items() if d not in (*part.coords, dimension)}
        )
        for part in parts
    ]
    return xr.concat(
        indexed,
        dimension,
        "all",
        "different",
        "equals",
        join="outer",
        combine_attrs="drop_conflicts",
    )


def _part(path: Path, variables: Sequence[str] | None) -> xr.Dataset:
    """The lazy values of a result, or of a batch without its graphs."""
    result = open_lazily(path)
    if "condition" in result.dims:
        result = result.drop_dims("edge").rename(condition="run")
    result = result[[name for name in variables if name in result]] if variables else result
    return result.assign({name: values.variable.chunk() for name, values in result.items()})


def batched_condition(path: Path) -> xr.Dataset | None:
    """The result of this name in a sweep's folder, if it lies in a finished batch there."""
    if not (path.parent / _INDEX).exists():
        return None
    entries = [each for each in _read_index(path.parent)["conditions"] if each["file"] == path.name]
    if not entries or not (path.parent / entries[0].get("batch", path.name)).exists():
        return None
    entry = entries[0]
    whole = open_lazily(path.parent / entry["batch"])
    with whole, naming(path), confined(os.devnull):
        spec = scenario_of(whole).replace(free_numbers(entry["numbers"]))
        result = whole.isel(condition=entry["place"]).load()
    graphs, epochs = result.edge_graph.values, result.edge_epoch.values
    if graphs.max(initial=0) >= spec.replicates:  # each replicate of each condition had its own
        networks = [epoch.network for _, epoch in spec.epochs]
        counts = np.array([graph_count(each, spec.replicates) for each in networks])[epochs]
        result["edge_graph"] = result.edge_graph - entry["place"] * spec.replicates
        result = result.isel(edge=(result.edge_graph >= 0) & (result.edge_graph < counts))
    return result.assign_attrs(scenario_attributes(spec), seed=spec.seed)


def _read_index(folder: Path) -> dict[str, Any]:
    with reading(folder / _INDEX) as text:
        try:
            index: dict[str, Any] = json.loads(text)
            later = index["format_version"] > FORMAT_VERSION
            names = (c.get("batch", c["file"]) for c in index["conditions"])
            if not all(re.fullmatch(r"(condition|batch)-\d+\.nc", name) for name in names):
                raise ValueError
        except (ValueError, KeyError, TypeError, AttributeError):
            raise OtpopError("this is not the index of a sweep") from None
        if later:
            raise OtpopError("this sweep has a later format; upgrade otpop")
    return index


def _labels(values: Sequence[Any]) -> list[Any]:
    """Numbers or text for a setting's values: themselves where they can be, or else a number."""
    listed = [v.tolist() if isinstance(v, np.generic | np.ndarray) else v for v in values]
    if all(type(value) in (int, float) or value is None for value in listed):
        return listed
    labels, objects = [], dict[int, str]()
    for value in listed:
        try:
            labels.append(
                str(value)
                if isinstance(value, str | PathLike)
                else json.dumps(value, ensure_ascii=False)
            )
        except TypeError:
            labels.append(
                objects.setdefault(id(value), f"{type(value).__name__} {len(objects) + 1}")
            )
    return labels


def _spelt_out(labels: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in labels.items()) or "unchanged"


def dimension_name(key: str) -> str:
    """A setting's dotted key, as a dataset names it."""
    return re.sub(r"\W", "_", key)


def _digest(scenario: Scenario) -> str:
    return hashlib.sha256(json.dumps(scenario.to_dict(), sort_keys=True).encode()).hexdigest()
