"""A result's tables, each a header and rows of text, and its numbers as plain data."""

from typing import Any

import numpy as np
import xarray as xr

from otpop.analysis.changes import changes_in
from otpop.analysis.findings import Findings
from otpop.reports.wording import estimate
from otpop.results.schema import (
    RANGES,
    SHARES,
    living_rankings,
    measures_of,
    over_replicates,
    scenario_of,
)


def _first_and_last(result: xr.Dataset) -> list[int]:
    return sorted({1, result.sizes["generation"]})


def language_table(findings: Findings) -> list[list[str]]:
    """The outputs that moved most or tell most: in the corpus, the best fit, and the run."""
    result, outputs, best = findings.result, findings.outputs, findings.best_fit
    language = result.probability.mean("replicate")
    columns = {"corpus": outputs.corpus} if np.isfinite(outputs.corpus).any() else {}
    if best:
        columns[f"best fit ({best.kind})"] = best.probabilities[outputs.rows]
    for generation in _first_and_last(result):
        columns[findings.spec.when(generation)] = language.sel(generation=generation).values[
            outputs.rows
        ]
    return [["input", "output", *columns]] + [
        [
            outputs.input(each),
            outputs.output(each),
            *("–" if np.isnan(rates[each]) else f"{rates[each]:.1%}" for rates in columns.values()),
        ]
        for each in findings.movement.shown
    ]


def ranking_table(result: xr.Dataset) -> list[list[str]]:
    """The spread of the last generation's rankings, highest first."""
    rankings = living_rankings(result.isel(generation=-1))
    low, high = np.quantile(rankings, [0.05, 0.95], axis=0)
    columns = np.array([rankings.mean(axis=0), rankings.std(axis=0), low, high]).T
    return [["constraint", "mean", "sd", "5%", "95%"]] + [
        [str(result.constraint.values[k]), *(f"{value:.3f}" for value in columns[k])]
        for k in np.argsort(-columns[:, 0], kind="stable")
    ]


def measures_table(result: xr.Dataset) -> list[list[str]]:
    """Each measure in the first and last generation."""
    generations = _first_and_last(result)
    rows = [["measure", *map(scenario_of(result).when, generations)]]
    for name in measures_of(result):
        means = over_replicates(result[name].sel(generation=generations), RANGES.get(name))
        rows.append([name, *(estimate(each, ".3g") for each in means.values)])
    return rows


def digest(findings: Findings) -> dict[str, Any]:
    """The verdict, the changes and the effects; and the means over replicates of the rest."""
    result = findings.result
    last, names = result.isel(generation=-1), result.constraint.values.tolist()
    everyone = ("replicate", "agent")
    return {
        "verdict": findings.verdict._asdict(),
        "changes": [each._asdict() for each in changes_in(findings.movement, findings.causes)],
        "cumulativity": _effects(findings.effects),
        "ranking": dict(zip(names, last.ranking.mean(everyone).values, strict=True)),
        "ranking_sd": dict(zip(names, last.ranking.std(everyone).values, strict=True)),
        "observed": last.observed.values,
        "probabilities": last.probability.mean("replicate").values,
    } | {name: result[name].mean("replicate").values for name in measures_of(result)}


def _effects(effects: xr.Dataset) -> list[dict[str, Any]]:
    sizes = over_replicates(effects["size"], SHARES).values
    columns = {
        name: effects[name].values
        for name in ("input", "winner", "loser", "effect", "helpers", "witnesses")
    }
    columns |= dict(zip(("size", "low", "high"), sizes.T, strict=True))
    columns["strong"] = effects.strong.mean("replicate").values > 0.5
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
