"""Every agent's own state. It is always recorded, since all else can be measured from it."""

from typing import Any, ClassVar

import numpy as np
import xarray as xr

from otpop.measures.measure import EACH, Measure, Record, Variable
from otpop.measures.sample import Sample
from otpop.population.snapshot import Snapshot

_AGENT, _VALUE = (*EACH, "agent"), (*EACH, "agent", "constraint")


class Agents(Measure):
    """All that it takes to go on from a generation's end."""

    variables: ClassVar = {
        "generation": Variable(("generation",), "generation"),
        "ranking": Variable(_VALUE, "ranking value at the end of the generation"),
        "group_of": Variable(_AGENT, "position of the agent's group in `group`"),
        "agents": Variable(EACH, "number of agents in this part of a breakdown"),
        "year": Variable(("generation",), "year at the end of the generation"),
        "occupied": Variable(_AGENT, "whether an agent lives at the node"),
        "inhabitants": Variable(EACH, "number of agents"),
        "birthplace": Variable(_AGENT, "the `agent` at whose node this one was born"),
        "age": Variable(_AGENT, "generations lived, or with a calendar years"),
        "experience": Variable(_AGENT, "tokens heard or missed since birth"),
        "elder_ranking": Variable(_VALUE, "final ranking of the node's last occupant"),
        "squared_differences": Variable(_VALUE, "their sum at all errors since birth"),
        "floor_debt": Variable(_VALUE, "demotions that the floor has blocked"),
    }

    def constants(self, first: Snapshot, sample: Sample) -> xr.Dataset:
        return xr.Dataset(
            {
                "start_ranking": (
                    ("replicate", "agent", "constraint"),
                    _marked(first.rankings, first),
                ),
                "start_group_of": (("replicate", "agent"), first.groups.astype(np.int16)),
            }
        )

    def __call__(self, end: Snapshot, sample: Sample) -> Record:
        spec, state = sample.spec, end.lasting_state()
        if spec.lifespan:
            state["age"] = end.ages * spec.age_unit[1]
        if spec.has_migration:
            state["birthplace"] = end.timeline.birthplaces.reshape(end.groups.shape)
        record: Record = {
            name: array.copy() if name == "elder_ranking" else _marked(array, end)
            for name, array in state.items()
        }
        record |= {"generation": end.generation, "group_of": end.groups.astype(np.int16)}
        if spec.calendar:
            record["year"] = spec.calendar.year(end.generation)
        if spec.has_vacancies:
            record |= {"occupied": end.occupied, "inhabitants": end.occupied.sum(axis=1)}
        return record


def _marked(values: Any, snapshot: Snapshot) -> Any:
    """A copy, by replicate and node, with NaN or −1 for vacant nodes."""
    marked = values.copy()
    marked[~snapshot.occupied] = np.nan if values.dtype.kind == "f" else -1
    return marked
