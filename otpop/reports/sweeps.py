"""A sweep's outcomes as plain data, as a table and as a CSV file."""

import itertools
from collections.abc import Sequence
from typing import Any

import pandas as pd
import xarray as xr

from otpop.analysis.sweeps import MEASURES, last_generation, moved_outputs
from otpop.formats.grid import protected
from otpop.formats.saving import save
from otpop.formats.text import FileName
from otpop.measures.intervals import ESTIMATE
from otpop.reports.wording import estimate
from otpop.results.schema import RANGES, over_replicates

Outcome = dict[str, Any]


def outcomes(whole: xr.Dataset) -> list[Outcome]:
    """For each condition its settings, its `file`, its measures and the `outputs` that moved.

    Each number is the last generation's mean, with the ends of its interval.
    """
    varied, ends = list(whole.attrs["varied"]), last_generation(whole)

    def by_condition(values: xr.DataArray) -> Any:
        means = over_replicates(values, RANGES[str(values.name)])
        return means.transpose(*varied, "estimate").values.reshape(-1, len(ESTIMATE)).tolist()

    measures = {name: by_condition(ends[name]) for name in MEASURES}
    outputs = {
        f"{name} → {output}": by_condition(ends.probability.isel(candidate=row))
        for name, output, row in moved_outputs(whole)
    }
    files = whole.file.transpose(*varied).values.ravel()
    points = itertools.product(*(whole[name].values.tolist() for name in varied))
    return [
        dict(zip(varied, point, strict=True))
        | {"file": files[n], "outputs": {name: each[n] for name, each in outputs.items()}}
        | {name: each[n] for name, each in measures.items()}
        for n, point in enumerate(points)
    ]


def outcome_table(rows: Sequence[Outcome], varied: Sequence[str]) -> list[list[str]]:
    """A header, and a row of text for each condition."""
    shown = MEASURES[:2] if rows[0]["outputs"] else MEASURES
    return [[*varied, *rows[0]["outputs"], *(name.replace("_", " ") for name in shown)]] + [
        [
            *(f"{row[n]:g}" if isinstance(row[n], float) else str(row[n]) for n in varied),
            *(estimate(rate, ".1%") for rate in row["outputs"].values()),
            *(estimate(row[name], ".3g") for name in shown),
        ]
        for row in rows
    ]


def write_outcomes(rows: Sequence[Outcome], path: FileName) -> None:
    """Save them all, with a column for each end of an interval."""
    flat = []
    for row in rows:
        cells: Outcome = {}
        for name, value in (row | row["outputs"]).items():
            if isinstance(value, list):
                cells |= dict(zip((name, f"{name} low", f"{name} high"), value, strict=True))
            elif name != "outputs":
                cells[name] = protected(value) if isinstance(value, str) else value
        flat.append(cells)
    frame = pd.DataFrame(flat).rename(columns=protected)
    save(frame.to_csv(index=False, lineterminator="\n"), path, overwrite=True)
