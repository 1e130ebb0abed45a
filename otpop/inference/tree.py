"""An inference as a tree of datasets in ArviZ's layout, and its file."""

import hashlib
import json
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from otpop.analysis.history import Observations, predictive
from otpop.arrays import Floats
from otpop.errors import OtpopError
from otpop.formats.saving import replacing
from otpop.formats.text import FileName, naming
from otpop.inference.posterior import Draws
from otpop.inference.unknowns import Unknowns
from otpop.results.conditions import dimension_name
from otpop.results.schema import check_version, scenario_attributes
from otpop.results.storage import is_plain_file
from otpop.signals import deferred
from otpop.simulation.recorder import labels_of

_DRAW = ("chain", "draw")


class Finding(NamedTuple):
    """The posterior's `draws`, and the `courses` of new runs at some of them."""

    draws: Draws
    courses: Floats
    log_evidence: float
    warnings: list[str]
    runs: int


def as_tree(unknowns: Unknowns, finding: Finding, until: float | None) -> xr.DataTree:
    """A walker is a chain."""
    spec, keys = unknowns.scenario, unknowns.keys
    assert spec.calendar is not None
    points, densities = (each.swapaxes(0, 1) for each in finding.draws)
    numbers = {name: np.arange(size) for name, size in zip(_DRAW, densities.shape, strict=True)}
    posterior = xr.Dataset({"overdispersion": (_DRAW, points[..., -1])}, numbers)
    for place, key in enumerate(keys):
        bounds = {"key": key, "low": unknowns.low[place], "high": unknowns.high[place]}
        posterior[dimension_name(key)] = _DRAW, points[..., place], bounds
    if len(unknowns.centre):
        founders = unknowns.founders(points[..., :-1].reshape(densities.size, -1))
        posterior["founders"] = (*_DRAW, "constraint"), founders.reshape(*densities.shape, -1)
        posterior.coords["constraint"] = list(spec.tableaux.constraints)
    generations = np.arange(finding.courses.shape[1])
    predictions = xr.Dataset(
        {"probability": ((*_DRAW, "generation", "candidate"), finding.courses[None])},
        labels_of(spec)
        | {"chain": [0], "draw": np.arange(len(finding.courses)), "generation": generations}
        | {"year": ("generation", spec.calendar.year(generations))},
    )
    observed = predictive(Observations(spec), finding.courses)
    observed["held_out"] = observed.date > (np.inf if until is None else until)
    used = observed.isel(observation=~observed.held_out.values)
    counts = [
        used[name].values.tolist() for name in ("date", "input", "output", "observed", "tokens")
    ]
    attributes: dict[str, Any] = scenario_attributes(spec) | {
        "inference_library": "otpop",
        "inference_library_version": metadata.version("otpop"),
        "log_evidence": finding.log_evidence,
        "warnings": json.dumps(finding.warnings),
        "runs": finding.runs,
        "data_digest": hashlib.sha256(
            json.dumps(sorted(zip(*counts, strict=True))).encode()
        ).hexdigest(),
    }
    groups = {
        "/": xr.Dataset(attrs=attributes),
        "posterior": posterior,
        "sample_stats": xr.Dataset({"lp": (_DRAW, densities)}, numbers),
        "observed_data": observed,
        "predictions": predictions,
    }
    return xr.DataTree.from_dict(groups)


def write_tree(tree: xr.DataTree, path: Path) -> None:
    """Save it whole or not at all, for whoever holds the file's lock."""
    content = bytes(tree.to_netcdf(engine="h5netcdf"))
    with deferred(), naming(path), replacing(path) as draft:
        draft.write_bytes(content)


def open_inference(path: FileName) -> xr.DataTree:
    """Open what `infer` saved. ArviZ opens it too.

    Parameters
    ----------
    path : path
        A `.nc` file.

    Returns
    -------
    DataTree
        As `infer` returned it.

    Examples
    --------
    >>> otpop.open_inference("missing.nc")  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    otpop.errors.OtpopError: missing.nc: ...
    """
    with naming(path):
        Path(path).stat()
        try:
            tree = xr.load_datatree(path, engine="h5netcdf") if is_plain_file(path) else None
        except (PermissionError, MemoryError):
            raise
        except Exception:  # the libraries raise whatever a damaged file leads to
            tree = None
        if tree is None or "log_evidence" not in tree.attrs or "posterior" not in tree:
            raise OtpopError("this is not an inference by otpop, or it is damaged")
        check_version(xr.Dataset(attrs=tree.attrs))
    return tree


def intervals(tree: xr.DataTree) -> dict[str, dict[str, float]]:
    """For each free key, the posterior's `median`, and the `low` and `high` ends of 90% of it."""
    return {
        values.attrs["key"]: dict(
            zip(
                ("median", "low", "high"),
                np.quantile(values, [0.5, 0.05, 0.95]).tolist(),
                strict=True,
            )
        )
        for values in tree["posterior"].dataset.values()
        if "key" in values.attrs
    }
