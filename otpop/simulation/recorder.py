"""Step a model, and give the measures that its scenario asks for their snapshots."""

import json
import re
from importlib import metadata
from typing import Any

import numpy as np
import xarray as xr

from otpop.measures.agents import Agents
from otpop.measures.curves import Curves, tracked_candidates
from otpop.measures.forecast import Forecast
from otpop.measures.language import Language, survey_for
from otpop.measures.measure import Measure, Record
from otpop.measures.recorded_cumulativity import Cumulativity
from otpop.measures.recorded_orderings import Orderings
from otpop.measures.sample import Sample
from otpop.measures.words import Words
from otpop.population.model import Population
from otpop.population.snapshot import Snapshot
from otpop.population.speaker import Speaker
from otpop.results.schema import calendar_attributes, scenario_attributes
from otpop.results.snapshots import edges_of, restore
from otpop.scenario.batch import Batch, stored_scenario
from otpop.scenario.scenario import Scenario

_PACKAGES = ("otpop", "mesa", "networkx", "numba", "numpy", "scipy", "xarray")


class Recorder:
    """Follows a new model. `constants` is the part of its result that is known beforehand."""

    def __init__(self, model: Population) -> None:
        self.model, spec, first = model, model.spec, model.lives.snapshot()
        self._sample = Sample(spec, model.replicates, model.threads)
        self._measures: list[Measure] = [Agents()]
        self._language: Language | None = None
        self._curves: Curves | None = None
        wants, survey = spec.recording.includes, survey_for(spec)
        if wants("language"):
            self._language = Language(spec, survey)
            self._measures.append(self._language)
        if wants("cumulativity"):
            self._measures.append(Cumulativity(spec, survey))
        if wants("orderings"):
            self._measures.append(Orderings(spec))
        if wants("words") and spec.words:
            self._measures.append(Words(spec, survey))
        if wants("theory") and self._language:
            self._measures.append(Forecast(spec, first, self._language))
        if wants("curves") and self._language:
            self._curves = Curves(spec, self._sample, self._language)
            self._measures.append(self._curves)
        self._at_once = isinstance(spec, Batch)  # whose steps nobody watches
        self._begin()
        self.constants = _description(model, survey.exact).assign(edges_of(model.lives))
        for measure in self._measures:
            self.constants.update(measure.constants(first, self._sample.living(first)))

    def step(self) -> Record | None:
        """Take one step, and give the generation's record if that was its last."""
        model = self.model
        if model.elapsed == model.spec.steps:
            model.next_generation()
            self._begin()
        if self._at_once:
            model.live_a_generation()
        else:
            model.step()
        snapshot, sample = self._present()
        if self._curves:
            self._curves.observe(snapshot, sample)
        if model.elapsed < model.spec.steps:
            return None
        record: Record = {}
        for measure in self._measures:
            record |= measure(snapshot, sample)
        return record

    def curves(self) -> Record:
        """The panel's curves through the living generation, as far as it has come."""
        so_far = self._curves(*self._present()) if self._curves else {}
        return {"generation": self.model.generation} | so_far

    def catch_up(self, result: xr.Dataset) -> None:
        """Go on as if this had recorded all of a result of its scenario."""
        if self.model.spec.words:  # whose weights are not stored, so they are learned again
            for _ in range(result.sizes["generation"] * self.model.spec.steps):
                self.step()
            return
        restore(self.model.lives, result, result.sizes["generation"])
        self.model.running = self.model.progress < 1
        if self._language:  # with which the next generation's is compared
            self._language(*self._present())

    def _begin(self) -> None:
        start, sample = self._present()
        for measure in self._measures:
            measure.begin(start, sample)

    def _present(self) -> tuple[Snapshot, Sample]:
        snapshot = self.model.lives.snapshot()
        return snapshot, self._sample.living(snapshot)


def _description(model: Population, is_exact: bool) -> xr.Dataset:
    """The corpus, the coordinates and the provenance of a result."""
    spec, tableaux, agent = model.spec, model.spec.tableaux, model.agent_class
    return xr.Dataset(
        {
            "observed": ("candidate", tableaux.form_totals(spec.observed)),
            "input_share": ("candidate", spec.input_shares()[tableaux.tableau_of]),
        },
        coords={
            "replicate": np.array(model.replicates),
            "agent": np.arange(spec.size),
            "node": ("agent", np.array(model.mixing.nodes, object)),
            **_node_attributes(spec),
            "group": model.group_names,
            "constraint": list(tableaux.constraints),
            **labels_of(spec),
            "tracked": tracked_candidates(spec),
            "step": np.arange(spec.steps + 1),
            "tokens": ("step", np.arange(spec.steps + 1) * spec.utterances),
        },
        attrs={
            **scenario_attributes(stored_scenario(spec)),
            **calendar_attributes(spec),
            "seed": spec.seed,
            "versions": json.dumps({name: metadata.version(name) for name in _PACKAGES}),
            "probabilities": "exact" if is_exact else "partly sampled",
            "agent_class": "" if agent is Speaker else f"{agent.__module__}.{agent.__qualname__}",
        },
    )


def labels_of(spec: Scenario) -> dict[str, Any]:
    """The coordinates of the candidates."""
    tableaux = spec.tableaux
    return {
        "candidate": np.arange(len(tableaux.candidates)),
        "input": ("candidate", np.array(tableaux.inputs, object)[tableaux.tableau_of]),
        "output": ("candidate", np.array(tableaux.outputs, object)),
        "parse": ("candidate", np.array(tableaux.candidates, object)),
    }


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
