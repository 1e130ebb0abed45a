"""A methods paragraph, written from the scenario that a result carries."""

import json
from typing import Any

import xarray as xr

from otpop.learning.plasticity import Schedule
from otpop.reports.wording import counted
from otpop.results.schema import scenario_of
from otpop.scenario.descriptions import descriptions
from otpop.scenario.events import Event
from otpop.scenario.groups import Age, Group
from otpop.scenario.learner import Learner
from otpop.scenario.lifespan import Lifespan
from otpop.scenario.scenario import Scenario
from otpop.theory.diagnosis import listed

_KERNELS = {
    "maxent": "maximum entropy (MaxEnt) grammar",
    "stochastic-ot": "stochastic OT grammar",
    "ot": "strictly ranked OT grammar",
    "hg": "Harmonic Grammar",
    "noisy-hg": "noisy Harmonic Grammar",
}
_RULES = {
    "jaeger": "Jäger's rule (stochastic gradient ascent)",
    "gla": "the Gradual Learning Algorithm",
    "edcd": "error-driven constraint demotion",
}
_DOMAINS = {
    "nonnegative": "Values were clipped at 0.",
    "free": "Values were not bounded.",
    "held": "A value that would have fallen below 0 was left as it was.",
    "cancelled": "An update that would have taken a value to 0 was dropped.",
}
_SOURCES = {
    "corpus": "the corpus frequencies",
    "elders": "the last agents to die at its own and neighbouring nodes",
    "peers": "its living neighbours",
}


def methods(result: xr.Dataset) -> str:
    """Say how a result was made, with every setting that is not neutral.

    Parameters
    ----------
    result : Dataset
        From `run` or `open_result`.

    Returns
    -------
    str
        A paragraph for a paper.

    Examples
    --------
    >>> otpop.methods(result)[:40]
    'We simulated 20 agents for 3 generations'
    """
    spec, versions = scenario_of(result), json.loads(result.attrs["versions"])
    tableaux, settings, sizes = spec.tableaux, spec.settings(), result.sizes
    sampled = min(spec.recording.sample, spec.size)
    sentences = [
        f"We simulated {'up to ' * spec.has_vacancies}{counted(spec.size, 'agent')}"
        f" for {counted(sizes['generation'], 'generation')}"
        f" in {counted(sizes['replicate'], 'independent run')}, with otpop {versions['otpop']}"
        f" (seed {spec.seed}).",
        f"The tableaux had {counted(len(tableaux.inputs), 'input')}, "
        f"{counted(len(tableaux.candidates), 'candidate')} and "
        f"{counted(len(tableaux.constraints), 'constraint')}.",
        _network(spec),
        ties(result),
        *_learner(spec, settings["learner"]),
        *_lexicon(spec),
        *_hearing(spec),
        *_lives(spec),
        *(
            description.methods.format(label=description.label.lower(), value=_value(value))
            for description, value in spec.departures()
            if description.methods
        ),
        *map(_group, spec.groups),
        *map(_age, spec.ages),
        *map(_event, spec.events),
        *_explained(spec),
        f"Languages were measured on {'all' if sampled == spec.size else 'a sample of'} "
        f"{'agents' if sampled == spec.size and spec.has_vacancies else counted(sampled, 'agent')}"
        " of each run, "
        f"with {result.attrs['probabilities']} probabilities.",
    ]
    if agent := result.attrs["agent_class"]:
        sentences.append(f"Agents were of the class {agent}, which may depart from this account.")
    return " ".join(sentences)


def ties(result: xr.Dataset) -> str:
    """The first graphs as they were drawn, which a generator's arguments do not always tell."""
    first = result.edge_epoch.values == 0
    weights = result.edge_weight.values[first]
    if not len(weights):
        return "No agent has a neighbour."
    agents = result.sizes["agent"] * (result.edge_graph.values[first].max() + 1)
    sentence = f"An agent has {len(weights) / agents:.3g} neighbours on average"
    if weights.min() == weights.max() == 1:
        return f"{sentence}."
    return f"{sentence}, heard by edge weights from {weights.min():g} to {weights.max():g}."


def _network(spec: Scenario) -> str:
    network = spec.network
    if not isinstance(network.graph, str):
        kind = "directed" if network.graph.is_directed() else "undirected"
        return f"They lived on a given {kind} graph of {counted(int(network.extent[1]), 'edge')}."
    used = dict(network.arguments)
    if network.graph.endswith("watts_strogatz") and used["k"] < used["n"]:
        used["k"] -= used["k"] % 2  # networkx joins a node to k // 2 on each side
    arguments = f" ({_settings(used)})" if used else ""
    drawn = "" if network.is_shared or spec.replicates == 1 else ", drawn anew for each run"
    return f"They lived on networkx's {network.graph} graph{arguments}{drawn}."


def _learner(spec: Scenario, learner: dict[str, Any]) -> list[str]:
    kernel, rule, resolved = learner["kernel"], learner["rule"], spec.resolved_learners[-1]
    noise = ""
    if resolved.evaluator.noise.any():
        noise = f", with normal evaluation noise of sd {_value(learner['noise'])}"
    start = "its predecessor's ranking" if resolved.inherits else _value(learner["initial"])
    first = learner.get("founders", learner["initial"] if resolved.inherits else None)
    sentences = [
        f"Each had a {_KERNELS.get(kernel, f'grammar under the {kernel} kernel')}{noise}.",
        "On hearing a token it produced its own output for the same input and, if the two "
        f"differed, updated by {_RULES.get(rule, f'the {rule} rule')}, with a plasticity of "
        f"{_schedule(resolved.learning.schedule)}.",
    ]
    if (resolved.learning.scales != 1).any():
        sentences.append(
            "A constraint's steps were also divided by its median violation difference."
        )
    sentences.append(_DOMAINS[learner["domain"]])
    if resolved.learning.schedule.adaptive and learner["domain"] == "nonnegative":
        sentences.append("A demotion that was blocked there was taken from later promotions.")
    founders = "" if first is None else f", and the founders from {_value(first)}"
    return [*sentences, f"A newborn started from {start}{founders}."]


def _lexicon(spec: Scenario) -> list[str]:
    if spec.words is None or (settings := spec.lexicon_settings) is None:
        return []
    sentences = [f"Inputs came with one of {counted(len(spec.words.words), 'word')}, by frequency."]
    if settings.indexed:
        sentences.append(
            f"An agent learned a further weight for each word on {listed(settings.indexed)}, at "
            "the same plasticity. At each token these weights were multiplied by "
            f"exp(−{spec.indexing.decay:.3g} × the plasticity / a newborn's)."
        )
    if settings.scaled:
        sentences.append(
            f"Each unit of a word's {settings.scale_by} added {_value(settings.scaled)}."
        )
    return sentences


def _schedule(schedule: Schedule) -> str:
    if schedule.is_constant:
        return f"{schedule.start:g}"
    if schedule.adaptive:
        return (
            f"{schedule.start:g} × (the share of its life still to come)^{schedule.power:g}, which "
            "each constraint divided by the root of 1 + the sum of its squared violation "
            "differences so far (AdaGrad)"
        )
    if schedule.power:
        return f"{schedule.start:g} × (1 + t/{schedule.delay:g})^−{schedule.power:g} after t tokens"
    return (
        f"{schedule.start:g}, multiplied by {schedule.factor:g} after each "
        f"{schedule.stage_length:,} tokens, in {schedule.stages} stages"
    )


def _hearing(spec: Scenario) -> list[str]:
    sources = listed([f"{100 * s:.3g}% from {_SOURCES[name]}" for name, s in spec.hearing if s])
    unless = "Unless its group or age said otherwise, in" if spec.groups or spec.ages else "In"
    inputs = {"corpus": "by their corpus frequency", "uniform": "uniformly"}
    sentences = [
        f"{unless} {'a mean' if spec.survival else 'its'} life it heard "
        f"{counted(spec.lifetime, 'token')}: {sources}.",
        f"Inputs were drawn {inputs.get(str(spec.inputs), f'by {_value(spec.inputs)}')}.",
    ]
    if spec.hears_elders and not all(learner.founders for learner in spec.resolved_learners):
        sentences.append("Until an agent had died at a node, the corpus was heard in its place.")
    if spec.timing == "sequential":
        sentences.append(
            f"Exchanges came one at a time, each starting from a random {spec.pairing}."
        )
    elif any(role.hearing.peers for role in spec.all_roles):
        sentences.append(
            "Agents spoke from their grammars as they were at the start of each round."
        )
    return sentences


def _lives(spec: Scenario) -> list[str]:
    sentences = []
    if calendar := spec.calendar:
        sentences.append(
            f"A run began in {calendar.start:g}; a generation was {calendar.years:g} years."
        )
    if isinstance(spec.lifespan, Lifespan):
        table = _value(spec.lifespan.model_dump(exclude_none=True))
        sentences.append(f"Lifespans were drawn by {table}, with a mean of {life(spec)}.")
    elif spec.lifespan:
        sentences.append(f"Lives lasted {life(spec)}.")
    if spec.has_vacancies:
        sentences.append("An agent with no living neighbour heard a random inhabitant instead.")
    return sentences


def life(spec: Scenario) -> str:
    """The length of a mean life."""
    unit, per_generation = spec.age_unit
    return f"{spec.lifetime / spec.rounds * per_generation:.4g} {unit}"


def _given(table: Group | Age, *apart: str) -> str:
    given = table.model_dump(mode="json", exclude_unset=True, exclude_none=True, exclude={*apart})
    return _settings(given)


def _group(group: Group) -> str:
    return f"The group “{group.name}” had {_given(group, 'name')}."


def _age(age: Age) -> str:
    return f"The stage of life “{age.name}” had {_given(age, 'name')}."


def _event(event: Event) -> str:
    start = f"generation {event.generation}" if event.year is None else f"{event.year:g}"
    when = f"{counted(event.rounds, 'round')} into" if event.rounds else "At the start of"
    kept = ", and those who changed group kept their grammars" if event.keep_grammars else ""
    return f"{when} {start}, the settings changed to {_settings(event.changes)}{kept}."


def _explained(spec: Scenario) -> list[str]:
    """What the forces do that only a group, an age or an event has."""
    sentences = []
    for key, description in descriptions(Learner).items():
        values = [getattr(role.settings, key) for role in spec.all_roles]
        only_some = description.is_neutral(getattr(spec.learner, key))
        if description.force and only_some and not all(map(description.is_neutral, values)):
            sentence = description.methods.format(label=description.label.lower(), value="x")
            sentences.append(f"Where an agent had {key} = x, {sentence[0].lower()}{sentence[1:]}")
    return sentences


def _settings(table: dict[str, Any]) -> str:
    return ", ".join(f"{key} = {_value(value)}" for key, value in table.items())


def _value(value: Any) -> str:
    """A value in a few words; a long one is left to the stored scenario."""
    if isinstance(value, dict):
        text = f"{{{_settings(value)}}}"
    elif isinstance(value, list):
        text = f"[{', '.join(map(_value, value))}]"
    else:
        text = f"{value:g}" if isinstance(value, float) else str(value)
    return text if len(text) <= 120 else "the values in the stored scenario"
