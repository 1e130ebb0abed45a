"""A stored run's population at the start and end of each generation, on its own stored edges."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import xarray as xr

from otpop.arrays import indices
from otpop.errors import OtpopError
from otpop.jit.streams import Key
from otpop.measures.measure import Record
from otpop.measures.survey import Speakers
from otpop.population.demography import Lifespans
from otpop.population.lives import Lives
from otpop.population.society import Society
from otpop.population.ties import as_matrix, graph_count
from otpop.results.schema import replicates_of
from otpop.scenario.scenario import Scenario


def edges_of(lives: Lives) -> xr.Dataset:
    """The ties of each replicate's graph, at first and after each event that changes them."""
    parts, last = [], None
    for epoch, society in enumerate(lives.societies):
        if society.spec.network != last:
            ties, last = society.ties.tocoo(), society.spec.network
            graphs, listeners = np.divmod(ties.row, lives.spec.size)
            numbers = (np.full(ties.nnz, epoch), graphs, listeners, ties.col)
            parts.append((*(each.astype(np.int32) for each in numbers), ties.data))
    names = ("epoch", "graph", "listener", "speaker", "weight")
    columns = zip(names, zip(*parts, strict=True), strict=True)
    return xr.Dataset({f"edge_{name}": ("edge", np.concatenate(part)) for name, part in columns})


def lives_of(result: xr.Dataset, spec: Scenario) -> Lives:
    """The agents of a result before its first step. `restore` takes them to a generation's end."""
    lives = Lives(spec, spec.replicate_keys(replicates_of(result)), list(_societies(result, spec)))
    rankings = np.nan_to_num(result.start_ranking.values)
    lives.state.rankings[:] = rankings.reshape(lives.state.rankings.shape)
    return lives


def restore(lives: Lives, result: xr.Dataset, generation: int) -> None:
    """Put the agents of a result's scenario at the end of one of its generations."""
    names = lives.snapshot().lasting_state()
    lives.restore(generation, {n: result[n].sel(generation=generation).values for n in names})


def speakers_in(
    result: xr.Dataset, spec: Scenario, generation: int, which: Any, keys: Key
) -> Speakers:
    """Some agents as they spoke at the end of a generation, or at 0 before the first.

    `which` picks from an array by replicate and node. Their words' weights are left out.
    """
    if generation:
        end = result[[name for name in ("ranking", "group_of", "age") if name in result]]
        record = {str(name): each.values for name, each in end.sel(generation=generation).items()}
        return recorded_speakers(record, spec, generation, which, keys)
    groups = result.start_group_of.values
    ages = Lifespans(spec).founders_ages(spec.replicate_keys(result.replicate.values))
    agents = result.start_ranking.values, groups, ages.reshape(groups.shape)
    return _speakers(spec, 0, [array[which] for array in agents], keys)


def recorded_speakers(
    record: Record, spec: Scenario, generation: int, which: Any, keys: Key
) -> Speakers:
    """The same, from one generation's record."""
    groups = record["group_of"][which]
    lived = np.nan_to_num(record["age"][which]) / spec.age_unit[1] if "age" in record else 1
    ages = np.broadcast_to(np.round(lived * spec.rounds) - 1, groups.shape)  # at its last round
    agents = [record["ranking"][which], groups, ages]
    return _speakers(spec, generation * spec.rounds - 1, agents, keys)


def _speakers(spec: Scenario, time: int, agents: list[Any], keys: Key) -> Speakers:
    rankings, groups, ages = agents
    epoch = [each for start, each in spec.epochs if start <= time][-1]
    speakers = Speakers.of(rankings, groups, keys).in_roles(spec, epoch, spec.role_of(groups, ages))
    return speakers._replace(present=np.isfinite(rankings[..., 0]))


def _societies(result: xr.Dataset, spec: Scenario) -> Iterator[Society]:
    """Groups that an event places anew are taken from the end of the event's generation."""
    nodes, before = result.node.values.tolist(), None
    groups = indices(result.start_group_of.values)
    for number, (time, epoch) in enumerate(spec.epochs):
        if before is None or epoch.network != before.network:
            ties = _ties(result, number, graph_count(epoch.network, len(groups)))
        generation = time // spec.rounds + 1
        if before and epoch.placing != before.placing and generation in result.generation:
            groups = indices(result.group_of.sel(generation=generation).values)
        yield Society(epoch, nodes, ties, groups)
        before = epoch


def _ties(result: xr.Dataset, epoch: int, graphs: int) -> Any:
    wanted = result.edge_epoch.values == epoch
    names = ("graph", "listener", "speaker", "weight")
    graph, listener, speaker, weight = (result[f"edge_{name}"].values[wanted] for name in names)
    if graph.max(initial=0) >= graphs:
        raise OtpopError("each replicate had its own graph, so this needs all of them")
    return as_matrix(graph, listener, speaker, weight, (graphs, result.sizes["agent"]))
