"""Sentences on what happened to the language, and why."""

import numpy as np

from otpop.analysis import controls
from otpop.analysis.causes import Outcome
from otpop.analysis.findings import Findings
from otpop.analysis.movement import Movement
from otpop.analysis.outputs import MOVED
from otpop.measures.intervals import mean_interval
from otpop.reports.wording import at_most, counted, estimate, points
from otpop.theory.diagnosis import listed

_NAMED = 3  # outputs
_COMMON = 0.01  # the share of tokens from which an input must be learned well


def what_moved(movement: Movement) -> str:
    """The largest movers, with their first and last rates."""
    sizes, outputs = np.abs(movement.size), movement.outputs
    movers = [each for each in outputs.one_for_each_input(sizes) if sizes[each] >= MOVED]
    movers.sort(key=lambda each: not movement.changed[each])  # drift must not crowd a change out
    first, last = movement.times[[0, -1]]
    end = movement.spec.when(last).removeprefix("generation ")
    span = (
        f"From {movement.spec.when(first)} to {end}" if movement.by_generation else "Within a life"
    )
    on_average = ", on average over replicates" if movement.result.sizes["replicate"] > 1 else ""
    if not movers:
        return f"{span}{on_average}, every output ends within {at_most(sizes.max())} of its start."
    lines = [f"{span}{on_average}:", *(_move(movement, each) for each in movers[:_NAMED])]
    if more := int(outputs.alike[movers[_NAMED:]].sum()):
        lines.append(f"{counted(more, 'more input')} moved by {100 * MOVED:.0f} points or more.")
    return "\n".join(lines)


def _move(movement: Movement, output: int) -> str:
    last = estimate(mean_interval(movement.rates[:, -1, output]).clip(0, 1).tolist(), ".1%")
    notes = []
    if movement.by_generation or not movement.spec.hears_corpus():
        directed = movement.directed[output] | movement.set_off[output]
        notes.append("directed" if directed else "not told apart from drift")
    if movement.outputs.use[output] < _COMMON:
        notes.append(f"{100 * movement.outputs.use[output]:.2g}% of tokens")
    return (
        f"{movement.outputs.name(output)} {'rose' if movement.size[output] > 0 else 'fell'} from "
        f"{movement.mean[0, output]:.1%} to {last}"
        + (f" ({'; '.join(notes)})" if notes else "")
        + "."
    )


def why(findings: Findings) -> str:
    """For each different explanation, the largest change that has it."""
    movement, causes = findings.movement, findings.causes
    if not movement.by_generation:
        return ""
    sentences: dict[tuple[str, ...], str] = {}
    for output in findings.outputs.one_for_each_input(np.abs(movement.size) * movement.changed):
        outcomes = causes.of(output)
        names = tuple(outcome.control.cause for outcome in outcomes)
        if not movement.changed[output] or names in sentences:
            continue
        name = findings.outputs.name(output)
        if outcomes:
            evidence = "; ".join(_control(findings, each, output) for each in outcomes)
            partly = "" if any(each.removes[output] for each in outcomes) else " in part"
            sentences[names] = f"{name} changes{partly} because of {listed(names)}: {evidence}."
        else:
            sentences[names] = _without_a_control(findings, output)
    return "\n".join(list(sentences.values())[:_NAMED])


def _control(findings: Findings, outcome: Outcome, output: int) -> str:
    smaller = f" of {outcome.agents} agents" if outcome.agents != findings.spec.size else ""
    return (
        f"in a control run{smaller} {outcome.control.condition}, it goes from "
        f"{outcome.first[output]:.1%} to {outcome.last[output]:.1%}"
    )


def _without_a_control(findings: Findings, output: int) -> str:
    name, causes = findings.outputs.name(output), findings.causes
    if controls.copies_in_the_limit(findings.spec) and not findings.result.attrs["agent_class"]:
        return (
            f"{name} changes because learning is finite. No force was asked for, and with endless "
            "data and ever smaller steps these learners would copy their teachers exactly."
        )
    sentence = f"Why {name} changes is not known."
    if tried := [outcome.control.cause for outcome in causes.outcomes]:
        sentence += f" No control run undoes half of it; they tested {listed(tried)}."
    if untested := [control.cause for control in causes.untested]:
        sentence += f" Not tested: {listed(untested)}."
    return sentence


def how_well_learned(findings: Findings) -> str:
    """Generation 1 beside the best fit, if it learned from the corpus."""
    spec, best, outputs = findings.spec, findings.best_fit, findings.outputs
    if not best or not spec.hears_corpus() or any(t.corpus for t in (*spec.groups, *spec.ages)):
        return ""
    first = findings.result.probability.isel(generation=0).mean("replicate").values[outputs.rows]
    fitted, heard = best.probabilities[outputs.rows], np.isfinite(outputs.corpus)
    common = heard & (outputs.use >= _COMMON)
    common, scope = (common, f" with {_COMMON:.0%} of the tokens") if common.any() else (heard, "")
    gaps, grammar = np.abs(first - fitted) * common, f"the best {best.kind} grammar"
    if gaps.max() < MOVED:
        return f"Generation 1 is within {at_most(gaps.max())} of {grammar} on every input{scope}."
    output, learner = outputs.one_for_each_input(gaps)[0], spec.resolved_learners[-1]
    sentence = (
        f"Generation 1 is up to {points(gaps.max())} from {grammar}: it has {first[output]:.1%} "
        f"for {outputs.name(output)}, against {fitted[output]:.1%}."
    )
    if any(controls.of_forces(spec)) or learner.founders:
        return sentence
    if controls.copies_in_the_limit(spec) and not (spec.lifespan or spec.learner.inherit):
        return f"{sentence} With no force at work, that is because learning is finite."
    if not best.is_own_kind:
        return f"{sentence} Its own grammars are of another kind, which may not reach that fit."
    if best.kind != "MaxEnt" or learner.learning.rule.name != "jaeger":
        rule = learner.learning.rule.name
        return f"{sentence} The cause was not tested, but the rule {rule} can be biased."
    return sentence
