"""The table of an inference, and the sentences on it."""

import json

import numpy as np
import xarray as xr

from otpop.inference.tree import intervals
from otpop.reports.history import where_they_part
from otpop.reports.wording import estimate


def posterior_table(tree: xr.DataTree) -> list[list[str]]:
    """Each free setting, any inferred founders, and the overdispersion."""
    posterior = tree["posterior"].dataset
    rows = {key: list(each.values()) for key, each in intervals(tree).items()}
    for name in posterior.constraint.values if "founders" in posterior else ():
        own = posterior.founders.sel(constraint=name)
        rows[f"founders: {name}"] = np.quantile(own, [0.5, 0.05, 0.95]).tolist()
    rows["overdispersion (sd of log-odds)"] = np.quantile(
        posterior.overdispersion, [0.5, 0.05, 0.95]
    ).tolist()
    return [
        ["unknown", "median [90%]"],
        *([name, estimate(row, ".3g")] for name, row in rows.items()),
    ]


def describe_inference(tree: xr.DataTree) -> dict[str, str]:
    """The sentences under that table, by topic."""
    observed = tree["observed_data"].dataset
    held_out, warnings = observed.held_out.values.astype(bool), json.loads(tree.attrs["warnings"])
    topics = {
        "Warning": "\n".join(warnings),
        "History": where_they_part(observed.isel(observation=~held_out)),
        "Held out": where_they_part(observed.isel(observation=held_out)) if held_out.any() else "",
        "Founders": "Their weights are one set of those that give the inferred language."
        * ("founders" in tree["posterior"]),
        "Evidence": f"Its logarithm is {tree.attrs['log_evidence']:.1f}, for `otpop compare`. "
        f"The model was run {tree.attrs['runs']:,} times.",
    }
    return {topic: text for topic, text in topics.items() if text}
