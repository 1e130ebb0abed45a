"""A result as an xarray dataset: its variables, and the scenario that it carries."""

import json
import re
from collections.abc import Sequence
from importlib import metadata
from typing import Any

import numpy as np
import xarray as xr

from otpop.errors import OtpopError
from otpop.population.scenario import FORMAT_VERSION, Scenario
from otpop.population.speaker import Speaker
from otpop.study.recorder import Record, Recorder

_EACH, _CURVE = ("replicate", "generation"), ("generation", "step")
_LANGUAGE = {
    "divergence": "divergence of the population's language from the corpus (nats a token)",
    "teacher_divergence": "divergence from the generation's own teachers (nats a token)",
    "variation_between": "further chance that two speakers differ, beyond variation_within",
    "variation_within": "chance that one speaker gives two different outputs for an input",
}
#: The dimensions and meaning of each variable that grows by a generation at a time.
VARIABLES: dict[str, tuple[tuple[str, ...], str]] = {
    "generation": (("generation",), "generation"),
    "ranking": ((*_EACH, "agent", "constraint"), "ranking value at the end of the generation"),
    "probability": ((*_EACH, "candidate"), "mean probability of the output, given its input"),
    "parse_probability": ((*_EACH, "candidate"), "the same for each parse of an output"),
    **{name: (_EACH, meaning) for name, meaning in _LANGUAGE.items()},
    "ranking_shift": (_EACH, "Wasserstein distance from the previous generation's rankings"),
    "shortfall": (_EACH, "share of the way from a newborn to the teachers that was not learned"),
    "theory_variation_between": (_EACH, "variation_between, as the theory predicts it"),
    "cumulativity": (("generation", "case", "effect"), "mean effect where the case applies"),
    "strong_cumulativity": (("generation", "case", "effect"), "share of agents where it is strong"),
    "beyond_ranking": (("generation",), "share of agents whose language no strict ranking gives"),
    "probe_cumulativity": (("generation", "effect"), "mean effect on the probes that apply"),
    "probe_strong_cumulativity": (("generation", "effect"), "share of those where it is strong"),
    "dominance": (("generation", "constraint", "rival"), "probability of outranking the rival"),
    "pro_mean": (("generation", "model", "constraint"), "mean in the fit of PRO-1 or PRO-2"),
    "pro_sd": (("generation", "model", "constraint"), "standard deviation in that fit"),
    "likely_order": (("generation", "likely", "place"), "constraints from the highest down"),
    "likely_order_share": (("generation", "likely"), "share of orderings"),
    "order_entropy": (("generation",), "entropy of the sampled orderings (nats)"),
    "speaker_variance": (("generation", "constraint"), "variance of rankings between speakers"),
    "noise_variance": (("generation", "constraint"), "variance from evaluation noise"),
    **{f"curve_{name}": (_CURVE, f"panel: {meaning}") for name, meaning in _LANGUAGE.items()},
    "curve_probability": ((*_CURVE, "tracked"), "panel: mean probability of the candidate"),
    "curve_ranking_mean": ((*_CURVE, "constraint"), "panel: mean ranking value"),
    "curve_ranking_sd": ((*_CURVE, "constraint"), "panel: standard deviation of ranking values"),
}
_PACKAGES = ("otpop", "mesa", "networkx", "numba", "numpy", "scipy", "xarray")


def stack(records: Sequence[Record]) -> dict[str, Any]:
    """Each variable's values over these generations."""
    return {
        name: np.stack([record[name] for record in records], VARIABLES[name][0].index("generation"))
        for name in records[0]
    }


def constants(recorder: Recorder) -> xr.Dataset:
    """The part of a result that is known before the first step."""
    model, spec, tableaux = recorder.model, recorder.spec, recorder.spec.tableaux
    size, ties = model.community.size, model.community.ties.tocoo()
    agent = type(next(iter(model.agents)))
    return xr.Dataset(
        {
            "observed": ("candidate", tableaux.form_totals(tableaux.observed)),
            "input_share": ("candidate", spec.input_shares()[tableaux.tableau_of]),
            "newborn_probability": (
                ("replicate", "candidate"),
                tableaux.form_totals(recorder.newborn),
            ),
            **{
                f"newborn_{name}": ("effect", recorder.newborn_probes[name])
                for name in ("probe_cumulativity", "probe_strong_cumulativity")
            },
            **recorder.forecast.path,
            "pair_identified": (("constraint", "rival"), recorder.identified),
            "group_of": (("replicate", "agent"), model.community.groups.astype(np.int32)),
            "edge_graph": ("edge", (ties.row // size).astype(np.int32)),
            "edge_speaker": ("edge", ties.col.astype(np.int32)),
            "edge_listener": ("edge", (ties.row % size).astype(np.int32)),
            "edge_weight": ("edge", ties.data),
        },
        coords={
            "replicate": np.array(model.replicates),
            "agent": np.arange(size),
            "node": ("agent", np.array(model.community.nodes, object)),
            **_node_attributes(spec),
            "group": model.group_names,
            "constraint": list(tableaux.constraints),
            "candidate": np.arange(len(tableaux.candidates)),
            "input": ("candidate", np.array(tableaux.inputs, object)[tableaux.tableau_of]),
            "output": ("candidate", np.array(tableaux.outputs, object)),
            "parse": ("candidate", np.array(tableaux.candidates, object)),
            "rival": list(tableaux.constraints),
            "model": [1, 2],
            "tracked": recorder.tracked,
            **recorder.cumulativity.constants(),
            "step": np.arange(spec.steps + 1),
            "utterances": ("step", np.arange(spec.steps + 1) * spec.utterances),
        },
        attrs={
            "format_version": FORMAT_VERSION,
            "scenario": json.dumps(spec.to_dict(), ensure_ascii=False, sort_keys=True),
            "given": json.dumps(_given_learners(spec), ensure_ascii=False, sort_keys=True),
            "seed": spec.seed,
            "versions": json.dumps({name: metadata.version(name) for name in _PACKAGES}),
            "probabilities": "exact" if recorder.survey.exact else "partly sampled",
            "agent_class": "" if agent is Speaker else f"{agent.__module__}.{agent.__qualname__}",
        },
    )


def _given_learners(spec: Scenario) -> dict[str, Any]:
    """The `learner` and `groups` tables without their defaults."""
    given = spec.model_dump(mode="json", include={"learner", "groups"}, exclude_unset=True)
    return {"learner": {}, "groups": []} | given


def _node_attributes(spec: Scenario) -> dict[str, Any]:
    """A coordinate for each attribute of a given graph's nodes: numbers, or else text."""
    graph = spec.network.graph
    nodes = [] if isinstance(graph, str) else [data for _, data in graph.nodes(data=True)]
    columns = {}
    for key in dict.fromkeys(key for data in nodes for key in data):
        numeric = all(type(data.get(key, 0)) in (int, float) for data in nodes)
        values = [data.get(key, np.nan) if numeric else str(data.get(key, "")) for data in nodes]
        name = re.sub(r"\W", "_", f"node_{key}")
        columns[name] = ("agent", np.array(values, float if numeric else object))
    return columns


def assemble(fixed: xr.Dataset, records: Sequence[Record]) -> xr.Dataset:
    """The result of these generations."""
    return fixed.assign(
        {
            name: (VARIABLES[name][0], values, {"long_name": VARIABLES[name][1]})
            for name, values in stack(records).items()
        }
    )


def measures_of(result: xr.Dataset) -> list[str]:
    """The variables that have one value for each replicate and generation."""
    return [str(name) for name, values in result.items() if values.dims == _EACH]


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


def scenario_of(result: xr.Dataset) -> Scenario:
    """The scenario that gave a result. Running it gives the same numbers again."""
    check_version(result)
    stored, given = (json.loads(result.attrs[name]) for name in ("scenario", "given"))
    # What was left out stays out, so that another kernel brings its own defaults; but only as long
    # as the defaults are still those of the run.
    spec = Scenario(**stored | given)
    filled = spec.to_dict()
    return spec if all(filled[table] == stored[table] for table in given) else Scenario(**stored)
