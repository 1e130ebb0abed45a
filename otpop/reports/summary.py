"""What a result shows, in a linguist's words."""

import xarray as xr

from otpop.analysis.findings import Findings
from otpop.analysis.history import against_history, has_reached_history
from otpop.measures.convergence import divergence
from otpop.reports import change, grammar
from otpop.reports.history import where_they_part
from otpop.reports.methods import life, ties
from otpop.reports.wording import counted
from otpop.reports.words import words
from otpop.results.schema import has_recorded, scenario_of
from otpop.scenario.scenario import Scenario
from otpop.theory.diagnosis import listed


def summarise(result: xr.Dataset, *, rerun: bool = True) -> dict[str, str]:
    """A few sentences on a result, by topic.

    Parameters
    ----------
    result : Dataset
        From `run` or `open_result`.
    rerun : bool, optional
        Whether further seeds and controls may be run, which takes seconds.

    Returns
    -------
    dict
        The text under each topic, such as `"Verdict"`.

    Examples
    --------
    >>> otpop.summarise(result, rerun=False)["Population"][:11]
    '20 learners'
    """
    if has_recorded(result, "language", "curves"):
        return summary_of(Findings(result, rerun))
    return {
        "Recorded": "A verdict needs 'language' and 'curves' among recording.measures.",
        "Population": _population(scenario_of(result), result),
    }


def summary_of(findings: Findings) -> dict[str, str]:
    """The same, from what has been worked out already."""
    result, spec, movement = findings.result, findings.spec, findings.movement
    has_orderings = "dominance" in result and len(spec.tableaux.constraints) > 1
    topics = {
        "Scenario": spec.description,
        "Change": change.what_moved(movement) if len(movement.times) > 1 else "",
        "Verdict": f"{findings.verdict.state.capitalize()}. {findings.verdict.evidence}",
        "Cause": change.why(findings),
        "History": _history(result) if "start_probability" in result else "",
        "Learning": change.how_well_learned(findings),
        "Words": words(result) if has_recorded(result, "words") else "",
        "Variation": _variation(result),
        "Cumulativity": grammar.cumulativity(findings) if "cumulativity" in result else "",
        "Orderings": grammar.orderings(result) if has_orderings else "",
        "Fit": _fit(findings) if spec.corpus_shares().any() else "",
        "Population": _population(spec, result),
        "Reading": " ".join(spec.tableaux.notes),
    }
    return {topic: text for topic, text in topics.items() if text}


def _history(result: xr.Dataset) -> str:
    if not has_reached_history(result):
        return "The run has not reached the first date of its history."
    alone = " With one replicate, the bands allow for no drift." * (result.sizes["replicate"] == 1)
    return where_they_part(against_history(result)) + alone


def _variation(result: xr.Dataset) -> str:
    last = result[["variation_within", "variation_between"]].isel(generation=-1).mean()
    within, between = last.variation_within.item(), last.variation_between.item()
    return (
        f"Given the same input twice, one speaker's outputs differ {within:.1%} of the time; "
        f"two speakers' differ {within + between:.1%} of the time."
    )


def _fit(findings: Findings) -> str:
    spec, best = findings.spec, findings.best_fit
    nats = findings.result.divergence.mean("replicate").values
    later = f", and generation {len(nats)} is {nats[-1]:.2g}" if len(nats) > 1 else ""
    sentence = f"Generation 1 is {nats[0]:.2g} nats a token from the corpus{later}."
    if not best:
        return sentence
    least = divergence(spec.tableaux, spec.corpus_shares(), spec.observed, best.probabilities)
    return f"{sentence} The best {best.kind} grammar is {round(float(least), 6):.2g} from it."


def _population(spec: Scenario, result: xr.Dataset) -> str:
    generations, runs = result.sizes["generation"], result.sizes["replicate"]
    kinds = dict.fromkeys(
        f"{p.evaluator.kernel.name}, {p.learning.rule.name}" for p in spec.resolved_learners
    )
    graph = spec.network.graph if isinstance(spec.network.graph, str) else "given"
    heard = " and ".join(f"{source} ({share:.0%})" for source, share in spec.hearing if share)
    replicates = f" in each of {runs:,} replicates" if runs > 1 else ""
    planned = f" of {spec.generation_count} planned" if generations < spec.generation_count else ""
    dates = f" ({spec.when(0)} to {spec.when(generations)})" if spec.calendar else ""
    lasting = f", in a {'mean ' * bool(spec.survival)}life of {life(spec)}" if spec.lifespan else ""
    exposure = spec.resolved_learners[-1].exposure
    tokens = f"{'about ' * (exposure < 1)}{counted(round(spec.lifetime * exposure), 'token')}"
    hear_alike = all(
        (role.hearing, role.learner.exposure) == (spec.hearing, exposure) for role in spec.roles
    )
    who = "Each" if hear_alike else "Unless its group or age says otherwise, each"
    learners = counted(spec.size, "learner")
    if "inhabitants" in result:
        first, last = result.inhabitants.mean("replicate").values[[0, -1]]
        learners = f"{first:,.0f} learners at first and {last:,.0f} at last, at {spec.size:,} nodes"
    sentences = [
        f"{learners} ({'; '.join(kinds)}) on the {graph} graph{replicates}, "
        f"for {counted(generations, 'generation')}{planned}{dates}.",
        ties(result),
        f"{who} hears {tokens} from {heard}{lasting}.",
        f"Groups: {listed([group.name for group in spec.groups])}." if spec.groups else "",
        f"Ages: {listed([age.name for age in spec.ages])}." if spec.ages else "",
        f"{counted(len(spec.events), 'event')}." if spec.events else "",
        f"Seed {spec.seed}.",
    ]
    return " ".join(filter(None, sentences))
